package gate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Summaries returns the events from which the history is drawn. They need what only the
// caller knows: when the run started, what it spent, and the runs whose samples it took over.
func (d *Decision) Summaries(started time.Time, spend versions.Spend, adopted []string) []versions.Event {
	detail := versions.Detail{Model: d.Model, Answered: d.History.Answered(d.modelID)}
	event := func(t versions.Type, s versions.Summary) versions.Event {
		s.Model, s.Verdict = d.Work.Side.Endpoint.Config.Model, d.Verdict
		return versions.With(versions.Key{Conditions: d.modelID}.Event(t, d.run, detail), s)
	}
	var events []versions.Event
	if d.night == nil {
		if spend.Calls > 0 {
			events = append(events, versions.GateSpent(d.run, started, spend))
		}
		if passed := d.summarizePasses(); len(passed.Kinds) > 0 {
			events = append(events, event(versions.Gated, passed))
		}
		return events
	}
	for _, k := range d.Kinds {
		if digest := d.tonight.Kinds[k.Name].Roster; digest != "" {
			events = append(events, versions.With(versions.Key{Kind: k.Name, Version: k.Version, Conditions: digest}.Event(versions.Listed, d.run, versions.Detail{}), k.roster()))
		}
	}
	night := d.tonight
	night.Spend, detail.Parts, detail.Follows = spend, d.Assistant, adopted
	return append(events, event(versions.Summed, night))
}

func (k *Kind) roster() (r versions.Roster) {
	for _, ask := range k.asks {
		r.IDs, r.Digests = append(r.IDs, ask.ID), append(r.Digests, versions.Short(ask.Name()))
	}
	return r
}

// summarizePasses sums up the kinds whose passes a gate records, each in its own scenes.
func (d *Decision) summarizePasses() versions.Summary {
	s := versions.Summary{Kinds: map[string]versions.KindSummary{}}
	for _, k := range d.Kinds {
		if d.of(k).ledger == "recorded" && k.exam != nil {
			s.Kinds[k.Name] = d.summarize(k, k.exam.Batches)
		}
	}
	return s
}

// summarizeNight sums up each kind that the night selected whole.
func (d *Decision) summarizeNight() versions.Summary {
	screens := map[string][]*trial.Batch{}
	for _, b := range d.Work.Screens {
		screens[b.Kind.Name] = append(screens[b.Kind.Name], b)
	}
	s := versions.Summary{Kinds: map[string]versions.KindSummary{}}
	price := workspace.Digest(d.Work.Side.Endpoint.Config.Price)
	for _, k := range d.Kinds {
		if !k.selected || k.narrowed {
			continue
		}
		sum := d.summarize(k, screens[k.Name])
		if verdict := d.verdictOf(k); verdict != scoring.Pass {
			sum.Verdict = verdict
		}
		if k.entry != nil {
			sum.Basis, sum.Roster = versions.Short(workspace.Digest([]string{k.basis, k.parts["asks"], price})), k.roster().Digest()
			sum.Failed = d.askFailures(k)
		}
		s.Kinds[k.Name] = sum
	}
	s.Whole = len(s.Kinds) == len(d.Kinds)
	return s
}

// summarize sums up the first sample of each ask in each of some batches. A waived ask has no part in the pass rate.
func (d *Decision) summarize(k *Kind, batches []*trial.Batch) versions.KindSummary {
	s := versions.KindSummary{Version: k.Version, Samples: make([]int, len(k.asks)), Missed: map[int]int{}}
	places := make(map[*trial.Ask]int, len(k.asks))
	for i, ask := range k.asks {
		places[ask] = i
	}
	var firsts []*scoring.Outcome
	for _, b := range batches {
		if s.Partial && !d.begun(b) {
			continue
		}
		for i, ask := range b.Asks {
			f := d.finding(b, i)
			if f == nil && !d.failedAlone[d.Work.Asks[ask]] || f != nil && f.Stuck != "" {
				s.Partial = true
			}
			if f == nil || len(f.Series.Outcomes) == 0 {
				continue
			}
			o := f.Series.Outcomes[0]
			if !f.Ask.Waived {
				if s.Samples[places[f.Ask]]++; !o.Passed {
					s.Missed[places[f.Ask]]++
				}
			}
			firsts = append(firsts, o)
		}
	}
	s.LogMs, s.USD, s.Tokens = d.moments(firsts)
	return s
}

// moments describes the times and the costs of some samples, as far as they are known.
func (d *Decision) moments(outcomes []*scoring.Outcome) (logMs, usd, tokens versions.Moments) {
	var times, costs, sizes []float64
	for _, o := range outcomes {
		if o.TTFWMs != nil && !d.Work.Side.Endpoint.Builtin() {
			times = append(times, math.Log(*o.TTFWMs+versions.MatchMs))
		}
		if o.CostUSD != nil {
			costs = append(costs, *o.CostUSD)
		}
		if o.Usage != nil {
			sizes = append(sizes, float64(o.Usage.Input+o.Usage.Output))
		}
	}
	return versions.MomentsOf(times), versions.MomentsOf(costs), versions.MomentsOf(sizes)
}

// askFailures lists the kind's asks that were proved not to hold, each once.
func (d *Decision) askFailures(k *Kind) []versions.AskFailure {
	var failures []versions.AskFailure
	for _, ask := range k.asks {
		if d.failedAlone[ask] {
			failures = append(failures, versions.AskFailure{Ask: ask.ID})
		}
	}
	for _, c := range d.confusions {
		if c.owner == k && c.blamed != nil {
			failures = append(failures, versions.AskFailure{Ask: c.ask.ID, Rival: c.rival, Blamed: c.blamed.Name})
		}
	}
	slices.SortFunc(failures, func(a, b versions.AskFailure) int {
		return cmp.Or(cmp.Compare(a.Ask, b.Ask), cmp.Compare(a.Rival, b.Rival))
	})
	return slices.CompactFunc(failures, func(a, b versions.AskFailure) bool { return a.Ask == b.Ask })
}
