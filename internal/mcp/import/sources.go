package mcpimport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A namedServer is a server, the folder that its command runs in, and the kind that its tools go into.
type namedServer struct {
	workspace.Server
	dir, kind string
}

// FromConfig lists the servers of an MCP client's settings: the named ones, or else all that are not disabled.
func FromConfig(ctx context.Context, configured []mcpclient.Configured, names []string, timeout time.Duration) ([]Source, error) {
	var known []string
	var servers []namedServer
	for _, c := range configured {
		known = append(known, c.Name)
		if !slices.Contains(names, c.Name) && (len(names) > 0 || c.Disabled) {
			continue
		}
		server, dir, err := c.Server()
		if err != nil {
			return nil, fmt.Errorf("%w\nNothing was written. To leave a server out, name the others with --server", err)
		}
		servers = append(servers, namedServer{server, dir, kindNameOf(c.Name)})
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the file has no server %q; it has %s", name, strings.Join(known, ", "))
		}
	}
	if len(servers) == 0 {
		return nil, errors.New("every server in the file is disabled; name those to import with --server")
	}
	sources, err := listAll(ctx, servers, timeout)
	if err != nil && len(servers) > 1 {
		err = fmt.Errorf("%w\nNothing was written. To leave a server out, name the others with --server", err)
	}
	return sources, err
}

// FromPlatform lists the servers that kinds name in the platform file of the workspace dir: that of one kind, or else all.
func FromPlatform(ctx context.Context, dir, kind string, timeout time.Duration) ([]Source, error) {
	ws, err := workspace.Load(ctx, dir)
	if err != nil {
		return nil, err
	}
	var servers []namedServer
	for _, name := range slices.Sorted(maps.Keys(ws.Platform.Kinds)) {
		if server := ws.Platform.Kinds[name].Server; server != nil && (kind == "" || kind == name) {
			servers = append(servers, namedServer{*server, dir, name})
		}
	}
	if len(servers) == 0 {
		return nil, errors.New("no such kind names its server in thinkyeval.yaml, so give the file, URL, command or --config that it was imported from")
	}
	sources, err := listAll(ctx, servers, timeout)
	for _, source := range sources {
		source.Tools = source.Of(source.Name)
	}
	return sources, err
}

func listAll(ctx context.Context, servers []namedServer, timeout time.Duration) ([]Source, error) {
	sources, errs := make([]Source, len(servers)), make([]error, len(servers))
	var group errgroup.Group
	group.SetLimit(mcpclient.ServersAtOnce)
	for n, server := range servers {
		group.Go(func() error {
			listing, err := mcpclient.List(ctx, server.dir, server.Server, timeout)
			if sources[n] = (Source{Listing: listing, Name: server.kind}); err != nil {
				errs[n] = fmt.Errorf("%s: %w", server.kind, err)
			}
			return nil
		})
	}
	_ = group.Wait() // each error is kept beside its server
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return sources, nil
}
