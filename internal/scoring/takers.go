package scoring

import "slices"

// withoutTakers returns the steps without their calls of the Rubric's Takers, and reports whether they had any.
// It leaves out an intent step that chose nothing else.
func (r *Rubric) withoutTakers(steps []Step) (rest []Step, taken bool) {
	if len(r.Takers) == 0 {
		return steps, false
	}
	for _, step := range steps {
		made := len(step.Calls)
		step.Calls = slices.DeleteFunc(slices.Clone(step.Calls), func(c Call) bool { return !c.Unbound && slices.Contains(r.Takers, c.Tool) })
		if taken = taken || len(step.Calls) < made; !step.Intent || made == 0 || len(step.Calls) > 0 {
			rest = append(rest, step)
		}
	}
	return rest, taken
}

// scoreTaken judges what is left of a turn that a waived tool or intent took. The ask's wanted calls and phrases
// are not owed, but the turn must do nothing else wrong, and must end in an answer.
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
	if o.Flaws = r.offences(p, intent, rest) | flawIf(misargued != nil, WrongArguments) | flawIf(unanswered != "", Unanswered); r.excuses(o) {
		o = Outcome{}
	}
	return complete(o, p, rest)
}
