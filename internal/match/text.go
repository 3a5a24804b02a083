package match

import (
	"html"
	"regexp"
	"slices"
	"strings"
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
}

// NewText takes away the differences that a reader would not notice: case, Unicode form, invisible
// characters, the sort of dash or quote, line breaks, Markdown's emphasis, and the marks between thousands.
func NewText(s string) Text {
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	s = plain(s)
	t := Text{marked: oneLine(s)}
	if t.bare = t.marked; strings.ContainsAny(s, "*_`") {
		s = withoutEmphasis(s)
		t.bare = oneLine(s)
	}
	if len(listNumber.FindAllStringIndex(s, 2)) == 2 {
		t.unlisted = oneLine(listNumber.ReplaceAllString(s, ""))
	}
	return t
}

var listNumber = regexp.MustCompile(`(?m)^[ \t]*\d\d?[.)] `)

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
	return has(t.bare, want.bare, standsAlone)
}

// MaySay reports whether any fair reading of the Text has the phrase. It is for phrases that are forbidden.
func (t Text) MaySay(phrase string) bool {
	if t.Says(phrase) {
		return true
	}
	readings := []string{t.marked, t.bare}
	if strings.Contains(t.bare, "*") { // emphasis within a word, as in **refund**ed
		readings = append(readings, strings.ReplaceAll(t.bare, "*", ""))
	}
	if pointThousands.MatchString(t.bare) {
		readings = append(readings, pointThousands.ReplaceAllStringFunc(t.bare, strings.NewReplacer(".", "", ",", ".").Replace))
	}
	if strings.ContainsAny(t.marked, `\&[<>`) {
		shown := NewText(html.UnescapeString(escaped.ReplaceAllString(link.ReplaceAllString(markup.ReplaceAllString(t.marked, ""), "$1"), "$1")))
		readings = append(readings, shown.marked, shown.bare)
	}
	want := withoutTrailingZeros(NewText(phrase).marked)
	if inner := strings.TrimRight(strings.Trim(want, `"'`), ".,;:!?"); inner != want && strings.ContainsFunc(inner, inWord) && t.MaySay(inner) {
		return true // a phrase that was typed as a sentence, or in quotes, may stand inside another
	}
	inOtherGroups := longNumber.MatchString(want) && has(withoutGaps(t.bare), withoutGaps(want), mayStandAlone)
	return inOtherGroups || slices.ContainsFunc(slices.Compact(readings), func(text string) bool {
		text = withoutTrailingZeros(text)
		return has(text, want, mayStandAlone) || has(withoutHyphens(text), withoutHyphens(want), mayStandAlone) ||
			strings.ContainsFunc(want, unicode.IsDigit) && has(tightNumbers(text), spacedUnit.ReplaceAllString(want, "$1$2"), mayStandAlone)
	})
}

var (
	boldOrCode      = regexp.MustCompile("\\*\\*([\\pL\\pN][^*]*)\\*\\*|`([^`]+)`")
	escaped         = regexp.MustCompile(`\\([[:punct:]])`)
	link            = regexp.MustCompile(`\[([^\[\]]*)\]\([^()]*\)`)
	mask            = regexp.MustCompile(`\bxx+(\d)`)
	spacedUnit      = regexp.MustCompile(`(\d) ([\pL\p{Sc}%°])`)
	markup          = regexp.MustCompile(`</?[a-z]+>| >\B`) // a tag of HTML, or the mark of a quoted line
	longNumber      = regexp.MustCompile(`^(\d[ -]?){8,}$`)
	spacedThousands = regexp.MustCompile(`\b\d{1,3}( \d{3})+\b`)
	pointThousands  = regexp.MustCompile(`\b[1-9]\d{0,2}(\.\d{3})+(,\d+)?\b`) // 1.250,00
	digitGap        = regexp.MustCompile(`(\d)[ -](\d)`)
	wordHyphen      = regexp.MustCompile(`(\pL)-(\pL)`)
	dotted          = regexp.MustCompile(`\d+(\.\d+)+`)
)

// withoutGaps joins the groups in which a card's or a telephone's number is written.
func withoutGaps(s string) string { return digitGap.ReplaceAllString(s, "$1$2") }

// withoutHyphens writes API-key as API key.
func withoutHyphens(s string) string { return wordHyphen.ReplaceAllString(s, "$1 $2") }

// tightNumbers writes 80 kg as 80kg, 1 000 as 1000, and the masked xxxx4242 as 4242.
func tightNumbers(s string) string {
	s = spacedThousands.ReplaceAllStringFunc(s, func(number string) string { return strings.ReplaceAll(number, " ", "") })
	return spacedUnit.ReplaceAllString(mask.ReplaceAllString(s, "$1"), "$1$2")
}

// withoutTrailingZeros writes 50.00 as 50 and 1.50 as 1.5. It leaves a version or an address, such as 10.0.0.10, alone.
func withoutTrailingZeros(s string) string {
	return dotted.ReplaceAllStringFunc(s, func(number string) string {
		if strings.Count(number, ".") > 1 {
			return number
		}
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	})
}

// has reports whether the phrase is in the text at a place that fits.
func has(text, phrase string, fits func(before, phrase, after string) bool) bool {
	for from := 0; phrase != ""; {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		if i += from; fits(text[:i], phrase, text[i+len(phrase):]) {
			return true
		}
		from = i + 1
	}
	return false
}

func standsAlone(before, phrase, after string) bool {
	return startsWhole(before, phrase) && endsWhole(phrase, after) && !negativeAmount(before, phrase) &&
		!strings.HasSuffix(before, "non-") && !inLongerOperator(before, phrase, after) && (!unicode.IsDigit(last(phrase)) || !isScaled(before[max(len(before)-4, 0):]+phrase, after))
}

// isScaled reports whether what follows a number makes 80 into 80k or 80 000, or $5 into $5M. Without a currency, m may be metres.
func isScaled(upTo, after string) bool {
	return scale.MatchString(after) || scaleOfMoney.MatchString(after) && isCurrency(last(strings.TrimRight(upTo, "0123456789.")))
}

var (
	scale        = regexp.MustCompile(`^(k| 000| thousand| [bm]illion)\b`)
	scaleOfMoney = regexp.MustCompile(`^ ?(m|mn|b|bn)\b`)
)

// inLongerOperator reports whether a phrase's operator is only part of another: = of !=, < of <=, or contains of !contains.
func inLongerOperator(before, phrase, after string) bool {
	isOperator := func(r rune) bool { return strings.ContainsRune("!<>=~", r) }
	negated := last(before) == '!' && !inWord(last(strings.TrimSuffix(before, "!"))) && unicode.IsLetter(first(phrase))
	return negated || isOperator(last(before)) && isOperator(first(phrase)) || last(phrase) != '!' && isOperator(last(phrase)) && isOperator(first(after))
}

// mayStandAlone also takes an underscore or a digit for the end of a word, a comma for the end of a number, and a colon for the end of an address.
func mayStandAlone(before, phrase, after string) bool {
	return (first(phrase) == '_' || last(before) == '_' || last(before) == ',' || startsWhole(before, phrase)) &&
		(last(phrase) == '_' || first(after) == '_' || first(after) == ',' || unicode.IsLetter(last(phrase)) && unicode.IsDigit(first(after)) || first(after) == ':' && strings.Contains(phrase, ".") || endsWhole(phrase, after))
}

// negativeAmount reports whether a phrase such as $80 or 80 is found in -$80.
func negativeAmount(before, phrase string) bool {
	if unicode.IsDigit(first(phrase)) {
		before = strings.TrimRightFunc(before, isCurrency)
	} else if !isCurrency(first(phrase)) {
		return false
	}
	return endsInMinus(before)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// endsInMinus tells a minus sign from a hyphen, as in 70-80.
func endsInMinus(s string) bool {
	rest, dash := strings.CutSuffix(s, "-")
	return dash && !inWord(last(rest))
}

func startsWhole(before, phrase string) bool {
	if number, signed := strings.CutPrefix(phrase, "-"); signed && unicode.IsDigit(first(number)) {
		return endsInMinus(before + "-")
	}
	if !unicode.IsDigit(first(phrase)) {
		return !joined(last(before), first(phrase))
	}
	mark := last(before)
	beforeMark := strings.TrimSuffix(before, string(mark))
	switch mark {
	case '.': // 1.80 or .80, but not "No.80"
		return unicode.IsLetter(last(beforeMark)) || last(beforeMark) == '.'
	case ',', ':':
		return !unicode.IsDigit(last(beforeMark))
	}
	return !endsInMinus(before) && !joined(mark, first(phrase))
}

var (
	plainNumber  = regexp.MustCompile(`^\PL*\d$`)
	wholeNumber  = regexp.MustCompile(`(^|[^.\d])\d+$`)
	zeroFraction = regexp.MustCompile(`^\.0+`)
	moreOfNumber = regexp.MustCompile(`^[.,:]?\d`)
)

func endsWhole(phrase, after string) bool {
	if !unicode.IsDigit(last(phrase)) {
		negated := last(phrase) == 'n' && strings.HasPrefix(after, "'t") // "can" is not in "can't"
		return !negated && !joined(last(phrase), first(after))
	}
	if wholeNumber.MatchString(phrase) { // 80 is in "80.0"
		after = after[len(zeroFraction.FindString(after)):]
	}
	if moreOfNumber.MatchString(after) || unicode.IsDigit(first(after)) {
		return false
	}
	return plainNumber.MatchString(phrase) || !joined(last(phrase), first(after)) // 80 is in "80kg"
}

// joined reports whether two neighbouring characters are of one word.
func joined(a, b rune) bool {
	spaced := func(r rune) bool { return (inWord(r) || r == '_') && !unicode.In(r, unspacedScripts...) }
	return spaced(a) && spaced(b)
}

// In these scripts a word may touch the next, so a phrase can start and end anywhere.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	{R16: []unicode.Range16{{Lo: 'ー', Hi: 'ー', Stride: 1}}},
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func first(s string) rune { r, _ := utf8.DecodeRuneInString(s); return r }

func last(s string) rune { r, _ := utf8.DecodeLastRuneInString(s); return r }

var (
	// otherThousands matches a number whose thousands are set off as in Switzerland, in LaTeX, or by a space that cannot break.
	otherThousands  = regexp.MustCompile(`\b\d{1,3}(('|\{,\}|\\,|[\x{a0}\x{2009}\x{202f}])\d{3})+\b`)
	digitsAndCommas = regexp.MustCompile(`\d+(,\d+)+`)
	thousands       = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)
)

// plain gives a text one spelling of each character and number.
func plain(s string) string {
	s = otherThousands.ReplaceAllStringFunc(strings.Map(plainRune, s), func(number string) string {
		return strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	})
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
// within a word, as in pump_id, and those that stand alone, as in "SELECT *", stay.
func withoutEmphasis(s string) string {
	var kept strings.Builder
	from := 0
	s = " " + s + " "
	for _, at := range emphasis.FindAllStringIndex(s, -1) {
		before, after := last(s[:at[0]]), first(s[at[1]:])
		if alone := unicode.IsSpace(before) && unicode.IsSpace(after); !alone && !joined(before, after) {
			kept.WriteString(s[from:at[0]])
			from = at[1]
		}
	}
	return kept.String() + s[from:]
}
