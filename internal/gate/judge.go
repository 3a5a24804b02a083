package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// judgeKind adds the reasons that need the whole run.
func (d *Decision) judgeKind(k *Kind) {
	j := d.of(k)
	for _, lack := range k.obstacles {
		j.add(scoring.Undecided, "%s", lack)
	}
	if d.candidate && k.evaluated {
		d.judgeCandidate(k)
	}
	slices.Sort(j.reasons)
	d.judgeAsks(k)
	if x := d.found.Kinds[k.exam]; x != nil {
		d.judgeFloor(k, x)
		d.judgeChanges(k, x)
	}
	var gaps []gap
	if k.selected && !k.skipped && (d.ref == nil || k.evaluated) {
		gaps = d.droppedContexts(k)
	}
	if (k.needsCoverage || d.ref != nil && k.evaluated) && d.Shard.Count == 0 {
		gaps = append(gaps, d.gaps(k, j.picked)...)
	}
	for _, gap := range gaps {
		j.add(gap.verdict, "%s", gap.reason)
	}
	j.reasons = slices.Compact(j.reasons)
}

// earlierTexts names what a changed kind is compared with.
func (d *Decision) earlierTexts() string {
	if d.candidate {
		return "the active versions"
	}
	return "the texts that last passed"
}

// drifted starts the sentence that says that the earlier texts fail too.
func (d *Decision) drifted() string {
	if d.candidate {
		return d.earlierTexts()
	}
	return "model drift: " + d.earlierTexts()
}

func (d *Decision) judgeAsks(k *Kind) {
	j := d.of(k)
	distinct := func(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }
	j.failedAsks, j.drifted = distinct(j.failedAsks), distinct(j.drifted)
	if len(j.failedAsks) == 0 {
		return
	}
	j.add(scoring.Fail, "%s not hold: %s", words.Count(len(j.failedAsks), "ask does", "asks do"), words.Some(j.failedAsks))
	if len(j.drifted) > 0 {
		j.reasons = append(j.reasons, fmt.Sprintf("%s fail %s too", d.drifted(), words.Some(j.drifted)))
	}
}

func (d *Decision) judgeFloor(k *Kind, x *trial.Examined) {
	j := d.of(k)
	switch {
	case x.Apart == scoring.Pass: // other kinds answer for it
	case x.Floor == scoring.Fail:
		j.add(scoring.Fail, "its asks pass %.0f%% of the time together (%d of %d samples), and min_pass_rate is %g",
			100*x.Tally.Rate(), x.Tally.Passed, x.Tally.Samples, d.rules.MinPassRate)
		j.blame(versions.Failure{Floor: true, ByEdit: x.Before == scoring.Pass && k.isEditedSincePass()})
		if x.Before == scoring.Fail {
			j.lastPassFails = j.lastPassFails || k.texts().MinPassRate >= d.rules.MinPassRate && !slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return !d.wasInLastPass(k, ask) })
			j.reasons = append(j.reasons, d.drifted()+" are under that floor too")
		}
	case x.Stuck != "" && j.verdict == scoring.Pass:
		j.add(scoring.Undecided, "its asks together are undecided: %s", x.Stuck)
	}
}

// judgeTogether fails the changed kinds that, with another's change, make that one's asks do worse than they last did.
func (d *Decision) judgeTogether() {
	for _, k := range d.Kinds {
		if x := d.found.Kinds[k.exam]; x != nil && !d.force {
			for _, c := range x.Changes {
				for _, name := range c.Together {
					if c.Verdict() != scoring.Pass {
						d.of(d.byName[name]).add(c.Verdict(), "the asks of %s are not shown to do as well as before both kinds changed", k.Name)
					}
					if c.Verdict() == scoring.Fail {
						d.of(d.byName[name]).blame(versions.Failure{Kind: k.Name, Set: *c.Verdicts[0].Set, ByEdit: true})
					}
				}
			}
		}
	}
}

// judgeChanges adds the verdicts of a kind's comparisons with its last pass.
func (d *Decision) judgeChanges(k *Kind, x *trial.Examined) {
	j := d.of(k)
	for _, c := range x.Changes {
		v := c.Verdicts[0]
		what := "the asks of " + *v.Set
		if tools, mustNot := strings.CutPrefix(*v.Set, trial.NoPick); mustNot {
			what = "its must-not asks" + tools
		} else if *v.Set == trial.AllAsks {
			what = "its asks"
		}
		var reason string
		switch {
		case c.Sides[1] == nil:
			reason = what + ": " + c.Cases[0].Stuck
		case v.Verdict == scoring.Fail:
			reason = fmt.Sprintf("%s pass %.0f%% of the time, against %.0f%% with %s", what, 100**v.ThinkyValue, 100**v.BaselineValue, d.earlierTexts())
			if len(c.Together) > 0 {
				reason += " for it and for " + words.Some(c.Together)
			} else if c.Alone {
				reason += ", when no other kind is there"
			}
		case v.Verdict == scoring.Undecided:
			reason = fmt.Sprintf("%s against %s: %s", what, d.earlierTexts(), v.Reason)
		case c.Drifted() && !d.candidate: // a candidate has no history
			j.notes = append(j.notes, fmt.Sprintf("%s: model drift, or a change beside it: %s used to pass %.0f%% of the time, and the texts that last passed now pass %.0f%%",
				k.Name, what, 100*c.Usual(), 100**v.BaselineValue))
		}
		switch {
		case reason == "":
		case d.force && (v.Verdict == scoring.Fail || c.Stuck() == nil):
			j.accepted = append(j.accepted, reason)
		case v.Verdict == scoring.Fail:
			j.add(scoring.Fail, "%s", reason)
			j.blame(versions.Failure{Set: *v.Set, ByEdit: true})
		default:
			j.add(scoring.Undecided, "%s", reason)
		}
	}
}
