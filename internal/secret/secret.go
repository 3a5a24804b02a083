// Package secret takes keys and tokens out of what a provider, an endpoint or a command says.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Hidden stands wherever something was taken out.
const Hidden = "[redacted]"

const (
	minLen     = 6  // a shorter value is a placeholder, and hiding it would garble replies
	minPartLen = 12 // a beginning or an end of this length is hidden too
)

// A Set holds the values to hide. The zero Set is empty.
type Set struct {
	values  []string // longest first, so that a value inside another does not split it
	partial []string // those of them that are also hidden when cut short or partly masked
}

// Exactly returns a Set for data that is passed on: it hides one value, however
// short, and nothing that only resembles it.
func Exactly(value string) *Set {
	s := &Set{}
	s.addWhole(strings.TrimSpace(value), 1)
	return s
}

// Add adds a value and the credentials inside it, such as a URL's password.
// Of "Bearer abc" it also adds "abc".
func (s *Set) Add(value string) {
	value = strings.TrimSpace(value)
	s.partial = longestFirst(slices.Concat(s.partial, s.addWhole(value, minLen), s.addWhole(lastWord(value), minLen)))
	s.addEmbedded(value)
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

// addWhole adds a value of at least the shortest length, as written and as it
// would stand in a URL or in JSON. It returns those forms.
func (s *Set) addWhole(value string, shortest int) []string {
	if len(value) < shortest {
		return nil
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	forms := []string{
		value, url.QueryEscape(value), url.PathEscape(value),
		string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(value, "/", `\/`),
	}
	s.values = longestFirst(append(s.values, forms...))
	return forms
}

// longestFirst sorts values by length, and drops those that are repeated.
func longestFirst(values []string) []string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(values)
}

// Hide replaces each value in text, be it whole, cut short or partly masked.
func (s *Set) Hide(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, Hidden)
	}
	for _, value := range s.partial {
		text = hideEnds(hideMasked(text, value), value)
	}
	return text
}

var masked = lazyPattern(`([\w-]*)(?:\*{3,}|\.{3,}|…+|•{3,})([\w-]*)`)

// hideMasked hides forms such as "sk-abc****wxyz".
func hideMasked(text, value string) string {
	if !strings.Contains(text, value[:3]) && !strings.Contains(text, value[len(value)-4:]) {
		return text
	}
	return masked().ReplaceAllStringFunc(text, func(match string) string {
		parts := masked().FindStringSubmatch(match)
		head, tail := parts[1], parts[2]
		telling := len(head) >= 8 || len(tail) >= 4 || len(head) >= 3 && len(tail) >= 2
		if telling && strings.HasPrefix(value, head) && strings.HasSuffix(value, tail) {
			return Hidden
		}
		return match
	})
}

// hideEnds hides a long beginning or end of value, as a log that cuts its lines leaves it.
func hideEnds(text, value string) string {
	if len(value) <= minPartLen {
		return text
	}
	if strings.Contains(text, value[:minPartLen]) {
		for n := len(value) - 1; n >= minPartLen; n-- {
			text = strings.ReplaceAll(text, value[:n], Hidden)
		}
	}
	if strings.Contains(text, value[len(value)-minPartLen:]) {
		for n := len(value) - 1; n >= minPartLen; n-- {
			text = strings.ReplaceAll(text, value[len(value)-n:], Hidden)
		}
	}
	return text
}

const maxBriefRunes = 300

// Brief makes an outside message fit an error: hidden, on one line, and short.
func (s *Set) Brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(s.Hide(text)), " "))
	if len(runes) > maxBriefRunes {
		return string(runes[:maxBriefRunes]) + "…"
	}
	return string(runes)
}
