// Package words compares texts by the words that carry their meaning. It ranks
// tools for a search, and says how alike two kinds are.
package words

import (
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// Terms returns the stems of text's meaningful words, in order and with
// repeats. A name such as warmQueryLookup or read_query counts as its parts.
func Terms(text string) []string {
	terms := make([]string, 0, len(text)/8)
	for word := range meaningful(text) {
		terms = append(terms, stem(word))
	}
	return terms
}

// Shared returns the meaningful words of a that b has too, in any form: once
// each, in lower case, in a's order and spelling.
func Shared(a, b string) []string {
	unseen := count(Terms(b))
	var shared []string
	for word := range meaningful(a) {
		if term := stem(word); unseen[term] > 0 {
			delete(unseen, term)
			shared = append(shared, word)
		}
	}
	return shared
}

func count(terms []string) map[string]int {
	counts := make(map[string]int, len(terms))
	for _, term := range terms {
		counts[term]++
	}
	return counts
}

// meaningful yields text's words in lower case, without stop words and lone letters.
func meaningful(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := norm.NFKC.String(text); rest != ""; {
			var word string
			word, rest = cutWord(rest)
			word = strings.ToLower(word)
			if len(word) > 1 && !isStopWord(word) && !yield(word) {
				return
			}
		}
	}
}

// cutWord returns the first word of s, and what follows it.
func cutWord(s string) (word, rest string) {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return !inWord(r) })
	var last rune
	for i, r := range s {
		if i > 0 && (!inWord(r) || startsWord(last, r, s[i+utf8.RuneLen(r):])) {
			return s[:i], s[i:]
		}
		last = r
	}
	return s, ""
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// startsWord reports whether r begins a new word though nothing parts it from
// last: the Q of warmQuery, the T of URLTool (but not the L of URLs), and each
// character of a script that is written without spaces.
func startsWord(last, r rune, after string) bool {
	if unspaced(last) || unspaced(r) {
		return true
	}
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(last) {
		return true
	}
	next, size := utf8.DecodeRuneInString(after)
	third, _ := utf8.DecodeRuneInString(after[size:])
	return unicode.IsLower(next) && (next != 's' || unicode.IsLower(third))
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// isStopWord adds to Snowball's list what is left of contractions, and the words with which people ask for anything.
func isStopWord(word string) bool {
	switch word {
	case "ll", "ve", "re", "isn", "aren", "wasn", "weren", "doesn", "didn", "hasn", "haven", "couldn", "shouldn", "wouldn",
		"could", "would", "may", "might", "must", "shall", "cannot", "please", "also", "us", "let",
		"want", "wants", "need", "needs", "like", "help":
		return true
	}
	return english.IsStopWord(word)
}

// The cache of stems has limits because a server stems whatever it is sent, for as long as it runs.
const (
	maxStems   = 200_000
	maxStemLen = 40
)

var (
	stems     sync.Map // word to stem
	stemCount atomic.Int64
)

func stem(word string) string {
	if len(word) > maxStemLen {
		return word
	}
	if known, ok := stems.Load(word); ok {
		return known.(string)
	}
	word = strings.Clone(word) // so that the cache does not keep the whole text alive
	term := english.Stem(word, true)
	if stemCount.Add(1) <= maxStems {
		stems.Store(word, term)
	}
	return term
}
