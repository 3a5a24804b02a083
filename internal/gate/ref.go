package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Ref is the workspace that today's is compared with: that of a git ref, or of another folder.
type Ref struct {
	Name string
	// Workspace is nil if it could not be read, and Fault then says why.
	Workspace *workspace.Workspace
	Fault     string
	// Model names the model of both sides, if the command line gave one.
	Model string
}

// A reference is a Ref's part in a Plan.
type reference struct {
	Ref
	side      *trial.Side         // nil if it cannot be played, for the reason in Fault
	rewritten map[*trial.Ask]bool // the asks whose counterparts differ in more than tools' names, or whose tools have moved, and so cannot excuse a failure

	asks map[refKey]refAsk

	edits   []result.Edit     // of the assistant
	revised map[*Kind]bool    // the kinds that are new, or whose own texts differ
	removed []*workspace.Kind // the kinds that only the ref has
}

// prepareRef builds the ref's side, or says in its Fault why there can be none.
func (p *Plan) prepareRef() {
	r := p.ref
	if r.Fault = cmp.Or(r.Fault, p.refObstacle()); r.Fault != "" {
		return
	}
	f := p.refAssistant()
	if f.endpoint == nil {
		r.Fault = fmt.Sprintf("the model in %s has an endpoint or a revision that thinkyeval.yaml does not list today, and none is taken from a ref; --model NAME puts both sides on one model", r.Name)
		return
	}
	p.earlierAssistants[r.Name], r.edits = f, assistantEdits(f.texts, p.assistantTexts())

	// Both sides are scored by today's platform file, so the ref's is used only to tell which kinds its review accepted.
	was, reviews := *p.Workspace, review.Against(readable(r.Workspace), f.endpoint.Config)
	was.Kinds, was.Platform.ReviewList = nil, nil // asItWas gives each tool the effect that counts
	accepted, names := map[string]bool{}, p.renamedKinds(r.Workspace)
	for _, old := range reviews {
		accepted[cmp.Or(names[old.Kind], old.Kind)] = old.Accepted
	}
	r.Workspace = withKindsRenamed(r.Workspace, names)
	r.asks = p.indexRefAsks()
	for _, k := range p.splitOff(r.Workspace) { // with no text of its own, so that its asks can be played there
		stub := &workspace.Kind{Name: k.Name, Version: k.Version, Contribution: workspace.Contribution{Kind: k.Name, Status: workspace.Ready}}
		was.Kinds, accepted[k.Name] = append(was.Kinds, p.asItWas(k, stub)), true
	}
	for _, old := range readable(r.Workspace).Kinds {
		if p.byName[old.Name] == nil {
			was.Kinds, r.removed = append(was.Kinds, old), append(r.removed, old)
		}
	}
	for _, k := range p.Kinds {
		old := r.Workspace.Kind(k.Name)
		if old == nil && k.External || old != nil && old.Version == "" { // nothing is known of its past, so today's stands in
			was.Kinds, accepted[k.Name] = append(was.Kinds, k.Kind), k.entry != nil
		} else if old != nil {
			was.Kinds = append(was.Kinds, p.asItWas(k, old))
		}
	}
	slices.SortFunc(was.Kinds, func(a, b *workspace.Kind) int { return cmp.Compare(a.Name, b.Name) })
	catalog := turn.NewCatalog(&was, func(name string) bool { return accepted[name] }, false)
	r.side = trial.NewSide(turn.Thinky(f.texts.Assistant, catalog), f.endpoint)
}

// refObstacle says why the ref's texts cannot be played beside today's, or returns "".
func (p *Plan) refObstacle() string {
	r := p.ref
	if r.Workspace == nil {
		return ""
	}
	then, now := &r.Workspace.Platform, &p.Workspace.Platform
	switch {
	case len(r.Workspace.Kinds) == 0:
		return r.Name + " has no kinds; `thinkyeval gate` judges the first ones"
	case then.Rules() != now.Rules():
		return r.Name + " is on another platform"
	case p.Work.Side.Endpoint.Deployed():
		return "a deployed assistant builds its own turns, so it cannot be given the texts of " + r.Name
	case then.Server != nil && (then.Server.PosturePrompt != "" || then.Server.CoreTools) || now.Server != nil && now.Server.Search:
		return fmt.Sprintf("a server supplies the posture, the core tools or the search, so %s does not hold them", r.Name)
	}
	return ""
}

// readable returns the workspace with the faults of asks files set aside, since a kind's texts can be played without its asks.
func readable(ws *workspace.Workspace) *workspace.Workspace {
	mended := *ws
	mended.Kinds = slices.Clone(ws.Kinds)
	for i, k := range ws.Kinds {
		if k.Broken() && k.Version != "" {
			mended.Kinds[i] = new(*k)
			mended.Kinds[i].Unreadable = nil
		}
	}
	return &mended
}

// refAssistant returns the ref's prompts, and its model's name and parameters at an endpoint that today's workspace lists.
func (p *Plan) refAssistant() *earlierAssistant {
	then, today := &p.ref.Workspace.Platform, p.Work.Side.Endpoint
	f := &earlierAssistant{texts: p.assistantTexts(), endpoint: today}
	f.texts.Assistant = then.Assistant
	name := cmp.Or(p.ref.Model, then.Assistant.Model, p.Model)
	entry, listed := then.Models[name]
	switch {
	case (name == workspace.Builtin) != today.Builtin():
		f.endpoint = nil
	case listed:
		f.texts.Model, f.texts.Params, f.texts.Revision = entry.Model, entry.Params, entry.Revision
		f.texts.Settings = new(entry.RequestSettings())
		// If both files give the same place, --base-url moves both sides.
		if place := versions.OfModel(entry)["endpoint"]; place != versions.OfModel(p.Workspace.Platform.Models[p.Model])["endpoint"] {
			f.texts.Endpoint = place
		}
		if f.endpoint = p.earlierEndpoint(f.texts); f.endpoint != nil && f.endpoint.Deployed() {
			f.endpoint = nil
		}
	}
	return f
}

// asItWas returns a kind with the ref's texts and context, and with today's results, so that the sides differ only in what is on trial.
// A tool proposes there only if it does on both sides: a needless call that was harmless and now changes things is a loss.
func (p *Plan) asItWas(k *Kind, old *workspace.Kind) *workspace.Kind {
	was := &workspace.Kind{Name: k.Name, EarlierName: old.EarlierName, Version: old.Version, Contribution: old.Contribution, Profile: old.Profile, Results: workspace.Results{}}
	c := &was.Contribution
	c.Tools = slices.Clone(c.Tools)
	k.lendShares(c)
	maps.Copy(was.Results, k.Results)
	for i, t := range c.Tools {
		now := toolOf(&k.Contribution, t.Name)
		if results, given := old.Results[t.Name]; given && now == nil {
			was.Results[t.Name] = results
		}
		if now != nil && t.Effect != workspace.Read {
			c.Tools[i].Effect = now.Effect
		}
	}
	return was
}

// weakened says, a sentence each, what a kind's asks no longer demand that they did in the ref.
func (p *Plan) weakened(k *Kind, old *workspace.Kind) []string {
	if old.Broken() {
		return []string{fmt.Sprintf("its asks in %s cannot be read, so any of them may be gone", p.ref.Name)}
	}
	then := p.ref.Workspace
	sentences := versions.DemandsOf(k.Asks).WeakenedSince(versions.DemandsOf(old.Asks))
	for _, ask := range k.asks {
		for _, w := range p.waivers(k, ask) {
			if !slices.ContainsFunc(then.Release.Waive, func(had workspace.Waiver) bool { return had.Ask == w.Ask && had.TakenBy == w.TakenBy }) {
				sentences = append(sentences, ask.ID+" has a new waiver")
			}
		}
	}
	for _, t := range k.Contribution.Tools {
		was := toolOf(&old.Contribution, t.Name)
		if was != nil && then.Platform.EffectOf(old, was) == workspace.Propose && p.Workspace.Platform.EffectOf(k.Kind, &t) == workspace.Read {
			sentences = append(sentences, t.Name+" now only reads, so a call of it that no ask wants may pass")
		}
	}
	return sentences
}

// digest stands for all that the ref gives to a Plan.
func (r *reference) digest() string {
	if r.side == nil {
		return r.Fault
	}
	parts := []string{versions.OfAssistant(r.Workspace.Platform, r.side.Endpoint.Config).Digest()}
	for _, k := range r.Workspace.Kinds {
		parts = append(parts, k.Name, k.Version, versions.OfKind(k).Digest(), workspace.Digest(k.Asks))
	}
	return workspace.Digest(parts)
}
