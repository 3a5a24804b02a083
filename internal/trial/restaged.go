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

// screenCases reports whether the Earlier samples of a Comparison's Restaged cases may stand.
func (d *activeWork) screenCases(ctx context.Context, c *Comparison) bool {
	cases := slices.DeleteFunc(slices.Clone(c.Cases), func(cs *Case) bool { return !cs.Restaged })
	if len(cases) == 0 {
		return true
	}
	series, doubted := make([]*Series, len(cases)), make([]bool, len(cases))
	d.inParallel(len(cases), func(i int) {
		cs := cases[i]
		series[i] = d.Sampler.open(c.trials(cs)[0], cs.Ask, c.Name+" screen")
		doubted[i] = !d.Sampler.extend(ctx, series[i], 1)
	})
	if slices.Contains(doubted, true) {
		return false
	}
	earlier, bySet := map[string]scoring.Tally{}, map[string][]*Series{}
	for i, cs := range cases { // each case weighs the same, however many rounds it had
		earlier[cs.Set] = earlier[cs.Set].Plus(scoring.Count(cs.Earlier[0][max(len(cs.Earlier[0])-c.Rules.MinSamples, 0):]))
		bySet[cs.Set] = append(bySet[cs.Set], series[i])
	}
	for _, set := range slices.Sorted(maps.Keys(bySet)) {
		if v, _, _ := d.decidePooled(ctx, bySet[set], c.Screen.Together(earlier[set]), passed); v != scoring.Pass {
			return false
		}
	}
	d.inParallel(len(cases), func(i int) {
		if cs := cases[i]; scoring.Count(cs.Earlier[0]).Rate() >= workspace.AskFloor {
			doubted[i] = d.sampleUntilDecided(ctx, series[i], c.Screen.Each(cs.Ask)) != scoring.Pass
		} else {
			doubted[i] = len(cs.Earlier[0]) > 0 && !slices.ContainsFunc(cs.Earlier[0], func(o *scoring.Outcome) bool { return o.Gravity() >= series[i].Outcomes[0].Gravity() })
		}
	})
	return !slices.Contains(doubted, true) && !baseline.LooksWorse(besideEarlier(cases, series), c.Rules)
}

// besideEarlier sets the first sample of each case's screen against the other side's first Earlier one that found the cache warm.
func besideEarlier(cases []*Case, screens []*Series) []baseline.Case {
	paired := make([]baseline.Case, len(cases))
	for i, cs := range cases {
		if j := slices.IndexFunc(cs.Earlier[1], func(o *scoring.Outcome) bool { return !o.Cold }); j >= 0 {
			paired[i].Rounds = []baseline.Round{{Thinky: screens[i].Outcomes[0], Baseline: cs.Earlier[1][j]}}
		}
	}
	return paired
}
