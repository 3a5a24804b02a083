package gate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// judgeBaselines gives each baseline's verdicts to the kinds that are accountable for it. If a loss
// points to some of them, the others are undecided, since the comparison could not clear them.
func (d *Decision) judgeBaselines() {
	for _, b := range d.baselines {
		c := d.found.Comparisons[b.comparison]
		if c == nil {
			continue
		}
		blamed := b.accountable
		if c.Verdict() == scoring.Fail {
			suspects := d.suspects(b, c)
			blamed = b.culprits(c, suspects)
			for _, k := range suspects {
				switch {
				case slices.Contains(blamed, k):
					d.of(k).blame(versions.Failure{Baseline: b.Name})
				case len(blamed) == 0:
					d.of(k).add(scoring.Undecided, "it is in the turns that lose to %s, and %s has changed too: gate them together", b.Name, b.owners[0].Name)
				default:
					d.of(k).add(scoring.Undecided, "it is in the turns that lose to %s, which %s answers for", b.Name, blamed[0].Name)
				}
			}
		}
		for _, k := range blamed {
			for _, v := range c.Verdicts {
				if v.Verdict != scoring.Pass {
					d.of(k).add(v.Verdict, "%s against %s: %s", subject(v), b.Name, v.Reason)
				}
			}
		}
	}
}

// suspects returns the kinds that are accountable for a baseline. Once a kind of its own has passed, it adds the
// edited kinds in its scenes, or all of them if the assistant searched.
func (d *Decision) suspects(b *baselinePlan, c *trial.Compared) []*Kind {
	searched := slices.ContainsFunc(c.Series, func(pair [2]*trial.Series) bool {
		return pair[0] != nil && pair[0].Searched()
	})
	inView, oncePassed := b.inView(), slices.ContainsFunc(b.owners, func(k *Kind) bool { return k.lastPass != nil })
	return slices.DeleteFunc(slices.Clone(d.Kinds), func(k *Kind) bool {
		edited := k.needsCoverage && k.isEditedSincePass() && (k.lastPass == nil || k.reworded())
		return !slices.Contains(b.accountable, k) && (!oncePassed || !edited || !inView[k.Name] && !searched)
	})
}

// culprits returns the suspects that are to blame for a lost comparison. In order of preference, those are one that took most of the
// assistant's misses, the edited ones that have lost before, the baseline's own if none is edited or new cases have most of the misses, and all that are
// accountable, unless its own kinds have changed and are not among them.
func (b *baselinePlan) culprits(c *trial.Compared, suspects []*Kind) []*Kind {
	misses, ofNewCases, taker := 0, 0, c.MainTaker(0)
	for i, pair := range c.Series {
		if pair[0] == nil {
			continue
		}
		if misses += pair[0].Tally().Failed(); len(c.Cases[i].Earlier[0]) == 0 {
			ofNewCases += pair[0].Tally().Failed()
		}
	}
	lostChoice := slices.ContainsFunc(c.Verdicts, func(v baseline.Comparison) bool { return v.Metric == baseline.Choice && v.Verdict == scoring.Fail })
	unedited := !slices.ContainsFunc(suspects, (*Kind).isEditedSincePass)
	for _, answers := range []func(*Kind) bool{
		func(k *Kind) bool { return lostChoice && k.Name == taker },
		func(k *Kind) bool { return k.isEditedSincePass() && k.hasOnRecord(versions.Failure{Baseline: b.Name}) },
		func(k *Kind) bool {
			return (unedited || lostChoice && 2*ofNewCases > misses) && slices.Contains(b.owners, k)
		},
	} {
		if kinds := slices.DeleteFunc(slices.Clone(suspects), func(k *Kind) bool { return !answers(k) }); len(kinds) > 0 {
			return kinds
		}
	}
	if b.ownersWait {
		return nil
	}
	return b.accountable
}

func subject(c baseline.Comparison) string {
	switch c.Metric {
	case baseline.TTFW:
		return "time to first word"
	case baseline.Cost:
		return "cost per turn"
	}
	return "tool choice in " + *c.Set
}
