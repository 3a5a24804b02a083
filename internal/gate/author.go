package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Authoring is how an author wants asks replayed.
type Authoring struct {
	Ask     *workspace.Ask `json:"ask,omitempty"` // runs in place of the selected kind's asks
	Staging plan.Staging   `json:"staging,omitzero"`
	Samples int            `json:"samples,omitempty"` // a fixed number for each ask
	BindAll bool           `json:"bind_all,omitempty"`
}

// Author plans an author's run: the chosen asks, whatever the review said. A failure is shown, and not followed up.
func Author(in Input, a Authoring) (*Plan, error) {
	if a.Staging.Harder != "" && in.Workspace.Platform.Rules().OffersAllTools {
		return nil, errors.New("--scene has no meaning with platform: plain, where every turn offers all tools")
	}
	p, err := newPlan(in, true)
	if err != nil {
		return nil, err
	}
	p.subject = result.OfAsks
	p.Work.Side.BindAll, p.rules.samples, p.adHoc = a.BindAll, a.Samples, a.Ask
	if err := p.prepare(a.Ask); err != nil {
		return nil, err
	}
	if h := a.Staging.Harder; h != "" && h != workspace.PanelClosed && len(p.Work.Side.Catalog.Kinds) < 2 {
		return nil, fmt.Errorf("the scene %s needs another kind as a rival, and the workspace has none", h)
	}
	for _, name := range a.Staging.Rivals {
		if _, err := FindKind(p.Workspace, name); err != nil {
			return nil, err
		}
		if p.byName[name].entry == nil {
			return nil, fmt.Errorf("%s cannot be read; see `thinkyeval review %[1]s`", name)
		}
	}
	for _, k := range p.Kinds {
		switch {
		case !k.selected || k.entry == nil:
		case len(k.chosen) > 0:
			p.planReplay(k, a)
		case len(p.Select) > 0:
			return nil, fmt.Errorf(`%s has no asks: write evals/%[1]s/asks.yaml, or try one with --ask "text"`, k.Name)
		default:
			k.selected = false
			p.warn("%s has no asks, so nothing of it ran", k.Name)
		}
	}
	if !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.selected }) {
		return nil, errors.New(`no kind has asks: write evals/KIND/asks.yaml, or try one with run KIND --ask "text"`)
	}
	return p.finish(), nil
}

func (p *Plan) planReplay(k *Kind, a Authoring) {
	asks := k.pick(k.isChosen())
	k.evaluated, k.advised, k.exam = true, true, &trial.Examination{Kind: k.entry}
	if a.Staging.IsOwn() && !a.BindAll {
		k.exam.Batches = p.ownBatches(k, asks, p.rules.own)
		for _, b := range withFloor(append(p.besideTakers(k, asks), p.besideForbidden(k, asks)...), p.rules.own) {
			b.Confirm, k.exam.Batches = true, append(k.exam.Batches, b)
		}
	} else {
		k.exam.Batches = withFloor(p.Work.Side.Planner.Staged(k.entry, asks, a.Staging), p.rules.own)
	}
	for _, b := range k.exam.Batches {
		b.Meets = nil
	}
	p.Work.Examinations = append(p.Work.Examinations, k.exam)
}

// besideForbidden returns the scenes that offer each ask the other kinds' tools that it forbids, where its own scene does not.
func (p *Plan) besideForbidden(k *Kind, asks []*workspace.Ask) (batches []plan.Batch) {
	side := p.Work.Side
	for _, ask := range asks {
		var owners []*turn.Kind
		for _, name := range ask.MustNotPick {
			if owner := p.ownerOf(name); owner != nil && toolOf(&k.Contribution, name) == nil && !slices.Contains(owners, owner.entry) {
				owners = append(owners, owner.entry)
			}
		}
		for _, owner := range owners {
			if !owner.Accepted { // Pairs has only the accepted kinds
				batches = append(batches, side.Planner.Staged(k.entry, []*workspace.Ask{ask}, plan.Staging{Beside: true, Rivals: []string{owner.Name}})...)
			}
		}
		if len(owners) > 0 {
			batches = append(batches, side.Planner.Pairs(k.entry, []*workspace.Ask{ask}, func(r *turn.Kind) bool { return slices.Contains(owners, r) }, true)...)
		}
	}
	return batches
}

// Turn returns the turn that an author's Plan would send for its one ask.
func (p *Plan) Turn() (*turn.Turn, *workspace.Ask, error) {
	for _, k := range p.Kinds {
		if k.selected && k.entry == nil {
			return nil, nil, fmt.Errorf("%s cannot be read: %s", k.Name, k.Review.Refusals[0].Reason)
		}
	}
	b := p.Work.Examinations[0].Batches[0]
	ask := p.Work.Asks[b.Asks[0]]
	if !p.byName[b.Kind.Name].narrowed {
		return nil, nil, fmt.Errorf("name one ask, such as %s/%s", b.Kind.Name, ask.ID)
	}
	return p.Work.Side.Trial(ask, p.Work.Scene(b, ask), trial.Scoring{}).Turn, ask.Ask, nil
}
