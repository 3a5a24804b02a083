package trial

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// An Engine does Work.
type Engine struct {
	Sampler     *Sampler
	Concurrency int
	// Progress, if it is not nil, is told from many goroutines that one more of the Work's Pieces is done.
	Progress func()
}

// An activeWork is one call of Do: the Work, and what has been found so far.
type activeWork struct {
	Engine
	*Work

	// helpers bounds the extra goroutines of all tasks together. A bound for each task would square with the concurrency.
	helpers *semaphore.Weighted

	mu     sync.Mutex // guards found and failed
	found  *Findings
	failed map[*Ask]bool // by its own fault, so that further scenes could add nothing
}

// Do does the work. If the run stops, whatever is left comes back undecided or unplayed.
func (e Engine) Do(ctx context.Context, w *Work) *Findings {
	d := &activeWork{Engine: e, Work: w, failed: map[*Ask]bool{}, found: &Findings{
		Scenes: map[*Batch][]*Finding{}, Kinds: map[*Examination]*Examined{}, Comparisons: map[*Comparison]*Compared{},
	}}
	d.helpers = semaphore.NewWeighted(int64(d.workers() - 1))
	// Comparisons come first, before the asks can warm a provider's cache for one side only.
	each(len(w.Comparisons), 1+e.Concurrency/16, func(i int) { // one comparison seldom has cases enough for more slots
		compared := d.compare(ctx, w.Comparisons[i], d.progress)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.found.Comparisons[w.Comparisons[i]] = compared
	})
	q := d.newQueue()
	for _, x := range w.Examinations {
		q.start(d.asksOf(x.Batches...), func() { d.examine(ctx, x) })
	}
	d.startScreens(ctx, q)
	q.wait()
	for _, r := range d.neededRechecks() {
		q.start(d.asksOf(r.Batches...), func() { d.examine(ctx, r.Examination) })
	}
	q.wait()
	return d.found
}

func (d *activeWork) progress() {
	if d.Progress != nil {
		d.Progress()
	}
}

func (d *activeWork) asksOf(batches ...*Batch) []*Ask {
	var asks []*Ask
	for _, b := range batches {
		for _, ask := range b.Asks {
			asks = append(asks, d.Asks[ask])
		}
	}
	return asks
}

// workers is how many goroutines may wait for a sample at once. There are more of them than requests in flight, because
// some wait while the first request of their prompt fills the provider's cache.
func (d *activeWork) workers() int { return 3*d.Concurrency - 2 }

// hasRoom reports whether the budget is likely to cover so many more asks, at the two samples that most of them need.
func (d *activeWork) hasRoom(asks int) bool { return d.Sampler.player.HasRoom(2 * asks) }

// inParallel calls do for 0 to n-1. When the budget is nearly spent it runs fewer calls at once, down to one, so that a
// capped run plays the first asks in full instead of a random few in part.
func (d *activeWork) inParallel(n int, do func(int)) {
	if d.hasRoom(n) {
		d.withHelpers(n, do)
		return
	}
	for start := 0; start < n; {
		size := min(d.workers(), n-start)
		for size > 1 && !d.hasRoom(size) {
			size /= 2
		}
		each(size, size, func(i int) { do(start + i) })
		start += size
	}
}

// withHelpers calls do for 0 to n-1, in that order. Before each call it starts a helper on the rest, if one is free.
func (d *activeWork) withHelpers(n int, do func(int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	var work func()
	work = func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if int(next.Load()) < n && d.helpers.TryAcquire(1) {
				running.Go(func() {
					defer d.helpers.Release(1)
					work()
				})
			}
			do(i)
		}
	}
	work()
	running.Wait()
}

// each calls do for 0 to n-1, in that order, on at most so many goroutines.
func each(n, workers int, do func(int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var running sync.WaitGroup
	for range min(n, workers) - 1 {
		running.Go(work)
	}
	work()
	running.Wait()
}

// sampleUntilDecided samples a series until the sequential test decides it, or no further sample can be had.
func (d *activeWork) sampleUntilDecided(ctx context.Context, s *Series, walk scoring.Walk) scoring.Verdict {
	for {
		if v := walk.Decide(s.Tally()); v != scoring.Undecided || !d.Sampler.extend(ctx, s, len(s.Outcomes)+1) {
			return v
		}
	}
}

// decidePooled runs one sequential test on the samples of several series, with good saying which samples count as
// passed. It takes one sample from each series in turn, so that an ask that needed many samples for its own floor weighs
// no more than another. If the test is undecided, stuck is the series that could give no further sample.
func (d *activeWork) decidePooled(ctx context.Context, series []*Series, walk scoring.Walk, good func(*scoring.Outcome) bool) (v scoring.Verdict, t scoring.Tally, stuck *Series) {
	n := len(series)
	shortest := slices.MinFunc(series, func(a, b *Series) int { return len(a.Outcomes) - len(b.Outcomes) })
	for wanted := n * len(shortest.Outcomes); ; wanted += walk.Needs(t) {
		read := t.Samples
		d.inParallel(min(wanted-read, n), func(i int) {
			place := (read + i) % n
			d.Sampler.extend(ctx, series[place], (wanted-place+n-1)/n)
		})
		for ; t.Samples < wanted; t.Samples++ {
			s, round := series[t.Samples%n], t.Samples/n
			if round >= len(s.Outcomes) {
				return scoring.Undecided, t, s
			}
			if good(s.Outcomes[round]) {
				t.Passed++
			}
		}
		if v := walk.Decide(t); v != scoring.Undecided {
			return v, t, nil
		}
	}
}

func passed(o *scoring.Outcome) bool { return o.Passed }
