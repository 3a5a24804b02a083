package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Against plans the comparison of a workspace with a Ref, which takes the place of each kind's last pass.
// It plays the trials that differ, and only a comparison with the ref's side fails one of them.
// An ask that the ref could not meet, since its tool is new, is held to the gate's floors instead.
func Against(in Input, ref Ref) (*Plan, error) {
	p, err := newPlan(in, false)
	if err != nil {
		return nil, err
	}
	r := &reference{Ref: ref, revised: map[*Kind]bool{}, rewritten: map[*trial.Ask]bool{}}
	p.ref, p.blamesRivals = r, true
	if err := p.prepare(nil); err != nil {
		return nil, err
	}
	if p.prepareRef(); r.side == nil {
		for _, k := range p.Kinds {
			k.Why = "not compared: " + r.Fault
		}
		return p.finish(), nil
	}
	for _, k := range p.Kinds {
		p.setBesideRef(k)
	}
	for _, k := range p.Kinds {
		if k.entry != nil {
			p.planAgainstRef(k)
		}
	}
	if p.Work.Pieces() == 0 && len(r.edits) > 0 {
		r.Fault = "the assistant has changed, and no selected ask is played differently for it"
	}
	if then, now := ref.Workspace.Release, in.Workspace.Release; now.Margins.Choice > then.Margins.Choice || now.MinPassRate < then.MinPassRate {
		p.warn("the release suite demands less than in %s, where margins.choice was %g and min_pass_rate %g", r.Name, then.Margins.Choice, then.MinPassRate)
	}
	return p.finish(), nil
}

// setBesideRef works out how a kind differs from the ref's, and what stands in the way of comparing it.
func (p *Plan) setBesideRef(k *Kind) {
	r := p.ref
	old, was := r.Workspace.Kind(k.Name), r.side.Catalog.Kind(k.Name)
	if k.entry == nil {
		if old != nil && was == nil && !k.Broken() && isAsItWas(k.Kind, old) && k.selected && len(p.Select) == 0 {
			k.selected = false
			p.warn("%s is left out, because the review refuses it here and in %s alike", k.Name, r.Name)
		}
		k.selected = k.selected || was != nil // its asks can no longer show what the selected kinds do to them
		return
	}
	var before workspace.Kind
	switch {
	case old != nil && old.Version == "":
		before, k.Why = *k.Kind, "not compared"
		why := "a hook prints it, and no hook of a ref is run"
		if len(old.Unreadable) > 0 {
			why = old.Unreadable[0].Error()
		}
		k.obstacles = append(k.obstacles, fmt.Sprintf("%s holds no text for it: %s", r.Name, why)) // even if it is not selected, since it is in the others' scenes
	case was == nil && old != nil:
		k.Why = "the review refuses it in " + r.Name + ", so it is held to the floors"
	case was == nil:
		k.Why = "new, so it is held to the floors"
	default:
		if before = *was.Kind; old != nil {
			before.Contribution.Shares = old.Contribution.Shares // as the ref wrote them, without today's
		}
	}
	if old != nil && old.Version != "" {
		k.weakened = p.weakened(k, old)
	}
	own := edits(contributionEdits(&before.Contribution, &k.Contribution))
	if was != nil {
		own.note("name", "", before.ToldName(), k.Name)
		own.note("profile", "", before.Profile, k.Profile)
		own.note("context", "", contextText(before.Contribution.Context), contextText(k.Contribution.Context))
		own.note("status", "", string(before.Contribution.Status), string(k.Contribution.Status))
	}
	k.texts = func() versions.Texts { return versions.Texts{Contribution: before.Contribution} }
	r.revised[k] = was == nil || len(own) > 0 || seenByModel(before.Contribution) != seenByModel(k.Contribution)
	k.edits, k.unchanged = slices.Concat(own, r.edits), !r.revised[k] && len(r.edits) == 0
	k.evaluated = k.selected && !k.unchanged
	k.needsCoverage = k.evaluated && !k.narrowed
	if r.revised[k] && !k.selected {
		p.warn("%s has changed too, and is not selected", k.Name)
	}
}

// isAsItWas reports whether a kind has the Version, the secret fields and the conditions of the ref's.
func isAsItWas(k, old *workspace.Kind) bool {
	return k.Version == old.Version && slices.Equal(k.Contribution.SecretFields, old.Contribution.SecretFields) && maps.Equal(versions.OfKind(k), versions.OfKind(old))
}

// counterparts holds what the ref's side plays for some of today's asks.
type counterparts map[*trial.Ask]*trial.Ask

// planAgainstRef plans a kind's asks. Those of a kind that is not selected are played only beside a selected one that has changed.
func (p *Plan) planAgainstRef(k *Kind) {
	r, chosen := p.ref, k.isChosen()
	answers := func(rival *Kind) bool { return rival.needsCoverage && r.revised[rival] }
	meets := !k.selected && slices.ContainsFunc(p.Kinds, answers)
	// Of two counterparts one may be sure to fail. They are kept apart, so that this cannot make up for a loss in other asks.
	sole, asToday, otherwise := counterparts{}, counterparts{}, counterparts{}
	var unmatched []*workspace.Ask
	for _, ask := range k.asks {
		if ask.Waived || !chosen(ask) && !meets {
			continue
		}
		ask.Usual = 1 // with no history, only asks that hardly miss can spare a comparison
		switch was, tool := p.counterparts(k, ask), p.missingTool(ask); {
		case tool != "":
			if k.selected && (len(was) > 0 || k.evaluated) {
				k.obstacles = append(k.obstacles, fmt.Sprintf("its ask %s needs %s, which the review refuses", ask.ID, tool))
			}
		case len(was) == 1:
			sole[ask] = was[0]
		case len(was) == 2:
			asToday[ask], otherwise[ask] = was[0], was[1]
		case k.selected:
			unmatched = append(unmatched, ask.Ask)
			if was := renamed(ask, k.renames()); was.Digest != ask.Digest && missingTool(r.side, was) == "" && !p.callsLiveTools() {
				otherwise[ask] = was // the ask is new, but its tool may be one that has gone
			}
		}
	}
	p.planNewcomers(k, unmatched)
	floor := p.rules.screen
	if k.evaluated {
		floor = p.rules.own
	}
	mustMeet := func(rival *Kind) bool { return answers(rival) || k.selected && (k.evaluated || r.revised[rival]) }
	for i, with := range []counterparts{sole, asToday, otherwise} {
		compared := k.pick(func(ask *trial.Ask) bool { return with[ask] != nil })
		p.addRelative(k, p.ownBatches(k, compared, floor), with, k.evaluated && i == 0)
		for _, b := range withFloor(p.besideRivals(k, compared, mustMeet), p.rules.screen) {
			b.Confirm = true
			p.addRelative(k, []*trial.Batch{b}, with, false)
		}
	}
	switch {
	case k.Why != "":
	case !k.unchanged:
		k.Why = "changed since " + r.Name
	case k.exam != nil || len(k.againstRef) > 0:
		k.Why = "its asks meet what has changed"
	case k.External:
		k.Why, k.skipped = "from the registry, so both sides have it as it is today", true
	case slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return !ask.Familiar && !ask.Waived && chosen(ask) }):
		k.Why, k.skipped = "the same as in "+r.Name+", so its new asks are not played; `thinkyeval run` plays them", true
	default:
		k.Why, k.skipped = "the same as in "+r.Name, true
	}
}

// planNewcomers does for asks that have no counterpart in the ref what the gate does for a kind that has never passed.
func (p *Plan) planNewcomers(k *Kind, asks []*workspace.Ask) {
	if len(asks) == 0 {
		return
	}
	k.exam = &trial.Examination{Kind: k.entry, Batches: p.ownBatches(k, asks, p.rules.own)}
	if (p.ref.side.Catalog.Kind(k.Name) == nil || p.ref.Workspace.Kind(k.Name) == nil) && !k.narrowed {
		k.exam.Floor = p.rules.kind(false)
	}
	p.Work.Examinations = append(p.Work.Examinations, k.exam)
	p.addScreens(p.besideRivals(k, asks, func(*Kind) bool { return true }), p.rules.screen)
}

// besideRivals returns the scenes in which asks meet the rivals that their own scenes lack.
func (p *Plan) besideRivals(k *Kind, asks []*workspace.Ask, mustMeet func(*Kind) bool) []plan.Batch {
	var batches []plan.Batch
	var others []*workspace.Ask
	for _, ask := range asks {
		if len(p.Work.Asks[ask].Excused) == 0 {
			others = append(others, ask)
			continue
		}
		batches = append(batches, p.pairs(k, []*workspace.Ask{ask}, mustMeet, true)...)
	}
	if len(others) == 0 {
		return batches
	}
	return append(p.pairs(k, others, mustMeet, true), batches...)
}

// searchMayDiffer reports whether a turn that starts alike on both sides may find other tools or profiles.
func (p *Plan) searchMayDiffer() bool {
	return p.Workspace.Platform.Rules().Search && (len(p.ref.removed) > 0 || slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return p.ref.revised[k] }))
}

// addRelative plans those trials of the batches that differ from the ref's, or may if the model searches. If thorough, every tool's asks are
// compared, which also shows what a change has won. Otherwise they are compared only if they keep missing.
func (p *Plan) addRelative(k *Kind, batches []*trial.Batch, with counterparts, thorough bool) {
	x := &trial.Examination{Kind: k.entry, Before: p.ref.side, Counterparts: with, Relative: &trial.Relative{Alone: p.rules.oneAsk}}
	sizes, all, maySearch := map[string]int{}, 0, p.searchMayDiffer()
	for _, b := range batches {
		b.Asks = slices.DeleteFunc(slices.Clone(b.Asks), func(declared *workspace.Ask) bool {
			ask := p.Work.Asks[declared]
			return (!maySearch || !b.Staging.IsOwn()) && p.Work.Side.Trial(ask, p.Work.Scene(b, ask), trial.Scoring{}).ID == p.Work.TrialBefore(x, b, ask).ID
		})
		for _, ask := range b.Asks {
			sizes[p.Work.Asks[ask].Set]++
		}
		if len(b.Asks) > 0 {
			x.Batches, all = append(x.Batches, b), all+len(b.Asks)
		}
	}
	if all == 0 {
		return
	}
	sets := slices.Sorted(maps.Keys(sizes))
	if thorough {
		sets, sizes[trial.AllAsks] = append(sets, trial.AllAsks), all
	}
	for _, set := range sets {
		w := p.rules.watch(set, false, false)
		if w.Rules = withEnoughRounds(w.Rules, sizes[set]); thorough && set != trial.AllAsks {
			w.Spare = nil
		}
		x.Watches = append(x.Watches, w)
	}
	k.againstRef, p.Work.Examinations = append(k.againstRef, x), append(p.Work.Examinations, x)
}
