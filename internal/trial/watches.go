package trial

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// An openWatch is a Watch that needs a comparison, with the asks that it compares.
type openWatch struct {
	*Watch
	askScenes []askScene
	partial   bool // it has only the Familiar asks, so that new ones cannot dilute a loss in those
}

// watchesToCompare returns the Watches that need a comparison. One whose asks do as well as they used to needs none.
// The last, which spans the whole kind, is tested first, so that the others read the samples that it takes.
func (x *activeExamination) watchesToCompare(ctx context.Context) []openWatch {
	if len(x.Watches) == 0 {
		return nil
	}
	unharmed := x.unharmed()
	changed := slices.DeleteFunc(slices.Clone(unharmed), x.isAsBefore)
	var open []openWatch
	for _, w := range slices.Backward(x.Watches) {
		isOutside := func(s askScene) bool { return w.Set != AllAsks && s.Ask.Set != w.Set || w.Skip != nil && w.Skip(s.Ask) }
		askScenes := slices.DeleteFunc(slices.Clone(changed), isOutside)
		if w.Before != nil {
			askScenes = slices.DeleteFunc(slices.Clone(unharmed), func(s askScene) bool {
				return isOutside(s) || w.Before.Trial(s.Ask, x.Scene(s.batch, s.Ask), Scoring{}).ID == s.Series.Trial.ID
			})
		}
		if len(askScenes) == 0 {
			continue
		}
		if w.Set == AllAsks {
			askScenes = oncePerAsk(askScenes)
		}
		if x.needsComparing(ctx, w, askScenes) {
			open = slices.Insert(open, 0, openWatch{Watch: w, askScenes: askScenes})
		} else {
			x.spared = append(x.spared, openWatch{Watch: w, askScenes: askScenes})
		}
		familiar := slices.DeleteFunc(slices.Clone(askScenes), func(s askScene) bool { return !s.Ask.Familiar })
		if len(familiar) > 0 && len(familiar) < len(askScenes) && x.needsComparing(ctx, w, familiar) {
			w = new(*w)
			w.Rules.MaxSamples = w.Rules.MaxSamples * len(askScenes) / len(familiar)
			open = slices.Insert(open, 0, openWatch{Watch: w, askScenes: familiar, partial: true})
		}
	}
	return open
}

// isAsBefore reports whether Before would play an ask just as today's side does. In a Relative examination, its other kinds differ too.
func (x *activeExamination) isAsBefore(s askScene) bool {
	return x.Before != nil && x.trialBefore(s).Trial.ID == s.Series.Trial.ID && (x.Relative == nil || !s.Series.Searched())
}

func (x *activeExamination) needsComparing(ctx context.Context, w *Watch, askScenes []askScene) bool {
	if w.Spare == nil {
		return true
	}
	verdict, _, stuck := x.decidePooled(ctx, seriesOf(askScenes), w.Spare(usualAtBest(askScenes)), passed)
	if stuck != nil {
		x.examined.Stuck = stuck.Stuck
	}
	return stuck == nil && verdict == scoring.Fail
}

// usualAtBest is the usual pass rate of some asks plus its standard error. Without that, a short and unlucky history
// would set the bar so low that a real loss would never be compared.
func usualAtBest(askScenes []askScene) float64 {
	usual, known := 0.0, 0
	for _, s := range askScenes {
		usual, known = usual+s.Ask.Usual/float64(len(askScenes)), known+s.Ask.Known+1
	}
	return min(usual+math.Sqrt(max(usual*(1-usual), 0)/float64(known)), 1)
}

// compareWithBefore compares the asks of each Watch with the kind's last pass. Once one set has lost, the comparison
// over the whole kind is left out, since it could add nothing.
func (x *activeExamination) compareWithBefore(ctx context.Context, watches []openWatch) {
	for _, w := range watches {
		if w.Set == AllAsks && x.examined.Lost() {
			return
		}
		if slices.ContainsFunc(x.examined.Changes, func(c *Compared) bool { return c.partial && *c.Verdicts[0].Set == w.Set }) {
			continue
		}
		compared := x.compareWatch(ctx, w)
		if compared.partial = w.partial; w.partial && compared.Verdict() == scoring.Pass {
			continue
		}
		if x.examined.Changes = append(x.examined.Changes, compared); w.Set == AllAsks && compared.Verdict() == scoring.Pass {
			x.compareWithBefore(ctx, x.doubtedBy(compared))
		}
	}
}

// secondLook is how many questions a further comparison of the same asks counts as, since it is made where they are noisiest.
const secondLook = 10

// compareWatch compares the asks of one Watch with the last pass. If that does worse than it used to, something may be hiding a loss:
// new asks that it cannot pass, or another kind that does the same harm to both sides. So the new asks are then left out,
// the changes of the kinds in Together are taken back too, and last, both sides are played with no other kind.
func (x *activeExamination) compareWatch(ctx context.Context, w openWatch) *Compared {
	before := cmp.Or(w.Before, x.Before)
	compared := x.compareAsks(ctx, w, x.comparisonOf(w, before))
	w.Watch = new(*w.Watch)
	w.Rules.Questions *= secondLook
	if compared.Verdict() == scoring.Pass && slices.ContainsFunc(w.askScenes, func(s askScene) bool { return x.NamesOnly[s.Ask] }) {
		c := x.comparisonOf(w, before) // if Before does better even in today's terms, that is a loss too
		for _, cs := range c.Cases {
			cs.Scoring = Scoring{}
		}
		if inFull := x.compareAsks(ctx, w, c); inFull.Verdict() != scoring.Pass {
			return inFull
		}
	}
	unexplained := func() bool { return x.Relative == nil && compared.Verdict() == scoring.Pass && compared.Drifted() }
	known := slices.DeleteFunc(slices.Clone(w.askScenes), func(s askScene) bool { return s.Ask.Known == 0 })
	if len(known) > 0 && len(known) < len(w.askScenes) && unexplained() {
		w.askScenes = known
		compared = x.compareAsks(ctx, w, x.comparisonOf(w, before))
	}
	if t := x.Together; t != nil && w.Before == nil && unexplained() {
		c := x.comparisonOf(w, t.Before())
		c.Together = t.Kinds
		for _, cs := range c.Cases {
			cs.Scenes[1] = without(cs.Scenes[1], t.New)
		}
		compared = x.compareAsks(ctx, w, c)
	}
	if !unexplained() {
		return compared
	}
	c := x.comparisonOf(w, before)
	for _, cs := range c.Cases {
		others := slices.DeleteFunc(cs.Scenes[0].Kinds(), func(name string) bool {
			return name == x.Kind.Name || x.Side.Catalog.Kind(name) == nil || slices.Contains(cs.Ask.Needs, name)
		})
		c.Alone, cs.Scenes = c.Alone || len(others) > 0, [2]turn.Scene{without(cs.Scenes[0], others), without(cs.Scenes[1], others)}
	}
	if c.Alone {
		if alone := x.compareAsks(ctx, w, c); alone.Verdict() != scoring.Pass {
			return alone
		}
	}
	return compared
}

// compareAsks makes a comparison whose cases are the asks of a Watch.
func (x *activeExamination) compareAsks(ctx context.Context, w openWatch, c *Comparison) *Compared {
	compared := x.compare(ctx, c, func() {})
	for i, s := range w.askScenes {
		if x.Relative == nil && s.adoptCriticalMiss(compared.Series[i][0]) {
			x.missed = append(x.missed, s)
		}
	}
	return compared
}

// doubtedBy returns the spared Watches whose asks did worse than usual in a comparison of the whole kind.
func (x *activeExamination) doubtedBy(whole *Compared) []openWatch {
	bySet := map[string]scoring.Tally{}
	for i, cs := range whole.Cases {
		bySet[cs.Ask.Set] = bySet[cs.Ask.Set].Plus(whole.Series[i][0].Tally())
	}
	return slices.DeleteFunc(slices.Clone(x.spared), func(w openWatch) bool { return !w.Spare(usualAtBest(w.askScenes)).Proves(bySet[w.Set]) })
}

func (x *activeExamination) comparisonOf(w openWatch, before *Side) *Comparison {
	c := &Comparison{Sides: [2]*Side{x.Side, before}, Rules: w.Rules, earlier: x.earlier}
	for _, s := range w.askScenes {
		cs := x.caseOf(x.Examination, s.batch, s.Ask)
		if cs.Set, c.Cases = w.Set, append(c.Cases, cs); w.Before != nil || w.Unreachable != "" {
			cs.Counterpart, cs.Stuck = nil, w.Unreachable
		}
		if before != nil && cs.Ask.NewScene && unboundOf(before, cs.Scenes[1], cs.otherAsk()) > unboundOf(x.Side, cs.Scenes[0], cs.Ask) {
			cs.Scenes[1].Found = append(slices.Clip(cs.Scenes[1].Found), cs.Scenes[1].Owner)
		}
		if cs.Scoring.Excuse = w.Excuse; x.Relative != nil && (cs.otherAsk().namesAlone || !strings.HasPrefix(w.Set, OneAsk)) {
			cs.Scoring = sharedDemands(cs.Scoring, cs.Ask, cs.otherAsk())
		} else if x.NamesOnly[cs.Ask] {
			cs.Scoring = Scoring{IgnoreArgs: true, IgnoreIntent: true, Excuse: scoring.Excuse{Flaws: scoring.AnyMissingWords}}
		}
	}
	return c
}

// unboundOf counts the tools that an ask wants and a scene does not bind.
func unboundOf(side *Side, scene turn.Scene, ask *Ask) int {
	bound := side.Bound(scene)
	return len(slices.DeleteFunc(ask.WantedTools(), func(name string) bool {
		return slices.ContainsFunc(bound, func(t *turn.Tool) bool { return t.Spec.Name == name })
	}))
}
