package evaluate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// openEarlier opens the run whose samples this one starts from, if any.
// Resuming with no selection takes that run's whole request.
func openEarlier(ws *workspace.Workspace, req *Request, opts Options) ([]*runs.Run, error) {
	store := runs.At(ws.Dir)
	if opts.Reuse != "" {
		run, err := store.Open(opts.Reuse)
		return []*runs.Run{run}, err
	}
	if !opts.Resume {
		return nil, nil
	}
	run, err := store.Latest(func(i runs.Info) bool { return i.Command == req.Command && i.Shard == req.Shard })
	if errors.Is(err, runs.ErrNone) {
		return nil, fmt.Errorf("nothing to resume: there is no earlier %s in this workspace", req.Command)
	}
	if err != nil {
		return nil, err
	}
	var stored Request
	if err := json.Unmarshal(run.Request, &stored); err != nil {
		return nil, errors.Join(err, run.Close())
	}
	req.Rotation = stored.Rotation
	if bare := (Request{Command: req.Command, Model: req.Model, Shard: req.Shard, Rotation: req.Rotation}); workspace.Digest(bare) == workspace.Digest(req) {
		if *req = stored; bare.Model != "" {
			req.Model = bare.Model
		}
	}
	return []*runs.Run{run}, nil
}

func closeAll(all []*runs.Run) {
	for _, run := range all {
		_ = run.Close() // it was only read
	}
}

// The inputs of a run that are not the workspace's.
const (
	flagsInput    = "the selection or flags"
	ledgerInput   = "the ledger"
	evidenceInput = "newer evidence in the ledger"
)

// inputs returns digests of all that the plan was made from, by name. Events of the runs in own do not count as newer evidence.
func (s *session) inputs(own ...string) (map[string]string, error) {
	req := s.req
	req.Shard, req.Model = "", "" // the model counts by what it is
	inputs := s.plan.Digests()
	inputs[flagsInput] = workspace.Digest(req)
	if s.ledger == nil {
		return inputs, nil
	}
	// Old samples must not overrule newer evidence. An old gate's samples could bring back a pass that has since been
	// withdrawn, and an old night's could withdraw a pass that came later.
	others := slices.DeleteFunc(s.input.History.Sources(s.command.overrules), func(run string) bool { return slices.Contains(own, run) })
	inputs[evidenceInput] = workspace.Digest(strings.Join(others, " "))
	var err error
	if s.req.Shard != "" || s.merged != nil {
		inputs[ledgerInput], err = s.ledger.Fingerprint()
	}
	return inputs, err
}

// sameInputs says what has changed since an earlier run was planned, or returns nil.
func (s *session) sameInputs(run *runs.Run) error {
	inputs, err := s.inputs(append(slices.Clone(run.Resumes), run.ID)...)
	if err != nil {
		return err
	}
	changed := versions.Conditions(inputs).ChangedSince(run.Inputs)
	if inputs[ledgerInput] == "" { // a merged run is resumed against the ledger that it wrote to
		changed = slices.DeleteFunc(changed, func(name string) bool { return name == ledgerInput })
	}
	switch {
	case len(changed) == 0:
		return nil
	case slices.Contains(changed, ledgerInput):
		return fmt.Errorf("run %s was planned from another ledger", run.ID)
	case slices.Equal(changed, []string{evidenceInput}):
		return fmt.Errorf("since run %s began, some kind has been %s", run.ID, s.command.overrules)
	}
	return fmt.Errorf("the inputs of run %s have changed: %s", run.ID, words.Some(changed))
}

func (s *session) canResume(run *runs.Run) error {
	if err := s.sameInputs(run); err != nil {
		return fmt.Errorf("cannot resume: %w; run it again without --resume", err)
	}
	if name := s.plan.Unidentified(); name != "" {
		return fmt.Errorf("cannot resume: %s has no revision, so nothing shows that it is still the assistant of run %s; give it one, and run it again without --resume", name, run.ID)
	}
	if run.Verdict == scoring.Pass && run.Reached >= len(s.plan.Work.Screens) {
		return fmt.Errorf("nothing to resume: run %s finished and passed; run it again without --resume", run.ID)
	}
	s.begun = run.Reached
	return nil
}

// unrecorded opens the last run of the same gate if its samples are in no ledger, because it was
// killed or is a shard that has not been merged. Its failed samples must still count when the gate is run again.
func (s *session) unrecorded() ([]*runs.Run, error) {
	if !s.command.keepsSamples || s.req.Force || s.plan.Work.Pieces() == 0 {
		return nil, nil
	}
	inputs, err := s.inputs()
	if err != nil {
		return nil, err
	}
	run, err := runs.At(s.input.Workspace.Dir).Latest(func(i runs.Info) bool { return i.Command == s.req.Command && i.Shard == s.req.Shard })
	if err != nil {
		return nil, nil //nolint:nilerr // with no earlier run that can be read, there is nothing to carry on
	}
	// Samples are found by their trials, so a change to a kind needs no check here.
	changed := slices.DeleteFunc(versions.Conditions(inputs).ChangedSince(run.Inputs), func(name string) bool { return strings.HasPrefix(name, gate.KindInput) })
	if len(changed) > 0 || run.Finished() && run.Shard == "" {
		return nil, run.Close()
	}
	s.begun = run.Reached
	return []*runs.Run{run}, nil
}
