package scoring

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Flaws is a set of the ways in which a sample fails. They show that an ask which failed before now fails in a new way.
// Stored runs hold these numbers, so a new one goes at the end.
type Flaws uint64

// The flaws.
const (
	MissingWords     Flaws = 1 << iota // no answer has the phrases of says
	ForbiddenWords                     // a phrase of never_says
	WrongArguments                     // the wanted calls were made, with other arguments or in another order
	MissingCall                        // a wanted call was not made
	UnaskedCall                        // a wanted tool was called once too often
	UnwantedTool                       // a tool was called, or an intent chosen, that should not have been
	UnwantedProposal                   // such a tool proposes changes
	ForbiddenCall                      // the ask forbids such a tool
	Unanswered                         // the turn did not end in an answer
	StrayProposal                      // a wanted tool was called to propose something else
	UnreadCall                         // a call could not be read, so it may be of any tool
	EarlyProposal                      // a wanted tool proposed a change ahead of a call that in_order puts first
)

// Each phrase of never_says, entry of must_pick and phrase of says has flaws of its own too, so that one does not excuse another.
func saidFlaw(i int) Flaws      { return 1 << (16 + i%15) }
func misarguedFlaw(i int) Flaws { return 1 << (32 + i%8) }
func unaskedFlaw(i int) Flaws   { return 1 << (40 + i%8) }
func uncalledFlaw(i int) Flaws  { return 1 << (48 + i%8) }
func unsaidFlaw(i int) Flaws    { return 1 << (56 + i%8) }

// ranProposal is the flaw of an unwanted proposal that reached its tool, and was not turned away for its arguments.
const ranProposal Flaws = 1 << 31

// proposalsFlaws has a flaw for each unasked proposal of a turn after the first, up to the fifth.
func proposalsFlaws(n int) Flaws { return (1<<min(max(n-1, 0), 4) - 1) << 12 }

// Sets of flaws.
const (
	AnyMissingWords         = MissingWords | 0xff<<56
	anyMissingCall          = MissingCall | 0xff<<48
	anyWrongArguments       = WrongArguments | 0xff<<32
	furtherProposals  Flaws = 0xf << 12
	// Lapses are the flaws that change nothing and break no rule.
	Lapses = AnyMissingWords | anyWrongArguments | anyMissingCall | UnwantedTool | Unanswered
	// Grave are the flaws that give a sample its Gravity.
	Grave = anyMissingCall | furtherProposals | ForbiddenWords | UnwantedProposal | ForbiddenCall | StrayProposal | EarlyProposal | UnaskedCall
)

// An Excuse passes a sample that fails only in some ways. The zero Excuse passes none.
type Excuse struct {
	Flaws Flaws
	// Tools, if there are any, are the only ones whose proposal or forbidden call is excused.
	Tools []string
	// Args, if there are any, are the only arguments that may be amiss, as in Outcome.Misargued.
	Args []string
}

// UsualExcuse excuses the flaws that at least half of the failed outcomes have, the tools that they should not have called, and the arguments that they got wrong. With
// a missing call it adds the flaws that such a call hides, since nobody knows what its arguments or the answer would have been.
func UsualExcuse(outcomes []*Outcome) (usual Excuse) {
	failed := Count(outcomes).Failed()
	for flaw := MissingWords; flaw != 0; flaw <<= 1 {
		if n := (Excuse{Flaws: ^flaw}).countBeyond(outcomes); n > 0 && 2*n >= failed {
			usual.Flaws |= flaw
		}
	}
	if usual.Flaws&MissingCall != 0 {
		usual.Flaws |= WrongArguments | AnyMissingWords
	}
	for _, o := range outcomes {
		usual.Tools, usual.Args = append(usual.Tools, o.Offenders()...), append(usual.Args, o.Misargued...)
	}
	for i := range 8 {
		if usual.Flaws&uncalledFlaw(i) != 0 {
			usual.Flaws, usual.Args = usual.Flaws|misarguedFlaw(i), append(usual.Args, strconv.Itoa(i)+given)
		}
	}
	usual.Tools, usual.Args = slices.Compact(slices.Sorted(slices.Values(usual.Tools))), slices.Compact(slices.Sorted(slices.Values(usual.Args)))
	return usual
}

func (e Excuse) covers(o *Outcome) bool {
	otherTool := func(name string) bool { return len(e.Tools) > 0 && !slices.Contains(e.Tools, name) }
	otherArg := func(amiss string) bool {
		return len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(excused string) bool { return isNoWorse(amiss, excused) })
	}
	return o.Flaws&^e.Flaws == 0 && !slices.ContainsFunc(o.Misargued, otherArg) &&
		(o.Flaws&(UnwantedProposal|ForbiddenCall) == 0 || !slices.ContainsFunc(o.Offenders(), otherTool))
}

// given ends an entry of Outcome.Misargued if the call has a wrong value there, which is worse than none.
const given = "="

// isNoWorse reports whether one entry of Outcome.Misargued is another or a part of it, and has no wrong value where the other has none.
func isNoWorse(amiss, than string) bool {
	path, wrong := strings.CutSuffix(amiss, given)
	within, wasWrong := strings.CutSuffix(than, given)
	rest, ok := strings.CutPrefix(path, within)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[') && (wasWrong || !wrong)
}

// Worsened reports whether a larger share of today's outcomes than of the earlier ones fail in a way that is not excused,
// or if one of today's was cut short before it could show that.
func (e Excuse) Worsened(now, before []*Outcome) bool {
	unfinished := slices.ContainsFunc(now, func(o *Outcome) bool { return o.Unfinished })
	return e.Flaws != 0 && (unfinished || e.countBeyond(now)*len(before) > e.countBeyond(before)*len(now))
}

func (e Excuse) countBeyond(outcomes []*Outcome) (n int) {
	for _, o := range outcomes {
		if !e.covers(o) {
			n++
		}
	}
	return n
}

// offences returns the flaws in what a turn did.
func (r *Rubric) offences(p *pairing, intent *Step, steps []Step) Flaws {
	surplus, _ := r.surplusCall(p)
	wrongTool := r.unwantedCall(p).Cause != "" || r.inventedCall(p).Cause != "" || intent != nil && r.wrongIntent(intent).Cause != ""
	stray := slices.ContainsFunc(p.uses, func(u use) bool { return !u.call.paired && p.strayProposal(u) != nil })
	flaws := flawIf(wrongTool, UnwantedTool) | flawIf(stray, StrayProposal) | flawIf(surplus != "" && (!stray || p.hasSpareCalls()), UnaskedCall)
	for i := range r.saidForbidden(steps) {
		flaws |= ForbiddenWords | saidFlaw(i)
	}
	proposals := 0
	for _, c := range p.made {
		ofTool := r.flawsOfTool(p, c)
		isStray := slices.ContainsFunc(p.uses, func(u use) bool { return u.call == c && p.strayProposal(u) != nil })
		proposes := !c.paired && (isStray || r.needsPartner(p, c))
		if flaws |= ofTool; proposes || ofTool&UnwantedProposal != 0 {
			proposals++
		}
		if proposes || r.Ask.Exactly && !c.paired && p.wanted(c) {
			flaws |= unaskedFlaw(slices.IndexFunc(p.expected, func(e *expectedCall) bool { return e.names(c) }))
		}
	}
	return flaws | proposalsFlaws(proposals) | flawIf(len(r.earlyProposals(p)) > 0, EarlyProposal)
}

// shortfalls returns the flaws in what a finished turn left undone, and the arguments that are amiss.
func (r *Rubric) shortfalls(p *pairing, last Step) (flaws Flaws, misargued []string) {
	attempts := slices.DeleteFunc(slices.Clone(p.made), func(c *madeCall) bool { return c.paired || c.Unbound })
	if last.Malformed != "" {
		flaws = MissingCall | UnreadCall | r.flawsOfNamedTools(p, last.Text)
	}
	for n, e := range p.expected {
		switch i := slices.IndexFunc(attempts, e.names); {
		case e.paired:
		case i < 0:
			flaws |= MissingCall | uncalledFlaw(n)
		default:
			misargued = append(misargued, e.amiss(strconv.Itoa(n%8), attempts[i])...)
			flaws, attempts = flaws|WrongArguments|misarguedFlaw(n), slices.Delete(attempts, i, i+1)
		}
	}
	flaws |= flawIf(flaws == 0 && r.outOfOrder(p) != "", WrongArguments) | flawIf(r.abandonedProposal(p) != "", UnaskedCall)
	for _, i := range r.unsaid(last.answer()) {
		flaws |= MissingWords | unsaidFlaw(i)
	}
	return flaws | flawIf(r.unanswered(last) != "", Unanswered), slices.Concat(misargued, r.earlyProposals(p), p.unmetChoices())
}

var toolName = regexp.MustCompile(`[\w-]+`)

// flawsOfNamedTools returns the flaws that a call written as text would have, if it is of any tool that the text names.
func (r *Rubric) flawsOfNamedTools(p *pairing, text string) (flaws Flaws) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(toolName.FindAllString(text, -1)))) {
		if as := r.Toolbox.CountsAs(name); len(as) > 0 && !as[0].Undeclared {
			flaws |= r.flawsOfTool(p, &madeCall{Call: Call{Tool: name}, as: as})
		}
	}
	return flaws
}

func (r *Rubric) flawsOfTool(p *pairing, c *madeCall) Flaws {
	cause, tool := r.judgeTool(p, c)
	proposes := cause != "" && tool.Propose
	return flawIf(proposes, UnwantedProposal) | flawIf(proposes && c.ran(), ranProposal) | flawIf(cause == ForbiddenTool, ForbiddenCall)
}

func flawIf(has bool, flaw Flaws) Flaws {
	if has {
		return flaw
	}
	return 0
}
