package match

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells whether a phrase stands whole in a text, or only as a part of a longer word, number or operator.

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
	if unicode.IsDigit(first(phrase)) && unicode.IsDigit(last(phrase)) { // 1**80** shows as 180
		before, after = strings.TrimSuffix(before, "**"), strings.TrimPrefix(after, "**")
	}
	if rest, ok := strings.CutPrefix(after, "0"); ok && tenths.MatchString(phrase) && isAmount(before, phrase, rest) {
		after = rest // 19.9 is in $19.90, though 3.1 is not in the version 3.10
	}
	if unicode.Is(unicode.Hangul, last(before)) && unicode.Is(unicode.Hangul, first(phrase)) { // particles follow a Korean word, but none comes before it
		return false
	}
	if group.MatchString(phrase) && thousandsBefore.MatchString(before[max(len(before)-5, 0):]) {
		return false
	}
	return startsWhole(before, phrase) && endsWhole(phrase, after) && !negativeAmount(before, phrase) &&
		!negatingPrefix.MatchString(before[max(len(before)-5, 0):]) && !inLongerNumberWord(before, phrase, after) && !inLongerOperator(before, phrase, after) && !inLongerName(phrase, after) && (!unicode.IsDigit(last(phrase)) || !isScaled(before[max(len(before)-4, 0):]+phrase, after))
}

// inLongerNumberWord reports whether a number in English words, such as five or twenty, is only part of twenty-five or five hundred.
func inLongerNumberWord(before, phrase, after string) bool {
	const reach = len("seventeen and ")
	return numberWordFirst.MatchString(phrase) && biggerBefore.MatchString(before[max(len(before)-reach, 0):]) ||
		numberWordLast.MatchString(phrase) && (scaleAfter.MatchString(after) || strings.HasSuffix(phrase, "ty") && unitAfter.MatchString(after))
}

const (
	unitWords   = `one|two|three|four|five|six|seven|eight|nine`
	tensWords   = `(twen|thir|for|fif|six|seven|eigh|nine)ty`
	numberWords = unitWords + `|ten|eleven|twelve|\pL+teen|` + tensWords
)

var (
	numberWordFirst = regexp.MustCompile(`^(` + numberWords + `)\b`)
	numberWordLast  = regexp.MustCompile(`\b(` + numberWords + `)$`)
	biggerBefore    = regexp.MustCompile(`\b(` + tensWords + `[- ]|(hundred|thousand) (and )?|minus )$`)
	scaleAfter      = regexp.MustCompile(`^[- ](hundred|thousand|[bm]illion)\b`)
	unitAfter       = regexp.MustCompile(`^[- ](` + unitWords + `)\b`)
)

var negatingPrefix = regexp.MustCompile(`\b(non|un)-$`)

// These tell whether 500 may be the end of 1 500.
var group, thousandsBefore = regexp.MustCompile(`^\d{3}(\D|$)`), regexp.MustCompile(`(^|[^\w.,:/-])\d{1,3} $`)

var tenths = regexp.MustCompile(`\d\.\d$`)

// isAmount reports whether a currency's sign stands beside a number.
func isAmount(before, number, after string) bool {
	return isCurrency(last(strings.TrimSuffix(before, " "))) || isCurrency(first(number)) || isCurrency(first(strings.TrimPrefix(after, " ")))
}

// isScaled reports whether what follows a number makes 80 into 80k or 80 000, or $5 into $5M. Without a currency, m may be metres.
func isScaled(upTo, after string) bool {
	return scale.MatchString(after) || scaleOfMoney.MatchString(after) && isCurrency(last(strings.TrimRight(upTo, "0123456789.")))
}

var (
	scale        = regexp.MustCompile(`^(k| \d{3}| thousand| ?([bm]n|mio|mrd|lakhs?|crores?))\b|^ (b|m|tr)illi|^[百千万萬億亿만억]`)
	scaleOfMoney = regexp.MustCompile(`^ ?(m|mn|b|bn)\b`)
)

// inLongerName reports whether an email address, a file's name or an identifier such as A-17 goes on after a dot or a hyphen.
func inLongerName(phrase, after string) bool {
	return goesOn.MatchString(after) && (endsInName.MatchString(phrase) || after[0] == '.' && endsInExtension.MatchString(phrase))
}

var (
	endsInName      = regexp.MustCompile(`(@\S+|\pL-\d+)$`)
	endsInExtension = regexp.MustCompile(`\w\.\pL{2,4}$`)
	goesOn          = regexp.MustCompile(`^[.-][\pL\d]`)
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

// negativeAmount reports whether a phrase such as $80 or 80 is found in -$80 or -US$ 80.
func negativeAmount(before, phrase string) bool {
	switch {
	case unicode.IsDigit(first(phrase)):
		if rest := strings.TrimSuffix(before, " "); isCurrency(last(rest)) {
			return negativeAmount(strings.TrimRightFunc(rest, isCurrency), "$")
		}
	case !isCurrency(first(phrase)):
		return false
	default: // the letters of US$
		before = strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz")
	}
	return endsInMinus(before)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// endsInMinus tells a minus sign from a hyphen, as in 70-80 or 70%-80%.
func endsInMinus(s string) bool {
	rest, dash := strings.CutSuffix(s, "-")
	return dash && !joined(last(rest), '0') && !endsAnOperand.MatchString(rest[max(len(rest)-8, 0):])
}

var endsAnOperand = regexp.MustCompile(`([%‰°)\]]|\d ?\p{Sc})$`)

func startsWhole(before, phrase string) bool {
	if number, signed := strings.CutPrefix(phrase, "-"); signed && unicode.IsDigit(first(number)) {
		return endsInMinus(before + "-")
	}
	if last(before) == '.' && strings.Contains(phrase, "@") { // bob@x.com is not in jim.bob@x.com
		return !joined(last(before[:len(before)-1]), first(phrase))
	}
	if !unicode.IsDigit(first(phrase)) {
		return !joined(last(before), first(phrase))
	}
	mark := last(before)
	beforeMark := strings.TrimSuffix(before, string(mark))
	switch mark {
	case '.': // 1.80 or .80, but not "No.80"
		return unicode.IsLetter(last(beforeMark)) || last(beforeMark) == '.'
	case ',', ':', '^':
		return !unicode.IsDigit(last(beforeMark)) && !strings.HasSuffix(before, "[^") // nor is a footnote's mark a number
	}
	return !endsInMinus(before) && !beforeExponent.MatchString(before[max(len(before)-3, 0):]) && !joined(mark, first(phrase))
}

var (
	plainNumber    = regexp.MustCompile(`^\PL*\d$`)
	wholeNumber    = regexp.MustCompile(`(^|[^.\d])\d+$`)
	plusOrSharp    = regexp.MustCompile(`^(\+\+|#\B)`) // as in C++ and C#
	zeroFraction   = regexp.MustCompile(`^\.0+`)
	moreOfNumber   = regexp.MustCompile(`^([.,:^]|e[-+]?)?\d`)
	beforeExponent = regexp.MustCompile(`\de[-+]$`)
)

func endsWhole(phrase, after string) bool {
	if !unicode.IsDigit(last(phrase)) {
		negated := last(phrase) == 'n' && strings.HasPrefix(after, "'t") // "can" is not in "can't"
		sharpened := unicode.IsLetter(last(phrase)) && plusOrSharp.MatchString(after)
		return !negated && !sharpened && !joined(last(phrase), first(after))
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
