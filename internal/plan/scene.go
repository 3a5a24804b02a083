package plan

import (
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Staging says how to get from an ask to a scene. The zero Staging gives the
// ask's own scene: its panels, or else its kind focused and the two most alike in view.
type Staging struct {
	// Beside puts Rivals in view instead, and binds every tool of theirs and of the ask's kind.
	Beside bool     `json:"beside,omitempty"`
	Rivals []string `json:"rivals,omitempty"`
	// Harder gives one of the night's harder scenes. Any Rivals come first in it.
	Harder workspace.Harder `json:"harder,omitempty"`
}

// IsOwn reports whether the Staging gives an ask's own scene.
func (s Staging) IsOwn() bool { return !s.Beside && s.Harder == "" }

// Scene returns the scene in which an ask of kind k runs.
func (p *Planner) Scene(k *turn.Kind, ask *workspace.Ask, staging Staging) turn.Scene {
	if p.side.Catalog.Rules.OffersAllTools {
		return p.allOffered(k, staging.Rivals)
	}
	scene := turn.Scene{Owner: k.Name, Panels: []workspace.Panel{{Kind: k.Name, Focus: true}}, Selected: ask.Selected}
	if ask.Panels != nil {
		scene.Panels = slices.Clone(*ask.Panels)
	}
	switch {
	case staging.Harder != "":
		return p.harder(k, scene, staging)
	case staging.Beside:
		return p.beside(k, ask, scene, staging.Rivals)
	case ask.Panels == nil:
		for _, name := range p.mostAlike(k) {
			scene.Panels = append(scene.Panels, workspace.Panel{Kind: name})
		}
	}
	return scene
}

// Offering returns an ask's own scene, with the kinds whose tools it forbids in view and those tools bound, unless it sets its panels.
// It binds no tool of a kind that the ask must pick from, since finding that is part of the task. anyOwn names the kinds whose tools "*" forbids.
func (p *Planner) Offering(k *turn.Kind, ask *workspace.Ask, anyOwn []string) turn.Scene {
	scene, rubric := p.Scene(k, ask, Staging{}), scoring.Rubric{Ask: ask, AnyOwn: anyOwn}
	if ask.Panels != nil || p.side.Catalog.Rules.OffersAllTools {
		return scene
	}
	for _, other := range p.side.Catalog.Kinds {
		forbidden := func(t *turn.Tool) bool {
			return rubric.Forbids(t.CountsAs[0]) && (!ask.NoTools || slices.Contains(anyOwn, other.Name))
		}
		if !slices.ContainsFunc(other.Tools, forbidden) || slices.ContainsFunc(other.Tools, func(t *turn.Tool) bool { return ask.Wants(t.Spec.Name) }) {
			continue
		}
		if !scene.Open(other.Name) {
			scene.Panels = append(scene.Panels, readyPanel(other.Name))
		}
		if unbound(other, p.side.Bound(scene)) > 0 {
			scene.Found = append(scene.Found, other.Name)
		}
	}
	return scene
}

// allOffered returns the one scene of a platform that offers all tools. It has the accepted kinds,
// the ask's own and any named rivals. They stand in order of name, so that all asks share one cached prefix.
func (p *Planner) allOffered(owner *turn.Kind, rivals []string) turn.Scene {
	scene := turn.Scene{Owner: owner.Name}
	for _, k := range p.side.Catalog.Kinds {
		if k.Accepted || k == owner || slices.Contains(rivals, k.Name) {
			scene.Offered = append(scene.Offered, k.Name)
		}
	}
	return scene
}

func readyPanel(kind string) workspace.Panel {
	return workspace.Panel{Kind: kind, Status: workspace.Ready}
}

func wantsOwnTool(k *turn.Kind, ask *workspace.Ask) bool {
	return slices.ContainsFunc(k.Tools, func(t *turn.Tool) bool { return ask.Wants(t.Spec.Name) })
}

// needsOwnTools is false for an ask that keeps its kind's panel closed, and wants none of its tools. It may be about just that, which binding the tools would undo.
func needsOwnTools(k *turn.Kind, ask *workspace.Ask) bool {
	return wantsOwnTool(k, ask) || ask.Panels == nil || turn.Scene{Panels: *ask.Panels}.Open(k.Name)
}

func (p *Planner) beside(k *turn.Kind, ask *workspace.Ask, scene turn.Scene, rivals []string) turn.Scene {
	for i, panel := range scene.Panels { // so that an outage hides no theft
		shown := p.side.Catalog.Kind(panel.Kind)
		if shown != nil && panel.Status == "" && scene.Status(shown) != workspace.Ready && wantsOwnTool(k, ask) {
			scene.Panels[i].Status = workspace.Ready
		}
	}
	for _, name := range rivals {
		if !scene.Open(name) {
			scene.Panels = append(scene.Panels, readyPanel(name))
		}
	}
	bound := p.side.Bound(scene)
	for _, name := range append([]string{k.Name}, rivals...) {
		if unbound(p.side.Catalog.Kind(name), bound) > 0 && (name != k.Name || needsOwnTools(k, ask)) {
			scene.Found = append(scene.Found, name)
		}
	}
	return scene
}

// harder keeps what the ask's own panel shows, and rearranges everything else.
func (p *Planner) harder(k *turn.Kind, scene turn.Scene, staging Staging) turn.Scene {
	own, harder := workspace.Panel{Kind: k.Name}, staging.Harder
	if i := slices.IndexFunc(scene.Panels, func(p workspace.Panel) bool { return p.Kind == k.Name }); i >= 0 {
		own.Title, own.Context, own.Status = scene.Panels[i].Title, scene.Panels[i].Context, scene.Panels[i].Status
	}
	own.BehindTab = harder == workspace.BehindTab
	rivals := p.mostAlike(k)
	if harder == workspace.FullList {
		rivals = p.filling(k)
	}
	others := slices.DeleteFunc(slices.Clone(rivals), func(name string) bool { return slices.Contains(staging.Rivals, name) })
	rivals = slices.Concat(staging.Rivals, others)[:max(len(rivals), len(staging.Rivals))]
	scene.Panels = []workspace.Panel{}
	for i, name := range rivals {
		panel := readyPanel(name)
		panel.Focus = i == 0 && harder != workspace.FullList
		scene.Panels = append(scene.Panels, panel)
	}
	switch harder {
	case workspace.PanelClosed:
		scene.Selected = nil
	case workspace.RivalFocused:
		scene.Panels = slices.Insert(scene.Panels, min(1, len(rivals)), own)
	default: // last in line, with as many rivals before it as leave it room
		scene.Panels = append(scene.Panels, own)
		for len(scene.Panels) > 1 && p.crowdsOut(k, scene) {
			scene.Panels = slices.Delete(scene.Panels, len(scene.Panels)-2, len(scene.Panels)-1)
		}
	}
	return scene
}

// crowdsOut reports whether the rivals leave the kind fewer tools than it loads alone.
func (p *Planner) crowdsOut(k *turn.Kind, scene turn.Scene) bool {
	alone := scene
	alone.Panels = scene.Panels[len(scene.Panels)-1:]
	return unbound(k, p.side.Bound(scene)) > unbound(k, p.side.Bound(alone))
}

// fullList names the most alike rivals that fill the turn's list of tools.
func (p *Planner) fullList(k *turn.Kind) []string {
	packs := p.pack(k, &workspace.Ask{}, p.rivals(k, (*turn.Kind).LoadsByPanel))
	if len(packs) == 0 {
		return nil
	}
	return packs[0].names
}

// perKind remembers what find says of each kind.
func perKind(find func(*turn.Kind) []string) func(*turn.Kind) []string {
	var known sync.Map
	return func(k *turn.Kind) []string {
		names, ok := known.Load(k)
		if !ok {
			names, _ = known.LoadOrStore(k, find(k))
		}
		return names.([]string)
	}
}
