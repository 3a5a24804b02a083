package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

// protocol is the version of what follows.
const protocol = 1

type request struct {
	Protocol int             `json:"protocol"`
	Scene    json.RawMessage `json:"scene"`
	Now      string          `json:"now,omitempty"`
	History  []message       `json:"history"`
	Ask      string          `json:"ask"`
	Steps    []message       `json:"steps"`
}

// A message is a user's or an assistant's. Results stand beside their calls.
type message struct {
	Role  model.Role `json:"role"`
	Text  string     `json:"text"`
	Calls []call     `json:"calls,omitempty"`
}

type call struct {
	ID     string          `json:"id"`
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"arguments"`
	Result string          `json:"result"`
}

// encodeRequest returns the line for req, whose System holds the scene and the date.
func encodeRequest(req *model.Request) ([]byte, error) {
	var r request
	if err := json.Unmarshal([]byte(cmp.Or(req.System, "{}")), &r); err != nil {
		return nil, fmt.Errorf("an adapter takes a scene, not a prompt: %w", err)
	}
	history, ask, steps := req.Split()
	r.Protocol, r.History, r.Ask, r.Steps = protocol, messages(history), ask, messages(steps)
	line, err := json.Marshal(r)
	return append(line, '\n'), err
}

func messages(conversation []model.Message) []message {
	list := []message{}
	var latest []call
	for _, m := range conversation {
		if m.Role == model.ToolRole {
			for i := range latest {
				if latest[i].ID == m.CallID {
					latest[i].Result = m.Text
				}
			}
			continue
		}
		latest = nil
		for _, c := range m.Calls {
			args := json.RawMessage(c.Args)
			if !json.Valid(args) {
				args, _ = json.Marshal(c.Args) // a string always encodes
			}
			latest = append(latest, call{ID: c.ID, Name: c.Name, Args: args})
		}
		list = append(list, message{m.Role, m.Text, latest})
	}
	return list
}

// An event is one line from an adapter. Type says which other fields count.
type event struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol"`
	Text     string `json:"text"`

	ID     string          `json:"id"`
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"arguments"`
	Result json.RawMessage `json:"result"`

	Input       *int     `json:"input"`
	Output      *int     `json:"output"`
	CachedInput *int     `json:"cached_input"`
	CacheWrite  *int     `json:"cache_write"`
	Reasoning   *int     `json:"reasoning"`
	CostUSD     *float64 `json:"cost_usd"`

	Cut   bool   `json:"cut"`
	Model string `json:"model"`

	Message string `json:"message"`
	Retry   bool   `json:"retry"`
	Fatal   bool   `json:"fatal"`

	at time.Time
}

func decodeEvent(text []byte, at time.Time) (*event, error) {
	e := &event{at: at}
	err := json.Unmarshal(text, e)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("the adapter wrote an event whose %q cannot be a %s", wrong.Field, wrong.Value)
	}
	if err != nil || e.Type == "" {
		return nil, fmt.Errorf("the adapter wrote a line that is no event (logs belong on stderr): %s", text)
	}
	if e.Type == "tool_call" && e.Args == nil {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(text, &members) // it was just read as an object
		for name := range members {
			if likeArguments.MatchString(name) { // the call would be scored as one with no arguments
				return nil, fmt.Errorf(`the adapter wrote a tool_call with %q; the member is "arguments"`, name)
			}
		}
	}
	return e, nil
}

var likeArguments = regexp.MustCompile(`(?i)(args?|arguments?|params?|parameters?|inputs?|payload)(_?json)?$`)

func (a *adapter) checkReady(e *event) error {
	switch {
	case e.Type == "error":
		return a.stated(e)
	case e.Type != "ready" || e.Protocol != protocol:
		return fmt.Errorf(`its first line must be {"type":"ready","protocol":%d}`, protocol)
	}
	return nil
}

// stated returns the error that an error event states.
func (a *adapter) stated(e *event) error {
	reason := "the adapter reported: " + a.secrets.Brief(cmp.Or(e.Message, "an error"))
	switch {
	case e.Fatal:
		return &model.Fatal{Reason: reason}
	case e.Retry:
		return &retry.Fault{Reason: reason}
	}
	return &retry.Fault{Reason: reason, Final: true}
}

// errOutOfStep is fatal: the late event may be a call that an earlier sample should have had.
var errOutOfStep = &model.Fatal{Reason: `the adapter wrote an event after "done", or before it had a request`}

// A reading is a reply while its events arrive.
type reading struct {
	began  time.Time
	reply  model.Reply
	text   strings.Builder
	pieces model.Arrivals
	size   int
	ranAt  int // the length of the text at the last call that the adapter ran itself
}

func (r *reading) add(e *event) error {
	if e.at.Before(r.began) {
		return errOutOfStep
	}
	if r.size += len(e.Text) + len(e.ID) + len(e.Name) + len(e.Args) + len(e.Result); r.size > model.MaxReplyBytes {
		return model.ReplyTooLarge
	}
	timing, now := &r.reply.Timing, new(e.at.Sub(r.began))
	switch e.Type {
	case "text":
		if r.ranAt > 0 && r.ranAt == r.text.Len() && e.Text != "" { // so that the words on either side of a call do not run together
			r.text.WriteByte('\n')
		}
		r.text.WriteString(e.Text)
		r.pieces.Add(r.text.Len(), *now)
		fallthrough
	case "reasoning":
		timing.FirstToken = cmp.Or(timing.FirstToken, now)
	case "tool_call":
		timing.FirstToken, timing.FirstCall = cmp.Or(timing.FirstToken, now), cmp.Or(timing.FirstCall, now)
		return r.addCall(e)
	case "usage":
		return r.setUsage(e)
	case "done", "error":
	default: // passing over a misspelt "tool_call" would pass a must-not ask
		return fmt.Errorf("the adapter wrote an event of type %q; the types are text, reasoning, tool_call, usage, done and error", e.Type)
	}
	return nil
}

func (r *reading) addCall(e *event) error {
	calls := &r.reply.Message.Calls
	switch {
	case e.Name == "":
		return errors.New("the adapter wrote a tool_call without a name")
	case len(*calls) == model.MaxCalls:
		return model.TooManyCalls
	}
	c := model.Call{ID: e.ID, Name: e.Name, Args: cmp.Or(asText(e.Args), "{}")} // an event is a whole call, and BrokenOff drops one whose arguments have not begun
	if e.Result != nil && string(e.Result) != "null" {
		c.Result, r.ranAt = new(asText(e.Result)), r.text.Len()
	}
	*calls = append(*calls, c)
	return nil
}

func (r *reading) setUsage(e *event) error {
	if e.Input == nil || e.Output == nil {
		return errors.New("the adapter wrote usage without input and output")
	}
	count := func(n *int) int { return *cmp.Or(n, new(0)) }
	cached, written := count(e.CachedInput), count(e.CacheWrite)
	if min(*e.Output, cached, written, count(e.Reasoning), *e.Input-cached-written) < 0 || e.CostUSD != nil && *e.CostUSD < 0 {
		return errors.New("the adapter wrote usage that is negative, or whose input leaves out cached tokens")
	}
	r.reply.Usage = &model.Usage{
		Input: *e.Input, CachedInput: e.CachedInput, CacheWrite: e.CacheWrite,
		Output: *e.Output, Reasoning: e.Reasoning, CostUSD: e.CostUSD,
	}
	return nil
}

// soFar returns the reply with the text and the calls that have come.
func (r *reading) soFar() *model.Reply {
	r.reply.Message.Role, r.reply.Message.Text = model.Assistant, r.text.String()
	r.reply.Timing.FirstWord = r.pieces.FirstWord(r.reply.Message.Text, 0)
	return &r.reply
}

func (r *reading) finish(done *event) *model.Reply {
	// The protocol sets no order, so an adapter may send its answer before it lists its calls.
	if after := strings.TrimSpace(r.text.String()[r.ranAt:]); r.ranAt > 0 && after != "" {
		r.reply.Answer = &after
	}
	r.reply.Cut, r.reply.Model, r.reply.Timing.Total = done.Cut, done.Model, done.at.Sub(r.began)
	return r.soFar()
}

// asText returns what a JSON string says, or any other value as it is written.
func asText(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}
