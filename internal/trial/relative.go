package trial

import (
	"context"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// Relative turns an Examination into a pure comparison with its Before, as `compare --against` needs. An ask under its
// floor does not fail for that: it is compared by itself, and no rival is looked for.
type Relative struct {
	// Alone returns the rules of that comparison.
	Alone func(*Ask) baseline.Rules
}

// TrialBefore returns the trial in which an Examination's Before plays an ask of a batch.
func (w *Work) TrialBefore(e *Examination, b *Batch, ask *Ask) *runner.Trial {
	cs := w.caseOf(e, b, ask)
	return e.Before.Trial(cs.otherAsk(), cs.Scenes[1], Scoring{})
}

// caseOf returns the case that compares an ask with an Examination's Before. Both sides have
// today's scene, as far as Before has its kinds. Where all tools are offered, each side offers its own.
func (w *Work) caseOf(e *Examination, b *Batch, ask *Ask) *Case {
	scene := w.Scene(b, ask)
	cs := &Case{ID: ask.ID, Ask: ask, Scenes: [2]turn.Scene{scene, scene}, Stuck: e.Unreachable, Counterpart: e.Counterparts[ask]}
	if e.Relative == nil {
		return cs
	}
	if cs.Staging = b.Staging; cs.otherAsk().Home != "" {
		home, staging := cs.Counterpart.Home, b.Staging
		staging.Rivals = slices.DeleteFunc(slices.Clone(staging.Rivals), func(name string) bool { return name == home || e.Before.Catalog.Kind(name) == nil })
		cs.Scenes[1] = e.Before.Planner.Scene(e.Before.Catalog.Kind(home), cs.Counterpart.Ask, staging)
		return cs
	}
	if catalog := e.Before.Catalog; catalog.Rules.OffersAllTools {
		cs.Scenes[1] = without(e.Before.Planner.Scene(catalog.Kind(scene.Owner), ask.Ask, b.Staging), scene.Hidden)
		return cs
	}
	if b.Staging.IsOwn() {
		then := e.Before.Planner.Scene(e.Before.Catalog.Kind(scene.Owner), ask.Ask, b.Staging)
		if slices.ContainsFunc(then.Kinds(), func(name string) bool { return w.Side.Catalog.Kind(name) == nil && e.Before.Catalog.Kind(name) != nil }) {
			cs.Scenes[1] = without(then, scene.Hidden) // a kind has left the scene, and that is on trial too
		}
	}
	for _, name := range cs.Scenes[1].Kinds() {
		if w.Side.Catalog.Kind(name) != nil && e.Before.Catalog.Kind(name) == nil {
			cs.Scenes[1] = cs.Scenes[1].Without(name)
		}
	}
	return cs
}

// examineRelative compares with Before each ask that is under its floor, and each Watch whose asks do worse than usual.
func (x *activeExamination) examineRelative(ctx context.Context) {
	watches := x.watchesToCompare(ctx)
	x.testEachFloor(ctx)
	var weak []openWatch
	for _, s := range x.askScenes {
		if s.Floor == scoring.Fail && !x.isAsBefore(s) {
			weak = append(weak, openWatch{Watch: &Watch{Set: OneAsk + s.Ask.ID, Rules: x.Relative.Alone(s.Ask)}, askScenes: []askScene{s}})
		}
	}
	x.compareWithBefore(ctx, weak)
	x.compareWithBefore(ctx, append(x.worsened(weak), watches...))
}

// worsened returns a Watch for each weak ask that fails with Before too, but shows other flaws more often today. It
// excuses what Before gets wrong, so that a phrase which both sides miss cannot hide a wrong call.
func (x *activeExamination) worsened(weak []openWatch) (watches []openWatch) {
	for i, w := range weak {
		c := x.examined.Changes[i]
		if c.Verdict() != scoring.Pass {
			continue
		}
		now, before := c.Series[0][0].Outcomes, c.Series[0][1].Outcomes
		usual := scoring.UsualExcuse(before)
		if slices.ContainsFunc(usual.Tools, x.isGone) { // it may be among today's under another name
			usual.Tools = nil
		}
		if usual.Worsened(now, before) {
			watches = append(watches, openWatch{Watch: &Watch{Set: w.Set, Rules: w.Rules, Excuse: usual}, askScenes: w.askScenes})
		}
	}
	return watches
}

// isGone reports whether only Before has a tool of that name.
func (x *activeExamination) isGone(tool string) bool {
	return x.Before.Catalog.Tool(x.Kind.Name, tool) != nil && x.Side.Catalog.Tool(x.Kind.Name, tool) == nil
}

// OneAsk starts the Set of a comparison of one ask. The ask's id follows.
const OneAsk = "the ask "

// sharedDemands leaves out of a comparison the arguments or the phrases that only today's version of an ask expects, since the earlier one could not miss them.
func sharedDemands(how Scoring, now, before *Ask) Scoring {
	if how.IgnoreArgs = now.ExpectsArgs() && !before.ExpectsArgs(); len(now.Says) > 0 && len(before.Says) == 0 {
		how.Excuse.Flaws |= scoring.AnyMissingWords
	}
	return how
}
