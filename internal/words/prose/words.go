package prose

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	quotation  = regexp.MustCompile(`["“][^"” ]* [^"”]*["”]|\B['‘][^'’ ]* [^'’]*['’]\B`)
	spacedOut  = strings.NewReplacer(",", " , ", ":", " : ", "’", "'")
	spelledOut = strings.NewReplacer("can't", "can not", "cannot", "can not", "won't", "will not", "n't", " not", "dont", "do not",
		"it's", "it is", "there's", "there is", "that's", "that is", "'ll", " will", "'d", " will", "'re", " are", "'s", "",
		"leave it alone", "skip it", "leave it out", "skip it", "steer clear of", "avoid", "stay away from", "avoid", "refrain from", "avoid",
		"built for", "meant for", "made for", "meant for", "not just", "beyond", "not only", "beyond")
)

// split returns the words, commas and colons of a text, in lower case and without contractions or idioms.
// A quotation of several words is one word.
func split(text string) []string {
	if strings.ContainsAny(text, `"“'‘`) {
		text = quotation.ReplaceAllString(text, " quotation ")
	}
	var words []string
	isBreak := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-,:", r)
	}
	for word := range strings.FieldsFuncSeq(spelledOut.Replace(spacedOut.Replace(strings.ToLower(text))), isBreak) {
		if word = strings.Trim(word, "_-"); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// oneOf reports whether a word is in a list of words with a space between them.
func oneOf(word, list string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

// join writes words as patterns read them, with a space after each.
func join(words []string) string { return strings.Join(words, " ") + " " }

// pattern compiles its lines as the alternatives of one regular expression, when it is first used.
func pattern(lines ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + strings.Join(lines, "|") + `)`) })
}

// table maps each word of the lists to the key of its list, when it is first used.
func table(lists map[string]string) func() map[string]string {
	return sync.OnceValue(func() map[string]string {
		all := map[string]string{}
		for key, words := range lists {
			for word := range strings.FieldsSeq(words) {
				all[word] = key
			}
		}
		return all
	})
}
