// Package prose reads English descriptions and guides by rules of thumb: where
// sentences end, which of them say when to use a tool, and which give orders.
package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences splits text where a reader would. A list item or a labelled line is
// a sentence with or without a full stop; a line that is merely wrapped is not.
func Sentences(text string) []string {
	var sentences []string
	for _, block := range blocks(text) {
		start := 0
		for i := range block {
			if i+1 < len(block) && !endsSentence(block[i], block[i+1]) {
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

// blocks returns the words of each stretch of lines that no sentence can run out of.
func blocks(text string) [][]string {
	var all [][]string
	gap, underLabel := true, false
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			gap = true
			continue
		}
		item := isBullet(fields[0]) && len(fields) > 1
		heading := item && fields[0][0] == '#'
		if item {
			fields = fields[1:]
		}
		if heading && !strings.HasSuffix(fields[len(fields)-1], ":") {
			fields[len(fields)-1] += ":"
		}
		var last string
		if len(all) > 0 {
			last = strings.TrimRight(all[len(all)-1][len(all[len(all)-1])-1], "*_")
		}
		afterLabel := strings.HasSuffix(last, ":") && !heading
		switch {
		case afterLabel, item && underLabel && startsLower(fields[0]), !gap && !item && wrapped(last, fields):
			all[len(all)-1] = append(all[len(all)-1], fields...)
			underLabel = underLabel || afterLabel
		default:
			all, underLabel = append(all, fields), false
		}
		gap = false
	}
	return all
}

func isBullet(word string) bool {
	if number := strings.TrimRight(word, ".)"); number != word && len(number) <= 2 {
		return number != "" && strings.Trim(number, "0123456789") == ""
	}
	return strings.Trim(word, "-*+•·–—#>") == ""
}

// wrapped reports whether a line goes on with the sentence of the line that ended in last.
func wrapped(last string, line []string) bool {
	for _, word := range line[:min(len(line), 4)] {
		if strings.HasSuffix(strings.TrimRight(word, "*_"), ":") && !startsLower(line[0]) {
			return false
		}
	}
	if startsLower(line[0]) {
		return !strings.HasSuffix(line[0], ":") || dangles(last)
	}
	return dangles(last) || !opensSentence(line[0])
}

func dangles(word string) bool {
	return strings.HasSuffix(word, ",") || slices.Contains([]string{
		"a", "an", "the", "of", "in", "on", "to", "for", "and", "or", "with", "by", "from", "as", "is", "are", "that", "its",
	}, word)
}

// opensSentence reports whether a word owes its capital to its place, unlike KQL or Azure.
func opensSentence(word string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(word, "*_"))
	return unicode.IsUpper(first) && lexicon().openers[tokens(word, "")[1]]
}

func startsLower(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLower(first)
}

// endsSentence reports whether a sentence ends between two words.
func endsSentence(word, next string) bool {
	bare := strings.TrimRight(word, `"'”’)]*_`+"`")
	enclosed := bare != word && !strings.HasSuffix(word, "*")
	switch last, _ := utf8.DecodeLastRuneInString(bare); {
	case !strings.ContainsRune(".!?…。", last):
		return false
	case enclosed, last == '…', strings.HasSuffix(bare, ".."):
		return opensSentence(next) || startsTitle(next) && !strings.HasSuffix(bare, "..") && last != '…'
	case last != '.':
		return bare != "?" && bare != "!"
	}
	stem := strings.TrimLeft(strings.TrimSuffix(bare, "."), `"'“‘([`)
	switch strings.ToLower(stem) {
	case "e.g", "eg", "i.e", "ie", "vs", "cf", "viz", "approx", "incl", "excl", "esp", "a.k.a", "aka", "resp", "dr", "mr", "mrs", "prof", "w.r.t":
		return false
	case "etc", "inc", "ltd", "co", "corp", "al", "u.s", "u.k", "a.m", "p.m", "st", "dept", "misc", "ms", "avg", "temp", "est":
		return opensSentence(next)
	case "no", "fig", "max", "min", "sec", "ca", "ver", "rev", "v", "p", "pp", "vol", "ref", "ch":
		return !unicode.IsDigit(rune(next[0])) && (!startsLower(next) || lexicon().openers[next] && next != "and")
	}
	return len(stem) != 1 || !unicode.IsUpper(rune(stem[0])) || opensSentence(next) // an initial
}

func startsTitle(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && startsLower(word[size:])
}
