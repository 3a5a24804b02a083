package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// A callDelta is a fragment of a tool call. Servers leave out or repeat any of its fields.
type callDelta struct {
	Index    number                    `json:"index"`
	ID       text                      `json:"id"`
	Type     text                      `json:"type"` // named so that it stays out of Extra
	Function functionPart              `json:"function"`
	Extra    map[string]jsontext.Value `json:",embed"` // such as Gemini's thought signature
}

type functionPart struct {
	Name text `json:"name"`
	Args text `json:"arguments"`
}

// callParts is a tool call so far.
type callParts struct {
	index number
	id    string
	name  []byte
	args  []byte
	extra map[string]jsontext.Value

	depth            int // of braces in args
	inString, escape bool
}

func (r *chatReader) addCall(d callDelta) {
	id, name, args := string(d.ID), string(d.Function.Name), string(d.Function.Args)
	call := r.latest(d.Index, id)
	switch {
	case call == nil:
		call = r.newCall(d.Index)
	case call.restated(id, name, args):
		call.args = call.args[:0]
	case r.startsAnother(call, id, name, args):
		name = cmp.Or(name, string(call.name))
		call = r.newCall(d.Index)
	}
	if call.id == "" {
		call.id = id
		r.grow(len(id))
	}
	if name != string(call.name) { // some servers repeat the name, others split it
		call.name = append(call.name, name...)
		r.grow(len(name))
	}
	call.addArgs(args)
	r.grow(len(args))
	for key, value := range d.Extra {
		if value.Kind() != 'n' {
			call.extra[key] = value
			r.grow(len(key) + len(value))
		}
	}
}

func (r *chatReader) newCall(index number) *callParts {
	r.startCall()
	call := &callParts{index: index, extra: map[string]jsontext.Value{}}
	r.parts = append(r.parts, call)
	return call
}

// latest returns the call that a fragment most likely continues: the last with
// its index, and among those the one with its ID.
func (r *chatReader) latest(index number, id string) (found *callParts) {
	for _, call := range slices.Backward(r.parts) {
		if index.known && call.index.known && index != call.index {
			continue
		}
		if id == "" || id == call.id {
			return call
		}
		found = cmp.Or(found, call)
	}
	return found
}

// startsAnother reports whether a fragment that is filed under call belongs to a new one.
func (r *chatReader) startsAnother(call *callParts, id, name, args string) bool {
	switch {
	case call.whole() && strings.HasPrefix(strings.TrimSpace(args), "{"):
		return true
	case name == "" || len(call.name) == 0:
		return false
	case id != "" && call.id != "" && id != call.id:
		return true
	case name == string(call.name):
		return false
	}
	// It is the rest of a split name, unless arguments have come or the names say otherwise.
	joined := string(call.name) + name
	return len(call.args) > 0 ||
		slices.ContainsFunc(r.tools, func(t *model.Tool) bool { return t.Name == name || t.Name == string(call.name) }) &&
			!slices.ContainsFunc(r.tools, func(t *model.Tool) bool { return strings.HasPrefix(t.Name, joined) })
}

// restated reports whether args take the place of those held: the same call
// sent again, or one that was opened with an empty object.
func (c *callParts) restated(id, name, args string) bool {
	if !c.whole() || !strings.HasPrefix(args, "{") || name != "" && name != string(c.name) {
		return false
	}
	sameID := id != "" && id == c.id
	return sameID && args == string(c.args) || string(c.args) == "{}" && (sameID || id == "" && name == "")
}

// whole reports whether the arguments are a closed object.
func (c *callParts) whole() bool {
	return c.depth == 0 && !c.inString && len(c.args) > 0 && c.args[len(c.args)-1] == '}'
}

// addArgs follows the braces as it goes, since parsing anew for each fragment would be quadratic.
func (c *callParts) addArgs(args string) {
	c.args = append(c.args, args...)
	for _, b := range []byte(args) {
		switch {
		case c.escape:
			c.escape = false
		case b == '"':
			c.inString = !c.inString
		case c.inString:
			c.escape = b == '\\'
		case b == '{':
			c.depth++
		case b == '}':
			c.depth--
		}
	}
}
