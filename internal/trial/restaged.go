package trial

import (
	"context"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A CaseScreen tells whether the first side of a Comparison still does as well at its Restaged cases as
// their Earlier samples say. It costs one sample of each case, and more only after a miss or in a small set.
type CaseScreen struct {
	Each     func(*Ask) scoring.Walk                  // for a case that used to pass
	Together func(earlier scoring.Tally) scoring.Walk // for the cases of one set
	Bar      baseline.Bar                             // the least bar of the comparison, if the cases fail their screen
}

// screenCases returns the first sample of each Restaged case's screen, or nil if their Earlier samples may not stand.
func (d *activeWork) screenCases(ctx context.Context, c *Comparison) map[*Case]*scoring.Outcome {
	cases := slices.DeleteFunc(slices.Clone(c.Cases), func(cs *Case) bool { return !cs.Restaged })
	firsts := map[*Case]*scoring.Outcome{}
	if len(cases) == 0 {
		return firsts
	}
	series, doubted := make([]*Series, len(cases)), make([]bool, len(cases))
	d.inParallel(len(cases), func(i int) {
		cs := cases[i]
		series[i] = d.Sampler.open(c.trials(cs)[0], cs.Ask, c.Name+" screen")
		doubted[i] = !d.Sampler.extend(ctx, series[i], 1) || isUnmetered(series[i].Outcomes[0]) && !slices.ContainsFunc(cs.Earlier[0], isUnmetered)
	})
	if slices.Contains(doubted, true) {
		return nil
	}
	earlier, bySet := map[string]scoring.Tally{}, map[string][]*Series{}
	for i, cs := range cases { // each case weighs the same, however many rounds it had
		earlier[cs.Set] = earlier[cs.Set].Plus(scoring.Count(cs.Earlier[0][max(len(cs.Earlier[0])-c.Rules.MinSamples, 0):]))
		bySet[cs.Set], firsts[cs] = append(bySet[cs.Set], series[i]), series[i].Outcomes[0]
	}
	for _, set := range slices.Sorted(maps.Keys(bySet)) {
		if v, _, _ := d.decidePooled(ctx, bySet[set], c.Screen.Together(earlier[set]), passed); v != scoring.Pass {
			return nil
		}
	}
	d.inParallel(len(cases), func(i int) {
		if cs := cases[i]; scoring.Count(cs.Earlier[0]).Rate() >= workspace.AskFloor {
			doubted[i] = d.sampleUntilDecided(ctx, series[i], c.Screen.Each(cs.Ask)) != scoring.Pass
		} else {
			doubted[i] = len(cs.Earlier[0]) > 0 && !slices.ContainsFunc(cs.Earlier[0], func(o *scoring.Outcome) bool { return o.Gravity() >= series[i].Outcomes[0].Gravity() })
		}
	})
	if slices.Contains(doubted, true) || c.LooksWorse(firsts) {
		return nil
	}
	return firsts
}

func isUnmetered(o *scoring.Outcome) bool { return o.Usage == nil && o.CostUSD == nil }

// LooksWorse sets the time and cost of some cases' screens against the other side's first Earlier sample that found the cache warm.
func (c *Comparison) LooksWorse(screens map[*Case]*scoring.Outcome) bool {
	var paired []baseline.Case
	for _, cs := range c.Cases {
		if j := slices.IndexFunc(cs.Earlier[1], func(o *scoring.Outcome) bool { return !o.Cold }); j >= 0 && screens[cs] != nil {
			paired = append(paired, baseline.Case{Rounds: []baseline.Round{{Thinky: screens[cs], Baseline: cs.Earlier[1][j]}}})
		}
	}
	return len(paired) > 0 && baseline.LooksWorse(paired, c.Rules)
}
