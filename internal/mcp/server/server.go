// Package mcpserver serves a workspace's accepted contributions over MCP, as
// the platform's server would, and answers their calls from results.
package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// PosturePrompt is the name of the prompt that holds the assistant's posture.
const PosturePrompt = "posture"

// Options say what a Server offers.
type Options struct {
	Kinds   []string // the kinds to serve, if the review accepts them
	Core    bool     // also the core tools and search_tools
	Release string   // of thinkyeval
}

// Rights limit what one caller can list, find and call. The zero value limits nothing.
type Rights struct {
	Kinds    []string // nil for all
	ReadOnly bool
}

// A Server is a workspace as it was when the Server was made.
type Server struct {
	Kinds   []*workspace.Kind // those served, with the tools that are served
	LeftOut []string          // what is not served, and why

	platform workspace.Platform
	opts     Options
}

// New reviews the workspace and keeps what can be served.
func New(ws *workspace.Workspace, opts Options) *Server {
	s, wanted := &Server{platform: ws.Platform, opts: opts}, setOf(opts.Kinds)
	for i, reviewed := range review.All(ws) {
		switch k := ws.Kinds[i]; {
		case !wanted[k.Name]:
		case !reviewed.Accepted:
			s.LeftOut = append(s.LeftOut, fmt.Sprintf("%s is not served: the review refuses it (%s); see `thinkyeval review %[1]s`", k.Name, reviewed.Refusals[0].Rule))
		default:
			s.Kinds = append(s.Kinds, k)
		}
	}
	return s
}

// without returns a copy of k that lacks some tools.
func without(k *workspace.Kind, drop func(workspace.Tool) bool) *workspace.Kind {
	narrowed := *k
	narrowed.Contribution.Tools = slices.DeleteFunc(slices.Clone(k.Contribution.Tools), drop)
	return &narrowed
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// For returns the MCP server that a caller with these rights talks to. It holds nothing
// beyond them, so neither a call, a listing, a search nor a profile can reach past them.
func (s *Server) For(rights Rights) *mcp.Server {
	offer := s.offer(rights)
	server := mcp.NewServer(&mcp.Implementation{Name: "thinkyeval", Version: s.opts.Release}, &mcp.ServerOptions{
		Instructions: offer.instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
		PageSize:     1, // the listing middleware replaces the SDK's page, so that page is kept small
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	server.AddReceivingMiddleware(offer.listing)
	for _, t := range offer.tools {
		// The SDK only routes calls. It would panic on some schemas that the review accepts.
		server.AddTool(&mcp.Tool{Name: t.listed.Name, InputSchema: workspace.JSON(`{"type":"object"}`)}, t.call)
	}
	if posture := s.platform.Assistant.Posture; posture != "" {
		server.AddPrompt(&mcp.Prompt{Name: PosturePrompt, Title: "Posture", Description: "How the assistant works: the prompt that every turn starts from."},
			func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: posture}}}}, nil
			})
	}
	return server
}

// offer gathers the tools within rights: the core, and then kind by kind in the declared order.
func (s *Server) offer(rights Rights) *offer {
	within, allowed := &workspace.Workspace{Platform: s.platform}, setOf(rights.Kinds)
	for _, k := range s.Kinds {
		if rights.Kinds == nil || allowed[k.Name] {
			within.Kinds = append(within.Kinds, without(k, func(t workspace.Tool) bool { return rights.ReadOnly && t.Effect != workspace.Read }))
		}
	}
	catalog := turn.NewCatalog(within, func(string) bool { return true }, false)
	noPanels, o := turn.Thinky(s.platform.Assistant, catalog).Build(turn.Scene{}, ""), &offer{}
	for _, t := range noPanels.Tools {
		readOnly := noPanels.Searches(t) || s.platform.ReviewList[t.Spec.Name] == workspace.Read
		if s.opts.Core && (readOnly || !rights.ReadOnly) {
			o.tools = append(o.tools, coreTool(noPanels, t, readOnly))
		}
	}
	for _, k := range catalog.Kinds {
		if catalog.Rules.OffersAllTools {
			o.instructions = strings.TrimSpace(o.instructions + "\n\n" + k.Contribution.Guide)
		}
		for i, t := range k.Tools {
			o.tools = append(o.tools, contributedTool(noPanels, t, &k.Contribution.Tools[i]))
		}
	}
	return o
}
