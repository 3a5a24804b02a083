package builtin

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// A conversation is a request's messages, seen from the last thing that the user said.
type conversation struct {
	ask     string
	spoken  []string       // the ask's words in lower case, stop words included
	terms   []string       // its terms, once each, without courtesies
	earlier string         // the exchange before it: texts, and the names of the tools called
	result  *model.Message // the latest tool result since the ask
	called  string         // the tool that gave it
}

func readConversation(messages []model.Message) *conversation {
	c := &conversation{}
	var since strings.Builder
	for i, m := range messages {
		switch m.Role {
		case model.User:
			c = &conversation{ask: m.Text, earlier: since.String()}
			since.Reset()
			since.WriteString(m.Text + "\n")
		case model.Assistant:
			since.WriteString(m.Text + "\n")
			for _, call := range m.Calls {
				c.called = call.Name
				since.WriteString(call.Name + "\n")
			}
		case model.ToolRole:
			c.result = &messages[i]
		}
	}
	c.spoken = strings.FieldsFunc(strings.ToLower(c.ask), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	c.terms = slices.DeleteFunc(distinctTerms(c.ask), func(term string) bool { return vocabulary().courtesies[term] })
	return c
}

func distinctTerms(text string) []string {
	terms := words.Terms(text)
	slices.Sort(terms)
	return slices.Compact(terms)
}

// isCourtesy reports whether the ask asks for nothing: a greeting, or thanks with no request after it.
func (c *conversation) isCourtesy() bool {
	if len(c.terms) == 0 {
		return c.stance() == neutral
	}
	return c.says("thanks", "thank", "cheers", "bye", "goodbye") && c.stance() == neutral && !strings.Contains(c.ask, "?")
}

// followsUp reports whether the ask leans on the exchange before it.
func (c *conversation) followsUp() bool {
	return c.earlier != "" && c.says("it", "that", "those", "them", "instead", "again", "too", "also", "same", "now", "still", "and", "actually", "yes")
}

func (c *conversation) says(wanted ...string) bool {
	return slices.ContainsFunc(c.spoken, func(word string) bool { return slices.Contains(wanted, word) })
}

// stance is that of the first word that has one: a verb, or the opening of a question.
func (c *conversation) stance() stance {
	for i, word := range c.spoken {
		if s := vocabulary().stances[word]; s != neutral && (i == 0 || !vocabulary().articles[c.spoken[i-1]]) {
			return s
		}
		if i == 0 && vocabulary().auxiliaries[word] {
			return looks
		}
	}
	return neutral
}

// A scene is what the system prompt says of the open panels.
type scene struct {
	panels        []panel // the focused one first
	focusNotReady bool
}

type panel struct {
	kind        string
	focus       bool
	identifiers map[string]string
}

// readScene reads lines such as `- "Title" (kind: warmquery; has focus)`, and the `  name: value` lines under each.
func readScene(system string) *scene {
	s := &scene{}
	for line := range strings.Lines(system) {
		line = strings.TrimRight(line, "\n")
		if at := strings.LastIndex(line, "(kind: "); at >= 0 && strings.HasPrefix(line, "- ") {
			kind, rest, _ := strings.Cut(strings.TrimSuffix(line[at+len("(kind: "):], ")"), ";")
			s.panels = append(s.panels, panel{kind, strings.Contains(rest, "has focus"), map[string]string{}})
		} else if name, value, ok := strings.Cut(line, ": "); ok && strings.HasPrefix(name, "  ") && len(s.panels) > 0 {
			s.panels[len(s.panels)-1].identifiers[strings.TrimSpace(name)] = value
		}
	}
	if i := slices.IndexFunc(s.panels, func(p panel) bool { return p.focus }); i >= 0 {
		focused := s.panels[i]
		s.panels = slices.Insert(slices.Delete(s.panels, i, i+1), 0, focused)
		s.focusNotReady = slices.ContainsFunc(notReady(system), func(line string) bool { return strings.HasPrefix(line, "The "+focused.kind+" kind ") })
	}
	return s
}

func (p panel) owns(tool string) bool {
	return strings.HasPrefix(strings.ReplaceAll(tool, "-", "_"), strings.ToLower(strings.ReplaceAll(p.kind, "-", "_"))+"_")
}

func (s *scene) favours(tool string) bool {
	return len(s.panels) > 0 && s.panels[0].focus && s.panels[0].owns(tool)
}

// identifiersFor merges what the panels show. Those of the tool's own kind go first, then the focused one.
func (s *scene) identifiersFor(tool string) map[string]string {
	all := map[string]string{}
	for _, own := range []bool{true, false} {
		for _, p := range s.panels {
			for name, value := range p.identifiers {
				if p.owns(tool) == own {
					all[name] = cmp.Or(all[name], value)
				}
			}
		}
	}
	return all
}

// notReady returns the sentences of text that say why a kind's tools cannot run.
func notReady(text string) []string {
	const ending = ", so its tools cannot run."
	var found []string
	for {
		before, after, ok := strings.Cut(text, ending)
		if !ok {
			return found
		}
		if at := strings.LastIndex(before, "The "); at >= 0 && !slices.Contains(found, before[at:]+ending) {
			found = append(found, before[at:]+ending)
		}
		text = after
	}
}
