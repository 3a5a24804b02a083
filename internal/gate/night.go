package gate

import (
	"errors"
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Rotation is where a night under a budget starts.
type Rotation struct {
	// Turns is how many turns may go to the most alike pairs, which run every night.
	Turns int `json:"turns"`
	// Offset is where the other batches start, as plan.Rotate takes it.
	Offset int `json:"offset"`
}

// Nightly is what a night is planned from, beside its Input.
type Nightly struct {
	// Budget is the caps in force. If it has a Reserve they are the suite's own, and spending them is no fault.
	Budget runner.Budget
	// Rotation is that of a night that is being resumed or merged. If it is nil, the history gives it.
	Rotation *Rotation
	// Earlier is the last few nights on this model.
	Earlier []versions.Summary
}

// night is the part of a Plan that only a night has.
type night struct {
	Nightly
	nextOffset func(finished int) int // as plan.Rotate returns it
}

// Night plans the confusion run: every pair that involves a selected kind, whatever the ledger says.
func Night(in Input, n Nightly) (*Plan, error) {
	p, err := newPlan(in, false)
	if err != nil {
		return nil, err
	}
	p.blamesRivals, p.night = true, &night{Nightly: n}
	if err := p.prepare(nil); err != nil {
		return nil, err
	}
	p.rules.MaxSamples = p.Workspace.Nightly.MaxSamples
	if overlaps := review.Overlaps(p.Workspace); len(overlaps) > 0 {
		p.warn("%s. Asks in your users' words will show which one a model picks", review.DescribeOverlaps(overlaps))
	}
	var byKind [][]plan.Batch
	scenes := map[*workspace.Ask]int{}
	for _, k := range p.Kinds {
		if k.entry == nil {
			continue
		}
		batches := p.planNight(k)
		for _, b := range batches[:min(len(batches), 64)] { // enough to tell which asks have only one scene
			for _, ask := range b.Asks {
				scenes[ask]++
			}
		}
		byKind = append(byKind, batches)
	}
	kinds := len(byKind)
	batches := plan.Interleave(byKind)
	if len(batches) == 0 && !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.selected && k.entry == nil }) {
		return nil, errors.New("no selected kind has asks")
	}
	if r := p.rotate(); r != nil {
		batches, p.night.nextOffset = plan.Rotate(batches, kinds, r.Turns, r.Offset)
	}
	p.planNightRechecks(batches)
	p.addScreens(batches, func(ask *trial.Ask) scoring.Walk {
		if scenes[ask.Ask] == 1 { // no other scene would catch what one lucky sample hides
			return p.rules.own(ask)
		}
		return p.rules.screen(ask)
	})
	for _, b := range p.Work.Screens {
		b.Optional = n.Budget.Reserve > 0
	}
	return p.finish(), nil
}

// planNight returns a kind's screens.
func (p *Plan) planNight(k *Kind) []plan.Batch {
	planner, chosen := p.Work.Side.Planner, k.isChosen()
	plays := func(ask *trial.Ask) bool { return (chosen(ask) || !k.selected) && p.missingTool(ask) == "" }
	mustMeet := func(r *Kind) bool { return k.selected || r.selected && !r.narrowed }
	usual := k.pick(func(ask *trial.Ask) bool { return plays(ask) && !ask.Waived && len(ask.Excused) == 0 })
	var batches []plan.Batch
	if k.selected {
		batches = planner.Night(k.entry, usual, func(*turn.Kind) bool { return true }, p.Workspace.Nightly.Scenes)
		// A scene with rivals binds the tools that an ask needs of another kind, which its own scene may not.
		ownScene := func(ask *trial.Ask) bool {
			return ask.Waived || len(ask.Needs) > 0 && len(ask.Excused) == 0 && !planner.MustSearch(k.entry, ask.Ask)
		}
		for _, b := range planner.Staged(k.entry, k.pick(func(ask *trial.Ask) bool { return plays(ask) && ownScene(ask) }), plan.Staging{}) {
			b.Meets = nil
			batches = append(batches, b)
		}
	} else if len(usual) > 0 {
		batches = p.pairs(k, usual, mustMeet, false)
	}
	for _, ask := range k.pick(func(ask *trial.Ask) bool { return plays(ask) && !ask.Waived && len(ask.Excused) > 0 }) {
		one := []*workspace.Ask{ask}
		if batches = append(batches, p.pairs(k, one, mustMeet, false)...); k.selected {
			batches = append(batches, planner.Harder(k.entry, one, p.Workspace.Nightly.Scenes)...)
		}
	}
	if len(k.asks) == 0 {
		k.Why, k.skipped = "it has no asks, so it is tried only as a rival", true
	}
	return batches
}

// rotate gives the most alike pairs up to half of a budget, and starts the rest where last night stopped.
func (p *Plan) rotate() *Rotation {
	budget := p.night.Budget
	if p.night.Rotation != nil || budget.MaxCalls == 0 && budget.MaxCost == 0 {
		return p.night.Rotation
	}
	turns := math.MaxInt32
	if budget.MaxCalls > 0 {
		turns = budget.MaxCalls / stepsOfAMustPick
	}
	if each := turnCost(p.Work.Side); budget.MaxCost > 0 && each > 0 {
		turns = int(min(float64(turns), budget.MaxCost/each))
	}
	offset, finished := p.History.Rotation()
	if finished != nil { // turns may cost more than was estimated, and then the rest would never be reached
		turns = min(turns, *finished)
	}
	p.night.Rotation = &Rotation{turns / 2, offset}
	return p.night.Rotation
}

// Rotation returns where a night under a budget starts, or nil.
func (p *Plan) Rotation() *Rotation {
	if p.night == nil {
		return nil
	}
	return p.night.Rotation
}

// rotated returns the event that lets the next night start at the first turn that this one did not finish.
func (d *Decision) rotated() []versions.Event {
	if d.Rotation() == nil || len(d.Select) > 0 {
		return nil
	}
	finished := 0
	for _, b := range d.Work.Screens {
		for i, ask := range b.Asks {
			if f := d.finding(b, i); (f == nil || f.Cut) && !d.failedAlone[d.Work.Asks[ask]] {
				return []versions.Event{versions.Key{}.Event(versions.Rotated, d.run, versions.Detail{Offset: d.night.nextOffset(finished), Finished: &finished})}
			}
			finished++
		}
	}
	if _, earlier := d.History.Rotation(); earlier == nil {
		return nil
	}
	return []versions.Event{versions.Key{}.Event(versions.Rotated, d.run, versions.Detail{})} // the budget now reaches every turn
}
