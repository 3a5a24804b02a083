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
	for i, sentence := range sentences {
		returned := d.Returns
		for j, clause := range clauses(sentence) {
			t := tokens(clause, name)
			if slices.ContainsFunc(t, hasSubstance) {
				substantial++
			}
			if j > 0 && d.Returns && !returned && t[1] == "not" && t[2] != "for" { // "Returns names, not ids"
				continue
			}
			if d.note(t, i == 0 && j == 0, j == 0) {
				d.Against = append(d.Against, clause)
			} else {
				d.For = append(d.For, clause)
			}
		}
	}
	d.Hollow = substantial < 2 && len(sentences) > 2
	return d
}

// note records what one clause says, and reports whether it warns off.
func (d *Description) note(t []string, opensText, opensSentence bool) bool {
	lex := lexicon()
	if lex.whenNot.in(t) {
		d.WhenNot = true
		return true
	}
	when := lex.when.in(t)
	advice := when && lex.when.in(t[:min(len(t), 6)]) // rather than a statement that ends in advice
	returns := !advice && (lex.returns.in(t) || d.Does && lex.gives.in(t))
	d.When = d.When || when
	d.Returns = d.Returns || returns
	switch {
	case lex.does.in(t):
		d.Does = true
	case advice || lex.aside.in(t):
	case opensText:
		d.Does = !returns || !lex.returns.in(t[:min(len(t), 4)]) || t[1] == "returns" && t[2] != ":"
	case !returns && (opensSentence || t[1] == "it"):
		d.Does = d.Does || statesAction(t)
	}
	return false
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
