package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progress shows how far a run has got: a bar on a terminal, and a plain line now and then in a log.
type progress struct {
	done, planned atomic.Int64
	stop, stopped chan struct{}
}

const barWidth = 30

func newProgress(w io.Writer) *progress {
	p := &progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	every, bar := 10*time.Second, false
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		every, bar = 100*time.Millisecond, true
	}
	go func() {
		defer close(p.stopped)
		start, tick := time.Now(), time.NewTicker(every)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				p.draw(w, bar, time.Since(start).Round(time.Second))
			case <-p.stop:
				if bar {
					_, _ = fmt.Fprint(w, "\r\x1b[K")
				}
				return
			}
		}
	}()
	return p
}

func (p *progress) draw(w io.Writer, bar bool, elapsed time.Duration) {
	done, planned := p.done.Load(), p.planned.Load()
	line, filled := fmt.Sprintf("waiting for the first answer, %v", elapsed), 0
	if planned > 0 {
		line, filled = fmt.Sprintf("%d of %d asks and cases, %v", done, planned, elapsed), int(barWidth*done/planned)
	}
	if bar {
		_, _ = fmt.Fprintf(w, "\r[%-*s] %s\x1b[K", barWidth, strings.Repeat("=", filled), line)
	} else {
		_, _ = fmt.Fprintln(w, line)
	}
}

func (p *progress) step(planned int) {
	p.planned.Store(int64(planned))
	p.done.Add(1)
}

func (p *progress) close() {
	close(p.stop)
	<-p.stopped
}
