package mcpserver

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (t *tool) call(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args := string(req.Params.Arguments)
	if args == "" || args == "null" {
		args = "{}"
	}
	return t.answer(args, req.Session), nil
}

// answer returns a call's result. It refuses a call with a tool error rather than a protocol error, since a model sees only the former.
func (t *tool) answer(args string, session *mcp.ServerSession) *mcp.CallToolResult {
	if why := t.turn.CannotRun(t.Tool); why != "" {
		return failure(why)
	}
	if err := t.Schema.Check([]byte(args)); err != nil {
		return failure("The arguments do not fit the tool's schema: " + err.Error())
	}
	if t.turn.Searches(t.Tool) {
		found, _ := t.turn.Bind().Search(args)
		return success(found)
	}
	return t.result(t.turn.Answer(t.Tool, args), session)
}

func (t *tool) result(r workspace.Result, session *mcp.ServerSession) *mcp.CallToolResult {
	if r.Error != "" {
		return failure(r.Error)
	}
	res := success(turn.Text(r.Value))
	if !t.structured(session) {
		return res
	}
	if err := t.output.Check(r.Value); err != nil { // a client would reject it, with less to go on
		return failure(fmt.Sprintf("The results in evals/%s/asks.yaml have no answer to this call that fits the output schema of %s: %v",
			t.Kind.Name, t.Spec.Name, err))
	}
	res.StructuredContent = r.Value
	return res
}

func success(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func failure(text string) *mcp.CallToolResult {
	res := success(text)
	res.IsError = true
	return res
}
