package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Release plans the gate: whatever the ledger does not yet show of each selected kind.
// With force it trusts nothing in the ledger, and accepts a loss to a kind's last pass.
func Release(in Input, force bool) (*Plan, error) {
	p, err := newPlan(in, false)
	if err != nil {
		return nil, err
	}
	p.blamesRivals, p.recordsPasses, p.force = true, true, force
	if err := p.prepare(nil); err != nil {
		return nil, err
	}
	for _, k := range p.Kinds {
		if k.entry != nil {
			k.evaluated = k.selected && (!k.passed || k.narrowed || force)
			k.needsCoverage, k.skipped, k.Why = k.evaluated && !k.narrowed, !k.evaluated, p.why(k)
		}
	}
	for _, k := range p.Kinds {
		if k.needsCoverage {
			hasNewTexts := !k.unchanged && (k.lastPass == nil || k.reworded())
			p.awaitRefused(k, func(other *Kind) bool {
				return hasNewTexts && p.lastPass(other.Name) != nil || k.isEditedSincePass() && slices.ContainsFunc(other.baselines, p.lacksItsKinds)
			})
		}
	}
	p.planKinds()
	for _, b := range p.baselines {
		p.planBaseline(b)
	}
	return p.finish(), nil
}

// awaitRefused leaves a kind undecided if a kind that people use is refused, since nothing then shows what it does to that one's asks.
func (p *Plan) awaitRefused(k *Kind, inUse func(*Kind) bool) {
	for _, other := range p.Kinds {
		if other.entry == nil && inUse(other) {
			k.obstacles = append(k.obstacles, fmt.Sprintf("it could not be tried beside %s, which the review refuses", other.Name))
		}
	}
}

func (p *Plan) why(k *Kind) string {
	switch {
	case k.evaluated && p.force:
		return "forced"
	case k.narrowed:
		return "narrowed to some asks, so no pass is recorded"
	case k.doubt != "":
		return k.doubt
	case !k.passed && k.lastPass != nil && k.lastPass.Kind != k.Name:
		return "renamed from " + k.lastPass.Kind
	case !k.recordable:
		return "a deployed assistant has no revision, so nothing is skipped"
	}
	return strings.Replace(p.History.Explain(k.key, k.parts), ", texts", "", 1) // the Version says as much
}

// planKinds plans the examination of each evaluated kind, and then the screens of the pairs that have not met.
func (p *Plan) planKinds() {
	for _, k := range p.Kinds {
		k.met, k.searched = p.met(k)
	}
	for _, k := range p.Kinds {
		if k.evaluated {
			p.planExamination(k)
			p.planScenesOnRecord(k)
			p.awaitPartners(k)
		}
	}
	var byKind [][]plan.Batch
	for _, k := range p.Kinds {
		if k.entry != nil {
			byKind = append(byKind, p.planMeetings(k))
		}
	}
	floor := p.rules.screen
	if p.Workspace.Platform.Rules().OffersAllTools { // there is one scene, so no other would catch what a lucky sample hides
		floor = p.rules.own
	}
	p.addScreens(plan.Interleave(byKind), floor)
	p.planGateRechecks()
}

func (p *Plan) addScreens(batches []plan.Batch, floor func(*trial.Ask) scoring.Walk) {
	recalled := map[string]bool{}
	for _, b := range withFloor(batches, floor) {
		if !recalled[b.Kind.Name] {
			recalled[b.Kind.Name] = true
			p.byName[b.Kind.Name].recallRates()
		}
		rivals := b.Staging.Rivals
		b.Confirm, b.ShowsWaived = true, len(rivals) == 1 && slices.ContainsFunc(b.Asks, func(ask *workspace.Ask) bool { return slices.Contains(p.Work.Asks[ask].Excused, rivals[0]) })
		p.Work.Screens = append(p.Work.Screens, b)
	}
}

// planExamination plans a kind's asks in their own scenes. It leaves out those that passed in its last pass, if nothing
// of the kind has changed since. A change to another kind is tested in the screens.
func (p *Plan) planExamination(k *Kind) {
	k.recallRates()
	onRecord, floorOnRecord := k.asksOnRecord(), k.hasOnRecord(versions.Failure{Floor: true})
	if p.force {
		onRecord, floorOnRecord = nil, false
	}
	held, chosen, offersUndemanded := p.heldBefore(k), k.isChosen(), k.offersUndemandedTool()
	playable := func(ask *trial.Ask) bool { return chosen(ask) && p.missingTool(ask) == "" }
	isNew := func(ask *trial.Ask) bool {
		return !held[p.demandDigest(k, ask)] || onRecord[ask] || offersUndemanded(ask)
	}
	for _, ask := range k.asks {
		if tool := cmp.Or(p.missingTool(ask), p.refusedAmong(ask.MustNotPick)); tool != "" && chosen(ask) && !ask.Waived {
			k.obstacles = append(k.obstacles, fmt.Sprintf("its ask %s needs %s, which the review refuses", ask.ID, tool))
		}
	}
	x := &trial.Examination{Kind: k.entry, AcceptsLoss: p.force, NamesOnly: map[*trial.Ask]bool{}}
	asks := k.pick(func(ask *trial.Ask) bool { return playable(ask) && isNew(ask) })
	if !k.narrowed && (len(held) == 0 || floorOnRecord || !p.surelyAboveFloor(k, isNew)) {
		asks, x.Floor = k.pick(playable), p.rules.kind(floorOnRecord)
	}
	if len(asks) == 0 {
		return
	}
	floor := func(ask *trial.Ask) scoring.Walk {
		if (onRecord[ask] || !p.force && p.hasMissedBefore(k, ask)) && !ask.Waived {
			return p.rules.onRecord(ask)
		}
		return p.rules.own(ask)
	}
	if x.Batches = p.ownBatches(k, asks, floor); k.lastPass != nil && k.isEditedSincePass() { // no screen is compared with the last pass
		x.Batches = append(x.Batches, withFloor(p.Work.Side.Planner.Siblings(k.entry, asks), floor)...)
	}
	if k.narrowed { // it meets no other rival
		for _, b := range withFloor(p.besideForbidden(k, asks), floor) {
			b.Meets, x.Batches = nil, append(x.Batches, b)
		}
	}
	if tried := p.History.Record(versions.Tried, k.Name, p.modelID); p.trusts(tried, k) {
		evidence := versions.Read[versions.Evidence](tried)
		x.Earlier = func(ask *trial.Ask, series string) []*scoring.Outcome {
			if offersUndemanded(ask) { // the ledger does not keep which tool was picked
				return nil
			}
			return evidence.Outcomes(versions.Short(series))
		}
	}
	p.planWatches(k, x)
	p.planMovedAsks(k, x)
	k.exam, p.Work.Examinations = x, append(p.Work.Examinations, x)
}

// surelyAboveFloor reports whether history puts the kind above its floor even if each new ask only just reaches its own.
// The asks' mean rate runs high, since sampling stops early at a lucky start, so their samples taken together must lead it too.
func (p *Plan) surelyAboveFloor(k *Kind, isNew func(*trial.Ask) bool) bool {
	excess, same, pooled := 0.0, 0, scoring.Tally{}
	for _, ask := range k.asks {
		switch history := k.history(ask); {
		case ask.Waived:
			same++
		case isNew(ask) || history.Samples == 0:
			excess += cmp.Or(ask.MinPassRate, workspace.AskFloor) - p.rules.MinPassRate
		default:
			excess, same, pooled = excess+history.Rate()-p.rules.MinPassRate, same+1, pooled.Plus(history)
		}
	}
	texts := k.texts()
	asInLastPass := same == len(k.asks) && same == len(texts.Asks) && texts.MinPassRate >= p.rules.MinPassRate
	return excess > 0 && p.rules.kind(false).Lead(pooled) >= kindLead/2 || asInLastPass
}
