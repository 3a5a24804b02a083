package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	mcpserver "github.com/thinkyeval/thinkyeval/internal/mcp/server"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// mcpServing holds the flags of the mcp command.
type mcpServing struct {
	*app
	core, http              bool
	addr                    string
	limits, readOnly, hosts []string
}

func (a *app) mcpCommand() *cobra.Command {
	m := &mcpServing{app: a}
	cmd := &cobra.Command{
		Use:   "mcp [KIND...]",
		Short: "Serve the accepted contributions to any MCP client",
		Long: `Serve the tools of the kinds that the review accepts, and the posture as a prompt. Calls are
validated, and answered from each kind's results. It speaks over stdio unless given --http.

Over HTTP a caller needs a bearer token: that in $THINKYEVAL_TOKEN, which is named "default",
or that in any $THINKYEVAL_TOKEN_NAME, which is named "name".`,
		Example: `  thinkyeval -C /path/to/workspace mcp
  THINKYEVAL_TOKEN=... thinkyeval mcp --http
  THINKYEVAL_TOKEN_GUEST=... thinkyeval mcp --http --limit guest=warmquery --read-only guest`,
		ValidArgsFunction: a.completeKinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			m.http = m.http || cmd.Flags().Changed("addr")
			return m.serve(cmd.Context(), args)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&m.core, "core", false, "also serve the core tools and search_tools, as the platform's server does")
	f.BoolVar(&m.http, "http", false, "serve streamable HTTP in place of stdio")
	f.StringVar(&m.addr, "addr", "127.0.0.1:8765", "listen on this `HOST:PORT`; implies --http")
	f.StringArrayVar(&m.limits, "limit", nil, "limit a token to some kinds, as `NAME=KIND,KIND`")
	f.StringSliceVar(&m.readOnly, "read-only", nil, "limit the token of this `NAME` to read tools")
	f.StringSliceVar(&m.hosts, "allow-host", nil, "on loopback, also answer requests for this `HOST`, which a proxy passes on")
	return cmd
}

func (m *mcpServing) serve(ctx context.Context, args []string) error {
	if !m.http && len(m.limits)+len(m.readOnly) > 0 {
		return errors.New("--limit and --read-only limit tokens, so they need --http")
	}
	if !m.http && len(m.hosts) > 0 || strings.Contains(strings.Join(m.hosts, ""), "/") {
		return errors.New("--allow-host goes with --http, and takes a name such as mcp.example.com")
	}
	ws, err := workspace.Load(ctx, m.dir) // a.load would connect to the workspace's server, which may be this very command
	if err != nil {
		return err
	}
	kinds, err := selectKinds(ws, args)
	if err != nil {
		return err
	}
	server := mcpserver.New(ws, mcpserver.Options{Kinds: kinds, Core: m.core, Release: buildVersion()})
	for _, why := range server.LeftOut {
		m.note("%s", why)
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	if m.http {
		return m.serveHTTP(ctx, ws, server)
	}
	m.note("Serving %s over stdio.", words.Counted(len(server.Kinds), "kind"))
	return server.ServeStdio(ctx, os.Stdin, m.stdout)
}

func (m *mcpServing) serveHTTP(ctx context.Context, ws *workspace.Workspace, server *mcpserver.Server) error {
	accepted, err := tokens.FromEnv(os.Environ())
	if err != nil {
		return err
	}
	if accepted.Empty() {
		return fmt.Errorf("HTTP needs a token: set %s to a long random text", tokens.Variable)
	}
	rights, err := m.rights(ws, accepted)
	if err != nil {
		return err
	}
	listener, err := m.listen(m.addr)
	if err != nil {
		return err
	}
	m.note("Serving %s at http://%s%s", words.Counted(len(server.Kinds), "kind"), listener.Addr(), mcpserver.Path)
	return mcpserver.ServeHTTP(ctx, listener, server.Handler(accepted, rights, m.hosts...))
}

// rights reads --read-only and --limit. A name that no token has is an error, since the token that was meant would be left unlimited.
func (m *mcpServing) rights(ws *workspace.Workspace, accepted *tokens.Set) (map[string]mcpserver.Rights, error) {
	rights := map[string]mcpserver.Rights{}
	for _, name := range m.readOnly {
		rights[strings.ToLower(name)] = mcpserver.Rights{ReadOnly: true}
	}
	for _, limit := range m.limits {
		name, list, _ := strings.Cut(limit, "=")
		if list == "" {
			return nil, errors.New("--limit takes a token's name and its kinds, as in guest=warmquery,database")
		}
		kinds, err := selectKinds(ws, strings.Split(list, ","))
		if err != nil {
			return nil, err
		}
		r := rights[strings.ToLower(name)]
		r.Kinds = slices.Concat(r.Kinds, kinds)
		rights[strings.ToLower(name)] = r
	}
	for name := range rights {
		if _, ok := accepted.Named(name); !ok {
			// The name is not repeated: it may be the token itself.
			return nil, fmt.Errorf("--limit or --read-only names a token that is not set; the one in %s_GUEST is named guest, and that in %[1]s default", tokens.Variable)
		}
	}
	return rights, nil
}
