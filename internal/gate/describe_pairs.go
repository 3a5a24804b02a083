package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
)

// describeConfusions lists each pair of an ask and the kind that harms it once, in its smallest scene.
func (d *describer) describeConfusions() []result.Confusion {
	all := []result.Confusion{}
	for _, c := range d.confusions {
		f := d.describeFailure(c.harm.With, scoring.Fail, d.rerun(c.owner.Name, c.ask, c.harm.Staging, c.harm.With.Tally()))
		r := result.Confusion{
			Kind: c.owner.Name, ID: c.ask.ID, Text: c.ask.Text, TakenBy: c.harm.TakenBy(), Taker: c.rival,
			Trial: f.Trial, Scene: f.Scene, Tally: f.Tally, Wanted: f.Wanted, LastWords: f.LastWords, Reproduce: f.Rerun,
		}
		if r.TakenBy != "" {
			r.Instead, r.SharedWords = f.Instead, f.SharedWords
		}
		if without := c.harm.Without; without != nil {
			d.show(without.Trial)
			r.Without, r.Control, r.ByEdit = new(without.Tally()), without.Trial.ID, c.harm.ByEdit
		}
		if c.waiver != nil {
			r.Waived = c.waiver.Reason
		}
		if c.blamed != nil {
			r.Blamed = c.blamed.Name
		}
		all = append(all, r)
	}
	same := func(a, b result.Confusion) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Taker, b.Taker), cmp.Compare(b.TakenBy, a.TakenBy))
	}
	slices.SortFunc(all, func(a, b result.Confusion) int {
		return cmp.Or(same(a, b), len(a.Scene)-len(b.Scene), cmp.Compare(a.Trial, b.Trial))
	})
	return slices.CompactFunc(all, func(later, earlier result.Confusion) bool {
		later.TakenBy = cmp.Or(later.TakenBy, earlier.TakenBy) // a rival that takes the ask is not listed again as distracting from it
		return same(later, earlier) == 0
	})
}

// describeComparison adds a comparison, its cases and its sides to the Result.
func (d *describer) describeComparison(res *result.Result, name string, c *trial.Compared) {
	for _, v := range c.Verdicts {
		v.Baseline = name
		res.Comparisons = append(res.Comparisons, v)
	}
	var measures [2]trial.Measures
	for i := range c.Cases {
		res.Cases = append(res.Cases, d.describeCase(name, c, i))
		for _, round := range c.Rounds[i] {
			if !round.Thinky.Cold && !round.Baseline.Cold {
				measures[0].Add(round.Thinky)
				measures[1].Add(round.Baseline)
			}
		}
	}
	for i, side := range []string{"thinky", "baseline"} {
		if !c.Rules.ChoiceOnly {
			res.Sides = append(res.Sides, result.Side{Baseline: name, Side: side, Model: c.Sides[i].Endpoint.Name, Measures: measures[i].Result()})
		}
	}
}

func (d *describer) describeCase(name string, c *trial.Compared, i int) result.Case {
	cs, pair := c.Cases[i], c.Series[i]
	r := result.Case{Baseline: name, Set: cs.Set, ID: cs.ID, Text: cs.Ask.Text, Wants: scoring.Wants(cs.Ask.Ask), Position: cs.Ask.At}
	if pair[0] == nil {
		return r
	}
	r.Scene = d.show(pair[0].Trial)
	d.show(pair[1].Trial)
	r.Trial, r.OtherTrial, r.Thinky, r.Other = pair[0].Trial.ID, pair[1].Trial.ID, pair[0].Tally(), pair[1].Tally()
	named := slices.ContainsFunc(c.Verdicts, func(v baseline.Comparison) bool {
		return v.Metric == baseline.Choice && v.Verdict == scoring.Fail && slices.Contains(v.Lost, cs.ID) && *v.Set == cs.Set
	})
	r.Lost = named || r.Thinky.Failed() > r.Other.Failed() && len(c.Rounds[i]) > 0
	if r.Thinky.Failed() == 0 {
		return r
	}
	var rerun string // none can name a variant, whose files are not kept
	switch kind := cs.Scenes[0].Owner; {
	case strings.HasPrefix(name, result.LastPass), d.ref != nil:
		rerun = d.rerun(kind, cs.Ask, cs.Staging, r.Thinky)
	case d.variant == "": // only a gate plays a baseline's cases
		rerun = d.commandLine("gate", kind)
	}
	r.Failure = d.describeFailure(pair[0], scoring.Fail, rerun)
	return r
}
