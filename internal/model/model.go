// Package model is the seam between a turn and whatever answers it: a
// provider's API, a deployed assistant or the built-in word matcher.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// A Model answers one step of a turn. It is safe for concurrent use.
//
// An error means that there is nothing to score. It is a *Fatal if no later
// request can succeed either, and wraps Request.Admit's error if that refused.
type Model interface {
	Complete(ctx context.Context, req *Request) (*Reply, error)
}

// A Request is all that a model is told.
type Request struct {
	System   string  // left out if empty
	Shared   int     // how many bytes of System other users' turns start with too, so that a provider may cache them
	Tools    []*Tool // those that a search found included
	Messages []Message

	// Admit, if not nil, is called just before each attempt is sent, retries
	// included. It is how requests are counted and capped.
	Admit func() error
	// Condemns, if not nil, is shown what came of each reply that breaks off. If it
	// returns true that has failed the sample, and no further attempt is made.
	Condemns func(*Reply) bool
}

// A Tool is a tool as a model sees it. Make one with NewTool and do not change
// it: a client keeps its encoding, since thousands of requests carry the same tools.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// NewTool returns a Tool whose arguments fit schema.
func NewTool(name, description string, schema json.RawMessage) *Tool {
	return &Tool{Name: name, Description: description, Schema: schema}
}

// A Role says who wrote a Message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	ToolRole  Role = "tool"
)

// A Message is one entry of the conversation.
type Message struct {
	Role   Role
	Text   string
	Calls  []Call  // of an Assistant message
	CallID string  // of a ToolRole message: the call that it answers
	Found  []*Tool // of a ToolRole message: the tools that this result of a search adds to the Request

	// Echo is what the provider needs back with its own message, such as
	// reasoning. Only the Model that made it reads it. It is nil in an ask's history.
	Echo json.RawMessage
}

// A Call is one tool call, as the model made it.
type Call struct {
	ID   string
	Name string
	Args string          // "{}" for none; not always valid JSON
	Echo json.RawMessage // as Message.Echo, for this call

	// Unredacted is Args as they came, if a secret was taken out of them. It is for scoring only, and is never stored.
	Unredacted string `json:"-"`

	// Result is set by a deployed assistant that has run the tool itself.
	Result *string
}

// A Reply is one whole answer of a model.
type Reply struct {
	Message Message // Role is Assistant; Text holds the visible words only
	// Answer is the part of Message.Text that is the final answer, or nil if all of it is. It leaves out
	// commentary, and what was said before a call that the other side ran itself.
	Answer *string
	// Unredacted is Message.Text as it came, if a secret was taken out of it. It is for scoring only, and is never stored.
	Unredacted string
	// UnredactedAnswer is the same for Answer.
	UnredactedAnswer *string
	Cut              bool   // it ended at the output limit or a content filter
	Malformed        string // the provider's word that the model's own call was broken; empty otherwise
	Usage            *Usage // nil if none was reported
	Model            string // the model that the provider says answered; empty if it names none
	Timing           Timing
}

// Usage is what a provider reported for one request. Nil means not reported.
type Usage struct {
	Input       int      `json:"input"` // cached and written tokens included
	CachedInput *int     `json:"cached_input,omitempty"`
	CacheWrite  *int     `json:"cache_write,omitempty"`
	Output      int      `json:"output"` // as billed: reasoning included
	Reasoning   *int     `json:"reasoning,omitempty"`
	CostUSD     *float64 `json:"cost_usd,omitempty"`
}

// ReportsCost reports whether the provider gave a cost. A figure of 0 is none, since gateways give it for a model whose price they lack.
func (u *Usage) ReportsCost() bool { return u.CostUSD != nil && *u.CostUSD > 0 }

// Timing is measured on the attempt that succeeded, from the moment that it had
// a connection. A nil time means that there was no such event.
type Timing struct {
	FirstToken *time.Duration `json:"first_token,omitempty"` // of reasoning, text or a call
	FirstCall  *time.Duration `json:"first_call,omitempty"`
	FirstWord  *time.Duration `json:"first_word,omitempty"`
	Total      time.Duration  `json:"total"`
	Waited     time.Duration  `json:"waited,omitempty"` // rate limits, failed attempts and back-off; in no other time
}

// A Fatal is a fault that stops the run: a dead endpoint, a bad key, spent credit.
type Fatal struct {
	Reason string // with the fix, where one is known
	// Setting is the key of the model's entry that is likely to be at fault, if
	// one is known. Where its right value is known too, it is a whole line, as in "no_usage: true".
	Setting string
}

func (f *Fatal) Error() string { return f.Reason }

// A RejectedTool is a provider's refusal of one tool's name or schema. Every
// request that offers the tool will fail in the same way, so it is not retried.
type RejectedTool struct {
	Tool   string // its name in the Request
	Reason string // the provider's words
}

func (r *RejectedTool) Error() string {
	return "the provider rejects the tool " + r.Tool + ": " + r.Reason
}
