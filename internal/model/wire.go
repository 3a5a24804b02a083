package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Members returns the tool's name, description and parameters as the members
// of a JSON object, without the braces. Callers must not change the result.
func (t *Tool) Members() ([]byte, error) {
	if members := t.encoded.Load(); members != nil {
		return *members, nil
	}
	schema := t.Schema
	if len(schema) == 0 {
		schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
	}{t.Name, t.Description, schema})
	if err != nil {
		return nil, fmt.Errorf("the schema of %s is not JSON: %w", t.Name, err)
	}
	members := object.Bytes()[1 : object.Len()-len("}\n")]
	t.encoded.Store(&members)
	return members, nil
}

// Split parts the messages into the history, the ask, and the steps taken since.
func (r *Request) Split() (history []Message, ask string, steps []Message) {
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == User {
			return r.Messages[:i], m.Text, r.Messages[i+1:]
		}
	}
	return nil, "", r.Messages
}

// Settle completes the calls that answer r: no arguments become "{}", and a
// call whose ID is missing or repeated gets one that is unique in the turn.
func (r *Request) Settle(calls []Call) {
	for i := range calls {
		call := &calls[i]
		if args := strings.TrimSpace(call.Args); args == "" || args == "null" {
			call.Args = "{}"
		}
		if call.ID == "" || slices.ContainsFunc(calls[:i], func(c Call) bool { return c.ID == call.ID }) {
			call.ID = fmt.Sprintf("c%04dn%03d", len(r.Messages), i) // Mistral takes nine letters or digits only
		}
	}
}

// FirstWord returns where the first word of text starts, or -1. White space
// and the marks that open Markdown are no word.
func FirstWord(text string) int {
	return strings.IndexFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// The limits on one reply, whatever sends it.
const (
	MaxReplyBytes  = 4 << 20  // of text, reasoning and calls together
	MaxEventBytes  = 8 << 20  // of one event or line
	MaxStreamBytes = 64 << 20 // framing included
	MaxCalls       = 256
)

// A TooLarge is a reply that passed a limit. It is not retried.
type TooLarge string

// The ways to be too large.
const (
	ReplyTooLarge  TooLarge = "the reply is over the limit of 4 MiB"
	EventTooLarge  TooLarge = "an event of the reply is over the limit of 8 MiB"
	StreamTooLarge TooLarge = "the stream is over the limit of 64 MiB"
	TooManyCalls   TooLarge = "the reply is over the limit of 256 tool calls"
)

func (t TooLarge) Error() string { return string(t) }
