package evaluate

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// planGate plans the asks and baselines of each selected kind that has not
// passed, and the pairs of kinds that have not met.
func (j *job) planGate() error {
	if err := j.readPasses(); err != nil {
		return err
	}
	for _, k := range j.kinds {
		k.evaluated = k.selected && k.entry != nil && (!k.passed || k.narrowed || j.req.Force)
		switch {
		case !k.evaluated:
			continue
		case j.req.Force:
			k.why = "forced"
		case k.narrowed:
			k.why = "narrowed to some asks, so no pass is recorded"
		}
		j.add(j.planner.Staged(k.entry, k.chosen, j.req.Staging))
		j.add(j.planner.MustNots(k.entry, k.chosen))
	}
	for _, k := range j.kinds {
		if k.entry == nil {
			continue
		}
		if err := j.setOwes(k); err != nil {
			return err
		}
		j.add(j.planner.Pairs(k.entry, k.Asks, k.owes, k.evaluated && !k.narrowed))
	}
	if j.req.Command == candidate {
		return nil
	}
	j.planSuspects()
	return j.planBaselines()
}

// planSuspects retries in full what cost an evaluated kind its pass, in the first scene for each ask.
func (j *job) planSuspects() {
	type scene struct {
		ask    *workspace.Ask
		harder workspace.Harder
	}
	for _, k := range j.kinds {
		withdrawal := j.history.Latest(k.key)
		if !k.evaluated || k.narrowed || withdrawal == nil {
			continue
		}
		planned := map[scene]bool{}
		for _, f := range withdrawal.Detail.Failures {
			if b, ok := j.suspect(f); ok && !planned[scene{b.Asks[0], f.Harder}] {
				planned[scene{b.Asks[0], f.Harder}] = true
				j.add([]plan.Batch{b})
			}
		}
	}
}

// suspect returns the batch that plays a failure again, unless it was in the ask's own scene or something of it is gone.
func (j *job) suspect(f versions.Failure) (plan.Batch, bool) {
	owner := j.catalog.Kind(f.Kind)
	rivals := slices.DeleteFunc(slices.Clone(f.Rivals), func(name string) bool { return j.catalog.Kind(name) == nil })
	staging := plan.Staging{Beside: len(rivals) > 0, Rivals: rivals, Harder: f.Harder}
	if owner == nil || staging.IsOwn() {
		return plan.Batch{}, false
	}
	i := slices.IndexFunc(owner.Asks, func(a *workspace.Ask) bool { return a.ID == f.Ask })
	return plan.Batch{Kind: owner, Asks: owner.Asks[max(i, 0) : i+1], Staging: staging, Screen: true, Suspect: true, Meets: rivals}, i >= 0
}

func (j *job) readPasses() error {
	if j.req.Command == candidate {
		for _, k := range j.kinds {
			k.passed = !k.selected
		}
		return nil
	}
	if err := j.refuseBuiltinInCI(); err != nil {
		return err
	}
	return j.openLedger()
}

// refuseBuiltinInCI keeps a release from resting on the word matcher because nobody set a model.
func (j *job) refuseBuiltinInCI() error {
	if os.Getenv("CI") != "" && j.endpoints[workspace.Builtin] != nil && j.req.Model != workspace.Builtin {
		return errors.New("CI is set and the model is builtin, which is not a language model: name a real one in thinkyeval.yaml or with --model, or give --model builtin")
	}
	return nil
}

// setOwes decides which rivals a kind's asks must still meet.
func (j *job) setOwes(k *kind) error {
	var met map[versions.Rival]bool
	if j.ledger != nil && j.thinky.endpoint.identified() {
		var err error
		if met, err = j.ledger.Met(k.meetingKey, j.history); err != nil {
			return err
		}
	}
	k.owes = func(r *turn.Kind) bool {
		rival := j.byName[r.Name]
		return (j.answersFor(k, rival) || j.answersFor(rival, k)) && (j.req.Force || !met[versions.Rival{Kind: r.Name, Stamp: rival.stamp}])
	}
	return nil
}

// answersFor reports whether k's verdict in this gate depends on its meeting
// with other. One that has passed never answers for one that has changed.
func (j *job) answersFor(k, other *kind) bool {
	return k.selected && !k.narrowed && (k.evaluated || other.passed)
}

// checkGateRules fails an evaluated kind whose asks prove too little.
func (j *job) checkGateRules(k *kind) {
	for _, gap := range j.gaps(k) {
		k.hold(scoring.Fail, "%s", gap)
	}
}

// gaps says what a kind's files lack for the gate.
func (j *job) gaps(k *kind) []string {
	var gaps []string
	sole := map[string]bool{}
	for _, ask := range k.Asks {
		for _, pick := range ask.MustPick {
			if len(pick) == 1 {
				sole[pick[0]] = true
			}
		}
	}
	for _, t := range k.Contribution.Tools {
		// One choice among several proves nothing of a tool unless the model made it.
		if !sole[t.Name] && !k.picked[t.Name] {
			gaps = append(gaps, fmt.Sprintf("%s has no must-pick ask", t.Name))
		}
	}
	if !j.resists(k) {
		gaps = append(gaps, "no must-not ask runs with a forbidden tool bound")
	}
	if len(k.baselines) == 0 && slices.Contains(j.ws.Release.RequireBaseline, k.Name) {
		gaps = append(gaps, "it has no baseline, and the release suite requires one")
	}
	return gaps
}

// resists reports whether some ask of the kind is offered a contributed tool that it forbids.
func (j *job) resists(k *kind) bool {
	asks := slices.DeleteFunc(slices.Clone(k.Asks), func(a *workspace.Ask) bool { return len(a.MustNotPick) == 0 && !a.NoTools })
	for _, b := range slices.Concat(j.planner.Staged(k.entry, asks, j.req.Staging), j.planner.MustNots(k.entry, asks)) {
		bound := j.thinky.Bound(j.planner.Scene(k.entry, b.Asks[0], b.Staging))
		for _, ask := range b.Asks {
			rubric := scoring.Rubric{Ask: ask, AnyOwn: []string{k.Name}}
			if slices.ContainsFunc(bound, func(t *turn.Tool) bool {
				wanted := slices.Contains(slices.Concat(ask.MustPick...), t.Spec.Name)
				return t.Kind != nil && (!ask.NoTools || t.Kind == k.entry) && !wanted && rubric.Forbids(t.CountsAs[0])
			}) {
				return true
			}
		}
	}
	return false
}

// A Standing says whether today's Version of a kind has passed under today's conditions.
type Standing struct {
	Kind       string           `json:"kind"`
	Version    string           `json:"version"`
	Conditions string           `json:"conditions"`
	Passed     bool             `json:"passed"`
	Why        string           `json:"why"`
	Builtin    bool             `json:"builtin,omitempty"`
	Refusals   []review.Finding `json:"refusals,omitempty"`
}

// Check looks the selected kinds up in the ledger. It calls no model and needs no key.
func Check(ws *workspace.Workspace, req Request, opts Options) ([]Standing, error) {
	req.Command = check
	j, err := newJob(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer j.close()
	var standings []Standing
	for _, k := range j.kinds {
		if k.entry == nil {
			k.why = "refused by the review"
		}
		if k.selected {
			standings = append(standings, Standing{k.Name, k.Version, k.key.Conditions, k.passed, k.why, j.thinky.endpoint.builtin(), k.review.Refusals})
		}
	}
	return standings, nil
}
