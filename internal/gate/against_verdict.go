package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// eachChange calls do for every comparison with the ref, with the kind whose asks it compares.
func (d *Decision) eachChange(do func(*Kind, *trial.Examination, *trial.Compared)) {
	for _, k := range d.Kinds {
		for _, x := range k.againstRef {
			if found := d.found.Kinds[x]; found != nil {
				for _, c := range found.Changes {
					do(k, x, c)
				}
			}
		}
	}
}

// judgeAgainstRef gives the verdict of each comparison with the ref that did not pass to the changed kinds behind it.
func (d *Decision) judgeAgainstRef() {
	if d.ref.Fault != "" { // even if every kind is left out
		d.Verdict = scoring.Undecided
	}
	for _, k := range d.Kinds {
		if d.ref.Fault != "" && k.selected {
			d.of(k).verdict = scoring.Undecided // the answer says why, once for all kinds
		}
		for _, x := range k.againstRef {
			if found := d.found.Kinds[x]; found != nil && found.Stuck != "" {
				d.of(k).add(scoring.Undecided, "its asks together are undecided: %s", found.Stuck)
			}
		}
	}
	d.eachChange(func(k *Kind, x *trial.Examination, c *trial.Compared) {
		v := c.Verdicts[0]
		what := subjectOf(k, *v.Set) + besideOf(x) + d.apartFrom(c)
		switch {
		case v.Verdict == scoring.Fail:
			for _, cause := range d.causes(k, c, 0) {
				d.of(cause).add(scoring.Fail, "%s: %.0f%% of samples pass, against %.0f%% in %s", what, 100**v.ThinkyValue, 100**v.BaselineValue, d.ref.Name)
			}
		case !x.Batches[0].Confirm && d.ref.rewritten[c.Cases[0].Ask] && isUnderItsFloor(c):
			d.of(k).add(scoring.Fail, "%s does not hold, and it has changed along with its kind, so %s cannot show that it failed before", subjectOf(k, *v.Set), d.ref.Name)
		case *v.Set == trial.AllAsks && v.Verdict == scoring.Pass && picksNothing(c):
			d.of(k).add(scoring.Undecided, "none of its asks passes here or in %s, or only those that need no call, so the comparison shows nothing; `thinkyeval run %s` says why", d.ref.Name, k.Name)
		case v.Verdict == scoring.Pass && !x.Batches[0].Confirm && d.isNeverPicked(k, *v.Set):
			d.of(k).add(scoring.Undecided, "%s has changed, and none of its asks passes here or in %s, so the comparison shows nothing of it", *v.Set, d.ref.Name)
		case v.Verdict == scoring.Undecided && c.Stuck() != nil:
			d.of(k).add(scoring.Undecided, "its comparison with %s is undecided: %s", d.ref.Name, c.Stuck().Stuck)
		case v.Verdict == scoring.Undecided:
			d.of(k).add(scoring.Undecided, "%s: %s", what, v.Reason)
		}
	})
	d.judgeCriticalAsks()
}

// isNeverPicked reports whether a set is that of an edited tool of the kind, which no passed sample has called.
func (d *Decision) isNeverPicked(k *Kind, set string) bool {
	t := toolOf(&k.Contribution, set)
	return t != nil && k.isEdited(*t) && !d.of(k).picked[set]
}

// isUnderItsFloor reports whether a comparison is of one ask, and today's side is under that ask's floor in it.
func isUnderItsFloor(c *trial.Compared) bool {
	v, ask := c.Verdicts[0], c.Cases[0].Ask
	if !strings.HasPrefix(*v.Set, trial.OneAsk) || v.ThinkyValue == nil {
		return false
	}
	return *v.ThinkyValue < cmp.Or(ask.MinPassRate, workspace.AskFloor) || ask.Critical && *v.ThinkyValue < 1
}

// judgeCriticalAsks fails a change after which a critical ask has failed any sample, unless it failed one in the ref too. No margin applies to it.
func (d *Decision) judgeCriticalAsks() {
	type question struct {
		ask     *trial.Ask
		excused scoring.Flaws
	}
	failed := map[question][2]int{} // today, and in the ref
	count := func(q question, now, before int) { failed[q] = [2]int{failed[q][0] + now, failed[q][1] + before} }
	d.eachFinding(d.playedBatches(), func(_ *Kind, _ *trial.Batch, f *trial.Finding) {
		if f.Ask.Critical {
			count(question{ask: f.Ask}, f.Series.Tally().Failed(), 0)
		}
	})
	eachCritical := func(do func(*Kind, *trial.Compared, question, [2]*trial.Series)) {
		d.eachChange(func(k *Kind, _ *trial.Examination, c *trial.Compared) {
			for i, cs := range c.Cases {
				if cs.Ask.Critical && c.Series[i][0] != nil {
					do(k, c, question{cs.Ask, cs.Scoring.Excuse.Flaws}, c.Series[i])
				}
			}
		})
	}
	eachCritical(func(_ *Kind, _ *trial.Compared, q question, sides [2]*trial.Series) {
		count(q, sides[0].Tally().Failed(), sides[1].Tally().Failed())
	})
	eachCritical(func(k *Kind, c *trial.Compared, q question, _ [2]*trial.Series) {
		if n := failed[q]; n[0] > 0 && n[1] == 0 {
			for _, cause := range d.causes(k, c, 0) {
				d.of(cause).add(scoring.Fail, "the critical ask %s/%s%s failed %s, and none in %s", k.Name, q.ask.ID, d.apartFrom(c), words.Counted(n[0], "sample"), d.ref.Name)
			}
		}
		delete(failed, q)
	})
}

// apartFrom says that a comparison excuses some flaws, or returns "".
func (d *Decision) apartFrom(c *trial.Compared) string {
	if c.Cases[0].Scoring.Excuse.Flaws == 0 {
		return ""
	}
	return " (apart from what it gets wrong in " + d.ref.Name + " too)"
}

// picksNothing reports whether today's side passed no sample at all, or none of the asks that need a call.
func picksNothing(c *trial.Compared) bool {
	needed, passed := false, 0
	for i, cs := range c.Cases {
		if len(cs.Ask.MustPick) > 0 {
			needed, passed = true, passed+c.Series[i][0].Tally().Passed
		}
	}
	return needed && passed == 0 || *c.Verdicts[0].ThinkyValue == 0
}

// subjectOf names a set of a kind's asks.
func subjectOf(k *Kind, set string) string {
	switch id, alone := strings.CutPrefix(set, trial.OneAsk); {
	case alone:
		return trial.OneAsk + k.Name + "/" + id
	case set == trial.AllAsks:
		return "the asks of " + k.Name
	case strings.HasPrefix(set, trial.NoPick):
		return "the must-not asks" + cmp.Or(strings.TrimPrefix(set, trial.NoPick), " of "+k.Name)
	}
	return "the asks of " + set
}

// besideOf names the rivals of an examination that is not of the asks' own scenes.
func besideOf(x *trial.Examination) string {
	if b := x.Batches[0]; b.Confirm {
		return " beside " + words.Some(b.Meets)
	}
	return ""
}

// causes returns the changed kinds that are to blame for the misses on one side of a comparison. In order of preference,
// those are a changed kind that took most of the misses, the asks' own kind if it has changed, the changed kinds in
// their scene, and all changed kinds.
func (d *Decision) causes(owner *Kind, c *trial.Compared, side int) []*Kind {
	taker, scene := c.MainTaker(side), map[string]bool{}
	for _, cs := range c.Cases {
		for _, name := range cs.Scenes[0].Kinds() {
			scene[name] = true
		}
	}
	revised := d.ref.revised
	for _, answers := range []func(*Kind) bool{
		func(k *Kind) bool { return revised[k] && k.Name == taker },
		func(k *Kind) bool { return k == owner && !k.unchanged },
		func(k *Kind) bool { return revised[k] && scene[k.Name] },
		func(k *Kind) bool { return revised[k] },
	} {
		if kinds := slices.DeleteFunc(slices.Clone(d.Kinds), func(k *Kind) bool { return !answers(k) }); len(kinds) > 0 {
			return kinds
		}
	}
	return []*Kind{owner}
}
