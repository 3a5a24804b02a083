package match

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A reading is another way in which a person might take a text.
type reading struct {
	of func(string) string
	// ofPhrase is set if the phrase is read that way too. Otherwise its marks are meant.
	ofPhrase bool
}

func replacing(pattern, with string) func(string) string {
	re := regexp.MustCompile(pattern)
	return func(s string) string { return re.ReplaceAllString(s, with) }
}

func within(pattern string, pairs ...string) func(string) string {
	re, replacer := regexp.MustCompile(pattern), strings.NewReplacer(pairs...)
	return func(s string) string { return re.ReplaceAllStringFunc(s, replacer.Replace) }
}

// readings are tried one by one, and then all together in this order.
var readings = sync.OnceValue(func() []reading {
	return []reading{
		{replacing(` ?(\\[nrt]|<br ?/?>)+ ?`, " "), false},                               // a line break in JSON or in a table's cell
		{replacing(`</?[a-z]+>| >\B`, ""), false},                                        // a tag of HTML, or the mark of a quoted line
		{replacing(`\[([^\[\]]*)\]\([^()]*\)`, "$1"), false},                             // a link
		{replacing(`\\([[:punct:]])`, "$1"), false},                                      // api\_key
		{func(s string) string { return NewText(html.UnescapeString(s)).marked }, false}, // R&amp;D
		{replacing(`[*"]`, ""), false},                                                   // *refund*ed, a full "refund"
		{replacing(`(\pL)-(\pL)`, "$1 $2"), true},                                        // API-key
		{replacing(`(\pL)_(\pL)`, "$1 $2"), false},                                       // api_key
		{replacing(` ?# ?(\d)`, " $1"), false},                                           // order #7
		{replacing(`\b(xx+|usd|eur|gbp|chf)(\d)`, "$2"), false},                          // xxxx4242, USD80
		{within(`\b\d{1,3}( \d{3})+\b`, " ", ""), false},                                 // 1 000
		{within(`\b[1-9]\d{0,2}(\.\d{3})+(,\d+)?\b`, ".", "", ",", "."), false},          // 1.250,00
		{within(`\b(\d[ -]?){7,}\d\b`, " ", "", "-", ""), true},                          // a card's or a telephone's number
		{within(`\d [\pL\p{Sc}%°]|\p{Sc} \d`, " ", ""), true},                            // 80 kg, € 80
		{replacing(`([^ (\[{=:<>,\pL\d])-+(\p{Sc}?\d)|--(\p{Sc}?\d)`, "$1 $2$3"), false}, // "yours"-80, yours--80
		{replacing(`-([\d.]+ ?%)`, " $1"), false},                                        // -20% off
		{replacing(`-\p{Sc} ?(\d)`, "-$1"), false},                                       // -$80
	}
})

// MaySay reports whether any fair reading of the Text has the phrase. It is for phrases that are forbidden.
func (t Text) MaySay(phrase string) bool {
	if t.Says(phrase) {
		return true
	}
	want := NewText(phrase).marked
	if inner := strings.TrimRight(strings.Trim(want, `"'`), ".,;:!?"); inner != want && strings.ContainsFunc(inner, inWord) && t.MaySay(inner) {
		return true // a phrase that was typed as a sentence, or in quotes, may stand inside another
	}
	return slices.ContainsFunc(slices.Compact([]string{t.marked, t.bare, cmp.Or(t.asList, t.bare)}), func(text string) bool {
		asWritten := search{text, want}
		all := asWritten
		for _, r := range readings() {
			if one := asWritten.read(r); one != asWritten && one.succeeds() {
				return true
			}
			all = all.read(r)
		}
		return asWritten.succeeds() || all != asWritten && all.succeeds()
	})
}

// A search is for a phrase in a text.
type search struct{ text, phrase string }

func (s search) read(r reading) search {
	if s.text = r.of(s.text); r.ofPhrase {
		s.phrase = r.of(s.phrase)
	}
	return s
}

func (s search) succeeds() bool {
	return has(withoutTrailingZeros(s.text), withoutTrailingZeros(s.phrase), mayStandAlone)
}

var dotted = regexp.MustCompile(`\d+(\.\d+)+`)

// withoutTrailingZeros writes 50.00 as 50 and 1.50 as 1.5. It leaves a version or an address, such as 10.0.0.10, alone.
func withoutTrailingZeros(s string) string {
	return dotted.ReplaceAllStringFunc(s, func(number string) string {
		if strings.Count(number, ".") > 1 {
			return number
		}
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	})
}
