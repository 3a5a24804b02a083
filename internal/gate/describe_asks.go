package gate

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
)

// A played is the Finding of an ask, with the batch in which it was played.
type played struct {
	*trial.Finding
	batch *trial.Batch
}

// describeAsks lists the asks that were played or are still owed, in the order of their files. Each is summed up
// over its planned scenes. The samples of a diagnosis are not in that: they are evidence about the rivals.
func (d *describer) describeAsks() []result.Ask {
	findings, owed, seen := map[*trial.Ask][]played{}, map[*trial.Ask]*trial.Batch{}, map[askList]bool{}
	for _, b := range d.playedBatches() {
		if !d.begun(b) {
			if seen[askListOf(b)] {
				continue
			}
			seen[askListOf(b)] = true
		}
		for i, ask := range b.Asks {
			ask, f := d.Work.Asks[ask], d.finding(b, i)
			if d.unfinished(b, i) && owed[ask] == nil {
				owed[ask] = b
			}
			if f != nil && len(f.Series.Outcomes)+f.Series.Unscored > 0 {
				findings[ask] = append(findings[ask], played{f, b})
			}
		}
	}
	asks := make([]result.Ask, 0, max(len(findings), len(owed)))
	for _, k := range d.Kinds {
		for _, declared := range k.Asks {
			ask := d.Work.Asks[declared]
			if findings[ask] == nil && owed[ask] == nil {
				continue
			}
			a := d.describeAsk(k, ask, findings[ask])
			if b := owed[ask]; b != nil {
				a.Verdict, a.Rerun = scoring.Worst(a.Verdict, scoring.Undecided), cmp.Or(a.Rerun, d.rerun(k.Name, ask, b.Staging, scoring.Tally{}))
			}
			asks = append(asks, a)
		}
	}
	return asks
}

func (d *describer) describeAsk(k *Kind, ask *trial.Ask, findings []played) result.Ask {
	a := result.Ask{
		Kind: k.Name, ID: ask.ID, Text: ask.Text, Digest: ask.Digest, Tags: ask.Tags, Position: ask.At,
		Wants: scoring.Wants(ask.Ask), MustPick: ask.WantedTools(), Verdict: scoring.Pass,
	}
	if history := k.history(ask); history.Samples > 0 {
		a.History = &history
	}
	for _, w := range d.waivers(k, ask) {
		if w.TakenBy == "" {
			a.Waived = w.Reason
		}
	}
	if len(findings) > 0 {
		first := findings[max(0, slices.IndexFunc(findings, func(f played) bool { return f.batch.Staging.IsOwn() }))]
		t := first.Series.Trial
		if t == nil { // a screen that passed has dropped its trial, to save memory
			t = d.Work.Trial(first.batch, ask)
		}
		a.Trial, a.Scene, a.Rerun = t.ID, d.show(t), d.rerun(k.Name, ask, first.batch.Staging, scoring.Tally{})
	}
	var outcomes []*scoring.Outcome
	proven := false
	for _, f := range findings {
		verdict, tally := scoring.Pass, f.Series.Tally()
		harms := slices.DeleteFunc(slices.Clone(f.Harms), func(h *trial.Harm) bool { return !h.Lost() || d.waiverOf(k, ask, h) != nil })
		switch {
		case f.Own || f.Floor == scoring.Fail && d.isOwn(f.batch) || len(harms) > 0:
			verdict, proven = scoring.Fail, proven || !f.Unproven || len(harms) > 0
		case f.Stuck != "":
			verdict = scoring.Undecided
		}
		a.Verdict, a.Tally, a.Flaky = scoring.Worst(a.Verdict, verdict), a.Plus(tally), a.Flaky || tally.Passed > 0 && tally.Failed() > 0
		if outcomes = append(outcomes, f.Series.Outcomes...); f.batch.Staging.Harder != "" {
			a.Harder = append(a.Harder, f.batch.Staging.Harder)
		}
		switch {
		case len(harms) > 0 && f.Floor != scoring.Fail:
			a.Failures = append(a.Failures, *d.describeFailure(harms[0].With, verdict, d.rerun(k.Name, ask, harms[0].Staging, harms[0].With.Tally())))
		case tally.Failed() > 0 || f.Floor == scoring.Undecided:
			failure := d.describeFailure(f.Series, verdict, d.rerun(k.Name, ask, f.batch.Staging, tally))
			if o := f.Series.CommonestFailure(); d.blamesRivals && f.Own && o.Taker != "" && !ask.Waived && !ask.Critical && ask.MinPassRate == 0 {
				failure.Reason += "; leaving that kind out was not shown to help, so it is not blamed"
			}
			a.Failures = append(a.Failures, *failure)
		}
	}
	slices.Sort(a.Harder)
	a.Unproven = a.Verdict == scoring.Fail && !proven
	d.measure(k, &a, ask, outcomes)
	slices.SortStableFunc(a.Failures, func(x, y result.Failure) int {
		return cmp.Or(cmp.Compare(x.Verdict, y.Verdict), cmp.Compare(x.Scene, y.Scene))
	})
	return a
}

// measure fills in an ask's time, its cost and what was picked. The ledger keeps none of those, so its samples are left out.
func (d *describer) measure(k *Kind, a *result.Ask, ask *trial.Ask, outcomes []*scoring.Outcome) {
	var times []float32
	cost, samples := new(0.0), 0
	for _, o := range outcomes {
		if o.Earlier {
			continue
		}
		if samples++; o.TTFWMs != nil {
			times = append(times, float32(*o.TTFWMs))
		}
		scoring.AddKnown(&cost, o.CostUSD)
		p := d.filedUnder(k, ask, o)
		i := slices.IndexFunc(a.Picked, func(have result.Picked) bool { return have.Tool == p.Tool })
		if i < 0 {
			i, a.Picked = len(a.Picked), append(a.Picked, p)
		}
		a.Picked[i].Samples++
	}
	if slices.Sort(times); len(times) > 0 {
		a.TTFWMs = new(trial.Quantile(times, 0.5))
	}
	if cost != nil && samples > 0 {
		a.CostUSD = new(*cost / float64(samples))
	}
	slices.SortFunc(a.Picked, func(x, y result.Picked) int { return cmp.Or(y.Samples-x.Samples, cmp.Compare(x.Tool, y.Tool)) })
}

// filedUnder is the one column of a confusion matrix that a sample counts in.
func (d *describer) filedUnder(k *Kind, ask *trial.Ask, o *scoring.Outcome) result.Picked {
	switch {
	case o.Taker != "":
		return result.Picked{Kind: o.Taker, Tool: o.TakenBy}
	case len(o.Called) == 0:
		return result.Picked{Tool: result.NoTool}
	}
	name := o.Called[max(0, slices.IndexFunc(o.Called, ask.Wants))]
	if tool := d.Work.Side.Catalog.Tool(k.Name, name); tool != nil {
		return result.Picked{Kind: tool.Kind.Name, Tool: name}
	}
	return result.Picked{Tool: name}
}
