package gate

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (p *Plan) prepareAsks(k *Kind) {
	k.asks = trial.NewAsks(k.Asks)
	order := map[string]int{}
	for i, ask := range k.asks {
		if _, seen := order[ask.Set]; !seen {
			if order[ask.Set] = i; ask.NeedsNoCall() {
				order[ask.Set] += len(k.asks)
			}
		}
		p.Work.Asks[ask.Ask], ask.Usual = ask, usualWithoutHistory
		for _, name := range ask.WantedTools() {
			if tool := p.Work.Side.Catalog.Tool(k.Name, name); tool != nil && tool.Kind != k.entry && !slices.Contains(ask.Needs, tool.Kind.Name) {
				ask.Needs = append(ask.Needs, tool.Kind.Name)
			}
		}
		for _, w := range p.waivers(k, ask) {
			if w.TakenBy == "" {
				ask.Waived = true
			} else if taker := p.ownerOf(w.TakenBy); taker != nil && taker != k {
				ask.Takers, ask.Excused = append(ask.Takers, w.TakenBy), append(ask.Excused, taker.Name)
			}
		}
	}
	place := func(ask *trial.Ask) int {
		if ask.Apart() { // last, so that it does not split a group
			return order[ask.Set] + 2*len(k.asks)
		}
		return order[ask.Set]
	}
	slices.SortStableFunc(k.asks, func(a, b *trial.Ask) int { return cmp.Compare(place(a), place(b)) })
}

func (p *Plan) waivers(k *Kind, ask *trial.Ask) (found []workspace.Waiver) {
	for _, w := range p.Workspace.Release.Waive {
		if w.Ask == k.Name+"/"+ask.ID {
			found = append(found, w)
		}
	}
	return found
}

// ownerOf returns the kind that has a tool or an intent of that name, or nil.
func (p *Plan) ownerOf(name string) *Kind {
	for _, k := range p.Kinds {
		if k.entry != nil && (slices.ContainsFunc(k.Contribution.Tools, func(t workspace.Tool) bool { return t.Name == name }) ||
			slices.ContainsFunc(k.Contribution.Intents, func(i workspace.Intent) bool { return i.Name == name })) {
			return k
		}
	}
	return nil
}

// pick returns those of a kind's asks that wanted accepts, with the asks of one Set together.
func (k *Kind) pick(wanted func(*trial.Ask) bool) []*workspace.Ask {
	var asks []*workspace.Ask
	for _, ask := range k.asks {
		if wanted(ask) {
			asks = append(asks, ask.Ask)
		}
	}
	return asks
}

// isChosen returns a test of whether the selection names an ask of the kind.
func (k *Kind) isChosen() func(*trial.Ask) bool {
	if !k.narrowed {
		return func(*trial.Ask) bool { return k.selected }
	}
	chosen := map[*workspace.Ask]bool{}
	for _, ask := range k.chosen {
		chosen[ask] = true
	}
	return func(ask *trial.Ask) bool { return chosen[ask.Ask] }
}

// missingTool names a tool that the ask must pick and that a refused kind has. Such an
// ask could only fail, and not by its own kind's fault, so it is not played.
func (p *Plan) missingTool(ask *trial.Ask) string { return missingTool(p.Work.Side, ask) }

// refusedAmong returns the first of some tools that only a refused kind has, or "". No scene of a gate offers it.
func (p *Plan) refusedAmong(tools []string) string {
	for _, name := range tools {
		if p.isGone(name) && slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return toolOf(&k.Contribution, name) != nil }) {
			return name
		}
	}
	return ""
}

// ownBatches returns the batches that play asks in their own scenes.
func (p *Plan) ownBatches(k *Kind, asks []*workspace.Ask, floor func(*trial.Ask) scoring.Walk) []*trial.Batch {
	planner := p.Work.Side.Planner
	apart := func(ask *workspace.Ask) bool { return p.Work.Asks[ask].Waived || len(p.Work.Asks[ask].Excused) > 0 }
	batches := planner.Staged(k.entry, slices.DeleteFunc(slices.Clone(asks), apart), plan.Staging{})
	for _, b := range planner.Staged(k.entry, slices.DeleteFunc(slices.Clone(asks), func(a *workspace.Ask) bool { return !apart(a) }), plan.Staging{}) {
		b.Meets = nil // a waiver changes the scene or makes it count for nothing
		batches = append(batches, b)
	}
	return withFloor(append(batches, planner.MustNots(k.entry, asks)...), floor)
}

// besideTakers returns the own scenes of those asks that a waiver lets another kind take, with that kind left
// in. They count as no meeting, since a sample that it takes shows little of the other rivals.
func (p *Plan) besideTakers(k *Kind, asks []*workspace.Ask) []plan.Batch {
	asks = slices.DeleteFunc(slices.Clone(asks), func(ask *workspace.Ask) bool { return len(p.Work.Asks[ask].Excused) == 0 })
	batches := p.Work.Side.Planner.Staged(k.entry, asks, plan.Staging{})
	for i := range batches {
		batches[i].Meets = nil
	}
	return batches
}

func withFloor(batches []plan.Batch, floor func(*trial.Ask) scoring.Walk) []*trial.Batch {
	all := make([]*trial.Batch, len(batches))
	for i, b := range batches {
		all[i] = &trial.Batch{Batch: b, Floor: floor}
	}
	return all
}
