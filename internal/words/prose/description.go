package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// A Description is what a tool's description plainly says of the tool.
type Description struct {
	parts
	Sentences int

	// Against holds the clauses that say when not to use the tool, and For all the others.
	For, Against []string
}

// parts are what the tool does, when to use it, when not to, and what it returns.
type parts struct{ Does, When, WhenNot, Returns bool }

// Describe reads the description of the tool of that name. Others are the tools that it may send the reader to.
// A part counts only if a clause has one of its forms and a word of substance. Nothing is inferred.
func Describe(name, text string, others ...string) Description {
	sentences := Sentences(text)
	d := Description{Sentences: len(sentences)}
	if body := withoutNotes(text); body != text {
		sentences = Sentences(body)
	}
	afterParameter := false
	for i, sentence := range sentences {
		var last clause
		for j, text := range clauses(sentence) {
			words := split(text)
			c := clause{form: formOf(words, name, others), text: join(words)}
			c.read(last, i+j == 0)
			if afterParameter && !namesTool().MatchString(c.form) {
				c.When, c.WhenNot = false, false
			}
			if last = c; j == 0 || c.parts != (parts{}) {
				afterParameter = c.parts == parts{} && onParameter().MatchString(c.form)
			}
			d.parts = parts{d.Does || c.Does, d.When || c.When, d.WhenNot || c.WhenNot, d.Returns || c.Returns}
			if c.WhenNot {
				d.Against = append(d.Against, text)
			} else {
				d.For = append(d.For, text)
			}
		}
	}
	return d
}

// A clause is a stretch of a sentence, with the parts that it says.
type clause struct {
	parts
	text, form string
}

// read finds the parts that c says. If the clause before it said none, that may hold its case: "For edits, do not use it".
// All that follows advice is its case, so "Use it when a part is returned" says nothing of the result.
func (c *clause) read(last clause, opensText bool) {
	if last.parts != (parts{}) {
		last.form = ""
	}
	if !hasSubstance(last.form + c.form) {
		return
	}
	for _, form := range readings(c.form, last.form) {
		switch match := advice().FindString(form); {
		case strings.Contains(form, "NOT ") && noCase().MatchString(form):
		case match != "" && strings.Count(match, "NOT ")%2 == 0:
			c.When, c.Does = true, opensText && useTo().MatchString(form)
			return
		case match != "", limit().MatchString(form), last.When && exception().MatchString(form),
			(redirect().MatchString(form) || last.When && contrast().MatchString(form)) && (strings.Contains(form, " instead ") || !sequence().MatchString(c.text)):
			c.WhenNot = true
			return
		}
	}
	c.Does = action().MatchString(c.form) || opensText && !remark().MatchString(c.form)
	c.Returns = result().MatchString(c.form) && !noResult().MatchString(c.form) || !opensText && gives().MatchString(c.form)
}

// readings returns a form, and what follows its label. A case that stands first is moved to the end, where the
// forms expect it: "If it has shipped, skip it" is also read as "Skip it when".
func readings(form, before string) []string {
	all := []string{form}
	if opensWithCase().MatchString(before) || strings.Contains(before, "NOT ") && strings.Contains(form, "OTHER ") {
		all = append(all, form+"WHEN ")
	}
	if label, rest, found := strings.Cut(form, ": "); found && strings.Count(label, " ") <= 4 {
		all = append(all, rest)
	}
	for _, reading := range all {
		if opensWithCase().MatchString(reading) {
			for _, rest := range strings.Split(strings.ReplaceAll(reading, ": ", ", "), ", ")[1:] {
				all = append(all, rest+"WHEN ")
			}
		}
	}
	return all
}

// formOf returns the form of a clause in the description of the tool of that name.
func formOf(words []string, name string, others []string) string {
	var form []string
	for i, word := range words {
		class, known := classes()[word]
		last := len(form) - 1
		switch names := func(tool string) bool { return spells(word, tool) }; {
		case i > 0 && words[i-1] == "this" && oneOf(word, "tool one function endpoint call"):
			form[last] = "THIS"
		case word == "tool" && last >= 0 && (form[last] == "THIS" || form[last] == "OTHER"), known && class == "":
		case word == "tool" && i > 0 && words[i-1] == "the" || names(name):
			form = append(form, "THIS")
		case strings.Count(word, "_") >= 2 || strings.ContainsAny(word, "_-") && slices.ContainsFunc(others, names):
			form = append(form, "OTHER")
		case known:
			form = append(form, class)
		case last >= 0 || word != ",":
			form = append(form, word)
		}
	}
	return join(form)
}

// spells reports whether a word is a tool's name, or the name that the tool had before a kind was put in front. A plain word is neither.
func spells(word, name string) bool {
	plain := func(s string) string { return "_" + strings.ReplaceAll(strings.ToLower(s), "-", "_") }
	return strings.ContainsAny(word, "_-") && strings.HasSuffix(plain(name), plain(word))
}

// hasSubstance reports whether a form has a word that is particular to one tool. The names of classes are in capitals.
func hasSubstance(form string) bool {
	return slices.ContainsFunc(strings.Fields(form), func(word string) bool {
		return word == "OTHER" || strings.ContainsFunc(word, unicode.IsLower) && !english.IsStopWord(word) && filler()[word] == ""
	}) || rulesOutNoun().MatchString(form)
}
