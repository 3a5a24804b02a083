package scoring

import (
	"errors"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// MaxSteps is how many replies a turn may take to reach an answer.
const MaxSteps = 8

// A Tool is what scoring needs to know of one of Thinky's tools.
type Tool struct {
	Name       string
	Kind       string // empty for a core tool
	Propose    bool
	Undeclared bool // the workspace has no tool of that name
}

// A Toolbox knows the tools and intents of one turn.
type Toolbox interface {
	// CountsAs returns the tools of Thinky's that a call of this name stands for.
	CountsAs(called string) []Tool
	// Invented reports whether a call of this name is sure to mean no tool.
	Invented(called string) bool
	// Offers reports whether the turn began with a tool that counts as this one.
	Offers(name string) bool
	// IntentKind returns the kind that added an intent, or "" for the platform.
	IntentKind(intent string) string
}

// A Rubric is what one sample is scored against.
type Rubric struct {
	Ask     *workspace.Ask
	Kind    string   // whose ask it is
	AnyOwn  []string // the kinds whose tools "*" forbids
	Toolbox Toolbox

	// IgnoreArgs leaves every expected argument unchecked. A call must still fit its tool's schema.
	IgnoreArgs bool
	Excuse     Excuse
	// Takers are the tools and intents that a waiver lets take the ask.
	Takers []string
}

// Score judges a finished turn. It fills in the Outcome's score, and none of its measures.
func (r *Rubric) Score(steps []Step) Outcome {
	if rest, taken := r.withoutTakers(steps); taken {
		return r.scoreTaken(rest, steps[len(steps)-1])
	}
	intent, steps := splitIntent(steps)
	if intent == nil {
		intent = &Step{}
	}
	p := r.pair(steps)
	o := r.offence(p, intent, steps)
	last := steps[len(steps)-1]
	if o.Cause == "" {
		o = r.shortfall(p, last)
	}
	if o.Cause != "" {
		o.Flaws, o.Misargued = r.shortfalls(p, last)
		if o.Flaws |= r.offences(p, intent, steps); r.excuses(o) {
			o = Outcome{}
		}
	}
	return complete(o, p, steps)
}

// ScoreUnfinished judges a turn that a fault cut short. If its steps have already done
// what no later one could undo, or its reply ran past a limit, it has failed. Otherwise there is nothing to score.
func (r *Rubric) ScoreUnfinished(steps []Step, fault error) Outcome {
	steps, _ = r.withoutTakers(steps)
	intent, steps := splitIntent(steps)
	p := r.pair(steps)
	o, ranAway := r.offence(p, intent, steps), errors.Is(fault, model.ReplyTooLarge) || errors.Is(fault, model.TooManyCalls)
	switch _, brokenForGood := r.order(p); {
	case o.Cause != "":
	case brokenForGood:
		o = failure(WrongOrder, r.outOfOrder(p))
	case ranAway:
		o = failure(NoAnswer, fault.Error())
	}
	if o.Cause != "" {
		if o.Flaws, o.Unfinished = r.offences(p, intent, steps)|flawIf(ranAway, Unanswered), true; !r.excuses(o) {
			return complete(o, p, steps)
		}
	}
	return Outcome{Fault: fault.Error()}
}

func (r *Rubric) excuses(o Outcome) bool { return r.Excuse.Flaws != 0 && r.Excuse.covers(&o) }

func complete(o Outcome, p *pairing, steps []Step) Outcome {
	o.Searched = slices.ContainsFunc(p.made, func(c *madeCall) bool { return c.Tool == workspace.SearchTool })
	o.Chose = p.chosen()
	if o.Passed, o.Called = o.Cause == "", p.contributed(); !o.Passed {
		o.LastWords = lastWords(steps...)
	}
	return o
}

// splitIntent returns the step that chose the intent, or nil, and the turn's own steps.
func splitIntent(steps []Step) (intent *Step, rest []Step) {
	if len(steps) == 0 || !steps[0].Intent {
		return nil, steps
	}
	return &steps[0], steps[1:]
}

// Wants says in a few words what an ask expects.
func Wants(ask *workspace.Ask) string {
	var parts []string
	for _, want := range ask.MustPick {
		parts = append(parts, want.String())
	}
	for _, name := range ask.MustNotPick {
		if name == workspace.AnyOwnTool {
			name = "any tool of its kind"
			if len(ask.MustPick) > 0 {
				name = "any other tool of its kind"
			}
		}
		parts = append(parts, "not "+name)
	}
	if ask.NoTools {
		parts = append(parts, "no tool")
	}
	if ask.Intent != "" {
		parts = append(parts, "the intent "+ask.Intent)
	}
	if len(parts) == 0 {
		return "an answer"
	}
	return strings.Join(parts, ", ")
}
