package cli

import (
	"context"
	"io"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/mcp/live"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// load reads the workspace that -C names, and compares it with the live servers that it names.
func (a *app) load(ctx context.Context) (*workspace.Workspace, error) {
	a.closeHost()
	ws, err := workspace.LoadFresh(ctx, a.dir, live.Refresh)
	if err != nil || ws.Platform.Server == nil {
		return ws, err
	}
	host, err := live.Attach(ctx, ws)
	if err != nil {
		return nil, err
	}
	if host != nil {
		a.host, a.closers = host, append(a.closers, host)
	}
	return ws, nil
}

// closeHost ends the connection that an earlier load made to the live server. With --watch there is a load for every edit.
func (a *app) closeHost() {
	if host, ok := a.host.(*live.Host); ok {
		_ = host.Close() // its run is over
		a.host, a.closers = nil, slices.DeleteFunc(a.closers, func(c io.Closer) bool { return c == host })
	}
}

// selectKinds returns the kinds that args name, in order, or every kind if there are no args.
func selectKinds(ws *workspace.Workspace, args []string) ([]string, error) {
	if len(ws.Kinds) == 0 {
		return nil, gate.ErrNoKinds
	}
	for _, name := range args {
		if _, err := gate.FindKind(ws, name); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, k := range ws.Kinds {
		if len(args) == 0 || slices.Contains(args, k.Name) {
			names = append(names, k.Name)
		}
	}
	return names, nil
}
