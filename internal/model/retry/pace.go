package retry

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// A pacer spreads requests or tokens evenly over the minute. Unlike a token
// bucket it takes any amount at once, and takes back what was overestimated.
type pacer struct {
	perMinute int // no limit unless positive

	mu   sync.Mutex
	next time.Time
}

// take books n units and returns how long to wait before using them.
func (p *pacer) take(n int) time.Duration {
	if p.perMinute <= 0 {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	wait := max(p.next.Sub(now), 0)
	p.next = now.Add(wait + time.Duration(float64(n)/float64(p.perMinute)*float64(time.Minute)))
	return wait
}

// growth is how much of a place each success gives back to a window.
const growth = 0.25

// A window bounds the attempts in flight. It halves when the server throttles,
// and grows back with each success.
type window struct {
	mu       sync.Mutex
	size     float64
	full     float64
	inFlight int
	halvings int
	queue    []chan struct{}
}

// A pass is one attempt's place in the window.
type pass struct {
	halvings int // when it entered: a burst of refusals halves the window only once
	waited   bool
}

func newWindow(concurrency int) *window {
	if concurrency <= 0 {
		concurrency = math.MaxInt32
	}
	return &window{size: float64(concurrency), full: float64(concurrency)}
}

func (w *window) enter(ctx context.Context) (pass, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inFlight < int(w.size) {
		w.inFlight++
		return pass{halvings: w.halvings}, nil
	}
	turn := make(chan struct{})
	w.queue = append(w.queue, turn)
	w.mu.Unlock()
	select {
	case <-turn:
	case <-ctx.Done():
	}
	w.mu.Lock()
	if i := slices.Index(w.queue, turn); i >= 0 {
		w.queue = slices.Delete(w.queue, i, i+1)
		return pass{}, ctx.Err()
	}
	return pass{halvings: w.halvings, waited: true}, nil
}

func (w *window) leave(p pass, answered, throttled bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inFlight--
	switch {
	case answered:
		w.size = min(w.size+growth, w.full)
	case throttled && p.halvings == w.halvings:
		w.size = max(w.size/2, 1)
		w.halvings++
	}
	for len(w.queue) > 0 && w.inFlight < int(w.size) {
		w.inFlight++
		close(w.queue[0])
		w.queue = w.queue[1:]
	}
}
