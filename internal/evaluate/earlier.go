package evaluate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/versions"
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

const ledgerInput = "the ledger"

// digestInputs returns digests of all that the plan was made from, by name.
func (j *job) digestInputs() (map[string]string, error) {
	req := j.req
	req.Shard, req.Model = "", "" // the model counts by what it is, below
	inputs := map[string]string{
		"the selection or flags": workspace.Digest(req),
		"the nightly suite":      workspace.Digest(workspace.Nightly{Scenes: j.ws.Nightly.Scenes, MaxSamples: j.ws.Nightly.MaxSamples}),
	}
	maps.Copy(inputs, j.assistant)
	for _, k := range j.kinds {
		own := maps.Clone(k.parts)
		maps.DeleteFunc(own, func(name, _ string) bool { return j.assistant[name] != "" })
		inputs["the kind "+k.Name] = workspace.Digest([]string{k.Version, own.Digest()})
	}
	var err error
	if j.ledger != nil && (j.shard.Count > 0 || j.merged != nil) {
		inputs[ledgerInput], err = j.ledger.Fingerprint()
	}
	return inputs, err
}

// canResume also keeps old samples from overruling newer evidence: a gate's from
// bringing back a withdrawn pass, and a night's from withdrawing a later one.
func (j *job) canResume(run *runs.Run) error {
	overruled := versions.Withdrawn
	if j.req.Command == Confusion {
		overruled = versions.Passed
	}
	if kinds := j.history.Since(overruled, run.Started, run.ID); len(kinds) > 0 {
		return fmt.Errorf("since run %s began, the ledger has %s %s", run.ID, overruled, some(kinds))
	}
	return j.sameInputs(run)
}

// unmerged opens the last run of the same shard of the same gate, or returns
// none. Its samples are in no ledger yet, and running it again must not shed them.
func (j *job) unmerged() ([]*runs.Run, error) {
	if j.req.Command != Gate || j.req.Shard == "" || j.req.Force {
		return nil, nil
	}
	inputs, err := j.inputs()
	if err != nil {
		return nil, err
	}
	run, err := runs.At(j.ws.Dir).Latest(func(i runs.Info) bool { return i.Shard == j.req.Shard && maps.Equal(i.Inputs, inputs) })
	if errors.Is(err, runs.ErrNone) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []*runs.Run{run}, nil
}

// sameInputs says what has changed since an earlier run was planned, or returns nil.
func (j *job) sameInputs(run *runs.Run) error {
	inputs, err := j.inputs()
	if err != nil {
		return err
	}
	changed := versions.Conditions(inputs).ChangedSince(run.Inputs)
	if inputs[ledgerInput] == "" { // a merged run is resumed against the ledger that it wrote to
		changed = slices.DeleteFunc(changed, func(name string) bool { return name == ledgerInput })
	}
	if len(changed) == 0 {
		j.replayable = max(j.replayable, run.Reached)
		return nil
	}
	if slices.Equal(changed, []string{ledgerInput}) {
		return fmt.Errorf("run %s was planned from another ledger", run.ID)
	}
	return fmt.Errorf("the inputs of run %s have changed: %s", run.ID, some(changed))
}
