package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// demandedTools returns the tools that some ask must pick with no other to choose from. A waived ask counts for none.
func (k *Kind) demandedTools() map[string]bool {
	sole := map[string]bool{}
	for _, ask := range k.asks {
		for _, pick := range ask.MustPick {
			if len(pick.Tools) == 1 && !ask.Waived {
				sole[pick.Tools[0]] = true
			}
		}
	}
	return sole
}

// offersUndemandedTool returns a test for the asks that accept, as one choice among several, a tool that no ask demands
// by itself. Such a tool is covered only if the model picks it, so these asks are always played.
func (k *Kind) offersUndemandedTool() func(*trial.Ask) bool {
	sole := k.demandedTools()
	return func(ask *trial.Ask) bool {
		return slices.ContainsFunc(ask.MustPick, func(pick workspace.Pick) bool {
			return slices.ContainsFunc(pick.Tools, func(name string) bool { return !sole[name] && toolOf(&k.Contribution, name) != nil })
		})
	}
}

// A gap is something that a kind's files lack for the gate, and the verdict that it leaves.
type gap struct {
	verdict scoring.Verdict
	reason  string
}

// gaps says what a kind's files lack, given the tools that its passed samples called.
func (p *Plan) gaps(k *Kind, picked map[string]bool) []gap {
	gaps := k.strandedAsks()
	full, sole := p.Workspace.Platform.Rules().FullCoverage && p.ref == nil, k.demandedTools() // a comparison judges only what has changed
	for _, t := range k.Contribution.Tools {
		switch {
		case sole[t.Name] || picked[t.Name]:
		case full:
			gaps = append(gaps, gap{scoring.Fail, fmt.Sprintf("%s has no must-pick ask", t.Name)})
		case k.isEdited(t):
			gaps = append(gaps, gap{scoring.Undecided, fmt.Sprintf("%s has no must-pick ask, which a new or changed tool needs", t.Name)})
		}
	}
	untested := len(k.pick(func(ask *trial.Ask) bool { return !ask.Waived })) == 0 && len(k.Contribution.Tools) > 0
	if len(gaps) == 0 && untested {
		gaps = append(gaps, gap{scoring.Undecided, "it has no ask to show that its tools are picked"})
	}
	if full && !p.offersForbiddenTool(k) {
		gaps = append(gaps, gap{scoring.Fail, "no must-not ask runs with a forbidden tool bound"})
	}
	if p.ref == nil && len(k.baselines) == 0 && slices.Contains(p.rules.RequireBaseline, k.Name) {
		gaps = append(gaps, gap{scoring.Fail, "it has no baseline, and the release suite requires one"})
	}
	return gaps
}

// droppedContexts returns a gap for each chosen ask that needs no call, and gives a panel a context that the model would not be told.
func (p *Plan) droppedContexts(k *Kind) (gaps []gap) {
	chosen := k.isChosen()
	for _, ask := range k.pick(func(a *trial.Ask) bool { return !a.Waived && chosen(a) }) {
		if why := p.untested(ask); why != "" {
			gaps = append(gaps, gap{scoring.Undecided, "its ask " + ask.ID + " " + why})
		}
	}
	return gaps
}

// untested says that an ask which needs no call gives a context that is dropped, or returns "".
func (p *Plan) untested(ask *workspace.Ask) string {
	if len(ask.MustPick) > 0 || ask.Panels == nil {
		return ""
	}
	for _, panel := range *ask.Panels {
		if panel.Context == nil || len(*panel.Context) == 0 {
			continue
		}
		err := errors.New("no kind here shares anything for that panel")
		if shown := p.byName[panel.Kind]; shown != nil && shown.entry != nil {
			err = p.checkContext(shown, *panel.Context)
		}
		if err != nil {
			return fmt.Sprintf("would pass untested, since the context of its %s panel is dropped: %v", panel.Kind, err)
		}
	}
	return ""
}

// checkContext says why a turn would drop a context from the kind's panel, or returns nil.
func (p *Plan) checkContext(k *Kind, c workspace.Context) error {
	return review.CheckContext(k.Kind, p.Workspace.Platform.SecretFields[k.Name], c)
}

// isEdited reports whether a tool differs from that of the kind's last pass, in more than the prefix that a clash of names gives it.
func (k *Kind) isEdited(t workspace.Tool) bool {
	old := k.lastHad(&t)
	if old != nil && k.bareName(*old) == k.bareName(t) {
		t.Name = old.Name
	}
	return old == nil || seenByModel(workspace.Contribution{Tools: []workspace.Tool{*old}}) != seenByModel(workspace.Contribution{Tools: []workspace.Tool{t}})
}

// offersForbiddenTool reports whether some ask of the kind is offered a contributed tool that it forbids.
func (p *Plan) offersForbiddenTool(k *Kind) bool {
	asks := k.pick(func(a *trial.Ask) bool { return (len(a.MustNotPick) > 0 || a.NoTools) && !a.Waived })
	for _, b := range p.ownBatches(k, asks, nil) {
		for _, ask := range b.Asks {
			rubric := scoring.Rubric{Ask: ask, AnyOwn: []string{k.Name}}
			if slices.ContainsFunc(p.Work.Side.Bound(p.Work.Scene(b, p.Work.Asks[ask])), func(t *turn.Tool) bool {
				return t.Kind != nil && (!ask.NoTools || t.Kind == k.entry) && !ask.Wants(t.Spec.Name) && rubric.Forbids(t.CountsAs[0])
			}) {
				return true
			}
		}
	}
	return false
}

// toolCoverage counts, for each tool, the asks that must pick it and those that come near and must not.
func (k *Kind) toolCoverage() []result.Tool {
	tools := make([]result.Tool, len(k.Contribution.Tools))
	vocabulary := make([]map[string]bool, len(tools))
	for i, t := range k.Contribution.Tools {
		tools[i], vocabulary[i] = result.Tool{Name: t.Name, Description: t.Description, Position: t.DescriptionAt}, map[string]bool{}
		for _, term := range words.Terms(t.Name + " " + t.Description) {
			vocabulary[i][term] = true
		}
	}
	for _, ask := range k.pick(func(a *trial.Ask) bool { return !a.Waived }) {
		rubric := scoring.Rubric{Ask: ask, AnyOwn: []string{k.Name}}
		for i, t := range tools {
			switch {
			case ask.Wants(t.Name):
				tools[i].MustPick++
			case rubric.Forbids(scoring.Tool{Name: t.Name, Kind: k.Name}):
				if slices.ContainsFunc(words.Terms(ask.Text), func(term string) bool { return vocabulary[i][term] }) {
					tools[i].NearMisses++
				}
			}
		}
	}
	return tools
}
