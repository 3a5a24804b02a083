package provider

import (
	"context"

	"github.com/sashabaranov/go-openai"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// responses is the dialect of /responses. It overrules two of that API's
// defaults: requests are not stored, and tools are not strict, which would make
// every optional argument mandatory.
type responses struct{ *encoder }

func newResponses(cfg workspace.Model) (dialect, error) {
	e, err := newEncoder(cfg, map[string]workspace.JSON{"store": workspace.JSON("false")})
	return responses{e}, err
}

func (responses) open(ctx context.Context, client *openai.Client) (stream, error) {
	return client.CreateResponseStream(ctx, openai.CreateResponseRequest{})
}

func (responses) reader(d *draft) reader { return &responsesReader{draft: d, items: map[int]*item{}} }

func (r responses) body(req *model.Request) ([]byte, error) {
	b, system, err := r.start(req, `{"type":"function",`, `,"strict":false}`)
	if err != nil {
		return nil, err
	}
	if system != nil {
		b = append(append(b, `,"instructions":`...), system...)
	}
	b = append(b, `,"input":[`...)
	history, _, _ := req.Split()
	for i, m := range req.Messages {
		b = r.appendItems(b, m, i < len(history))
	}
	return append(b, "]}"...), nil
}

func (r responses) appendItems(b []byte, m model.Message, past bool) []byte {
	if m.Echo != nil {
		return appendInside(b, m.Echo)
	}
	if m.Role == model.ToolRole {
		b = appendMember(nextItem(b), `{"type":"function_call_output","call_id":`, m.CallID)
		return append(appendMember(b, `,"output":`, m.Text), '}')
	}
	if m.Text != "" || len(m.Calls) == 0 {
		b = appendMember(nextItem(b), `{"role":`, string(m.Role))
		b = append(appendMember(b, `,"content":`, m.Text), '}')
	}
	for _, call := range m.Calls {
		b = appendMember(nextItem(b), `{"type":"function_call","call_id":`, call.ID)
		b = appendMember(b, `,"name":`, call.Name)
		b = appendMember(b, `,"arguments":`, arguments(call))
		b = append(append(b, r.callFields(call, past)...), '}')
	}
	return b
}
