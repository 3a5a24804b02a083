package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
)

// grace is how long samples in flight may take after an interrupt. It is short because CI systems soon kill a cancelled job.
const grace = 5 * time.Second

// interruptible closes interrupt at the first Ctrl-C or SIGTERM, and cancels the
// context at the second, or once the grace has passed.
func (a *app) interruptible(parent context.Context) (ctx context.Context, interrupt <-chan struct{}, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals, first := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		select {
		case <-signals:
		case <-ctx.Done():
			return
		}
		close(first)
		a.note("\ninterrupted: finishing the samples in flight; Ctrl-C again drops them")
		select {
		case <-signals:
		case <-time.After(grace):
		case <-ctx.Done():
		}
		signal.Stop(signals)
		cancel(evaluate.ErrInterrupted)
	}()
	return ctx, first, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}
