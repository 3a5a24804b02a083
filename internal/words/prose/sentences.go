// Package prose reads English descriptions and guides by rules of thumb: where
// sentences end, which of them say when to use a tool, and which give orders.
package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// Sentences splits text where a reader would. A list item or a labelled line is
// a sentence with or without a full stop; a line that is merely wrapped is not.
func Sentences(text string) []string {
	var sentences []string
	for _, block := range blocks(text) {
		start, quoting := 0, false
		for i, word := range block {
			quoting = (quoting || opensQuote(block[i:])) && !closesQuote(word)
			if i+1 < len(block) && (quoting || !endsSentence(word, block[i+1])) {
				continue
			}
			if s := strings.Join(block[start:i+1], " "); strings.ContainsFunc(s, unicode.IsLetter) {
				sentences = append(sentences, s)
			}
			start = i + 1
		}
	}
	return sentences
}

// opensQuote reports whether words start with a short quotation, whose own stops end no sentence.
func opensQuote(words []string) bool {
	const longest = 20
	return (words[0][0] == '"' || strings.HasPrefix(words[0], "“")) && slices.ContainsFunc(words[:min(len(words), longest)], closesQuote)
}

func closesQuote(word string) bool { return strings.LastIndexAny(word, `"”`) > 0 }

// blocks returns the words of each stretch of lines that no sentence can run out of.
func blocks(text string) [][]string {
	var all [][]string
	previous := line{words: []string{""}, beforeGap: true}
	inLabelledList := false
	for text := range strings.Lines(text) {
		if !strings.ContainsFunc(text, unicode.IsLetter) {
			previous.beforeGap = true
			continue
		}
		l := readLine(text)
		afterLabel := isLabel(previous.lastWord()) && !l.heading
		if afterLabel || l.item && inLabelledList && startsLower(l.words[0]) || l.continues(previous) {
			all[len(all)-1] = append(all[len(all)-1], l.words...)
			inLabelledList = inLabelledList || afterLabel
		} else {
			all, inLabelledList = append(all, l.words), false
		}
		previous = l
	}
	return all
}

// A line is a line's words without its bullet. A heading is read as a label.
type line struct {
	words                              []string
	item, heading, indented, beforeGap bool
}

var (
	bullet   = regexp.MustCompile(`^([-*+•·–—#>]+|\d\d?[.)]+)$`)
	boldLine = regexp.MustCompile(`^\s*\*\*[^*.]+\*\*\s*$`)
)

func readLine(text string) line {
	l := line{words: strings.Fields(text), indented: text[0] == ' ' || text[0] == '\t'}
	if len(l.words) > 1 && bullet.MatchString(l.words[0]) {
		l.item, l.heading, l.words = true, l.words[0][0] == '#', l.words[1:]
	}
	if l.heading = l.heading || boldLine.MatchString(text); l.heading && !isLabel(l.lastWord()) {
		l.words[len(l.words)-1] += ":"
	}
	return l
}

func (l line) lastWord() string { return l.words[len(l.words)-1] }

// continues reports whether l goes on with the sentence of the line before it.
func (l line) continues(previous line) bool {
	first, last := l.words[0], previous.lastWord()
	dangling := strings.HasSuffix(last, ",") || oneOf(last, "a an the of in on to for and or with by from as is are that its")
	switch {
	case l.item || previous.beforeGap:
		return false
	case startsLower(first):
		return dangling || !isLabel(first)
	case slices.ContainsFunc(l.words[:min(len(l.words), 4)], isLabel):
		return false
	}
	return dangling || !opensSentence(first) && (!previous.item || l.indented)
}

func isLabel(word string) bool { return strings.HasSuffix(strings.TrimRight(word, "*_"), ":") }

// opensSentence reports whether a word owes its capital to its place, unlike KQL or Azure.
func opensSentence(word string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(word, "*_"))
	plain, _, _ := strings.Cut(join(split(word)), " ")
	_, classed := classes()[plain]
	return unicode.IsUpper(first) && (classed || english.IsStopWord(plain) || oneOf(plain, "reads get gets every nothing people users one ask leave answers back"))
}

func startsLower(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLower(first)
}

// endsSentence reports whether a sentence ends between two words.
func endsSentence(word, next string) bool {
	bare := strings.TrimRight(word, `"'”’)]*_`+"`")
	enclosed := bare != word && !strings.HasSuffix(word, "*")
	fresh := func() bool { return opensSentence(next) || startsTitle(next) }
	switch last, _ := utf8.DecodeLastRuneInString(bare); {
	case !strings.ContainsRune(".!?…。", last):
		return false
	case enclosed, last == '…', strings.HasSuffix(bare, ".."):
		return fresh()
	case last != '.':
		return bare != "?" && bare != "!"
	}
	switch strings.ToLower(strings.TrimLeft(strings.TrimSuffix(bare, "."), `"'“‘([`)) {
	case "e.g", "eg", "i.e", "ie", "vs", "cf", "viz", "approx", "incl", "excl", "esp", "a.k.a", "aka", "resp", "dr", "mr", "mrs", "prof", "w.r.t":
		return false
	case "u.s", "u.k", "st", "dept", "misc", "avg", "est":
		return opensSentence(next)
	case "etc", "inc", "ltd", "co", "corp", "al", "a.m", "p.m", "ms", "hr", "hrs", "mins", "secs", "temp",
		"no", "fig", "max", "min", "sec", "ca", "ver", "rev", "pp", "vol", "ref":
		return fresh() || oneOf(next, "it this use call do don't skip avoid returns")
	}
	return true
}

func startsTitle(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && startsLower(word[size:])
}

// turn matches the words with which a sentence turns to something else. A comma stands for a bracket too.
var turn = pattern(
	`, (but|not|never|otherwise|though|although|whereas|so|returns|returning|skip|avoid|do not|if|and (you|it|use|call)) `,
	`(, )?((but|and) ((do|does|is|should) )?(not|never|skip|avoid|bad|returns)|except|unless) `,
)

// clauses splits a sentence at semicolons and dashes, and where it turns, as at "but not".
func clauses(sentence string) []string {
	var all []string
	fields, start := strings.Fields(strings.ReplaceAll(sentence, "—", " — ")), 0
	for i := 1; i <= len(fields); i++ {
		if i == len(fields) || breaksBefore(fields[i:min(len(fields), i+3)], fields[i-1]) {
			all, start = append(all, strings.Join(fields[start:i], " ")), i
		}
	}
	return all
}

func breaksBefore(next []string, previous string) bool {
	switch word := strings.ToLower(next[0]); {
	case strings.HasSuffix(previous, ";") || oneOf(word, "— – - -- | -> → (use"):
		return true
	case strings.HasSuffix(previous, ",") || word[0] == '(':
		return turn().MatchString(", " + join(split(join(next))))
	default:
		return oneOf(word, "and but except unless") && turn().MatchString(join(split(join(next))))
	}
}
