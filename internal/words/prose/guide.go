package prose

import "slices"

// IsWorkingRule reports whether a sentence tells the assistant how to work
// ("Always read the query first") rather than what something is ("A query always has a name").
func IsWorkingRule(sentence string) bool {
	lex := lexicon()
	return slices.ContainsFunc(clauses(sentence), func(clause string) bool {
		t := tokens(clause, "")
		return lex.rule.in(t) && !describes(t) || lex.condition.in(t) && lex.order.in(t)
	})
}

// describes reports whether a clause that opens like an order goes on like a
// statement: "never saved until ...", "Ask types include ...".
func describes(t []string) bool {
	if t[1] != "always" && t[1] != "never" {
		return lexicon().statement.in(t)
	}
	word := t[2]
	n := len(word)
	return n > 4 && (word[n-2:] == "ed" && word[n-3] != 'e' || word[n-3:] == "ing" && word != "bring" || word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u')
}
