package scoring

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// shortfall finds what a finished turn should have done and did not.
func (r *Rubric) shortfall(p *pairing, last Step) Outcome {
	if last.Malformed != "" {
		return Outcome{Cause: BadArguments, Reason: "the provider could not read the model's call: " + last.Malformed}
	}
	for _, e := range p.expected {
		if !e.paired {
			return r.whyMissed(p, e, last)
		}
	}
	if reason := r.abandonedProposal(p); reason != "" {
		return failure(WrongTool, reason)
	}
	if reason := r.outOfOrder(p); reason != "" {
		return failure(WrongOrder, reason)
	}
	if reason := r.unanswered(last); reason != "" {
		return Outcome{Cause: NoAnswer, Reason: reason}
	}
	return failure(r.missingWords(last.answer()))
}

// abandonedProposal tells of a further call of a wanted tool that proposes changes, which did not run and was not tried again, or returns "".
// Only the error kept it from doing what nobody asked for.
func (r *Rubric) abandonedProposal(p *pairing) string {
	for _, c := range p.made {
		expected := slices.DeleteFunc(slices.Clone(p.expected), func(e *expectedCall) bool { return !e.names(c) })
		if c.ran() || len(expected) == 0 || p.retried(c) || slices.ContainsFunc(expected, func(e *expectedCall) bool { return !e.paired }) {
			continue
		}
		argued := slices.ContainsFunc(expected, func(e *expectedCall) bool { return len(e.patterns) > 0 })
		if !slices.ContainsFunc(c.as, func(t Tool) bool { return !t.Propose || r.allows(t) && !argued }) {
			return fmt.Sprintf("tried a further call of %.80s, with %.200s, which proposes a change that was not asked for", c.Tool, c.Args)
		}
	}
	return ""
}

// outOfOrder says how the wanted calls break in_order or first_call, or returns "". A deployed assistant that runs its own
// tools does not tell where its first reply ended, so only an expected or allowed call may come ahead of a wanted one.
func (r *Rubric) outOfOrder(p *pairing) string {
	if kept, _ := r.order(p); !kept {
		return "called the wanted tools in another order, or without waiting for the result of the one before"
	}
	i := slices.IndexFunc(p.made, func(c *madeCall) bool { return c.RanThere && !c.paired && !slices.ContainsFunc(c.as, r.allows) })
	if r.Ask.FirstCall && i >= 0 && slices.ContainsFunc(p.made[i:], func(c *madeCall) bool { return c.paired }) {
		return fmt.Sprintf("ran %.80s ahead of a wanted call, so that call is not known to be in the first reply", p.made[i].Tool)
	}
	return ""
}

func failure(cause Cause, reason string) Outcome { return Outcome{Cause: cause, Reason: reason} }

// whyMissed explains an expected call that no call meets.
func (r *Rubric) whyMissed(p *pairing, e *expectedCall, last Step) Outcome {
	bound, searched, times := slices.ContainsFunc(e.Tools, r.Toolbox.Offers), false, 0
	for _, c := range p.made {
		if e.names(c) && !c.Unbound {
			if !c.paired {
				return failure(badArguments(e, c))
			}
			times++
		}
		searched = searched || c.Tool == workspace.SearchTool
		bound = bound || slices.ContainsFunc(c.Found, e.Has)
	}
	switch {
	case times > 0:
		return failure(NoCall, tooFewCalls(e, times))
	case !bound && searched && r.Ask.FirstCall:
		return failure(NotLoaded, fmt.Sprintf("%s was not loaded, and first_call ends the turn before a search is answered", e))
	case !bound && searched:
		return failure(SearchMissed, fmt.Sprintf("searched, but did not find %s", e))
	case !bound:
		return failure(NotLoaded, fmt.Sprintf("%s was not loaded, and the model did not search for it", e))
	case endsInQuestion(last):
		return failure(AskedBack, fmt.Sprintf("asked a question, and did not call %s", e))
	}
	return r.calledInstead(p, e)
}

func tooFewCalls(e *expectedCall, times int) string {
	reason := fmt.Sprintf("called %s %d times", e, times)
	if times == 1 {
		reason = fmt.Sprintf("called %s once", e)
	}
	if len(e.patterns) == 0 {
		return reason + ", and the ask expects another call"
	}
	return fmt.Sprintf("%s, and the ask expects another call with %.300s", reason, e.patterns[0])
}

// calledInstead blames the first contributed tool that the ask neither wants nor allows, if one was called.
func (r *Rubric) calledInstead(p *pairing, e *expectedCall) Outcome {
	others := slices.DeleteFunc(slices.Clone(p.made), p.wanted)
	for _, c := range others {
		contributed := slices.IndexFunc(c.as, func(t Tool) bool { return t.Kind != "" })
		if contributed >= 0 && !slices.ContainsFunc(c.as, r.allows) {
			return Outcome{Cause: WrongTool, Reason: fmt.Sprintf("called %s, not %s", c.Tool, e), Offender: c.as[contributed].Name}
		}
	}
	if len(others) > 0 {
		return failure(NoCall, fmt.Sprintf("did not call %s, though it called %.80s", e, others[0].Tool))
	}
	return failure(NoCall, fmt.Sprintf("did not call %s", e))
}

// carriesMeaning reports whether a character is a visible letter, digit or emoji. Marks alone, such as "...", are no answer.
func carriesMeaning(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.So) && r != unicode.ReplacementChar && !match.IsBlank(string(r))
}

func (r *Rubric) unanswered(last Step) string {
	calling := len(last.Calls) > 0 && !last.Final
	switch {
	case last.Cut && (!calling || !r.Ask.FirstCall || r.Ask.Exactly || len(r.Ask.MustNotPick) > 0 || last.Calls[len(last.Calls)-1].Args == "{}"):
		return "the reply was cut off by the output limit or a content filter"
	case calling && r.Ask.FirstCall:
		return ""
	case calling:
		return fmt.Sprintf("was still calling tools after %d steps", MaxSteps)
	case !strings.ContainsFunc(model.WithoutMarkup(last.answer()), carriesMeaning):
		return "the turn ended without an answer"
	}
	return ""
}
