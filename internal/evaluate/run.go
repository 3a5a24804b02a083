package evaluate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// planRun plans a pack author's run: the chosen asks, whatever the review said.
func (j *job) planRun() error {
	for _, name := range j.req.Staging.Rivals {
		if _, err := FindKind(j.ws, name); err != nil {
			return err
		}
		if j.byName[name].entry == nil {
			return fmt.Errorf("%s cannot be read; see `thinkyeval review %[1]s`", name)
		}
	}
	for _, k := range j.kinds {
		if !k.selected || k.entry == nil {
			continue
		}
		if len(k.chosen) == 0 {
			if len(j.req.Select) > 0 {
				return fmt.Errorf(`%s has no asks: write evals/%[1]s/asks.yaml, or try one with --ask "text"`, k.Name)
			}
			k.selected = false
			j.warn("%s has no asks, so nothing of it ran", k.Name)
			continue
		}
		k.evaluated = true
		j.add(j.planner.Staged(k.entry, k.chosen, j.req.Staging))
		if j.req.Staging.IsOwn() && !j.req.BindAll {
			j.add(j.planner.MustNots(k.entry, k.chosen))
		}
	}
	if !slices.ContainsFunc(j.kinds, func(k *kind) bool { return k.selected }) {
		return errors.New(`no kind has asks: write evals/KIND/asks.yaml, or try one with run KIND --ask "text"`)
	}
	return nil
}

// add puts batches in the plan, with the asks that fall to this shard.
func (j *job) add(batches []plan.Batch) {
	for _, b := range batches {
		k := j.byName[b.Kind.Name]
		if j.shard.Count > 0 {
			b.Asks = slices.DeleteFunc(slices.Clone(b.Asks), func(a *workspace.Ask) bool { return !j.shard.Has(k.asks[a].number) })
		}
		j.batches = append(j.batches, &batch{Batch: b, owner: k, cut: len(b.Asks)})
	}
}

// Turn builds the turn that `run` would send for the one ask that req selects. It calls no model.
func Turn(ws *workspace.Workspace, req Request, opts Options) (*turn.Turn, *workspace.Ask, error) {
	req.Command = Run
	if req.Model == "" && ws.Platform.Assistant.Model == "" {
		req.Model = workspace.Builtin
	}
	j, err := newJob(ws, req, opts)
	if err != nil {
		return nil, nil, err
	}
	defer j.close()
	for _, k := range j.kinds {
		if k.selected && k.Broken() {
			return nil, nil, fmt.Errorf("%s cannot be read: %s", k.Name, k.review.Refusals[0].Reason)
		}
	}
	b := j.batches[0]
	if !b.owner.narrowed {
		return nil, nil, fmt.Errorf("name one ask, such as %s/%s", b.owner.Name, b.Asks[0].ID)
	}
	return j.thinky.turn(j.planner.Scene(b.Kind, b.Asks[0], b.Staging), b.Asks[0].Now), b.Asks[0], nil
}
