package gate

import (
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Forcing returns the events that a forced gate records before its first sample, so that they stay even if it is killed.
func (p *Plan) Forcing(run string) []versions.Event {
	var events []versions.Event
	for _, k := range p.Kinds {
		if p.force && k.needsCoverage && k.recordable {
			events = append(events, k.key.Event(versions.Forced, run, versions.Detail{Model: p.Model}))
		}
	}
	return events
}

// record returns an event of type t for a kind, keyed by the model and not by all the conditions.
func (d *Decision) record(t versions.Type, k *Kind) versions.Event {
	detail := versions.Detail{Assistant: d.assistantID, Basis: k.basis, Answered: d.History.Answered(d.modelID), Clears: d.History.Withdrawals(k.Name, k.Version, k.basis)}
	return versions.Key{Kind: k.Name, Version: k.Version, Conditions: d.modelID}.Event(t, d.run, detail)
}

// events lists what the run proved. Withdrawals come last, so that they erase this run's meetings too.
func (d *Decision) events() []versions.Event {
	events := d.rotated()
	if !d.Work.Side.Endpoint.Identified() || !d.recordsPasses && d.night == nil {
		return events
	}
	cleared, observed := d.clearedScenes()
	whole, passes := d.Stopped == nil && d.Verdict != scoring.Undecided, false
	for _, k := range d.Kinds {
		if k.entry == nil || !k.recordable {
			continue
		}
		j := d.of(k)
		if d.recordsPasses && whole && k.needsCoverage && j.verdict == scoring.Pass {
			events, j.ledger, passes = append(events, d.pass(k)...), "recorded", true
		}
		if d.recordsPasses && whole && d.isRolledBack(k) {
			events, passes = append(events, d.accepted(k), d.ratesEvent(k, versions.Rates{})), true
		}
		events = append(events, d.observed(k, observed)...)
		if d.recordsPasses {
			events = append(events, d.tried(k)...)
			events = append(events, d.metEvent(k, cleared)...)
		}
	}
	if passes && d.History.Newest(versions.Assistant, "", func(e *versions.Event) bool { return e.Version == d.assistantID }) == nil {
		events = append(events, versions.With(versions.Key{Version: d.assistantID}.Event(versions.Assistant, d.run, versions.Detail{}), d.assistantTexts()))
	}
	for _, b := range d.baselines {
		events = append(events, d.compared(b)...)
	}
	for _, k := range d.Kinds {
		events = append(events, d.failed(k)...)
	}
	return events
}

// clearedScenes returns the batches in which each ask met its rivals unharmed, and the samples that show how it usually does.
func (d *Decision) clearedScenes() (cleared map[*trial.Ask][]*trial.Batch, observed map[*trial.Ask]scoring.Tally) {
	cleared, observed = map[*trial.Ask][]*trial.Batch{}, map[*trial.Ask]scoring.Tally{}
	clears := func(k *Kind, f *trial.Finding) bool {
		return f != nil && (!f.Own || f.Ask.Waived) && f.Stuck == "" && !d.harmed(k, f)
	}
	d.eachFinding(d.playedBatches(), func(k *Kind, b *trial.Batch, f *trial.Finding) {
		if !clears(k, f) {
			return
		}
		if d.recordsPasses {
			cleared[f.Ask] = append(cleared[f.Ask], b)
			d.searched[f.Ask] = d.searched[f.Ask] || b.Staging.IsOwn() && f.Series.Searched()
		}
		if len(f.Harms) == 0 && b.Staging.Harder == "" {
			observed[f.Ask] = observed[f.Ask].Plus(scoring.Count(f.Series.Outcomes))
		}
	})
	for _, b := range d.Work.Screens { // if a scene on record, or one with a search, did not clear a pair, no other screen of that pair does
		for i := 0; i < len(b.Asks) && len(b.Beyond) > 0; i++ {
			if ask := d.Work.Asks[b.Asks[i]]; !clears(d.byName[b.Kind.Name], d.finding(b, i)) {
				cleared[ask] = slices.DeleteFunc(cleared[ask], func(other *trial.Batch) bool {
					return slices.ContainsFunc(other.Meets, func(name string) bool { return slices.Contains(b.Beyond, name) })
				})
			}
		}
	}
	return cleared, observed
}

// metEvent returns the event, if any, that records the meetings of a kind's asks.
func (d *Decision) metEvent(k *Kind, cleared map[*trial.Ask][]*trial.Batch) []versions.Event {
	meetings := d.meetings(k, cleared)
	if meetings == nil {
		return nil
	}
	e := d.record(versions.Met, k)
	for _, earlier := range d.History.Records(versions.Met, k.Name, d.modelID) {
		e.Detail.Follows = append(e.Detail.Follows, earlier.Source)
	}
	return []versions.Event{versions.With(e, meetings)}
}

// pass returns the events of a kind's pass: the pass itself, and the texts that later changes are compared with.
func (d *Decision) pass(k *Kind) []versions.Event {
	accepted := d.accepted(k)
	detail := accepted.Detail
	detail.Parts, detail.Clears, detail.ModelID = k.parts, k.clears, d.modelID
	detail.Forced, detail.Reason = d.force || d.History.WasForced(k.key), strings.Join(d.of(k).accepted, "; ")
	return []versions.Event{k.key.Event(versions.Passed, d.run, detail), accepted}
}

// isRolledBack reports whether the gate skips a kind for an earlier pass than its last. Its texts
// then count as the last pass, so that the next edit is compared with them and not with those that were given up.
func (d *Decision) isRolledBack(k *Kind) bool {
	return k.selected && k.skipped && d.of(k).verdict == scoring.Pass && k.isEditedSincePass()
}

// accepted returns the event that keeps a kind's texts as those of its last pass.
func (d *Decision) accepted(k *Kind) versions.Event {
	e, c := d.record(versions.Accepted, k), k.Contribution
	e.Detail.Model, e.Detail.OtherModel = d.Model, d.onOtherModel()
	texts := versions.Texts{
		Contribution: workspace.Contribution{Kind: c.Kind, Guide: c.Guide, Shares: c.Shares, Intents: c.Intents, Tools: c.Tools},
		MinSamples:   d.rules.MinSamples, MaxSamples: d.rules.MaxSamples, MinPassRate: d.rules.MinPassRate, Demands: k.demands(), Profile: &k.Profile,
		Dropped: k.droppedFailures(), Former: d.formerTools(k), EarlierNames: k.earlierNames(), AskedOf: k.askedOf(),
	}
	if d.checkContext(k, c.Context) == nil { // any other may hold a secret, and no model saw it
		texts.Contribution.Context = c.Context
	}
	for _, ask := range k.asks {
		texts.Asks = append(texts.Asks, d.demandDigest(k, ask))
	}
	return versions.With(e, texts)
}

// demands lists what the kind's asks and its baselines' cases demand.
func (k *Kind) demands() versions.Demands {
	demands := versions.DemandsOf(k.Asks)
	for _, b := range k.baselines {
		for _, cs := range b.cases {
			demands.Add(b.Name+"/"+cs.Set+"/"+cs.ID, cs.Ask.Ask)
		}
	}
	return demands
}

// observed returns the event that adds this run to the history of a kind's asks. The history is that of the
// texts that last passed: it starts anew when others pass, and a run that fails the kind never lowers it.
func (d *Decision) observed(k *Kind, observed map[*trial.Ask]scoring.Tally) []versions.Event {
	sameTexts := k.lastPass != nil && k.lastPass.Conditions == d.modelID && k.lastPass.Detail.Basis == k.basis
	played := slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return observed[ask].Samples > 0 })
	if j := d.of(k); !played || j.ledger == "" && (!k.passed || !sameTexts || j.verdict == scoring.Fail) {
		return nil
	}
	rates := versions.Rates{}
	for _, ask := range k.asks {
		var earlier scoring.Tally
		if sameTexts {
			earlier = k.history(ask)
		}
		if !ask.Waived { // or else a loss would count as usual once the waiver is gone
			rates.Set(ask.Digest, earlier, observed[ask])
		}
	}
	return []versions.Event{d.ratesEvent(k, rates)}
}

func (d *Decision) ratesEvent(k *Kind, rates versions.Rates) versions.Event {
	return versions.With(versions.Key{Kind: k.Name, Version: k.Version, Conditions: d.modelID}.Event(versions.Observed, d.run, versions.Detail{}), rates)
}

// tried returns the event that keeps a kind's samples, so that its next gate starts from them. Samples that proved a
// failure are not kept: the failure itself goes on record, so that it ends when its cause does. After a pass none are
// kept.
func (d *Decision) tried(k *Kind) []versions.Event {
	x := d.found.Kinds[k.exam]
	if x == nil || !k.needsCoverage {
		return nil
	}
	evidence := versions.Evidence{}
	spent := x.Floor == scoring.Fail || x.Lost()
	if !spent && d.of(k).ledger == "" {
		d.eachFinding(k.exam.Batches, func(_ *Kind, _ *trial.Batch, f *trial.Finding) {
			if f.Floor != scoring.Fail && len(f.Harms)+len(f.Doubted) == 0 {
				evidence.Keep(versions.Short(f.Series.Key), f.Series.Outcomes)
			}
		})
		for _, c := range x.Changes {
			for _, pair := range c.Series {
				for _, s := range pair {
					if s != nil {
						evidence.Keep(versions.Short(s.Key), s.Outcomes[:min(len(s.Outcomes), keptSamples)])
					}
				}
			}
		}
	}
	if len(evidence)+len(versions.Read[versions.Evidence](d.History.Record(versions.Tried, k.Name, d.modelID))) == 0 {
		return nil
	}
	return []versions.Event{versions.With(d.record(versions.Tried, k), evidence)}
}

// keptSamples bounds one series in the ledger.
const keptSamples = 10_000

// compared returns the events that keep a baseline's rounds. As with asks, rounds that proved a failure are not kept.
func (d *Decision) compared(b *baselinePlan) []versions.Event {
	c := d.found.Comparisons[b.comparison]
	if c == nil || !d.recordsPasses || !b.endpoint.Identified() {
		return nil
	}
	detail := versions.Detail{Assistant: d.assistantID, Basis: b.basis(), Answered: d.History.Answered(d.modelID)}
	for _, k := range b.owners {
		detail.Clears = append(detail.Clears, d.History.Withdrawals(k.Name, k.Version, k.basis)...)
	}
	event := func(t versions.Type, rounds versions.Rounds) versions.Event {
		return versions.With(versions.Key{Conditions: d.scope(b)}.Event(t, d.run, detail), rounds)
	}
	rounds, adds := d.roundsAfter(b, c)
	last := versions.Read[versions.Rounds](d.History.Record(versions.Compared, "", d.scope(b)))
	pending := last.Cases != nil || last.Lost
	var events []versions.Event
	if c.Verdict() == scoring.Pass && (adds || pending) {
		events = append(events, event(versions.Matched, rounds))
	}
	// A match that cleared a failure is kept as pending too, since the failure stays on record until its kinds pass.
	unrecorded := slices.ContainsFunc(b.accountable, func(k *Kind) bool { return d.of(k).ledger == "" })
	switch {
	case c.Verdict() == scoring.Fail:
		events = append(events, event(versions.Compared, versions.Rounds{Lost: true}))
	case c.Verdict() == scoring.Undecided, c.Verdict() == scoring.Pass && c.Rules.Bar == baseline.OnRecord && unrecorded:
		rounds.Lost = b.pending.Lost && c.Verdict() == scoring.Undecided
		events = append(events, event(versions.Compared, rounds))
	case pending:
		events = append(events, event(versions.Compared, versions.Rounds{}))
	}
	return events
}

// failed returns the events, if any, that put a kind's failures on record and withdraw the passes that they refute. If
// another kind is blamed for the failure of its ask, a kind keeps its pass, unless the gate was forced.
func (d *Decision) failed(k *Kind) (events []versions.Event) {
	j := d.of(k)
	if k.entry == nil || !k.recordable {
		return nil
	}
	if last := k.lastPass; j.lastPassFails && last.Conditions == d.modelID {
		detail := versions.Detail{Model: d.Model, Assistant: last.Detail.Assistant, Basis: last.Detail.Basis, Reason: "model drift: " + j.failure}
		events = append(events, versions.Key{Kind: last.Kind, Version: last.Version}.Event(versions.Withdrawn, d.run+"/last-pass", detail))
	}
	earlier, found := k.onRecord, slices.Concat(j.blamed, j.unconfirmed, j.waived)
	if j.ledger == "recorded" { // the pass clears them
		earlier = nil
	}
	failures := versions.SortFailures(k.Name, slices.Concat(earlier, found))
	detail := versions.Detail{Model: d.Model, ModelID: d.modelID, Assistant: d.assistantID, Basis: k.basis, Forced: d.force, Reason: j.failure, Failures: failures}
	blamed := j.verdict == scoring.Fail && (len(j.blamed) > 0 || d.force && k.needsCoverage)
	refuted := slices.ContainsFunc(j.blamed, func(f versions.Failure) bool { return d.refutes(k, f) })
	switch {
	case blamed && (k.passed || refuted || d.night != nil):
		// A night withdraws even what its own ledger never held, for the gate that will import it.
		if k.passed || refuted {
			j.ledger = "withdrawn"
		}
		return append(events, versions.Key{Kind: k.Name, Version: k.Version}.Event(versions.Withdrawn, d.run, detail))
	case len(found) > 0 && workspace.Digest(failures) != workspace.Digest(earlier):
		if blamed {
			detail.Refutes = k.key.Conditions
		}
		return append(events, versions.Key{Kind: k.Name, Version: k.Version, Conditions: d.modelID}.Event(versions.Failed, d.run, detail))
	}
	return events
}
