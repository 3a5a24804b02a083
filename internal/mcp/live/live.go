// Package live compares a workspace with running MCP servers. It lists afresh the kinds that name
// one. At the platform's server it finds drift, takes what the platform file asks for, and runs read tools.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Attach connects to the workspace's server, fills in each kind's Drift, and replaces what the
// assistant is to take from the server. The Host is nil if no tool is to be called for real.
func Attach(ctx context.Context, ws *workspace.Workspace) (*Host, error) {
	client, err := mcpclient.Connect(ctx, ws.Dir, *ws.Platform.Server, mcpclient.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	host, err := attach(ctx, ws, client)
	if host == nil {
		_ = client.Close() // all that was wanted has been read
	}
	return host, err
}

func attach(ctx context.Context, ws *workspace.Workspace, client *mcpclient.Client) (*Host, error) {
	server := ws.Platform.Server
	listed, err := client.Tools(ctx)
	if err != nil {
		return nil, err
	}
	for _, warning := range client.Warnings() {
		warn(ws, "%s", warning)
	}
	if server.PosturePrompt != "" {
		if ws.Platform.Assistant.Posture, err = client.Prompt(ctx, server.PosturePrompt); err != nil {
			return nil, err
		}
	}
	byKind := sortByKind(ws, listed)
	if err := takeCoreTools(&ws.Platform, byKind[""]); err != nil {
		return nil, workspace.Problem{Position: server.At, Message: err.Error()}
	}
	markDrift(ws, byKind) // after the core tools, whose names the review protects
	if !server.Search && !server.CallReadTools {
		return nil, nil
	}
	return newHost(ws, client, listed), nil
}

func warn(ws *workspace.Workspace, format string, args ...any) {
	ws.Warnings = append(ws.Warnings, workspace.Problem{Position: ws.Platform.Server.At, Message: fmt.Sprintf(format, args...)})
}

// takeCoreTools picks the core tools and search_tools, if asked to, from the tools of no kind.
func takeCoreTools(p *workspace.Platform, kindless []*mcpclient.Tool) error {
	var core, search []workspace.CoreTool
	seen := map[string]bool{}
	for _, t := range kindless {
		tool := workspace.CoreTool{At: p.Server.At, Name: t.Name, Description: t.Description, InputSchema: t.InputSchema}
		switch {
		case t.Hidden():
		case seen[t.Name] && (p.Server.CoreTools || p.Server.Search):
			return fmt.Errorf("the server lists %.100q more than once", t.Name)
		case t.Name == workspace.SearchTool:
			search = append(search, tool)
		default:
			core = append(core, tool)
		}
		seen[t.Name] = true
	}
	a := &p.Assistant
	if p.Server.CoreTools {
		if len(core) == 0 { // a turn without them would be easier than the real one
			return errors.New("core_tools is set, but every tool that the server lists is a kind's")
		}
		markProfile(core, a.CoreTools)
		a.CoreTools = core
	}
	if p.Server.Search {
		if len(search) == 0 {
			return errors.New("search is set, but the server does not list " + workspace.SearchTool)
		}
		a.CoreTools = append(a.CoreTools, search...)
	}
	return nil
}

// markProfile marks the listed tool that answers with a kind's profile: the one that
// the platform file marks, or else the first with "profile" in its name.
func markProfile(listed, declared []workspace.CoreTool) {
	i := slices.IndexFunc(listed, func(t workspace.CoreTool) bool {
		return slices.ContainsFunc(declared, func(d workspace.CoreTool) bool { return d.Name == t.Name && d.Returns != "" })
	})
	if i < 0 {
		i = slices.IndexFunc(listed, func(t workspace.CoreTool) bool {
			return strings.Contains(strings.ToLower(t.Name), workspace.ReturnsProfile)
		})
	}
	if i >= 0 {
		listed[i].Returns = workspace.ReturnsProfile
	}
}
