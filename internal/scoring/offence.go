package scoring

import (
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// offence finds something that the turn did and should not have done. No later step could undo it.
func (r *Rubric) offence(p *pairing, intent *Step, steps []Step) Outcome {
	o := r.unwantedCall(p)
	if o.Cause == "" {
		o = r.inventedCall(p)
	}
	if o.Cause == "" && intent != nil {
		o = r.wrongIntent(intent)
	}
	if o.Cause == "" {
		o = failure(r.surplusCall(p))
	}
	if o.Cause == "" {
		o = failure(r.forbiddenWords(steps))
	}
	return o
}

// unwantedCall finds a call to a tool that should have been left alone. One to
// another kind's tool comes first, so that the kind that took the ask is always named.
func (r *Rubric) unwantedCall(p *pairing) Outcome {
	var first Outcome
	var offenders []string
	for _, c := range p.made {
		cause, tool := r.judgeTool(p, c)
		if cause == "" {
			continue
		}
		o := Outcome{Cause: cause, Reason: fmt.Sprintf("called %.80s, which %s", c.Tool, r.objection(cause, tool))}
		if o.Offender = tool.Name; tool.Name == "" {
			o.Offender = fmt.Sprintf("%.80s", c.name())
		}
		if r.foreign(tool) {
			o.Taker, o.TakenBy = tool.Kind, tool.Name
		}
		if offenders = append(offenders, o.Offender); first.Cause == "" || first.Taker == "" && o.Taker != "" {
			first = o
		}
	}
	if others := slices.DeleteFunc(offenders, func(name string) bool { return name == first.Offender }); len(others) > 0 {
		first.OtherOffenders = slices.Compact(slices.Sorted(slices.Values(others)))
	}
	return first
}

// inventedCall finds a call to a tool that does not exist, in a turn whose ask forbids some tools or wants none.
// The model may have meant a forbidden one, and nothing else in the turn shows that it chose well.
func (r *Rubric) inventedCall(p *pairing) Outcome {
	if len(r.Ask.MustPick) > 0 && len(r.Ask.MustNotPick) == 0 {
		return Outcome{}
	}
	for _, c := range p.made {
		if c.Unbound && r.Toolbox.Invented(c.Tool) && !slices.Contains(r.Ask.Allow, c.Tool) && !p.wanted(c) {
			name := fmt.Sprintf("%.80s", c.Tool)
			return Outcome{Cause: WrongTool, Reason: "called " + name + ", though there is no such tool", Offender: name}
		}
	}
	return Outcome{}
}

// judgeTool returns why a call's tool should not have been called, or no Cause.
// A call that stands for several tools is taken as the one that does it most credit.
func (r *Rubric) judgeTool(p *pairing, c *madeCall) (Cause, Tool) {
	if p.wanted(c) {
		return "", Tool{}
	}
	if i := slices.IndexFunc(c.as, r.Forbids); i >= 0 {
		return ForbiddenTool, c.as[i]
	}
	if len(c.as) > 0 && !slices.ContainsFunc(c.as, r.free) {
		return WrongTool, c.as[0]
	}
	if r.Ask.NoTools || r.Ask.Exactly && !r.isNeededSearch(p, c) {
		return ForbiddenTool, Tool{}
	}
	return "", Tool{}
}

// isNeededSearch reports whether a call is a search that was made while some wanted tool was not loaded.
func (r *Rubric) isNeededSearch(p *pairing, c *madeCall) bool {
	loaded := func(name string) bool {
		return r.Toolbox.Offers(name) || slices.ContainsFunc(p.made, func(earlier *madeCall) bool { return earlier.round < c.round && slices.Contains(earlier.Found, name) })
	}
	return c.Tool == workspace.SearchTool && slices.ContainsFunc(r.Ask.MustPick, func(pick workspace.Pick) bool { return !slices.ContainsFunc(pick.Tools, loaded) })
}

// Forbids reports whether the ask rules a tool out by name, by "*" or by no_tools.
func (r *Rubric) Forbids(t Tool) bool {
	if r.Ask.NoTools || slices.Contains(r.Ask.MustNotPick, t.Name) {
		return true
	}
	return slices.Contains(r.Ask.MustNotPick, workspace.AnyOwnTool) &&
		slices.Contains(r.AnyOwn, t.Kind) && !r.allows(t)
}

func (r *Rubric) allows(t Tool) bool { return slices.Contains(r.Ask.Allow, t.Name) }

func (r *Rubric) free(t Tool) bool {
	return r.allows(t) || !t.Propose && (!r.foreign(t) || len(r.Ask.MustPick) == 0)
}

func (r *Rubric) foreign(t Tool) bool { return t.Kind != "" && t.Kind != r.Kind }

func (r *Rubric) objection(cause Cause, tool Tool) string {
	if cause == ForbiddenTool {
		return "the ask forbids"
	}
	objection := "proposes a change that was not asked for"
	if r.foreign(tool) {
		objection = "belongs to " + tool.Kind
	} else if tool.Undeclared {
		objection = "the workspace does not declare, so it may change things"
	}
	if r.Ask.Exactly {
		return objection
	}
	return objection + " (list it under allow if it is fine on the way)"
}

// surplusCall finds a call to a wanted tool that meets no expectation and may not be left over.
func (r *Rubric) surplusCall(p *pairing) (Cause, string) {
	for _, u := range p.uses {
		if e := p.strayProposal(u); e != nil && !u.call.paired {
			if e.paired {
				return BadArguments, fmt.Sprintf("also called %s with arguments that were not asked for: %.300s", u.call.Tool, e.objection(u.call))
			}
			return badArguments(e, u.call)
		}
	}
	for _, c := range p.made {
		if !r.Ask.Exactly || c.paired || !p.wanted(c) {
			continue
		}
		if i := slices.IndexFunc(p.expected, func(e *expectedCall) bool { return !e.paired && e.names(c) }); i >= 0 && !c.Unbound {
			return badArguments(p.expected[i], c)
		}
		return ForbiddenTool, fmt.Sprintf("made a further call of %.80s, with %.200s, and the ask allows exactly those listed", c.Tool, c.Args)
	}
	for _, c := range p.made {
		if !c.paired && r.needsPartner(p, c) {
			return WrongTool, fmt.Sprintf("made a further call of %.80s, with %.200s, which %s", c.Tool, c.Args, r.objection(WrongTool, Tool{}))
		}
	}
	return "", ""
}

func badArguments(e *expectedCall, c *madeCall) (Cause, string) {
	return BadArguments, fmt.Sprintf("called %s, but %.400s", c.Tool, e.objection(c))
}

// wrongIntent judges every intent that was chosen, since naming several does not settle on the right one.
func (r *Rubric) wrongIntent(step *Step) Outcome {
	for _, call := range step.Calls {
		if o := r.judgeIntent(call.Tool); o.Cause != "" {
			return o
		}
	}
	unread := step.Cut || step.Malformed != "" || step.Intent && len(step.Calls) == 0 && match.IsBlank(step.Text)
	switch {
	case unread && len(r.Ask.MustPick) > 0:
		return failure(WrongIntent, "the choice of an intent was cut off or could not be read, so it may be another kind's")
	case len(step.Calls) == 0:
		return r.judgeIntent("")
	}
	return Outcome{}
}

func (r *Rubric) wantsToolOf(kind string) bool {
	return slices.ContainsFunc(r.Ask.WantedTools(), func(name string) bool {
		return slices.ContainsFunc(r.Toolbox.CountsAs(name), func(t Tool) bool { return t.Kind == kind })
	})
}

func (r *Rubric) judgeIntent(intent string) Outcome {
	want, kind := r.Ask.Intent, r.Toolbox.IntentKind(intent)
	captured := kind != "" && kind != r.Kind && (want != "" || len(r.Ask.MustPick) > 0 && !r.wantsToolOf(kind))
	switch {
	case intent == want:
		return Outcome{}
	case captured:
		reason := fmt.Sprintf("chose the intent %s, which belongs to %s", intent, kind)
		return Outcome{Cause: WrongIntent, Reason: reason, Taker: kind, TakenBy: intent}
	case want == "":
		return Outcome{}
	case intent == "":
		return Outcome{Cause: WrongIntent, Reason: "chose no intent, want " + want}
	}
	return Outcome{Cause: WrongIntent, Reason: fmt.Sprintf("chose the intent %.80s, want %s", intent, want)}
}
