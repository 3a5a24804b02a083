package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Parameters returns the tool's schema, which is that of an empty object if it has none.
func (t *Tool) Parameters() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// Size returns about how many bytes of text the request holds.
func (r *Request) Size() int {
	size := len(r.System)
	for _, t := range r.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	for _, m := range r.Messages {
		size += len(m.Text) + len(m.Echo)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Args)
		}
	}
	return size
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

// ErrCondemned ends a request whose Condemns has returned true.
var ErrCondemned = errors.New("the reply broke off after it had failed the sample")

// BrokenOff returns ErrCondemned if what came of a reply before its fault fails the sample, and otherwise the fault. Another
// attempt might come back clean, and hide that. A last word or a call's name that may be cut short is left out.
func (r *Request) BrokenOff(part *Reply, hideSecrets func(*Reply), fault error) error {
	if _, fatal := errors.AsType[*Fatal](fault); fatal || part == nil || r.Condemns == nil {
		return fault
	}
	m := &part.Message
	m.Calls = slices.DeleteFunc(m.Calls, func(c Call) bool { return c.Result == nil && c.Args == "" })
	hideSecrets(part)
	m.Text, part.Unredacted = strings.TrimRightFunc(m.Text, inWord), strings.TrimRightFunc(part.Unredacted, inWord)
	if r.Settle(m.Calls); (m.Text != "" || len(m.Calls) > 0) && r.Condemns(part) {
		return ErrCondemned
	}
	return fault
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
