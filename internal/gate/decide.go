package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Decision is what a Plan's findings mean.
type Decision struct {
	*Plan
	Verdict scoring.Verdict
	// Stopped is why the run ended early. It is nil for a night that has only spent its suite's budget.
	Stopped error
	// Events are for the ledger, if the run has one.
	Events []versions.Event

	run         string
	found       *trial.Findings
	budgetSpent bool
	judgements  map[*Kind]*judgement
	failedAlone map[*trial.Ask]bool
	searched    map[*trial.Ask]bool // the asks that searched in their own scenes in this run
	confusions  []confusion
	tonight     versions.Summary
}

// A judgement is the verdict on one kind.
type judgement struct {
	verdict     scoring.Verdict
	reasons     []string
	failure     string             // the reason given for a withdrawal: the first in the alphabet, so that the order of the samples does not matter
	failures    int                // how many of the reasons fail it
	blamed      []versions.Failure // what it is blamed for
	unconfirmed []versions.Failure // misses that could not be followed up
	waived      []versions.Failure // failures that a waiver accepts, which count again once it is gone
	accepted    []string           // the losses that --force accepts
	notes       []string           // worth a warning, and no fault of the kind's
	unplayed    string             // why none of its asks was played, if that is no fault
	ledger      string             // "recorded" or "withdrawn", if this run changes its pass

	failedAsks    []string
	drifted       []string        // those of them that fail as it last passed, too
	lastPassFails bool            // the texts that last passed fail today at something that they passed
	picked        map[string]bool // the wanted tools that a passed sample called
}

// add records why a kind has failed or is undecided.
func (j *judgement) add(v scoring.Verdict, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	j.verdict, j.reasons = scoring.Worst(j.verdict, v), append(j.reasons, reason)
	if v != scoring.Fail {
		return
	}
	if j.failures++; j.failure == "" || reason < j.failure {
		j.failure = reason
	}
}

// blame puts a failure on the kind's record.
func (j *judgement) blame(f versions.Failure) { j.blamed = append(j.blamed, f) }

func (d *Decision) of(k *Kind) *judgement { return d.judgements[k] }

// Decide turns the findings of a run into verdicts and ledger events. It is a pure function.
// stopped is why the run could take no more samples, or nil.
func (p *Plan) Decide(run string, found *trial.Findings, stopped error) *Decision {
	d := &Decision{Plan: p, Verdict: scoring.Pass, Stopped: stopped, run: run, found: found, judgements: map[*Kind]*judgement{}, failedAlone: map[*trial.Ask]bool{}, searched: map[*trial.Ask]bool{}}
	for _, k := range p.Kinds {
		d.judgements[k] = &judgement{verdict: scoring.Pass, picked: map[string]bool{}}
	}
	played := 0
	d.eachFinding(d.playedBatches(), func(k *Kind, b *trial.Batch, f *trial.Finding) {
		played++
		d.judgeScene(k, b, f)
	})
	capped, _ := errors.AsType[*runner.Capped](stopped)
	if p.night != nil && p.night.Budget.Reserve > 0 && played > 0 && (found.BudgetSpent && stopped == nil || errors.Is(stopped, runner.ErrReserved) || capped != nil && capped.Reached) {
		d.budgetSpent, d.Stopped = true, nil
	}
	d.judgeUnfinished()
	d.noteUnplayed()
	d.judgeBaselines()
	d.judgeTogether()
	d.judgeRechecks()
	if p.ref != nil {
		d.judgeAgainstRef()
	}
	for _, k := range p.Kinds {
		d.judgeKind(k)
	}
	d.judgeNamesakes()
	for _, k := range p.Kinds {
		if d.reports(k) {
			d.Verdict = scoring.Worst(d.Verdict, d.verdictOf(k))
		}
	}
	for _, c := range found.Comparisons {
		d.Verdict = scoring.Worst(d.Verdict, c.Verdict())
	}
	if d.budgetSpent && d.Verdict == scoring.Undecided {
		d.Stopped = stopped // a miss was left unconfirmed
	}
	if p.night != nil {
		d.tonight = d.summarizeNight()
	}
	d.Events = d.events()
	return d
}

// reports says whether a kind's verdict is part of the run's. That holds for a selected kind. In a night, or a
// comparison with a ref, it also holds for any other kind that did not pass.
func (d *Decision) reports(k *Kind) bool {
	return k.selected || (d.night != nil || d.ref != nil) && d.of(k).verdict != scoring.Pass
}

func (d *Decision) verdictOf(k *Kind) scoring.Verdict {
	switch v := d.of(k).verdict; {
	case k.entry == nil:
		return scoring.Refused
	case (k.skipped || d.of(k).unplayed != "") && v == scoring.Pass:
		return scoring.Skipped
	default:
		return v
	}
}

// playedBatches lists the batches of the Work's examinations and screens, and those of the rechecks that were made.
func (d *Decision) playedBatches() []*trial.Batch {
	batches := d.batches()
	for _, r := range d.Work.Rechecks {
		if d.found.Kinds[r.Examination] != nil {
			batches = append(batches, r.Batches...)
		}
	}
	return batches
}

// finding returns how the i-th ask of a batch did, or nil if it was not played.
func (d *Decision) finding(b *trial.Batch, i int) *trial.Finding {
	if findings := d.found.Scenes[b]; i < len(findings) {
		return findings[i]
	}
	return nil
}

func (d *Decision) eachFinding(batches []*trial.Batch, do func(*Kind, *trial.Batch, *trial.Finding)) {
	for _, b := range batches {
		for _, f := range d.found.Scenes[b] {
			if f != nil {
				do(d.byName[b.Kind.Name], b, f)
			}
		}
	}
}

// isOwn reports whether a batch is part of its kind's examination.
func (d *Decision) isOwn(b *trial.Batch) bool {
	x := d.byName[b.Kind.Name].exam
	return x != nil && !b.Confirm && slices.Contains(x.Batches, b)
}

// warnings lists what the run found that fails no selected kind.
func (d *Decision) warnings() []workspace.Problem {
	warnings := slices.Clone(d.Warnings)
	for _, k := range d.Kinds {
		notes := d.of(k).notes
		if !d.reports(k) && d.of(k).verdict == scoring.Fail {
			notes = append(notes, fmt.Sprintf("%s was not selected, and fails: %s", k.Name, d.of(k).failure))
		}
		for _, note := range notes {
			warnings = append(warnings, workspace.Problem{Message: note})
		}
	}
	return warnings
}
