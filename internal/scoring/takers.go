package scoring

import "slices"

// withoutTakers returns the steps without their calls of the Rubric's Takers, and reports whether any of those ran.
// It leaves out an intent step that chose nothing else.
func (r *Rubric) withoutTakers(steps []Step) (rest []Step, taken bool) {
	if len(r.Takers) == 0 {
		return steps, false
	}
	takes := func(c Call) bool { return !c.Unbound && slices.Contains(r.Takers, c.Tool) }
	for _, step := range steps {
		made := len(step.Calls)
		taken = taken || slices.ContainsFunc(step.Calls, func(c Call) bool { return takes(c) && c.Invalid == "" })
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
	o, unanswered := r.offence(p, intent, rest), r.unanswered(last)
	misargued := p.misargued()
	if o.Cause == "" && misargued != nil {
		o = r.whyMissed(p, misargued, last)
	}
	if o.Cause == "" && unanswered != "" {
		o = failure(NoAnswer, unanswered)
	}
	missing := ""
	if len(p.expected) > 0 && !slices.ContainsFunc(p.expected, func(e *expectedCall) bool { return !e.paired }) {
		_, missing = r.missingWords(last.answer())
	}
	if o.Cause == "" && missing != "" {
		o = failure(WrongAnswer, missing)
	}
	if o.Flaws = r.offences(p, intent, rest) | flawIf(missing != "", MissingWords) | flawIf(misargued != nil, WrongArguments) | flawIf(unanswered != "", Unanswered); r.excuses(o) {
		o = Outcome{}
	}
	return complete(o, p, rest)
}
