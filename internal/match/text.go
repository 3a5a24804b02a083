package match

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Text is some words as a reader sees them.
type Text struct {
	marked   string // with the characters that may be Markdown's emphasis
	bare     string // without them
	unlisted string // bare, and without the numbers of a numbered list; empty if it has none
	asList   string // marked, with what may be a list, such as 103,104, read as one; empty if it has none
}

// NewText takes away the differences that a reader would not notice: case, Unicode form, invisible
// characters, the sort of dash or quote, line breaks, Markdown's emphasis, and the marks between thousands.
func NewText(s string) Text {
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	var t Text
	if strings.Contains(s, ",") && listOrThousands.MatchString(s) {
		t.asList = oneLine(plain(listOrThousands.ReplaceAllStringFunc(s, strings.NewReplacer(",", ", ").Replace)))
	}
	s = plain(s)
	t.marked = oneLine(s)
	if t.bare = t.marked; strings.ContainsAny(s, "*_`") {
		s = withoutEmphasis(strings.ReplaceAll(s, `\_`, "_"))
		t.bare = oneLine(s)
	}
	if len(listNumber.FindAllStringIndex(s, 2)) == 2 {
		t.unlisted = oneLine(listNumber.ReplaceAllString(s, ""))
	}
	return t
}

var (
	listNumber      = regexp.MustCompile(`(?m)^[ \t]*\d\d?[.)] `)
	listOrThousands = regexp.MustCompile(`(^|[^\d,\p{Sc}])[1-9]\d(\d|,[1-9]\d\d)(,[1-9]\d\d)+\b`)
)

// IsBlank reports whether a text has nothing that a reader could see.
func IsBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return plainRune(r) >= 0 && !unicode.IsSpace(r) && !unicode.IsControl(r) })
}

// Says reports whether the Text surely has the phrase, and not as a part of a longer word or number.
func (t Text) Says(phrase string) bool {
	want := NewText(phrase)
	if strings.ContainsAny(want.marked, "*`") {
		if unwrapped := NewText(boldOrCode.ReplaceAllString(want.marked, "$1$2")); unwrapped.marked == unwrapped.bare {
			want = unwrapped
		}
	}
	if want.marked != want.bare { // the marks are a part of the phrase, as in *.log
		return has(t.marked, want.marked, standsAlone)
	}
	if t.unlisted != "" && !strings.ContainsFunc(want.bare, unicode.IsLetter) {
		return has(t.unlisted, want.bare, standsAlone)
	}
	if has(t.bare, want.bare, standsAlone) {
		return true
	}
	return strings.ContainsAny(want.bare, "0123456789<=>") && has(respelt(t.bare), respelt(want.bare), standsAlone)
}

// respellings give one spelling to what is surely the same.
var respellings = sync.OnceValue(func() []func(string) string {
	return []func(string) string{
		replacing(` ?([<=>]) ?`, "$1"),                                      // temp > 80
		replacing(`(\d) (%|°|(?:[kmcap]m|[km]g|[kmgt]b|ms)\b)`, "$1$2"),     // 10 kg
		replacing(`(-\d\d)t(\d\d:)`, "$1 $2"),                               // 2027-01-04t09:00
		replacing(`(^|[^\d:])(?:0(\d)|(\d\d?))(:\d\d)(?::00)?`, "$1$2$3$4"), // 09:00:00
		within(`\b\d+(,\d+)+,\d\d?\b`, ",", ", "),                           // 41,42,43
	}
})

func respelt(s string) string {
	for _, respell := range respellings() {
		s = respell(s)
	}
	return s
}

// Shows reports whether a reply, once it is rendered, surely has the phrase. What is
// not shown, such as a comment or a link's target, counts only for a phrase that is an address or markup.
func Shows(reply string) func(phrase string) bool {
	shown, whole := NewText(rendered(reply)), sync.OnceValue(func() Text { return NewText(reply) })
	return func(phrase string) bool {
		return shown.Says(phrase) || addressOrMarkup.MatchString(phrase) && whole().Says(phrase)
	}
}

var addressOrMarkup = regexp.MustCompile("[/<\\]*`\\\\]|\\.\\pL|^[-#>~]+( |$)|__|&\\w+;")

// MayShow reports whether any fair reading of a reply has the phrase, as it is written or once it is rendered. It is for phrases that are forbidden.
func MayShow(reply string) func(phrase string) bool {
	texts := []Text{NewText(reply)}
	if shown := rendered(reply); shown != reply {
		texts = append(texts, NewText(shown))
	}
	return func(phrase string) bool {
		return slices.ContainsFunc(texts, func(t Text) bool { return t.MaySay(phrase) })
	}
}

var boldOrCode = regexp.MustCompile("\\*\\*([\\pL\\pN][^*]*)\\*\\*|`([^`]+)`")

var (
	// otherThousands matches a number whose thousands are set off as in Switzerland, in LaTeX, or by a space that cannot break.
	otherThousands  = regexp.MustCompile(`\b\d{1,3}(('|\{,\}|\\,|[\x{a0}\x{2009}\x{202f}])\d{3})+\b`)
	exponent        = regexp.MustCompile(`(\d)([⁰¹²³⁴-⁹])`) // 2⁵ would become 25
	digitsAndCommas = regexp.MustCompile(`\d+(,\d+)+`)
	thousands       = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)
)

// plain gives a text one spelling of each character and number.
func plain(s string) string {
	s = otherThousands.ReplaceAllStringFunc(strings.Map(plainRune, s), func(number string) string {
		return strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	})
	s = exponent.ReplaceAllString(s, "$1^$2")
	s = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s)))
	return digitsAndCommas.ReplaceAllStringFunc(s, func(digits string) string {
		if thousands.MatchString(digits) {
			return strings.ReplaceAll(digits, ",", "")
		}
		return digits
	})
}

func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	case r == 'İ' || r == 'ı': // Turkish pairs them with i and I, and folding does not
		return 'i'
	case r == '™' || r == '℠': // they would become letters of the word before them
		return '®'
	case unicode.Is(unicode.Dash, r):
		return '-'
	case strings.ContainsRune("‘’‚‛‹›ʼ´′", r):
		return '\''
	case unicode.Is(unicode.Quotation_Mark, r) || r == '″':
		return '"'
	}
	return r
}

var emphasis = regexp.MustCompile("[*_`]+")

// withoutEmphasis drops the marks that open or close a span of Markdown. Those
// within a word, as in pump_id but not un**safe**, and those that stand alone, as in "SELECT *", stay.
func withoutEmphasis(s string) string {
	var kept strings.Builder
	from := 0
	s = " " + s + " "
	for _, at := range emphasis.FindAllStringIndex(s, -1) {
		before, after := last(s[:at[0]]), first(s[at[1]:])
		bold := s[at[0]:at[1]] == "**" && unicode.IsLetter(before) && unicode.IsLetter(after)
		if alone := unicode.IsSpace(before) && unicode.IsSpace(after); bold || !alone && !joined(before, after) {
			kept.WriteString(s[from:at[0]])
			from = at[1]
		}
	}
	return kept.String() + s[from:]
}
