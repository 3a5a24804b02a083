package provider

import (
	"context"

	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// chat is the dialect of /chat/completions.
type chat struct{ *encoder }

func newChat(cfg workspace.Model) (dialect, error) {
	defaults := map[string]workspace.JSON{}
	if !cfg.NoUsage {
		defaults["stream_options"] = workspace.JSON(`{"include_usage":true}`)
	}
	e, err := newEncoder(cfg, defaults)
	return chat{e}, err
}

func (chat) open(ctx context.Context, client *openai.Client) (stream, error) {
	return client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
}

func (chat) reader(d *draft) reader { return &chatReader{draft: d} }

func (c chat) body(req *model.Request) ([]byte, error) {
	b, system, err := c.start(req, `{"type":"function","function":{`, `}}`)
	if err != nil {
		return nil, err
	}
	b = append(b, `,"messages":[`...)
	if system != nil {
		b = append(append(append(b, `{"role":"system","content":`...), system...), '}')
	}
	history, _, _ := req.Split()
	for i, m := range req.Messages {
		b = c.appendMessage(nextItem(b), m, i < len(history))
	}
	return append(b, "]}"...), nil
}

func (c chat) appendMessage(b []byte, m model.Message, past bool) []byte {
	b = appendMember(b, `{"role":`, string(m.Role))
	if m.Role == model.ToolRole {
		b = appendMember(b, `,"tool_call_id":`, m.CallID)
	}
	if m.Text == "" && len(m.Calls) > 0 {
		b = append(b, `,"content":null`...)
	} else {
		b = appendMember(b, `,"content":`, m.Text)
	}
	if len(m.Calls) > 0 {
		b = append(b, `,"tool_calls":[`...)
		for _, call := range m.Calls {
			b = appendMember(nextItem(b), `{"id":`, call.ID)
			b = appendMember(b, `,"type":"function","function":{"name":`, call.Name)
			b = append(appendMember(b, `,"arguments":`, arguments(call)), '}')
			b = append(append(b, c.callFields(call, past)...), '}')
		}
		b = append(b, ']')
	}
	return append(appendInside(b, m.Echo), '}')
}
