package evaluate

import (
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// writesLedger is false for a shard: only merge, which sees the whole, may write.
func (j *job) writesLedger() bool { return j.ledger != nil && j.shard.Count == 0 }

// startAttempt gathers the samples of earlier attempts, and begins to add to them.
func (j *job) startAttempt(run string) error {
	if j.writesLedger() {
		if err := j.ledger.Create(); err != nil {
			return err
		}
	}
	if j.req.Command != Gate || len(j.batches)+len(j.comparisons) == 0 {
		return nil
	}
	var forced []versions.Event
	for _, k := range j.kinds {
		switch {
		case k.entry == nil || !k.recordable:
		case !j.req.Force:
			outcomes, err := j.ledger.Samples(k.key, j.history)
			if err != nil {
				return err
			}
			for _, o := range outcomes {
				o.Earlier = true
			}
			j.sampler.know(outcomes)
		case k.evaluated && !k.narrowed:
			forced = append(forced, k.key.Event(versions.Forced, run, versions.Detail{Model: j.thinky.endpoint.name}))
		}
	}
	if !j.writesLedger() {
		return nil
	}
	if err := j.ledger.Record(forced); err != nil {
		return err
	}
	j.sampler.attempts = sqlitedb.NewBatcher(j.ledger.Record, j.sampler.runner.Stop)
	return nil
}

// record writes what the run proved, all or nothing. Withdrawals come last,
// so that they erase this run's meetings too.
func (j *job) record(res *result.Result) error {
	if !j.writesLedger() {
		return nil
	}
	events := j.rotated(res.Run)
	detail := versions.Detail{Model: res.Model, Assistant: res.Assistant, Forced: res.Forced}
	if j.req.Command == Gate {
		events = j.meetings(res.Run, detail)
	}
	whole := res.Stopped == "" && res.Verdict != scoring.Undecided
	for _, k := range j.kinds {
		if whole && j.req.Command == Gate && k.evaluated && !k.narrowed && k.recordable && k.verdict == scoring.Pass {
			d := detail
			d.Parts, d.Demands = k.parts, k.demands()
			var err error
			if d.Forced, err = j.ledger.WasForced(k.key, j.history); err != nil {
				return err
			}
			events, k.ledgerEntry = append(events, k.key.Event(versions.Passed, res.Run, d)), "recorded"
		}
	}
	for _, k := range j.kinds {
		events = append(events, j.failed(k, res.Run, detail)...)
	}
	for i, r := range res.Kinds {
		res.Kinds[i].Ledger = j.byName[r.Kind].ledgerEntry
	}
	return j.ledger.Record(events)
}

// failed returns the event, if any, that records a kind's failure. A kind whose
// ask only another kind answers for keeps its pass, unless the gate was forced.
func (j *job) failed(k *kind, run string, d versions.Detail) []versions.Event {
	if k.verdict != scoring.Fail || !k.recordable || (len(k.failures) == 0 && (!j.req.Force || !k.passed)) {
		return nil
	}
	d.Reason, d.Failures = k.failure, versions.SortFailures(k.failures)
	switch {
	case k.passed:
		k.ledgerEntry = "withdrawn"
	case j.req.Command == Gate:
		return []versions.Event{k.key.Event(versions.Failed, run, d)}
	}
	// A night withdraws even what its own ledger never held, for the gate that will import it.
	return []versions.Event{k.key.Event(versions.Withdrawn, run, d)}
}

// meetings lists, for each kind, the owed rivals beside which every one of its must-pick asks held.
func (j *job) meetings(run string, detail versions.Detail) []versions.Event {
	if !j.thinky.endpoint.identified() {
		return nil
	}
	held := map[*kind]map[string]bool{}
	for _, b := range j.batches {
		if !b.Screen && b.owner.narrowed {
			continue
		}
		if held[b.owner] == nil {
			held[b.owner] = map[string]bool{}
		}
		for _, rival := range b.Meets {
			so, seen := held[b.owner][rival]
			held[b.owner][rival] = (so || !seen) && b.cleared == len(b.Asks)
		}
	}
	var events []versions.Event
	for _, k := range j.kinds {
		detail.Rivals = map[string]string{}
		for name, ok := range held[k] {
			if rival := j.byName[name]; ok && !k.confusedBy[name] && k.owes(rival.entry) {
				detail.Rivals[name] = rival.stamp
			}
		}
		if len(detail.Rivals) > 0 {
			events = append(events, k.meetingKey.Event(versions.Met, run, detail))
		}
	}
	return events
}
