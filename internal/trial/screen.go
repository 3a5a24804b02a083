package trial

import (
	"context"
	"iter"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// maxGroup bounds the asks that are followed up together, so that a follow-up is never far behind its screens.
const maxGroup = 16

// groups splits asks into those that are followed up together, and returns where each group begins and ends.
// A Set is split only if it is larger than a group.
func groups(asks []*Ask) (bounds [][2]int) {
	start := 0
	for end := range sets(asks) {
		last := len(bounds) - 1
		if last >= 0 && end-bounds[last][0] <= maxGroup && !asks[start].Apart() && !asks[start-1].Apart() {
			bounds[last][1] = end
		} else {
			bounds = append(bounds, [2]int{start, end})
		}
		start = end
	}
	return bounds
}

// sets yields where each run of asks of one Set ends. A run has at most maxGroup asks, and they have the same rivals.
func sets(asks []*Ask) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start, i := 0, 1; i <= len(asks); i++ {
			if i == len(asks) || i-start == maxGroup || !asks[i].goesWith(asks[start]) {
				if start = i; !yield(i) {
					return
				}
			}
		}
	}
}

// startScreens starts the screens in the plan's order, so that those which share a prefix run together.
func (d *activeWork) startScreens(ctx context.Context, q *queue) {
	for i, b := range d.Screens {
		asks, findings := d.asksOf(b), make([]*Finding, len(b.Asks))
		if !d.begin(i, findings) {
			return
		}
		for _, g := range groups(asks) {
			q.start(asks[g[0]:g[1]], func() { d.screen(ctx, b, asks[g[0]:g[1]], findings[g[0]:g[1]]) })
		}
	}
}

// begin adds the i-th batch of screens to the findings and reports true, unless the run has stopped and no earlier run
// began that batch.
func (d *activeWork) begin(i int, findings []*Finding) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i >= d.Begun && (d.found.BudgetSpent || d.Sampler.stopped() != nil) {
		return false
	}
	d.found.Scenes[d.Screens[i]], d.found.Begun = findings, i+1
	return true
}

// screen plays one group of asks in one scene, and follows up their misses.
func (d *activeWork) screen(ctx context.Context, b *Batch, asks []*Ask, findings []*Finding) {
	d.inParallel(len(asks), func(i int) {
		defer d.progress()
		if d.hasFailed(asks[i]) {
			return
		}
		f := d.open(b, asks[i], "screen")
		f.Series.Trial.Optional = b.Optional
		if !d.Sampler.extend(ctx, f.Series, 1) && f.Series.Cut && f.Series.Unscored == 0 {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.found.BudgetSpent = d.found.BudgetSpent || f.Series.Stuck == runner.ErrReserved.Error()
			return
		}
		f.Series.Trial.Optional = false
		d.testFloor(ctx, b, f)
		findings[i] = f
	})
	played := slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return f == nil })
	d.diagnose(ctx, b, played)
	for _, f := range played {
		if f.Stuck == "" && f.Series.Tally().Failed() == 0 {
			f.Series.Trial = nil
		}
	}
}

func (d *activeWork) hasFailed(ask *Ask) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failed[ask]
}

func without(scene turn.Scene, kinds []string) turn.Scene {
	for _, kind := range kinds {
		scene = scene.Without(kind)
	}
	return scene
}

// scoringIn says how a batch is scored. It leaves arguments unchecked where the kind's panel is closed, since nothing there tells the model the identifiers.
func scoringIn(b *Batch) Scoring {
	return Scoring{IgnoreArgs: b.Staging.Harder == workspace.PanelClosed, IgnoreWaivers: b.ShowsWaived}
}

func (d *activeWork) open(b *Batch, ask *Ask, question string) *Finding {
	return &Finding{Ask: ask, Series: d.Sampler.open(d.Trial(b, ask), ask, question)}
}

// testFloor samples an ask until its floor is decided, and writes the verdict into its Finding.
func (d *activeWork) testFloor(ctx context.Context, b *Batch, f *Finding) {
	walk := b.Floor(f.Ask)
	f.Floor = d.sampleUntilDecided(ctx, f.Series, walk)
	f.Unproven = f.Floor == scoring.Fail && !walk.Proves(f.Series.Tally())
	if f.Floor == scoring.Undecided {
		f.Stuck, f.Cut = f.Series.Stuck, f.Series.Cut
	}
}

// neededRechecks returns the Rechecks that the screens call for. It
// counts only the first sample of each screen, since later ones were taken only after a miss.
func (d *activeWork) neededRechecks() []Recheck {
	firsts := map[*turn.Kind]scoring.Tally{}
	for b, findings := range d.found.Scenes {
		t := firsts[b.Kind]
		for _, f := range findings {
			if f != nil && f.passedUnharmed() && b.Staging.Harder == "" {
				t.Add(f.Series.Outcomes[0])
			}
		}
		firsts[b.Kind] = t
	}
	return slices.DeleteFunc(slices.Clone(d.Rechecks), func(r Recheck) bool { return !r.Needed(firsts[r.Kind]) })
}

// passedUnharmed reports whether the ask passed its floor, is harmed by no rival and is not waived. Only such asks count
// in a test over several asks.
func (f *Finding) passedUnharmed() bool {
	return f.Floor == scoring.Pass && len(f.Harms) == 0 && !f.Ask.Waived
}

// adoptCriticalMiss makes today's side of a comparison the Finding's samples, and reports true, if its ask is critical and first failed there.
func (f *Finding) adoptCriticalMiss(today *Series) bool {
	if !f.Ask.Critical || today == nil || today.Tally().Failed() == 0 || f.Series.Tally().Failed() > 0 {
		return false
	}
	f.Series = today
	return true
}
