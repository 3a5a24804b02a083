package provider

import (
	"cmp"
	"io"
	"slices"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// A block is one piece of a reply: text, thinking or a call. The SDK can gather
// them itself, but it puts {} in place of broken arguments, which must be scored as they came.
type block struct {
	Type      string  `json:"type"`
	Text      growing `json:"text,omitzero"` // or the thinking, or the data of redacted thinking
	Signature growing `json:"signature,omitzero"`

	call model.Call // its Args are those that the block was opened with
	args argumentStream
}

// A messagesReader gathers the events of one message.
type messagesReader struct {
	*draft
	stream *ssestream.Stream[anthropic.MessageStreamEventUnion]
	events *events

	blocks  map[int64]*block // the latest at each index
	ordered []*block
	ranAt   *int              // the length of the text at the last call that the provider ran itself
	counts  anthropic.Message // holds the usage so far
}

func (r *messagesReader) next() error {
	if !r.stream.Next() {
		if string(r.events.latest()) == done { // some gateways add it
			return io.EOF
		}
		return cmp.Or(r.events.failure, error(errGarbled))
	}
	r.tick()
	event := r.stream.Current()
	if err := errorIn(jsontext.Value(gjson.GetBytes(r.events.latest(), "error").Raw)); err != nil {
		return err
	}
	switch event.Type {
	case "message_start":
		r.model = event.Message.Model
		if err := r.startWith(event.Message.Content); err != nil {
			return err
		}
		return r.counts.Accumulate(event)
	case "content_block_start":
		return r.start(event.Index, event.ContentBlock)
	case "content_block_delta":
		return r.addDelta(event.Index, event.Delta)
	case "message_delta":
		if err := r.counts.Accumulate(event); err != nil {
			return err
		}
		r.setCounts(r.counts.Usage)
		return r.finish(event.Delta.StopReason)
	case "message_stop":
		r.closed = true
	}
	return nil
}

// startWith takes the blocks that a message has from its first event.
func (r *messagesReader) startWith(blocks []anthropic.ContentBlockUnion) error {
	for i, whole := range blocks {
		var opened anthropic.ContentBlockStartEventContentBlockUnion
		if opened.UnmarshalJSON([]byte(whole.RawJSON())) != nil {
			return errGarbled
		}
		if err := cmp.Or(r.start(int64(i), opened), r.checkSize()); err != nil {
			return err
		}
	}
	return nil
}

func (r *messagesReader) start(index int64, opened anthropic.ContentBlockStartEventContentBlockUnion) error {
	if id := opened.ToolUseID; id != "" && !slices.ContainsFunc(r.ordered, func(b *block) bool { return b.call.ID == id }) {
		return errLostCall
	}
	b := &block{Type: opened.Type, Text: growing(opened.Text + opened.Thinking + opened.Data), Signature: growing(opened.Signature)}
	r.blocks[index], r.ordered = b, append(r.ordered, b)
	r.size += entryBytes
	switch b.Type {
	case "text":
		r.startText()
		r.addText(opened.Text)
	case "tool_use", "server_tool_use", "mcp_tool_use":
		b.call = model.Call{ID: opened.ID, Name: opened.Name, Args: opened.JSON.Input.Raw()}
		if b.Type != "tool_use" { // the provider runs it
			b.Type, b.call.Result, r.ranAt = "tool_use", new(""), new(r.text.Len())
		}
		r.startCall()
		r.grow(len(b.call.ID) + len(b.call.Name) + len(b.call.Args))
	default:
		r.grow(len(b.Text) + len(b.Signature))
	}
	return nil
}

func (r *messagesReader) addDelta(index int64, d anthropic.MessageStreamEventUnionDelta) error {
	b := r.blocks[index]
	// A delta for a block of another type may be all that is left of a call.
	if b == nil || d.PartialJSON != "" && b.Type != "tool_use" {
		return errGarbled
	}
	b.Text = append(append(b.Text, d.Text...), d.Thinking...)
	b.Signature = append(b.Signature, d.Signature...)
	b.args.add(d.PartialJSON)
	r.addText(d.Text)
	r.grow(len(d.Thinking) + len(d.Signature) + len(d.PartialJSON))
	return nil
}

func (r *messagesReader) finish(reason anthropic.StopReason) error {
	switch reason {
	case "":
		return nil
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded, anthropic.StopReasonRefusal:
		r.cut = true
	case anthropic.StopReasonEndTurn, anthropic.StopReasonStopSequence, anthropic.StopReasonToolUse:
	default: // such as a pause: the model has not said all that it would
		return errFailed
	}
	r.finished, r.announced = true, reason == anthropic.StopReasonToolUse
	return nil
}

// setCounts keeps the usage. This API's input leaves out the tokens that were read from the cache or written to it.
func (r *messagesReader) setCounts(u anthropic.Usage) {
	read, written := int(u.CacheReadInputTokens), int(u.CacheCreationInputTokens)
	usage := &model.Usage{Input: int(u.InputTokens) + read + written, Output: int(u.OutputTokens)}
	if usage.Input < 1 || min(int(u.InputTokens), read, written, usage.Output) < 0 {
		return
	}
	if read > 0 || u.JSON.CacheReadInputTokens.Valid() {
		usage.CachedInput = &read
	}
	if written > 0 || u.JSON.CacheCreationInputTokens.Valid() {
		usage.CacheWrite = &written
	}
	if details := u.OutputTokensDetails; details.JSON.ThinkingTokens.Valid() {
		usage.Reasoning = new(min(max(int(details.ThinkingTokens), 0), usage.Output))
	}
	r.usage = usage
}

// looksWhole is false because a message always has a stop reason.
func (*messagesReader) looksWhole() bool { return false }

// message echoes the blocks if there is thinking among them, which must go back unchanged and in its place.
func (r *messagesReader) message() (m model.Message) {
	thought := false
	for _, b := range r.ordered {
		switch b.Type {
		case "thinking", "redacted_thinking":
			thought = true
		case "tool_use":
			b.call.Args = cmp.Or(b.args.String(), b.call.Args)
			m.Calls = append(m.Calls, b.call)
			if b.call.Name == "" {
				r.malformed = "a tool call has no name"
			}
		}
	}
	if r.ranAt != nil {
		r.answer = new(r.text.String()[*r.ranAt:])
	}
	if thought {
		m.Echo = encodeEcho(r.ordered)
	}
	return m
}
