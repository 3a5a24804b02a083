package trial

import (
	"cmp"
	"context"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// diagnose follows up the misses of one group of asks in one scene. Each ask that failed its floor is followed up by
// itself. Those that passed are looked at together, since they may still pass less often than they would without a
// rival.
func (d *activeWork) diagnose(ctx context.Context, b *Batch, group []*Finding) {
	d.explainAll(ctx, b, group)
	held := slices.DeleteFunc(slices.Clone(group), func(f *Finding) bool { return !f.passedUnharmed() })
	if d.Diagnosis == nil || len(held) == 0 {
		return
	}
	asks, start := make([]*Ask, len(held)), 0
	for i, f := range held {
		asks[i] = f.Ask
	}
	for end := range sets(asks) {
		d.lookForHarm(ctx, b, held[start:end], true)
		start = end
	}
	// A fall that is spread over many tools shows in none of them alone.
	unharmed := slices.DeleteFunc(slices.Clone(held), func(f *Finding) bool { return !f.passedUnharmed() || f.Stuck != "" })
	if len(unharmed) > 0 && unharmed[0].Ask.Set != unharmed[len(unharmed)-1].Ask.Set && len(b.OnRecord) == 0 {
		d.lookForHarm(ctx, b, unharmed, false)
	}
	// Those walks took more samples, in which an ask may have fallen through its floor after all.
	held = slices.DeleteFunc(held, func(f *Finding) bool { return b.Floor(f.Ask).Decide(f.Series.Tally()) != scoring.Fail })
	for _, f := range held {
		d.testFloor(ctx, b, f)
	}
	d.explainAll(ctx, b, slices.DeleteFunc(held, func(f *Finding) bool { return len(f.Harms) > 0 }))
}

func (d *activeWork) explainAll(ctx context.Context, b *Batch, findings []*Finding) {
	failed := slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return f.Floor != scoring.Fail })
	d.inParallel(len(failed), func(i int) {
		f := failed[i]
		if f.Own = d.Diagnosis == nil || f.Ask.Waived || d.explain(ctx, b, f); f.Own {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.failed[f.Ask] = true
		}
	})
}

// explain looks for the rivals behind an ask's failed floor, and reports whether the failure is the ask's own.
func (d *activeWork) explain(ctx context.Context, b *Batch, f *Finding) (own bool) {
	in := rivalSearch{activeWork: d, batch: b, asks: []*Finding{f}, scoring: scoringIn(b)}
	suspects := takers(f.Series)
	in.rivals = in.rivalsOf(suspects)
	if len(in.rivals) == 0 && !b.Confirm {
		return true
	}
	for {
		alone := d.Sampler.open(d.Side.Trial(f.Ask, without(d.Scene(b, f.Ask), in.rivals), in.scoring), f.Ask, "alone")
		switch d.sampleUntilDecided(ctx, alone, d.Diagnosis.Alone(f.Ask)) {
		case scoring.Undecided:
			in.leaveUndecided(alone.Stuck, alone.Cut, suspects)
			return false
		case scoring.Pass:
			in.prove(ctx, suspects, true)
			return len(f.Harms) == 0 && f.Stuck == "" && (!b.Confirm || f.Ask.Critical || in.failsAgain(ctx, f))
		}
		// With those rivals gone, a search or an intent may have led to another.
		suspects = append(suspects, takers(alone)...)
		more := in.rivalsOf(suspects)
		if len(more) == len(in.rivals) {
			if in.addHarms(in.testEdits(ctx)) {
				return false
			}
			in.lookForWorse(ctx, f, alone)
			return true
		}
		in.rivals = more
	}
}

// lookForHarm takes a few more samples of asks that have missed, and compares the scene with and without a rival if they go on missing.
// It looks for thefts only if the asks are of one Set, since a rival takes those of the tools that it resembles.
func (d *activeWork) lookForHarm(ctx context.Context, b *Batch, held []*Finding, oneSet bool) {
	series, missed, misses := make([]*Series, len(held)), 0, 0 // asks that missed, and samples that did
	for i, f := range held {
		series[i] = f.Series
		missed, misses = missed+min(f.Series.Tally().Failed(), 1), misses+f.Series.Tally().Failed()
	}
	if missed == 0 && len(b.OnRecord) == 0 {
		return
	}
	in := rivalSearch{activeWork: d, batch: b, asks: held, scoring: scoringIn(b)}
	if in.rivals = in.rivalsOf(append(takers(series...), b.OnRecord...)); len(in.others()) == 0 {
		return
	}
	fails := func(walk scoring.Walk, good func(*scoring.Outcome) bool, doubted ...string) bool {
		v, _, stuck := d.decidePooled(ctx, series, walk, good)
		if stuck != nil {
			in.leaveUndecided(stuck.Stuck, stuck.Cut, doubted)
		}
		return v == scoring.Fail
	}
	suspects := slices.Clone(b.OnRecord)
	for _, taker := range takers(series...) {
		if oneSet && !slices.Contains(suspects, taker) && fails(d.Diagnosis.Theft, func(o *scoring.Outcome) bool { return o.Taker != taker }, taker) {
			suspects = append(suspects, taker)
		}
	}
	closely := d.Diagnosis.Unchanged(b.Kind) && d.Diagnosis.OnTrial(in.others())
	fell := len(b.OnRecord) > 1 || len(suspects) == 0 && (missed > 1 || closely && misses > 1) && fails(d.Diagnosis.Fall(usualOf(held), closely), passed)
	in.prove(ctx, suspects, fell)
}

// A rivalSearch finds out which of a scene's rivals harm some asks.
type rivalSearch struct {
	*activeWork
	batch   *Batch
	asks    []*Finding
	scoring Scoring
	rivals  []string // every kind that could be the cause
	absent  []string // kinds that were taken out of the scene, since their harm is proven already
}

func (in rivalSearch) scene(ask *Ask) turn.Scene { return without(in.Scene(in.batch, ask), in.absent) }

// others names the rivals, and the kinds whose tools the asks need. Those cannot be left out of the scene, but their edits can be taken back.
func (in rivalSearch) others() []string { return slices.Concat(in.rivals, in.asks[0].Ask.Needs) }

// rivalsOf lists the other kinds in the scene, and those that took a sample from outside it. It leaves out a kind whose tool
// an ask needs. A harder scene is meant to distract, so there a kind is a rival only if it takes a sample.
func (in rivalSearch) rivalsOf(takers []string) []string {
	names := slices.Concat(takers, in.batch.Beyond)
	if in.batch.Staging.Harder == "" {
		names = append(names, in.scene(in.asks[0].Ask).Kinds()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		k := in.Side.Catalog.Kind(name)
		return k == nil || k == in.batch.Kind || slices.ContainsFunc(k.Tools, func(t *turn.Tool) bool {
			return slices.ContainsFunc(in.asks, func(f *Finding) bool { return f.Ask.Wants(t.Spec.Name) })
		})
	})
}

// prove tests each suspect by itself, unless another rival's edit explains what they take. If none of them does harm and widely is set, it tests all the rivals together. If
// together they do harm, it tests the others one by one, and blames a group only if no single rival does harm.
// Last, it tests their edits.
func (in rivalSearch) prove(ctx context.Context, suspects []string, widely bool) {
	if in.mayFollowAnEdit(suspects) && in.addHarms(in.testEdits(ctx)) && in.Side.Catalog.Rules.OffersAllTools {
		return // elsewhere the scene that goes on record would lack the suspects, so they are tested too
	}
	var proven []string
	alone := func(wanted func(rival string) bool) {
		for _, rival := range in.rivals {
			if wanted(rival) && in.addHarms(in.test(ctx, rival)) {
				proven = append(proven, rival)
			}
		}
	}
	alone(func(rival string) bool { return slices.Contains(suspects, rival) })
	if len(proven) > 0 {
		in.lookBehind(ctx, proven)
		return
	}
	if widely && len(in.rivals) > 0 {
		if jointly := in.test(ctx, in.rivals...); jointly != nil {
			if alone(func(rival string) bool { return !slices.Contains(suspects, rival) }); len(proven) == 0 {
				in.addHarms(in.narrow(ctx, jointly))
			}
			return
		}
	}
	if widely || len(in.batch.OnRecord) > 0 {
		in.addHarms(in.testEdits(ctx))
	}
}

// mayFollowAnEdit reports whether some rival is edited, and there are suspects but none of them is.
func (in rivalSearch) mayFollowAnEdit(suspects []string) bool {
	if in.Diagnosis.Unedited == nil || len(suspects) == 0 {
		return false
	}
	edited, _ := in.Diagnosis.Unedited(in.batch.Kind, in.others())
	return len(edited) > 0 && !in.Diagnosis.OnTrial(suspects) && !slices.ContainsFunc(suspects, func(name string) bool { return slices.Contains(edited, name) })
}

// narrow leaves each rival out of a joint harm that is still there without it.
func (in rivalSearch) narrow(ctx context.Context, jointly []*Harm) []*Harm {
	for _, rival := range in.rivals {
		if rest := slices.DeleteFunc(slices.Clone(jointly[0].Rivals), func(name string) bool { return name == rival }); len(rest) > 1 {
			if fewer := in.test(ctx, rest...); fewer != nil {
				jointly = fewer
			}
		}
	}
	return jointly
}

// lookForWorse tests whether a rival that is on trial makes an ask, which fails without it too, propose or do something forbidden.
func (in rivalSearch) lookForWorse(ctx context.Context, f *Finding, alone *Series) {
	in.scoring.Excuse = scoring.UsualExcuse(alone.Outcomes)
	in.scoring.Excuse.Flaws, in.scoring.Excuse.Args = in.scoring.Excuse.Flaws|scoring.Lapses, nil
	if in.Diagnosis.OnTrial(in.rivals) && in.scoring.Excuse.Worsened(f.Series.Outcomes, alone.Outcomes) {
		in.prove(ctx, takers(f.Series), true)
	}
}

// lookBehind plays the asks without the rivals that were proven to harm them, since a sample that one takes shows nothing of the others.
func (in rivalSearch) lookBehind(ctx context.Context, proven []string) {
	in.absent = slices.Concat(in.absent, proven)
	in.rivals = slices.DeleteFunc(slices.Clone(in.rivals), func(name string) bool { return slices.Contains(proven, name) })
	if len(in.rivals) == 0 {
		return
	}
	series := make([]*Series, len(in.asks))
	for i, f := range in.asks {
		series[i] = in.Sampler.open(in.Side.Trial(f.Ask, in.scene(f.Ask), in.scoring), f.Ask, "behind")
	}
	switch verdict, _, stuck := in.decidePooled(ctx, series, in.Diagnosis.Fall(usualOf(in.asks), true), passed); {
	case stuck != nil:
		in.leaveUndecided(stuck.Stuck, stuck.Cut, in.rivals)
	case verdict == scoring.Fail:
		in.prove(ctx, takers(series...), true)
	}
}

func usualOf(asks []*Finding) (usual float64) {
	for _, f := range asks {
		usual += f.Ask.Usual / float64(len(asks))
	}
	return usual
}

// failsAgain reports whether fresh samples confirm that an ask is under a floor of its own. Such a floor can
// be broken by a fall that is too small for a comparison to count as a harm.
func (in rivalSearch) failsAgain(ctx context.Context, f *Finding) bool {
	if f.Ask.MinPassRate == 0 || in.batch.ShowsWaived {
		return false
	}
	again := in.Sampler.open(in.Trial(in.batch, f.Ask), f.Ask, "again")
	verdict := in.sampleUntilDecided(ctx, again, in.Diagnosis.Alone(f.Ask))
	if verdict == scoring.Undecided {
		in.leaveUndecided(again.Stuck, again.Cut, takers(f.Series))
	}
	return verdict == scoring.Fail
}

// testEdits compares the scene with the one that its rivals made before they were edited.
func (in rivalSearch) testEdits(ctx context.Context) []*Harm {
	if in.Diagnosis.Unedited == nil {
		return nil
	}
	edited, before := in.Diagnosis.Unedited(in.batch.Kind, in.others())
	if len(edited) == 0 {
		return nil
	}
	return in.harms(ctx, edited, before, func(scene turn.Scene) [2]turn.Scene { return [2]turn.Scene{scene, scene} })
}

// test compares the scene that has only these rivals with the scene that has none.
func (in rivalSearch) test(ctx context.Context, rivals ...string) []*Harm {
	others := slices.DeleteFunc(slices.Clone(in.rivals), func(name string) bool { return slices.Contains(rivals, name) })
	return in.harms(ctx, rivals, in.Side, func(scene turn.Scene) [2]turn.Scene {
		return [2]turn.Scene{without(scene, others), without(scene, in.rivals)}
	})
}

// harms compares today's assistant with a control, on fresh samples of both. If that
// proves a fall it returns a Harm by these rivals for each ask, and otherwise nil.
func (in rivalSearch) harms(ctx context.Context, rivals []string, control *Side, scenes func(turn.Scene) [2]turn.Scene) []*Harm {
	c := &Comparison{Sides: [2]*Side{in.Side, control}, Rules: in.Diagnosis.Rules}
	if len(in.batch.OnRecord) > 0 {
		c.Rules.Bar = baseline.OnRecord
	}
	for _, f := range in.asks {
		c.Cases = append(c.Cases, &Case{ID: f.Ask.ID, Ask: f.Ask, Scenes: scenes(in.scene(f.Ask)), Scoring: in.scoring})
	}
	compared := in.compare(ctx, c, func() {})
	switch compared.Verdict() {
	case scoring.Pass:
		for i, f := range in.asks {
			f.adoptCriticalMiss(compared.Series[i][0])
		}
		return nil
	case scoring.Undecided:
		stuck := cmp.Or(compared.Stuck(), &Series{Stuck: "the samples with and without the other kind are too close to call; run it again"})
		in.leaveUndecided(stuck.Stuck, stuck.Cut, rivals)
		return nil
	}
	staging := in.batch.Staging
	hidden := staging.IsOwn() && in.Side.Planner.MustSearch(in.batch.Kind, in.asks[0].Ask.Ask) // a smaller scene would bind the tool, and so take the cause away
	if staging.Harder == "" && !hidden && slices.Contains(c.Cases[0].Scenes[0].Kinds(), rivals[0]) {
		staging = plan.Staging{Beside: true, Rivals: rivals}
	}
	harms, taker := make([]*Harm, len(in.asks)), compared.MainTaker(0)
	for i, series := range compared.Series {
		harms[i] = &Harm{Rivals: rivals, Taker: taker, Staging: staging, With: series[0], Without: series[1], ByEdit: control != in.Side, Worsens: in.scoring.Excuse.Flaws != 0, Proof: compared.Verdicts[0]}
	}
	return harms
}

// addHarms gives each ask its Harm, and reports whether there were any.
func (in rivalSearch) addHarms(harms []*Harm) bool {
	for i, harm := range harms {
		in.asks[i].Harms = append(in.asks[i].Harms, harm)
	}
	return len(harms) > 0
}

// leaveUndecided leaves the asks undecided.
func (in rivalSearch) leaveUndecided(why string, cut bool, doubted []string) {
	for _, f := range in.asks {
		f.Stuck, f.Cut, f.Doubted = why, f.Cut || cut, append(f.Doubted, doubted...)
	}
}
