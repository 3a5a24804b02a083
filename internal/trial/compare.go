package trial

import (
	"context"
	"strconv"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// Trials returns a digest of a case's two trials.
func (c *Comparison) Trials(cs *Case) string {
	trials := c.trials(cs)
	return hash(trials[0].ID, trials[1].ID)
}

func (c *Comparison) trials(cs *Case) [2]*runner.Trial {
	return [2]*runner.Trial{c.Sides[0].Trial(cs.Ask, cs.Scenes[0], cs.Scoring), c.Sides[1].Trial(cs.otherAsk(), cs.Scenes[1], cs.Scoring)}
}

// compare takes rounds for as long as the statistics ask for them. It calls begun once for each case.
func (d *activeWork) compare(ctx context.Context, c *Comparison, begun func()) *Compared {
	found := &Compared{Comparison: c, Series: make([][2]*Series, len(c.Cases)), Rounds: make([][]baseline.Round, len(c.Cases))}
	rules := c.Rules
	found.Screens = d.screenCases(ctx, c)
	if found.Afresh = found.Screens == nil; found.Afresh {
		rules.Bar = max(rules.Bar, c.Screen.Bar)
	}
	for i, cs := range c.Cases {
		if cs.Stuck == "" {
			found.Series[i] = d.openPair(c, cs, cs.Restaged && found.Afresh)
		}
	}
	found.Verdicts = d.judge(ctx, found, rules, func(cs *Case) string { return cs.Set }, begun)
	if c.Overall != nil {
		overall := d.judge(ctx, found, *c.Overall, func(*Case) string { return AllAsks }, func() {})
		found.Verdicts = append(overall, found.Verdicts...)
	}
	return found
}

// openPair opens the two series of a case. They belong to this pair of trials alone,
// so no sample that was taken at another time or for another question is ever a control.
func (d *activeWork) openPair(c *Comparison, cs *Case, afresh bool) (pair [2]*Series) {
	trials, earlier := c.trials(cs), cs.Earlier
	for i := range pair {
		pair[i] = d.Sampler.open(trials[i], cs.Ask, c.Name+" side "+strconv.Itoa(i)+" against "+trials[1-i].ID)
		if c.earlier != nil {
			earlier[i] = c.earlier(cs.Ask, pair[i])
		}
	}
	if afresh {
		return pair
	}
	for i := range pair { // a sample counts only if the other side has its partner
		d.Sampler.addEarlier(pair[i], earlier[i][:min(len(earlier[0]), len(earlier[1]))])
	}
	return pair
}

func (d *activeWork) judge(ctx context.Context, found *Compared, rules baseline.Rules, set func(*Case) string, begun func()) []baseline.Comparison {
	cases := make([]baseline.Case, len(found.Cases))
	for i, cs := range found.Cases {
		cases[i] = baseline.Case{Set: set(cs), ID: cs.ID, NeedsCall: len(cs.Ask.MustPick) > 0, Critical: cs.Ask.Critical && !rules.ChoiceOnly, Stuck: cs.Stuck}
	}
	pairUp := func() {
		shares := found.cachedShares()
		for i := range cases {
			found.pair(i, shares)
			cases[i].Rounds = found.Rounds[i]
		}
	}
	pairUp()
	started := make([]bool, len(cases))
	return baseline.Run(cases, rules, func(next []int) {
		each(len(next), d.Concurrency, func(n int) {
			i := next[n]
			if cases[i].Stuck = d.round(ctx, found.Series[i], i+len(cases[i].Rounds), len(cases[i].Rounds)+1); !started[i] {
				started[i] = true
				begun()
			}
		})
		pairUp()
	}).Comparisons
}

// round brings both sides to n samples, one straight after the other, or says why it cannot. The side that goes first
// depends on whether turn is even, so that neither always has the warmer cache.
func (d *activeWork) round(ctx context.Context, pair [2]*Series, turn, n int) (stuck string) {
	for i := range pair {
		if s := pair[(turn+i)%2]; !d.Sampler.extend(ctx, s, n) {
			return s.Stuck
		}
	}
	return ""
}

// pair adds the rounds of case i that both of its sides have by now.
func (c *Compared) pair(i int, usualShares [2]float64) {
	pair := c.Series[i]
	for pair[0] != nil && len(c.Rounds[i]) < min(len(pair[0].Outcomes), len(pair[1].Outcomes)) {
		var round [2]*scoring.Outcome
		for side, s := range pair {
			round[side] = s.Outcomes[len(c.Rounds[i])]
			if len(c.Rounds[i]) > 0 && !c.Rules.ChoiceOnly {
				round[side] = asNewMessage(round[side], s.Outcomes[0], usualShares[side], s.Trial.Endpoint.Config.Price)
			}
		}
		c.Rounds[i] = append(c.Rounds[i], baseline.Round{Thinky: round[0], Baseline: round[1]})
	}
}
