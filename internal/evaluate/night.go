package evaluate

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// A Rotation is where a night under a budget starts.
type Rotation struct {
	// Turns is how many turns may go to the most alike pairs, which run every night.
	Turns int `json:"turns"`
	// Offset is how many turns along the other batches start.
	Offset int `json:"offset"`
}

// planNight plans the confusion run: every pair that involves a selected kind, whatever the ledger says.
func (j *job) planNight() error {
	if err := j.openLedger(); err != nil {
		return err
	}
	var byKind [][]plan.Batch
	for _, k := range j.kinds {
		k.why = ""
		switch {
		case k.entry == nil:
		case k.selected:
			byKind = append(byKind, j.planner.Night(k.entry, j.playable(k, k.chosen), func(*turn.Kind) bool { return true }, j.ws.Nightly.Scenes))
		default:
			byKind = append(byKind, j.planner.Pairs(k.entry, j.playable(k, k.Asks), func(r *turn.Kind) bool {
				return j.byName[r.Name].selected && !j.byName[r.Name].narrowed
			}, false))
		}
	}
	kinds := len(byKind)
	batches := plan.Interleave(byKind)
	if len(batches) == 0 && !slices.ContainsFunc(j.kinds, func(k *kind) bool { return k.selected && k.entry == nil }) {
		return errors.New("no selected kind has asks")
	}
	if err := j.setRotation(); err != nil {
		return err
	}
	if r := j.req.Rotation; r != nil {
		batches, j.kept = plan.Rotate(batches, kinds, r.Turns, r.Offset)
	}
	j.add(batches)
	return nil
}

// setRotation gives the most alike pairs up to half of a budget, and starts the rest where last night stopped.
func (j *job) setRotation() error {
	calls, cost := cmp.Or(j.opts.MaxCalls, j.ws.Nightly.MaxCalls), cmp.Or(j.opts.MaxCost, j.ws.Nightly.MaxCost)
	if j.req.Rotation != nil || (calls == 0 && cost == 0) {
		return nil
	}
	turns := math.MaxInt32
	if calls > 0 {
		turns = calls / stepsOfAMustPick
	}
	if each := j.thinky.turnCost(j.catalog.Kinds); cost > 0 && each > 0 {
		turns = int(min(float64(turns), cost/each))
	}
	offset, err := j.ledger.Rotation()
	j.req.Rotation = &Rotation{turns / 2, offset}
	return err
}

// rotated returns the event that lets the next night start at the first turn that this one did not play.
func (j *job) rotated(run string) []versions.Event {
	if j.req.Rotation == nil || len(j.req.Select) > 0 {
		return nil
	}
	offset := j.req.Rotation.Offset
	for _, b := range j.batches[j.kept:] {
		if b.played < len(b.Asks) {
			offset += min(b.cut, b.played)
			return []versions.Event{{Type: versions.Rotated, Source: run, Detail: versions.Detail{Offset: offset}}}
		}
		offset += len(b.Asks)
	}
	return nil
}
