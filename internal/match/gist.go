package match

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Gist is what is left of a text without its case, spacing and punctuation. It keeps the marks that
// change a meaning: a number's sign and point, the gap between two numbers, symbols such as +, % and the ' of feet, a slash, a wildcard, the brackets
// of an expression, and all of an email address or a path.
func Gist(s string) string {
	if s = strings.TrimSpace(plain(s)); address.MatchString(s) { // jo.ann@ and joann@ are two people
		return s[:1] + strings.TrimSuffix(s[1:], "/")
	}
	var kept []rune
	gap, meant := false, `/\`
	if date.MatchString(s) {
		meant = ""
	}
	if expression.MatchString(s) {
		meant += "()"
	}
	if span.MatchString(s) {
		meant += "-"
	}
	if feetOrInches.MatchString(s) {
		meant += `'"`
	}
	for i, r := range s {
		before, after := last(s[:i]), s[i+utf8.RuneLen(r):]
		descending := r == '-' && (i == 0 || before == ',' || before == ' ') && unicode.IsLetter(first(strings.TrimPrefix(after, "-"))) // as in the sort key -created, rm -r or --force
		if isFiller(before, r, after) && !descending && !strings.ContainsRune(meant, r) {
			gap = true
			continue
		}
		if gap && len(kept) > 0 && unicode.IsDigit(kept[len(kept)-1]) && unicode.IsDigit(r) {
			kept = append(kept, ' ')
		}
		kept, gap = append(kept, r), false
	}
	if len(kept) == 0 { // a text of nothing but punctuation, such as a separator, is like only itself
		return s
	}
	return string(kept)
}

var (
	address      = regexp.MustCompile(`^([^\s@]+@[^\s@]+\.\pL+$|(\.\.?|~|[a-z]:|[a-z]+:/)?[/\\]\S|\S+/\S+\.\pL\w*$)`)
	expression   = regexp.MustCompile(`[\w)] ?\+|[<>=|]|\bor\b`)
	date         = regexp.MustCompile(`\b\d+/\d+/\d+\b`)
	span         = regexp.MustCompile(`^[^-]*(^|[^\d-])\d{1,3}( ?([ap]m|st|nd|rd|th|k))? ?- ?[\pL\p{Sc}]?\d{1,3}($|[^\d-][^-]*$)`) // as in 1-5, 9am-5pm or A1-A5
	feetOrInches = regexp.MustCompile(`^[^'"]*\d['"](\PL|$)`)
)

func isFiller(before, r rune, after string) bool {
	switch r {
	case '.':
		hidden := (before == utf8.RuneError || before == ' ' || before == '/') && unicode.IsLetter(first(after)) // as in .env
		return !hidden && (!unicode.IsDigit(first(after)) || unicode.IsLetter(before))
	case '?': // a wildcard, unless it ends a sentence
		return !inWord(first(strings.TrimPrefix(after, ".")))
	case '-':
		if after == "" { // as in the blood group O-
			return false
		}
		return !unicode.IsDigit(first(strings.TrimPrefix(strings.TrimLeftFunc(after, isCurrency), "."))) || joined(before, '0')
	case '*': // a wildcard, unless it stands between two operands
		return before != utf8.RuneError && !strings.ContainsRune("./_-:=", before) && after != "" && !strings.ContainsRune("./_:", first(after))
	case '!':
		return first(after) != '=' && (inWord(before) || !unicode.IsLetter(first(after))) // != and !contains negate
	case ':': // as in 3:5 or A1:B5
		return !unicode.IsDigit(before) || !inWord(first(after))
	case '#', '%', '&', '@':
		return false
	}
	return unicode.IsSpace(r) || unicode.IsPunct(r) || r == '^' || r == '`'
}
