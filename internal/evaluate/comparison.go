package evaluate

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A comparison is two sides over the same cases. The first side is the one that must match or beat the other.
type comparison struct {
	name   string
	sides  [2]*side
	rules  baseline.Rules
	cases  []*pairedCase
	owners []*kind // whose gates it belongs to

	judgement baseline.Judgement
}

type pairedCase struct {
	baseline.Case
	ask    *workspace.Ask
	trials [2]*trial // nil if the case was stuck from the start
}

func (j *job) newComparison(name string, challenger, other *side) *comparison {
	r := j.ws.Release
	a, b := versions.OfModel(challenger.endpoint.config), versions.OfModel(other.endpoint.config)
	c := &comparison{name: name, sides: [2]*side{challenger, other}, rules: baseline.Rules{
		MinSamples: r.MinSamples, MaxSamples: r.MaxSamples, Margins: r.Margins,
		SameModel: a["endpoint"] == b["endpoint"] && a["model"] == b["model"],
		Untimed:   challenger.endpoint.builtin() && other.endpoint.builtin(),
	}}
	j.comparisons = append(j.comparisons, c)
	return c
}

// compare takes rounds for as long as the statistics ask for them.
func (j *job) compare(ctx context.Context, c *comparison) {
	for _, pc := range c.cases {
		if pc.Stuck == "" {
			j.sampler.openPair(pc.trials)
			pc.pair()
		}
	}
	begun := make([]bool, len(c.cases))
	cases := make([]baseline.Case, len(c.cases))
	for {
		for i, pc := range c.cases {
			cases[i] = pc.Case
		}
		if c.judgement = baseline.Judge(cases, c.rules); len(c.judgement.Next) == 0 {
			return
		}
		var wave errgroup.Group
		wave.SetLimit(j.opts.Concurrency)
		for _, i := range c.judgement.Next {
			wave.Go(func() error {
				j.round(ctx, c.cases[i], i)
				if !begun[i] {
					begun[i] = true
					j.progress()
				}
				return nil
			})
		}
		_ = wave.Wait() // none returns an error
	}
}

// round takes a case on one side and at once on the other. Who goes first
// alternates from case to case and from round to round, so neither gains by it.
func (j *job) round(ctx context.Context, pc *pairedCase, index int) {
	n := len(pc.Rounds)
	for turn := range 2 {
		t := pc.trials[(index+n+turn)%2]
		if scoring.Count(t.outcomes).Samples > n { // its half of a round that was cut short
			continue
		}
		if !j.sampler.take(ctx, t) {
			pc.Stuck = j.sampler.stuck(t)
			return
		}
	}
	pc.pair()
}

// pair matches the two sides' scored samples, in order.
func (pc *pairedCase) pair() {
	var scored [2][]*scoring.Outcome
	for i, t := range pc.trials {
		scored[i] = slices.DeleteFunc(slices.Clone(t.outcomes), func(o *scoring.Outcome) bool { return !o.Scored() })
	}
	for n := len(pc.Rounds); n < min(len(scored[0]), len(scored[1])); n++ {
		pc.Rounds = append(pc.Rounds, baseline.Round{Thinky: scored[0][n], Baseline: scored[1][n]})
	}
}

// report adds a comparison to the Result, and holds its kinds to its verdicts.
func (j *job) report(c *comparison, res *result.Result) {
	for _, found := range c.judgement.Comparisons {
		found.Baseline = c.name
		res.Comparisons = append(res.Comparisons, found)
		for _, k := range c.owners {
			if found.Verdict != scoring.Pass {
				k.hold(found.Verdict, "%s against %s: %s", subject(found), c.name, found.Reason)
			}
		}
	}
	var measured [2]measures
	for _, pc := range c.cases {
		res.Cases = append(res.Cases, j.caseResult(c, pc))
		for _, round := range pc.Rounds {
			if !round.Thinky.Cold && !round.Baseline.Cold {
				measured[0].add(round.Thinky)
				measured[1].add(round.Baseline)
			}
		}
	}
	for i, name := range []string{"thinky", "baseline"} {
		res.Sides = append(res.Sides, result.Side{Baseline: c.name, Side: name, Model: c.sides[i].endpoint.name, Measures: measured[i].result()})
	}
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

func (j *job) caseResult(c *comparison, pc *pairedCase) result.Case {
	r := result.Case{Baseline: c.name, Set: pc.Set, ID: pc.ID, Text: pc.ask.Text, Wants: scoring.Wants(pc.ask)}
	if pc.trials[0] == nil {
		return r
	}
	r.Thinky, r.Other = scoring.Count(pc.trials[0].outcomes), scoring.Count(pc.trials[1].outcomes)
	if r.Lost = r.Thinky.Failed() > r.Other.Failed() && len(pc.Rounds) > 0; r.Lost {
		r.Failure = j.failure(pc.trials[0], scoring.Fail)
	}
	return r
}
