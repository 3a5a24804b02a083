package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// describeAgainstRef adds the comparisons with the ref to the Result, and what they mean for each ask.
func (d *describer) describeAgainstRef(res *result.Result) {
	res.Against = d.ref.Name
	kinds, asks := map[string]*result.Kind{}, map[[2]string]*result.Ask{}
	for i, k := range res.Kinds {
		kinds[k.Kind] = &res.Kinds[i]
	}
	for i, a := range res.Asks {
		asks[[2]string{a.Kind, a.ID}] = &res.Asks[i]
	}
	d.eachChange(func(k *Kind, x *trial.Examination, c *trial.Compared) {
		name, first := k.Name+" in "+d.ref.Name+besideOf(x), len(res.Cases)
		if c.Verdict() != scoring.Pass || k.evaluated && besideOf(x) == "" { // a screen that found no loss is not reported
			d.describeComparison(res, name, c)
			if r := kinds[k.Name]; r != nil && !slices.Contains(r.Baselines, name) {
				r.Baselines = append(r.Baselines, name)
			}
		}
		for i, cs := range c.Cases {
			now, before := c.Series[i][0].Tally(), c.Series[i][1].Tally()
			lost := c.Verdict() == scoring.Fail && now.Rate() < before.Rate()
			a := asks[[2]string{k.Name, cs.ID}]
			newlyLost := a != nil && d.markAsk(a, c, i, lost)
			if first < len(res.Cases) { // an ask may be in several sets, and one miss more in a set that passes is noise
				res.Cases[first+i].Lost = newlyLost
			}
			if lost || apart(now, before) && (k.evaluated || now.Rate() > before.Rate()) {
				d.addShift(kinds, k, c, i)
			}
		}
	})
	for _, old := range d.ref.removed {
		res.Kinds = append(res.Kinds, result.Kind{
			Kind: old.Name, Verdict: scoring.Skipped, Why: "removed since " + d.ref.Name,
			Edits: contributionEdits(&old.Contribution, &workspace.Contribution{}), Weakened: versions.DemandsOf(nil).WeakenedSince(versions.DemandsOf(old.Asks)),
		})
	}
	res.Answer = d.answerAgainstRef(res)
}

// markAsk fails the ask of a comparison's i-th case if it was lost, and reports whether it had not been marked so
// before. It waives an ask that fails on both sides.
func (d *describer) markAsk(a *result.Ask, c *trial.Compared, i int, lost bool) bool {
	cs, now := c.Cases[i], c.Series[i][0]
	switch {
	case a.Verdict == scoring.Fail && a.Waived == "":
	case lost:
		failure := d.describeFailure(now, scoring.Fail, d.rerun(a.Kind, cs.Ask, cs.Staging, now.Tally()))
		a.Failures = slices.DeleteFunc(a.Failures, func(f result.Failure) bool { return f.Trial == failure.Trial })
		a.Verdict, a.Waived, a.Failures = scoring.Fail, "", slices.Insert(a.Failures, 0, *failure)
		return true
	case strings.HasPrefix(cs.Set, trial.OneAsk) && c.Verdict() == scoring.Pass && a.Verdict == scoring.Pass && now.Tally().Rate() <= workspace.AskFloor:
		a.Verdict, a.Waived = scoring.Fail, "it does about as badly in "+d.ref.Name
	}
	return false
}

// apart reports whether two pass rates are two standard errors apart, as 2 of 2 and 0 of 2 just are.
func apart(a, b scoring.Tally) bool {
	rate := a.Plus(b).Rate()
	se := math.Sqrt(rate * (1 - rate) * (1/float64(a.Samples) + 1/float64(b.Samples)))
	return se > 0 && math.Abs(a.Rate()-b.Rate()) >= 2*se
}

// addShift files the i-th case of a comparison, which was won or lost, under the kinds that answer for it.
func (d *describer) addShift(kinds map[string]*result.Kind, owner *Kind, c *trial.Compared, i int) {
	pair, ask, worse := c.Series[i], c.Cases[i].Ask, 0
	shift := result.Shift{Ask: owner.Name + "/" + ask.ID, Now: pair[0].Tally(), Before: pair[1].Tally()}
	if shift.Won = shift.Now.Rate() > shift.Before.Rate(); shift.Won {
		worse = 1
	}
	tools := ask.WantedTools()
	if o := pair[worse].CommonestFailure(); o != nil {
		tools = append(tools, cmp.Or(o.TakenBy, o.Offender))
	}
	for _, cause := range d.causes(owner, c, worse) {
		r := kinds[cause.Name]
		if r == nil || slices.ContainsFunc(r.Shifts, func(s result.Shift) bool { return s.Ask == shift.Ask && s.Won == shift.Won }) {
			continue
		}
		shift.Tools = slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
			return tool == "" || !slices.ContainsFunc(cause.edits, func(e result.Edit) bool { return e.Tool == tool })
		})
		r.Shifts = append(r.Shifts, shift)
	}
}

// answerAgainstRef says in a sentence or two whether the workspace does as well as the ref.
func (d *describer) answerAgainstRef(res *result.Result) string {
	var obstacles, weakened []string
	for _, k := range res.Kinds {
		if scoring.Worst(scoring.Pass, k.Verdict) == d.Verdict {
			obstacles = append(obstacles, k.Kind)
		}
		if len(k.Weakened) > 0 {
			weakened = append(weakened, k.Kind)
		}
	}
	var text string
	switch name := d.ref.Name; {
	case d.ref.Fault != "":
		text = fmt.Sprintf("Nothing was compared: %s.", d.ref.Fault)
	case d.Verdict == scoring.Undecided:
		text = fmt.Sprintf("Undecided: %s could not be shown to do as well as in %s.", words.Some(obstacles), name)
	case d.Verdict != scoring.Pass:
		text = fmt.Sprintf("The change since %s does not pass, because of %s.", name, words.Some(obstacles))
	case d.Work.Pieces() == 0:
		text = fmt.Sprintf("No selected ask is played differently from %s, so no model was called.", name)
	default:
		text = fmt.Sprintf("Tool choice is no worse than in %s.", name)
	}
	if len(weakened) > 0 {
		text += fmt.Sprintf(" Asks of %s were removed or weakened, and what they no longer demand was not tested.", words.Some(weakened))
	}
	return text
}
