package scoring

import "slices"

// withoutTakers returns the steps without their calls of the Rubric's Takers, and reports whether any of those ran.
// It leaves out an intent step that chose nothing else. Of the calls that the ask would count, such as proposals, it leaves out only as many as the ask wants.
func (r *Rubric) withoutTakers(steps []Step) (rest []Step, taken bool) {
	if len(r.Takers) == 0 {
		return steps, false
	}
	left := max(len(r.Ask.MustPick), 1)
	takes := func(c Call) bool {
		if c.Unbound || !slices.Contains(r.Takers, c.Tool) {
			return false
		}
		taken = taken || c.Invalid == ""
		if c.Invalid != "" || !r.Ask.Exactly && !slices.ContainsFunc(r.Toolbox.CountsAs(c.Tool), func(t Tool) bool { return t.Propose }) {
			return true
		}
		left--
		return left >= 0
	}
	for _, step := range steps {
		made := len(step.Calls)
		if step.Calls = slices.DeleteFunc(slices.Clone(step.Calls), takes); !step.Intent || made == 0 || len(step.Calls) > 0 {
			rest = append(rest, step)
		}
	}
	return rest, taken
}

// scoreTaken judges what is left of a turn that a waived tool or intent took. It must do nothing else wrong, and must end in
// an answer. The wanted calls are not owed, and nor are the phrases of says unless those calls were made too.
func (r *Rubric) scoreTaken(rest []Step, last Step) Outcome {
	intent, rest := splitIntent(rest)
	p := r.pair(rest)
	o, flaws := r.offence(p, intent, rest), r.offences(p, intent, rest)
	add := func(flaw Flaws, found Outcome) {
		if flaws |= flaw; o.Cause == "" {
			o = found
		}
	}
	if e := p.misargued(); e != nil {
		add(WrongArguments, r.whyMissed(p, e, last))
	}
	if reason := r.abandonedProposal(p); reason != "" {
		add(UnaskedCall, failure(WrongTool, reason))
	}
	if reason := r.unanswered(last); reason != "" {
		add(Unanswered, failure(NoAnswer, reason))
	}
	madeAll := len(p.expected) > 0 && !slices.ContainsFunc(p.expected, func(e *expectedCall) bool { return !e.paired })
	if cause, reason := r.missingWords(last.answer()); madeAll && cause != "" {
		add(MissingWords, failure(cause, reason))
	}
	if o.Flaws = flaws; r.excuses(o) {
		o = Outcome{}
	}
	return complete(o, p, rest)
}
