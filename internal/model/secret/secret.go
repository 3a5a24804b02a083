// Package secret takes keys and tokens out of what a provider or an adapter says.
package secret

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

const (
	minLen     = 6  // a shorter value is a placeholder, and hiding it would garble replies
	minPartLen = 12 // this much of either end gives a value away
	hidden     = "[redacted]"
)

// A Set holds the values to hide. The zero Set is empty.
type Set struct {
	values []string
}

// Add adds a value, as written and as it would stand in a URL or in JSON.
// Of "Bearer abc" it also adds "abc".
func (s *Set) Add(value string) {
	value = strings.TrimSpace(value)
	quoted, _ := json.Marshal(value) // a string always encodes
	forms := []string{
		value, value[strings.LastIndexByte(value, ' ')+1:], url.QueryEscape(value), url.PathEscape(value),
		string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(value, "/", `\/`),
	}
	for _, form := range forms {
		if len(value) >= minLen && len(form) >= minLen && !slices.Contains(s.values, form) {
			s.values = append(s.values, form)
		}
	}
}

// Hide replaces each value in text, be it whole, cut short or partly masked.
func (s *Set) Hide(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, hidden)
	}
	for _, value := range s.values {
		text = hideEnds(hideMasked(text, value), value)
	}
	return text
}

// HideIn applies Hide to every text of a reply.
func (s *Set) HideIn(reply *model.Reply) {
	if len(s.values) == 0 {
		return
	}
	m := &reply.Message
	m.Text, m.Echo, reply.Malformed = s.Hide(m.Text), s.hideJSON(m.Echo), s.Hide(reply.Malformed)
	for i := range m.Calls {
		c := &m.Calls[i]
		c.ID, c.Name, c.Args, c.Echo = s.Hide(c.ID), s.Hide(c.Name), s.Hide(c.Args), s.hideJSON(c.Echo)
		if c.Result != nil {
			c.Result = new(s.Hide(*c.Result))
		}
	}
}

// hideJSON drops a document that hiding would break.
func (s *Set) hideJSON(document json.RawMessage) json.RawMessage {
	switch text := s.Hide(string(document)); {
	case text == string(document):
		return document
	case json.Valid([]byte(text)):
		return json.RawMessage(text)
	}
	return nil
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
			return hidden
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
			text = strings.ReplaceAll(text, value[:n], hidden)
		}
	}
	if strings.Contains(text, value[len(value)-minPartLen:]) {
		for n := len(value) - 1; n >= minPartLen; n-- {
			text = strings.ReplaceAll(text, value[len(value)-n:], hidden)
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
