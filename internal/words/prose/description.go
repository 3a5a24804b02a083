package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// A Description is what a tool's description was found to say.
type Description struct {
	Sentences                    int
	Does, When, WhenNot, Returns bool

	// Hollow is set if it has the form of a description and hardly a word of substance.
	Hollow bool

	// Against holds the clauses that say when not to use the tool, and For all the others.
	For, Against []string
}

// Describe reads the description of the tool of that name.
func Describe(name, text string) Description {
	sentences := Sentences(text)
	d := Description{Sentences: len(sentences)}
	substantial := 0
	var others []clause
	for i, sentence := range sentences {
		afterReturns := false
		for j, words := range clauses(sentence) {
			c := clause{tokens: tokens(words, name), opensText: i == 0 && j == 0, opensSentence: j == 0, afterReturns: afterReturns}
			if slices.ContainsFunc(c.tokens, hasSubstance) {
				substantial++
			}
			c.job = d.note(c)
			afterReturns = afterReturns || c.job == tellsResult
			if c.job == warnsOff {
				d.Against = append(d.Against, words)
			} else {
				d.For = append(d.For, words)
			}
			if !c.afterReturns && !c.opensText {
				others = append(others, c)
			}
		}
	}
	d.fillGaps(others)
	d.Hollow = substantial < 2 && len(sentences) > 2
	return d
}

// A clause is a stretch of a description that does one job.
type clause struct {
	tokens                   []string
	opensText, opensSentence bool
	afterReturns             bool // its sentence has said what is returned
	job                      job
}

type job int

const (
	noJob job = iota
	tellsAction
	advises
	warnsOff
	tellsResult
)

// note records what a clause plainly says, and returns its main job.
func (d *Description) note(c clause) job {
	lex, t := lexicon(), c.tokens
	if c.warnsOff() {
		d.When, d.Returns = d.When || lex.endorses.in(t), d.Returns || c.opensWithResult()
		if (c.afterReturns || c.opensWithResult()) && !lex.steering.in(t) { // "Returns names, not ids"
			return tellsResult
		}
		d.WhenNot = true
		return warnsOff
	}
	when := lex.when.in(t)
	advice := when && lex.when.in(t[:min(len(t), 6)]) // rather than a statement that ends in advice
	returns := !advice && (lex.returns.in(t) || d.Does && lex.gives.in(t))
	does := lex.does.in(t) || !advice && c.tellsAction(returns) && !d.Does
	d.Does, d.When, d.Returns = d.Does || does, d.When || when, d.Returns || returns
	switch {
	case returns:
		return tellsResult
	case when:
		return advises
	case does:
		return tellsAction
	}
	return noJob
}

// warnsOff reports whether a clause says when not to use the tool. A denial within a
// statement or a recommendation does not: "Use it when another tool has failed".
func (c clause) warnsOff() bool {
	lex, t := lexicon(), c.tokens
	if !lex.endorses.in(t) && (!c.opensText || !statesAction(t)) {
		return lex.whenNot.in(t)
	}
	turn := slices.IndexFunc(t, func(token string) bool { return token == "," || token == "but" || token == "instead" })
	return turn >= 0 && lex.whenNot.in(t[turn:])
}

func (c clause) opensWithResult() bool { return lexicon().returns.in(c.tokens[:min(len(c.tokens), 4)]) }

// tellsAction reports whether a clause that gives no advice says what the tool
// does. An opening "Returns the schema" does; a later one says only what comes back.
func (c clause) tellsAction(returns bool) bool {
	t := c.tokens
	if c.opensText {
		return !c.opensWithResult() || (t[1] == "return" || strings.HasSuffix(t[1], "s")) && t[2] != ":" && t[1] != "results"
	}
	return !returns && (c.opensSentence || t[1] == "it") && statesAction(t) && !lexicon().aside.in(t)
}

// fillGaps lets each clause without a job stand for one missing part, if it has a hint of that part.
// The parts mostly come in one order, so a faint hint is enough in the part's usual place.
func (d *Description) fillGaps(clauses []clause) {
	lex, last := lexicon(), tellsAction
	for _, c := range clauses {
		t := c.tokens
		faint := func(after job, hints cues) bool { return last == after && hints.in(t) && !lex.upkeep.in(t) }
		switch {
		case c.job != noJob:
			last = c.job
		case !d.When && faint(tellsAction, lex.faintWhen) && !lex.aside.in(t) && !lex.weakWhenNot.in(t):
			d.When, last = true, advises
		case !d.WhenNot && (lex.weakWhenNot.in(t) || faint(advises, lex.faintWhenNot)) && !lex.harmless.in(t):
			d.WhenNot, last = true, warnsOff
		case !d.When && lex.weakWhen.in(t) && !lex.aside.in(t):
			d.When, last = true, advises
		case !d.Returns && (lex.weakReturns.in(t) || faint(warnsOff, lex.faintReturns) && !lex.aside.in(t)):
			d.Returns, last = true, tellsResult
		}
	}
}

// statesAction reports whether a clause has the form "Reads ..." or "This tool reads ...".
func statesAction(t []string) bool {
	for _, token := range t[1:] {
		if !slices.Contains([]string{"it", "this", "the", "tool", "one", "then", "simply", "just"}, token) {
			return token == "will" || len(token) > 3 && strings.HasSuffix(token, "s") && !strings.HasSuffix(token, "ss") &&
				!slices.Contains(t, "are")
		}
	}
	return false
}

func hasSubstance(token string) bool {
	return strings.ContainsFunc(token, unicode.IsLetter) && !english.IsStopWord(token) && !lexicon().filler[token]
}

// clauses splits a sentence at semicolons and dashes, and where it turns, as at "but not".
func clauses(sentence string) []string {
	var all []string
	fields := strings.Fields(strings.ReplaceAll(sentence, "—", " — "))
	start := 0
	for i := 1; i <= len(fields); i++ {
		if i == len(fields) || breaksAt(fields, i) {
			all = append(all, strings.Join(fields[start:i], " "))
			start = i
		}
	}
	return all
}

func breaksAt(fields []string, i int) bool {
	before, word := fields[i-1], fields[i]
	if strings.HasSuffix(before, ";") || slices.Contains([]string{"—", "–", "-", "--", "|", "->", "→"}, word) {
		return true
	}
	t := []string{"^"}
	switch {
	case strings.HasSuffix(before, ","), word[0] == '(':
		t = append(t, ",")
	case !slices.Contains([]string{"and", "but", "except", "unless"}, word):
		return false
	}
	ahead := tokens("x "+strings.Join(fields[i:min(len(fields), i+3)], " "), "") // the x keeps a leading "and"
	return lexicon().clauseBreak.in(append(t, ahead[2:]...))
}
