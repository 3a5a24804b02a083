package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Variant is how a second assistant differs from the workspace's own.
type Variant struct {
	Model       string                `json:"model,omitempty"`
	Posture     *string               `json:"posture,omitempty"`
	CoreTools   *[]workspace.CoreTool `json:"core_tools,omitempty"` // in place of the workspace's
	WithoutCore []string              `json:"without_core,omitempty"`
}

func (v *Variant) apply(a workspace.Assistant) (workspace.Assistant, error) {
	if v.Posture != nil {
		a.Posture = *v.Posture
	}
	if v.CoreTools != nil {
		a.CoreTools = *v.CoreTools
	}
	var names []string
	for _, t := range a.CoreTools {
		names = append(names, t.Name)
	}
	for _, name := range v.WithoutCore {
		switch {
		case name == workspace.SearchTool:
			return a, errors.New("search_tools is on every turn and cannot be left out")
		case len(names) == 0:
			return a, errors.New("the assistant has no core tools to leave out")
		case !slices.Contains(names, name):
			return a, fmt.Errorf("unknown core tool %q; closest is %q", name, workspace.Nearest(name, names))
		}
	}
	a.CoreTools = slices.DeleteFunc(slices.Clone(a.CoreTools), func(t workspace.CoreTool) bool { return slices.Contains(v.WithoutCore, t.Name) })
	return a, nil
}

// smallSet is the number of asks below which a kind is too small to be a set of its own.
const smallSet = 10

// Compare plans a variant of the assistant against today's, which stands as its baseline.
// Each kind's asks are a set, and all of them together give the overall answer.
func Compare(in Input, v *Variant) (*Plan, error) {
	if v == nil {
		return nil, errors.New("say how the variant differs: --with-model, --with-posture, --with-core or --without-core")
	}
	p, err := newPlan(in, false)
	if err != nil {
		return nil, err
	}
	if err := p.prepare(nil); err != nil {
		return nil, err
	}
	assistant, err := v.apply(p.Workspace.Platform.Assistant)
	if err != nil {
		return nil, err
	}
	e, err := p.Find(cmp.Or(v.Model, p.Model))
	if err != nil {
		return nil, err
	}
	if e.Deployed() && (v.Posture != nil || v.CoreTools != nil || len(v.WithoutCore) > 0) {
		return nil, errors.New("a deployed assistant builds its own turns, so it cannot be given another posture or other core tools; deploy the variant, and name it with --with-model")
	}
	today := p.Work.Side
	c := &trial.Comparison{Name: "today's assistant", Sides: [2]*trial.Side{trial.NewSide(turn.Thinky(assistant, today.Catalog), e), today}}
	c.Rules, p.variant, p.subject = p.rules.baseline(c.Sides), cmp.Or(v.Model, "the variant"), result.OfComparisons
	for _, k := range p.Kinds {
		if k.selected && k.entry != nil {
			c.Cases = append(c.Cases, p.casesOf(k)...)
			k.selected = len(p.droppedContexts(k)) > 0 // otherwise the verdict is the comparison's alone
		}
		if k.selected {
			p.subject = result.OfKinds
		}
	}
	if len(c.Cases) == 0 {
		return nil, errors.New("no accepted kind has asks to compare on")
	}
	p.Work.Comparisons = append(p.Work.Comparisons, c)
	if p.finish(); len(setsOf(c)) > 1 {
		c.Overall = new(c.Rules)
		c.Overall.ChoiceOnly = true
	}
	return p, nil
}

// casesOf returns a kind's chosen asks in their own scenes, and the must-not asks also where the tools that they forbid are bound.
func (p *Plan) casesOf(k *Kind) (cases []*trial.Case) {
	set := k.Name
	if len(k.chosen) < smallSet {
		set = "(small kinds)"
	}
	planner, asks := p.Work.Side.Planner, slices.DeleteFunc(slices.Clone(k.chosen), func(ask *workspace.Ask) bool { return p.Work.Asks[ask].Waived })
	for _, b := range slices.Concat([]plan.Batch{{Asks: asks}}, planner.MustNots(k.entry, asks), p.besideForbidden(k, asks)) {
		for _, ask := range b.Asks {
			scene, id := planner.Scene(k.entry, ask, b.Staging), k.Name+"/"+ask.ID
			if !b.Staging.IsOwn() {
				id += " (" + scene.String() + ")"
			}
			cases = append(cases, &trial.Case{Set: set, ID: id, Ask: p.Work.Asks[ask], Scenes: [2]turn.Scene{scene, scene}, Staging: b.Staging})
		}
	}
	return cases
}

// answerVariant says in one sentence whether the variant does as well as today's assistant. The first comparison spans all asks.
func (d *Decision) answerVariant(comparisons []baseline.Comparison) string {
	var figures, obstacles []string
	variant, verdict := d.variant, d.found.Comparisons[d.Work.Comparisons[0]].Verdict()
	for _, k := range d.Kinds {
		if k.selected && verdict != scoring.Fail { // some of its asks could not be compared
			verdict, obstacles = scoring.Undecided, append(obstacles, "the asks of "+k.Name)
		}
	}
	for i, c := range comparisons {
		switch {
		case c.Difference == nil:
		case i == 0:
			figures = append(figures, fmt.Sprintf("it passes %.1f%% of samples against %.1f%%", 100**c.ThinkyValue, 100**c.BaselineValue))
		case c.Metric != baseline.Choice:
			figures = append(figures, fmt.Sprintf("%s %+.0f%%", subject(c), 100**c.Difference))
		}
		if c.Verdict == verdict {
			obstacles = append(obstacles, strings.Replace(subject(c), " in "+trial.AllAsks, " overall", 1))
		}
	}
	head := map[scoring.Verdict]string{
		scoring.Pass:      "Yes: " + variant + " does as well as today's assistant",
		scoring.Fail:      "No: " + variant + " does worse than today's assistant on " + words.Some(obstacles),
		scoring.Undecided: "Undecided: " + variant + " is not yet shown to do as well as today's assistant on " + words.Some(obstacles),
	}[verdict]
	if len(figures) == 0 {
		return head + "."
	}
	return head + " (" + strings.Join(figures, "; ") + ")."
}
