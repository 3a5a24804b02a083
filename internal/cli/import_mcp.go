package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	mcpimport "github.com/thinkyeval/thinkyeval/internal/mcp/import"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// mcpImporting holds the flags and arguments of import mcp.
type mcpImporting struct {
	*app
	opts    mcpimport.Options
	timeout time.Duration

	// At most one of these says where the listings come from. With none, the kinds name their servers.
	file, config string
	server       workspace.Server

	configServers []string
	headers       []string // each as HEADER=VARIABLE
}

func (a *app) importMCPCommand() *cobra.Command {
	m := &mcpImporting{app: a}
	cmd := &cobra.Command{
		Use:   "mcp (--config FILE | FILE | URL | -- COMMAND...)",
		Short: "Make kinds from MCP servers' tools",
		Long: `Read the tools of the servers in an MCP client's settings, of one server, or of a saved answer to
tools/list, and write them as kinds with asks to start from. No tool is called, and without --update
no file is overwritten. A folder that is not a workspace yet gets a minimal thinkyeval.yaml.

With --update and no source, the servers that kinds name in thinkyeval.yaml are read.`,
		Example: `  thinkyeval import mcp --config .mcp.json
  thinkyeval import mcp --config .mcp.json --update
  thinkyeval import mcp --kind files -- npx -y @modelcontextprotocol/server-filesystem .
  thinkyeval import mcp --kind github tools.json --only '*issue*'
  thinkyeval import mcp --kind shop https://shop.example/mcp --header-env X-API-Key=SHOP_KEY`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := m.readArgs(args, cmd.ArgsLenAtDash()); err != nil {
				return err
			}
			if err := m.readFlags(); err != nil {
				return err
			}
			sources, err := m.sources(cmd)
			if err != nil {
				return err
			}
			return a.importSources(cmd.Context(), sources, m.opts)
		},
	}
	importFlags(cmd, &m.opts)
	f := cmd.Flags()
	f.StringVar(&m.config, "config", "", "start each server under mcpServers in this `FILE`, and make a kind of it")
	f.StringArrayVar(&m.configServers, "server", nil, "only the server of this `NAME` in --config")
	f.StringVar(&m.server.TokenEnv, "token-env", "", "the `VARIABLE` that holds the URL's bearer token")
	f.StringArrayVar(&m.headers, "header-env", nil, "a header for the URL and the variable that holds its value, as `HEADER=VARIABLE`")
	f.StringSliceVar((*[]string)(&m.server.Env), "env", nil, "a `VARIABLE` to hand to the command, which otherwise gets none that could hold a key")
	f.DurationVar(&m.timeout, "timeout", mcpclient.DefaultTimeout, "how long a server may take to start, and to list its tools")
	return cmd
}

// readArgs reads the command's arguments, of which those from dash on followed "--".
func (m *mcpImporting) readArgs(args []string, dash int) error {
	switch {
	case len(args) == 0 && (m.config != "" || m.opts.Update):
	case m.config != "":
		return errors.New("--config names the servers, so give no file, URL or command with it")
	case dash == 0 && len(args) > 0 && args[0] != "":
		m.server.Command = args
	case dash >= 0 || len(args) != 1 || args[0] == "":
		return errors.New("give --config FILE, one saved listing or one URL, or put the server's command last, after --")
	case strings.HasPrefix(args[0], "http://") || strings.HasPrefix(args[0], "https://"):
		m.server.URL = args[0]
	default:
		m.file = args[0]
	}
	return nil
}

func (m *mcpImporting) readFlags() error {
	m.server.HeadersEnv = map[string]string{}
	for _, pair := range m.headers {
		header, variable, _ := strings.Cut(pair, "=")
		if header == "" || variable == "" || strings.ContainsAny(header, ": ") { // the pair is not repeated, as it may hold the key
			return errors.New("--header-env takes a header and the name of a variable, as in X-API-Key=MY_KEY")
		}
		m.server.HeadersEnv[header] = variable
	}
	switch {
	case (m.server.TokenEnv != "" || len(m.headers) > 0) && m.server.URL == "":
		return errors.New("--token-env and --header-env go with a URL; hand a command its variables with --env")
	case len(m.server.Env) > 0 && m.server.Command == nil:
		return errors.New("--env goes with a command; give a URL its token with --token-env")
	case strings.Contains(strings.Join(m.server.Env, ""), "="):
		return errors.New("--env takes the name of a variable that is set already, not NAME=value")
	case len(m.configServers) > 0 && m.config == "":
		return errors.New("--server goes with --config")
	case m.opts.Kind != "" && m.config != "":
		return errors.New("with --config each kind is named after its server; choose servers with --server")
	case m.timeout <= 0:
		return errors.New("--timeout must be above 0")
	}
	return nil
}

func (m *mcpImporting) sources(cmd *cobra.Command) ([]mcpimport.Source, error) {
	switch {
	case m.file != "":
		return m.savedListing(cmd, m.file)
	case m.config != "":
		data, err := readInput(m.config, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		configured, err := mcpclient.ParseConfig(m.config, data)
		if err != nil {
			return nil, err
		}
		return mcpimport.FromConfig(cmd.Context(), configured, m.configServers, m.timeout)
	case m.server.URL == "" && m.server.Command == nil:
		return mcpimport.FromPlatform(cmd.Context(), m.dir, m.opts.Kind, m.timeout)
	}
	listing, err := mcpclient.List(cmd.Context(), "", m.server, m.timeout)
	return []mcpimport.Source{{Listing: listing}}, err
}
