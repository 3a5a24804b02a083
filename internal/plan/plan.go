// Package plan decides which ask runs in which scene. One planner serves the
// pack author, the gate and the night; they differ in what they ask it for.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Batch is some asks of one kind that run with the same tools and guides.
// Running them together lets a provider's cache do most of the work.
type Batch struct {
	Kind    *turn.Kind
	Asks    []*workspace.Ask
	Staging Staging
	// Meets names the rivals that its asks meet: both kinds' tools are all bound, and the asks
	// must pick a tool. On a platform that offers all tools, every ask meets every other kind.
	Meets []string

	likeness float64 // of its most alike rival
}

// A Planner plans the kinds of one side's catalog. It is safe for concurrent use.
type Planner struct {
	side     *turn.Side
	likeness func() *words.Likeness

	mostAlike func(*turn.Kind) []string // twoMostAlike, remembered
	filling   func(*turn.Kind) []string // fullList, remembered
}

// New returns a Planner for Thinky's side.
func New(side *turn.Side) *Planner {
	p := &Planner{side: side, likeness: sync.OnceValue(func() *words.Likeness {
		texts := make([]string, len(side.Catalog.Kinds))
		for i, k := range side.Catalog.Kinds {
			parts := []string{k.Contribution.Guide}
			for _, t := range k.Contribution.Tools {
				parts = append(parts, t.Name, t.Description)
			}
			texts[i] = strings.Join(parts, "\n")
		}
		return words.NewLikeness(texts)
	})}
	p.mostAlike, p.filling = perKind(p.twoMostAlike), perKind(p.fullList)
	return p
}

type rival struct {
	*turn.Kind
	likeness float64
}

// rivals returns the other accepted kinds that wanted keeps, most alike first, ties by name.
func (p *Planner) rivals(of *turn.Kind, wanted func(*turn.Kind) bool) []rival {
	kinds := p.side.Catalog.Kinds
	scores := sync.OnceValue(func() []float64 { return p.likeness().Scores(slices.Index(kinds, of)) })
	var rivals []rival
	for i, k := range kinds {
		if k != of && k.Accepted && wanted(k) {
			rivals = append(rivals, rival{k, scores()[i]})
		}
	}
	slices.SortFunc(rivals, func(a, b rival) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), strings.Compare(a.Name, b.Name))
	})
	return rivals
}

// twoMostAlike names the kinds that are in view in a kind's default scene.
func (p *Planner) twoMostAlike(of *turn.Kind) []string {
	rivals := p.rivals(of, func(*turn.Kind) bool { return true })
	var names []string
	for _, r := range rivals[:min(2, len(rivals))] {
		names = append(names, r.Name)
	}
	return names
}

// Staged returns the batches that run a kind's asks under one staging.
func (p *Planner) Staged(k *turn.Kind, asks []*workspace.Ask, staging Staging) []Batch {
	var batches []Batch
	for _, group := range byLayout(k, asks) {
		b := Batch{Kind: k, Asks: group, Staging: staging}
		if staging.IsOwn() {
			b.Meets = p.met(k, p.Scene(k, group[0], staging))
		}
		batches = append(batches, b)
	}
	return batches
}

// Neighbours names the other kinds in the own scenes of some asks.
func (p *Planner) Neighbours(k *turn.Kind, asks []*workspace.Ask) (names []string) {
	for _, group := range byLayout(k, asks) {
		names = append(names, p.Scene(k, group[0], Staging{}).Kinds()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == k.Name })
}

// MustNots returns the batches that play a kind's must-not asks, and others that forbid one of its tools, with its tools bound, if its panel does not load them all.
// Without a forbidden tool on offer, such an ask could not fail.
func (p *Planner) MustNots(k *turn.Kind, asks []*workspace.Ask) []Batch {
	return p.allBound(k, asks, func(a *workspace.Ask) bool { return a.Panels == nil && len(a.MustPick) == 0 || p.forbidsUnbound(k, a) })
}

// Siblings returns the batches that do the same for the kind's other must-pick asks, so that its tools compete for them.
func (p *Planner) Siblings(k *turn.Kind, asks []*workspace.Ask) []Batch {
	return p.allBound(k, asks, func(a *workspace.Ask) bool {
		return len(a.MustPick) > 0 && !p.forbidsUnbound(k, a) && p.MustSearch(k, a)
	})
}

// allBound plays the wanted asks with all their kind's tools bound, unless their panels keep the kind closed or not ready.
func (p *Planner) allBound(k *turn.Kind, asks []*workspace.Ask, wanted func(*workspace.Ask) bool) []Batch {
	if p.side.Catalog.Rules.OffersAllTools || k.LoadsByPanel() && !p.MustSearch(k, &workspace.Ask{}) {
		return nil
	}
	var usual, withPanels []*workspace.Ask
	for _, a := range asks {
		switch {
		case !wanted(a):
		case a.Panels == nil:
			usual = append(usual, a)
		case p.MustSearch(k, a) && p.Scene(k, a, Staging{}).Status(k) == workspace.Ready:
			withPanels = append(withPanels, a)
		}
	}
	return append(p.Staged(k, usual, Staging{Beside: true, Rivals: p.mostAlike(k)}), p.Staged(k, withPanels, Staging{Beside: true})...)
}

// forbidsUnbound reports whether an ask forbids a tool of its kind that its own scene does not bind.
func (p *Planner) forbidsUnbound(k *turn.Kind, ask *workspace.Ask) bool {
	if len(ask.MustNotPick) == 0 && !ask.Exactly && !ask.NoTools {
		return false
	}
	rubric, bound := scoring.Rubric{Ask: ask, AnyOwn: []string{k.Name}}, p.side.Bound(p.Scene(k, ask, Staging{}))
	return slices.ContainsFunc(k.Tools, func(t *turn.Tool) bool {
		return (ask.Exactly || rubric.Forbids(t.CountsAs[0])) && !ask.Wants(t.Spec.Name) && !slices.Contains(bound, t)
	})
}

// met names the rivals whose tools are all bound in a scene, if the owner's are too.
func (p *Planner) met(owner *turn.Kind, scene turn.Scene) []string {
	bound := p.side.Bound(scene)
	if unbound(owner, bound) > 0 {
		return nil
	}
	return slices.DeleteFunc(scene.Kinds(), func(name string) bool {
		k := p.side.Catalog.Kind(name)
		return k == nil || k == owner || unbound(k, bound) > 0
	})
}

// unbound counts the kind's tools that are not in the list.
func unbound(k *turn.Kind, bound []*turn.Tool) int {
	n := len(k.Tools)
	for _, t := range bound {
		if t.Kind == k {
			n--
		}
	}
	return n
}

// byLayout groups asks whose scenes load the same tools, must-pick asks apart from the rest.
func byLayout(k *turn.Kind, asks []*workspace.Ask) [][]*workspace.Ask {
	type layout struct {
		mustPick, own    bool
		panels, selected string
	}
	var groups [][]*workspace.Ask
	index := map[layout]int{}
	for _, ask := range asks {
		key := layout{mustPick: len(ask.MustPick) > 0, own: ask.Panels != nil && wantsOwnTool(k, ask), selected: strings.Join(ask.Selected, " ")}
		if ask.Panels != nil {
			key.panels = "given:"
			for _, p := range *ask.Panels {
				key.panels += fmt.Sprintln(p.Kind, p.Focus, p.BehindTab, p.Pinned, p.Status)
			}
		}
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], ask)
	}
	return groups
}
