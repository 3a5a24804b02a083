package model

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// markup matches what a reader is not shown: thoughts, a comment, a tag, an image or an empty link, the language of a block of code, a space that is written
// as in HTML, and a token of a chat template such as <|im_end|> or [TOOL_CALLS], which some servers leave in the text.
var markup = sync.OnceValue(func() *regexp.Regexp {
	pattern := "(?s)"
	for _, tag := range ThoughtTags {
		pattern += regexp.QuoteMeta(tag[0]) + ".*?" + regexp.QuoteMeta(tag[1]) + "|"
	}
	return regexp.MustCompile(pattern + `<!--.*?-->|<[|｜][^<>\s]*[|｜]>|</?[\w:]+( [\w-]+=[^<>]*| ?/?)>|\[/?[A-Z]+(_[A-Z]+)+\]|(!\[[^\]]*|\[)\]\([^)]*\)|&nbsp;|\x60{3}\w+\n`)
})

// WithoutMarkup returns a text with a space for each byte that a reader is not shown.
func WithoutMarkup(text string) string {
	if !strings.ContainsAny(text, "<&[◁`") {
		return text
	}
	return markup().ReplaceAllStringFunc(text, func(hidden string) string { return strings.Repeat(" ", len(hidden)) })
}

// Arrivals holds when each piece of a text came.
type Arrivals []arrival

type arrival struct {
	end int // the length of the text with this piece
	at  time.Duration
}

// Add notes that the text had grown to this length at that time.
func (a *Arrivals) Add(length int, at time.Duration) { *a = append(*a, arrival{length, at}) }

// FirstWord returns when the first word came of the part of the text that starts at from, or nil. White space, marks and markup are no word.
func (a Arrivals) FirstWord(text string, from int) *time.Duration {
	i := strings.IndexFunc(WithoutMarkup(text[from:]), inWord)
	for n := 0; i >= 0 && n < len(a); n++ {
		if from+i < a[n].end {
			return &a[n].at
		}
	}
	return nil
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
