// Package secret takes keys and tokens out of what a provider, an endpoint or a command says.
package secret

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hidden stands wherever something was taken out.
const Hidden = "[redacted]"

const (
	minLen     = 6  // a shorter value is a placeholder, and hiding it would garble replies
	minPartLen = 12 // this much of either end gives a value away
)

// A Set holds the values to hide. The zero Set is empty.
type Set struct {
	values []string
	exact  bool
}

// Exactly returns a Set for data that is passed on: it hides one value, however
// short, and nothing that only resembles it.
func Exactly(value string) *Set {
	s := &Set{exact: true}
	s.Add(value)
	return s
}

// Named reports whether a header, parameter or variable of this name is likely to hold a credential.
func Named(name string) bool {
	return slices.ContainsFunc([]string{"auth", "key", "token", "secret", "pass", "cookie", "credential"},
		func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// Add adds a value, as written and as it would stand in a URL or in JSON.
// Of "Bearer abc" it also adds "abc".
func (s *Set) Add(value string) {
	value = strings.TrimSpace(value)
	quoted, _ := json.Marshal(value) // a string always encodes
	forms := []string{
		value, url.QueryEscape(value), url.PathEscape(value),
		string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(value, "/", `\/`),
	}
	shortest := 1
	if !s.exact {
		shortest, forms = minLen, append(forms, value[strings.LastIndexByte(value, ' ')+1:])
	}
	for _, form := range forms {
		if min(len(value), len(form)) >= shortest && !slices.Contains(s.values, form) {
			s.values = append(s.values, form)
		}
	}
}

// Hide replaces each value in text, be it whole, cut short or partly masked.
func (s *Set) Hide(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, Hidden)
	}
	if s.exact {
		return text
	}
	for _, value := range s.values {
		text = hideEnds(hideMasked(text, value), value)
	}
	return text
}

var masked = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w-]*)(?:\*{3,}|\.{3,}|…+|•{3,})([\w-]*)`)
})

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
