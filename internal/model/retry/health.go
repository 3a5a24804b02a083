package retry

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// A model is dead once this many different asks have failed with no answer
// between them. Asks are counted, not requests: a server may choke on a handful
// of asks, and those come back in many scenes and samples.
const (
	deadFromStart  = 12
	deadAfterAlive = 30
	deadIfSilent   = 3 // from the start, and of one attempt each: it has cost a whole deadline

	doubtfulAfter = 2 // requests given up, by a model that has never answered
)

// health tells a model that is dead from one that fails now and then.
type health struct {
	answers atomic.Int64
	losses  atomic.Int64
	dead    context.Context // its cause is a *model.Fatal
	kill    context.CancelCauseFunc

	mu      sync.Mutex
	failing map[string]bool // the asks given up since the last answer
	silent  map[string]bool // the asks that ran out of time before any answer
}

func newHealth() *health {
	h := &health{failing: map[string]bool{}, silent: map[string]bool{}}
	h.dead, h.kill = context.WithCancelCause(context.Background())
	return h
}

func (h *health) answered() {
	h.answers.Add(1)
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.failing)
}

func (h *health) doubtful() bool { return h.answers.Load() == 0 && h.losses.Load() >= doubtfulAfter }

// timedOut notes an attempt that ran out of time, and returns a *model.Fatal if that shows the model to be dead.
func (h *health) timedOut(req *model.Request, fault *Fault) error {
	if h.answers.Load() > 0 || fault.Unreachable {
		return nil
	}
	_, ask, _ := req.Split()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.silent[ask] = true; len(h.silent) < deadIfSilent {
		return nil
	}
	return &model.Fatal{Reason: fmt.Sprintf("%d different asks ran out of time, and none has been answered; the last: %v", len(h.silent), fault)}
}

// gaveUp returns the error for a request whose last attempt ended in fault.
// The model had given answersBefore answers when the request began.
func (h *health) gaveUp(req *model.Request, fault *Fault, answersBefore int64) error {
	h.losses.Add(1)
	answers := h.answers.Load()
	if fault.Unreachable && answers == answersBefore {
		return &model.Fatal{Reason: fault.Reason}
	}
	var err error = fault
	if fault.After > MaxAfter {
		err = fmt.Errorf("%w (it asks for a wait of over %v)", fault, MaxAfter)
	}
	_, ask, _ := req.Split()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failing[ask] = true
	if n := len(h.failing); n >= deadAfterAlive || n >= deadFromStart && answers == 0 {
		return &model.Fatal{Reason: fmt.Sprintf("%d different asks in a row got no answer; the last: %v", n, err)}
	}
	return err
}

// die marks the model dead, and returns the first reason that it was given.
func (h *health) die(reason string) error {
	h.kill(&model.Fatal{Reason: reason})
	return context.Cause(h.dead)
}
