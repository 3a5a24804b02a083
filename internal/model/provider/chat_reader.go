package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/retry"
)

// A chatReader gathers the chunks of one chat completion.
type chatReader struct {
	*draft
	stream *openai.ChatCompletionStream

	reasoning reasoning
	parts     []*callParts
	executed  []executedTool
	ranAt     int    // the length of the text when a call last ran elsewhere
	callsSaid int    // how many calls had begun when text last came
	endsOddly bool   // the latest chunk has neither choices nor usage, so it may be an error in some server's own form
	repeated  []byte // the latest message that came beside or after deltas
}

func (r *chatReader) next() error {
	payload, err := r.stream.RecvRaw()
	if err != nil {
		return err
	}
	r.tick()
	var c chunk
	if err := decode(payload, &c); err != nil {
		return err
	}
	if c.Object || c.Type {
		return newRefusal(inStream, nil, payload)
	}
	if err := cmp.Or(errorIn(c.Error), errorIn(c.Groq.Error)); err != nil {
		return err
	}
	r.endsOddly = len(c.Choices) == 0 && cmp.Or(c.Usage, c.Groq.Usage) == nil
	r.model = cmp.Or(string(c.Model), r.model)
	r.ollama = r.ollama || c.Fingerprint == "fp_ollama"
	r.setUsage(cmp.Or(c.Usage, c.Groq.Usage))
	if r.usage != nil && r.usage.CachedInput == nil {
		r.usage.CachedInput = c.Timings.Cached.atMost(r.usage.Input)
	}
	for _, choice := range c.Choices {
		if err := r.addChoice(choice); err != nil {
			return err
		}
	}
	return nil
}

func (r *chatReader) addChoice(c choice) error {
	if c.Index.value > 0 { // a gateway may put a reply's calls there, and then the first choice is not all of it
		r.announced = r.announced || c.Delta != nil && len(c.Delta.Calls) > 0
		return nil
	}
	switch {
	case c.Whole == nil:
	case c.Delta == nil && r.firstToken == nil: // a whole message reads as one delta
		if err := decode(c.Whole, &c.Delta); err != nil {
			return err
		}
	case c.Whole.Kind() == '{':
		r.repeated = c.Whole.Clone()
	}
	return cmp.Or(errorIn(c.Error), r.addDelta(c.Delta), r.finish(string(c.Finish), false), r.finish(string(c.NativeFinish), true))
}

func (r *chatReader) addDelta(d *delta) error {
	switch {
	case d == nil:
		return nil
	case d.Role == "tool" || d.Role == "function":
		return r.addResult(d)
	case d.Role == "user" || d.Role == "system": // an echo, and not what the model said
		return r.addCalls(d)
	}
	r.announced = r.announced || d.Content.hasCall
	thought := r.reasoning.add(d)
	r.thoughtApart = r.thoughtApart || thought > 0
	r.grow(thought + d.Content.hidden)
	if text := string(d.Content.text) + string(d.Refusal); text != "" {
		if r.callsSaid < r.calls {
			r.startText()
		}
		r.callsSaid = r.calls
		r.addText(text)
	}
	return r.addCalls(d)
}

// addResult takes a tool's own message, which is no part of the answer. If its call was not streamed, the message shows that there was one.
func (r *chatReader) addResult(d *delta) error {
	r.ranAt = r.text.Len()
	if d.Name == "" && r.calls > 0 || slices.ContainsFunc(r.parts, func(c *callParts) bool { return c.id == string(d.CallID) }) {
		return nil
	}
	return r.addCalls(&delta{Executed: []executedTool{{Name: cmp.Or(d.Name, "unnamed_tool"), Output: d.Content.text}}})
}

func (r *chatReader) addCalls(d *delta) error {
	for _, e := range d.Executed {
		r.grow(len(e.Name) + len(e.Args) + len(e.Output))
		if i := slices.IndexFunc(r.executed, e.completes); i >= 0 {
			r.executed[i].Args, r.executed[i].Output = cmp.Or(e.Args, r.executed[i].Args), e.Output
		} else {
			r.startCall()
			r.executed, r.ranAt = append(r.executed, e), r.text.Len()
		}
	}
	calls := d.Calls
	if d.LegacyCall != nil {
		calls = append(calls, callDelta{Function: *d.LegacyCall})
	}
	for i, call := range calls {
		if call.Function.Name != "" && slices.ContainsFunc(calls[:i], func(earlier callDelta) bool { return earlier.Function == call.Function && earlier.ID == call.ID }) {
			call.ID = "" // within one delta it is a second call, and not the first sent again
		}
		if call.Function == (functionDelta{}) && (present(call.Unknown["custom"]) || present(call.Unknown["name"])) {
			r.malformed = "a tool call is not in the form of a function call"
		}
		r.addCall(call)
		if err := r.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

// cleanFinish matches the reasons with which servers end a whole reply.
var cleanFinish = regexp.MustCompile(`^(stop|eos|end|complete|finish|normal|tool|function)`)

// finish takes a finish reason. It never decides whether a tool was called:
// Gemini says "stop" after calls. A reason that is not known to be clean leaves the reply
// unscored, unless it is a native one that a gateway has already put into the usual words.
func (r *chatReader) finish(reason string, native bool) error {
	switch reason = strings.ToLower(reason); {
	case reason == "" || reason == "null":
		return nil
	case reason == "stop" || reason == "tool_calls": // nearly every reply, which is spared the tests below
	case containsAny(reason, "malformed", "unexpected_tool_call"):
		r.malformed = "the provider could not read the model's tool call"
	case containsAny(reason, "error", "abort", "insufficient_system_resource"):
		return errFailed
	case containsAny(reason, "length", "max_tokens", "max_output", "context_window", "content_filter", "guardrail", "sensitive", "safety", "recitation", "repetition"):
		r.cut = true
	case !native && !cleanFinish.MatchString(reason):
		return &retry.Fault{Reason: fmt.Sprintf("the reply ended for the reason %.40q, so it may not be whole", reason)}
	}
	r.finished, r.announced = true, r.announced || reason == "tool_calls" || reason == "function_call"
	return nil
}

func (r *chatReader) looksWhole() bool {
	return !r.endsOddly && !slices.ContainsFunc(r.parts, func(c *callParts) bool { return c.args.open() })
}

// addRepeated takes what a closing message has beyond the deltas: more text, or its calls if they had none.
func (r *chatReader) addRepeated() {
	var d delta
	err := decode(r.repeated, &d)
	r.completeText(string(d.Content.text) + string(d.Refusal))
	if err == nil && len(r.parts) == 0 {
		err = r.addCalls(&d)
	}
	if err != nil || len(d.Calls) > len(r.parts) {
		r.malformed = "the closing message does not agree with the calls that were streamed"
	}
}

func (r *chatReader) message() model.Message {
	if r.repeated != nil {
		r.addRepeated()
	}
	if after := strings.TrimSpace(r.text.String()[r.ranAt:]); r.ranAt > 0 && after != "" {
		r.answer = &after
	}
	m := model.Message{Echo: r.reasoning.echo()}
	for _, e := range r.executed {
		m.Calls = append(m.Calls, model.Call{Name: string(cmp.Or(e.Name, e.Type)), Args: string(e.Args), Result: new(string(e.Output))})
	}
	for _, part := range r.parts {
		call := model.Call{ID: part.id, Name: string(part.name), Args: part.args.String()}
		if len(part.extra) > 0 {
			call.Echo = encodeEcho(part.extra)
		}
		switch {
		case call.Name != "":
			m.Calls = append(m.Calls, call)
		case call.Args != "" || call.ID != "":
			r.malformed = cmp.Or(r.malformed, "a tool call has no name")
		}
	}
	return m
}
