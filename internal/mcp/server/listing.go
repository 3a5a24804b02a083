package mcpserver

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A page of the listing ends at the first of these limits that it reaches. Clients refuse a message of more than some megabytes.
const (
	pageTools = 1000
	pageBytes = 2 << 20
)

// anyOutput is the first version of the protocol in which an output schema need not be of type object.
const anyOutput = "2026-07-28"

// An offer is the tools that one caller has, and the instructions that go with them.
type offer struct {
	tools        []*tool
	instructions string
}

// A tool is one tool as it is listed and called.
type tool struct {
	*turn.Tool
	turn   *turn.Turn
	listed mcp.Tool
	size   int

	output       *schema.Schema // nil if it declares none
	objectOutput bool
}

func newTool(in *turn.Turn, t *turn.Tool) *tool {
	listed := mcp.Tool{Name: t.Spec.Name, Description: t.Spec.Description, InputSchema: t.Spec.Schema}
	return &tool{Tool: t, turn: in, listed: listed, size: t.Size()}
}

func coreTool(in *turn.Turn, t *turn.Tool, readOnly bool) *tool {
	core := newTool(in, t)
	if readOnly {
		core.listed.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	}
	return core
}

func contributedTool(in *turn.Turn, t *turn.Tool, declared *workspace.Tool) *tool {
	c := newTool(in, t)
	c.listed.Title = declared.Title
	c.listed.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: declared.Effect == workspace.Read}
	if in.Side.Catalog.Rules.RegistrationReview { // without that review, a propose tool may well be destructive
		c.listed.Annotations.DestructiveHint = new(false)
		c.listed.Meta = mcp.Meta{mcpclient.KindKey: t.Kind.Name, mcpclient.EffectKey: declared.Effect, mcpclient.LoadKey: declared.Load}
	}
	if output := declared.OutputSchema; len(output) > 0 {
		var root struct{ Type string }
		c.listed.OutputSchema, c.output, c.size = output, schema.New(output), c.size+len(output)
		c.objectOutput = json.Unmarshal(output, &root) == nil && root.Type == "object"
	}
	return c
}

// structured reports whether the session's client is told of the tool's output schema.
func (t *tool) structured(session *mcp.ServerSession) bool {
	if t.output == nil || t.objectOutput {
		return t.objectOutput
	}
	params := session.InitializeParams()
	return params != nil && params.ProtocolVersion >= anyOutput
}

// listing is the middleware that fills in tools/list. The SDK would sort the
// tools by name, and their order is part of a contribution's Version.
func (o *offer) listing(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		list, ok := req.(*mcp.ListToolsRequest)
		if !ok {
			return next(ctx, method, req)
		}
		start := 0
		if list.Params != nil && list.Params.Cursor != "" {
			start, _ = strconv.Atoi(list.Params.Cursor)
			if start <= 0 || start >= len(o.tools) {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "invalid cursor"}
			}
			list.Params.Cursor = ""
		}
		res, err := next(ctx, method, req)
		if page, ok := res.(*mcp.ListToolsResult); ok && err == nil {
			page.Tools, page.NextCursor = o.page(start, list.Session)
		}
		return res, err
	}
}

func (o *offer) page(start int, session *mcp.ServerSession) (tools []*mcp.Tool, next string) {
	tools = []*mcp.Tool{}
	size := 0
	for i, t := range o.tools[start:] {
		if i == pageTools || size >= pageBytes {
			return tools, strconv.Itoa(start + i)
		}
		listed := t.listed
		if !t.structured(session) {
			listed.OutputSchema = nil
		}
		tools, size = append(tools, &listed), size+t.size
	}
	return tools, ""
}
