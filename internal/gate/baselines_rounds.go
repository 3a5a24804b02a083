package gate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// growth is how much larger other kinds may make a baseline's turns before it is compared
// again. It is the difference in cost that a comparison always takes for a match.
const growth = 1.02

// outgrown reports whether other kinds have made the assistant's turns larger, or changed the intents, since these
// rounds were taken. Either would change its time and cost.
func (p *Plan) outgrown(b *baselinePlan, rounds versions.Rounds) bool {
	then, now := 0, 0
	for _, cs := range b.cases {
		if kept, ok := rounds.Cases[caseKey(cs)]; ok && cs.Stuck == "" {
			then, now = then+kept.Size, now+p.Work.Side.Size(cs.Scenes[0].Kinds())
		}
	}
	return float64(now) > growth*float64(then) || rounds.Intents != p.intents()
}

// restaged reports whether other kinds have changed the turn of any case since these rounds were taken.
func (p *Plan) restaged(c *trial.Comparison, rounds versions.Rounds) bool {
	return slices.ContainsFunc(c.Cases, func(cs *trial.Case) bool {
		kept, ok := rounds.Cases[caseKey(cs)]
		return ok && cs.Stuck == "" && kept.Trials != p.trialsOf(c, cs, kept)
	})
}

// trialsOf digests all that some rounds of a case would depend on today. A search can reach any kind, and any turn can read a profile.
func (p *Plan) trialsOf(c *trial.Comparison, cs *trial.Case, rounds versions.CaseRounds) string {
	if slices.ContainsFunc(rounds.Sides[0], func(m versions.Measured) bool { return m.Searched }) {
		return versions.Short(workspace.Digest([]string{c.Trials(cs), p.allKinds}))
	}
	parts := []string{c.Trials(cs)}
	for _, k := range p.Kinds {
		if k.entry != nil && k.Profile != "" {
			parts = append(parts, k.Name, k.parts["profile"])
		}
	}
	return versions.Short(workspace.Digest(parts))
}

// intents digests the intents that kinds add to the step before every turn.
func (p *Plan) intents() string {
	var intents []workspace.Intent
	for _, k := range p.Work.Side.Catalog.Kinds {
		intents = append(intents, k.Contribution.Intents...)
	}
	return workspace.Digest(intents)
}

// planComparison starts from the rounds that the ledger has of the same trials, or from those of
// the last match if that stands. After a failure it starts afresh, against a higher bar. If the kinds that
// failed are gone, or back as they were at the match, it does so only if a screen of every case gives a reason.
func (p *Plan) planComparison(b *baselinePlan, c *trial.Comparison, matched versions.Rounds, stands bool) {
	c.Rules = p.rules.baseline(c.Sides)
	failed := slices.DeleteFunc(slices.Clone(b.accountable), func(k *Kind) bool { return p.force || !k.hasOnRecord(versions.Failure{Baseline: b.Name}) })
	undone := (len(failed) > 0 || b.pending.Lost) && stands && !slices.ContainsFunc(failed, func(k *Kind) bool { return k.doubt == "" })
	if undone {
		c.Screen.Bar = baseline.OnRecord
	} else if len(failed) > 0 {
		c.Rules.Bar, matched = baseline.OnRecord, versions.Rounds{}
	}
	b.rounds = versions.Rounds{Intents: p.intents(), Cases: map[string]versions.CaseRounds{}}
	for _, cs := range c.Cases {
		if cs.Stuck != "" {
			continue
		}
		key := caseKey(cs)
		kept := versions.CaseRounds{Size: caseSize(c, cs)}
		if earlier, ok := b.pending.Cases[key]; ok && !undone && earlier.Trials == p.trialsOf(c, cs, earlier) {
			kept = earlier
		} else if earlier, ok := matched.Cases[key]; ok {
			if same := earlier.Trials == p.trialsOf(c, cs, earlier); same || stands {
				cs.Restaged, kept = undone || !same, earlier
			}
		}
		for i, side := range c.Sides {
			for _, m := range kept.Sides[i] {
				cs.Earlier[i] = append(cs.Earlier[i], m.Outcome(side.Endpoint.Config.Price))
			}
		}
		b.rounds.Cases[key] = kept
	}
	b.rejudgeScreens(c)
	b.comparison, p.Work.Comparisons = c, append(p.Work.Comparisons, c)
}

// rejudgeScreens sets aside the rounds that only a screen let stand, if those screens look too slow or dear at today's prices and margins.
func (b *baselinePlan) rejudgeScreens(c *trial.Comparison) {
	screens := map[*trial.Case]*scoring.Outcome{}
	for _, cs := range c.Cases {
		if screen := b.rounds.Cases[caseKey(cs)].Screen; screen != nil && !cs.Restaged {
			screens[cs] = screen.Outcome(c.Sides[0].Endpoint.Config.Price)
		}
	}
	if c.LooksWorse(screens) {
		for cs := range screens {
			cs.Earlier, b.rounds.Cases[caseKey(cs)] = [2][]*scoring.Outcome{}, versions.CaseRounds{Size: caseSize(c, cs)}
		}
	}
}

func caseKey(cs *trial.Case) string { return versions.Short(cs.Ask.Name()) }

func caseSize(c *trial.Comparison, cs *trial.Case) int { return c.Sides[0].Size(cs.Scenes[0].Kinds()) }

// keptRounds bounds the rounds of one case that the ledger keeps.
const keptRounds = 200

// roundsAfter returns a baseline's rounds with those of this run, and reports whether it took any or screened a case.
func (p *Plan) roundsAfter(b *baselinePlan, c *trial.Compared) (rounds versions.Rounds, adds bool) {
	rounds = versions.Rounds{Intents: b.rounds.Intents, Cases: map[string]versions.CaseRounds{}}
	for i, cs := range c.Cases {
		kept, n := b.rounds.Cases[caseKey(cs)], len(c.Rounds[i])
		if n == 0 {
			continue
		}
		if cs.Restaged && c.Afresh {
			kept.Size, kept.Screen = caseSize(c.Comparison, cs), nil
		} else if cs.Restaged {
			kept.Screen = new(versions.Measure(c.Screens[cs]))
		}
		adds, kept.Sides = adds || cs.Restaged || n > len(kept.Sides[0]), [2][]versions.Measured{}
		for side, series := range c.Series[i] {
			for _, o := range series.Outcomes[max(n-keptRounds, 0):n] {
				kept.Sides[side] = append(kept.Sides[side], versions.Measure(o))
			}
		}
		kept.Trials = p.trialsOf(c.Comparison, cs, kept)
		rounds.Cases[caseKey(cs)] = kept
	}
	return rounds, adds
}
