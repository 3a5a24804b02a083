package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// remote is what the tools commands share: each is a client of a running serve.
type remote struct {
	*app
	server string

	// Set when a command starts.
	ctx    context.Context
	client api.Client
	stdin  io.Reader
	exit   exitCode // of a command that prints its answer and still fails
}

func (a *app) toolsCommand() *cobra.Command {
	r := &remote{app: a}
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "Register, evaluate, approve and assign external tools",
		Long: `Work with the registry of a running thinkyeval serve. A TOOL or AGENT is an id or a name.
The token is THINKYEVAL_ADMIN_TOKEN or, if that is not set, THINKYEVAL_TOKEN.`,
		Example: `  thinkyeval tools register customer.yaml
  thinkyeval tools evaluate crm.get_customer
  thinkyeval tools approve crm.get_customer --version 1`,
		Args: cobra.NoArgs,
		RunE: needSubcommand,
	}
	cmd.PersistentFlags().StringVar(&r.server, "server", "", "the server's `URL` (default $THINKYEVAL_URL, or http://"+defaultServeAddr+")")
	cmd.AddCommand(slices.Concat(r.versionCommands(), r.decisionCommands(), r.assignmentCommands())...)
	cmd.AddCommand(r.agentsCommand(), r.secretsCommand(), r.webhooksCommand())
	return cmd
}

func remoteGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: needSubcommand}
	cmd.AddCommand(commands...)
	return cmd
}

// remoteCommand makes a command that asks the server and shows its answer. The command takes as many arguments as its usage line names.
func remoteCommand[T any](r *remote, use, short string, ask func(args []string) (T, error), show func(T) error) *cobra.Command {
	args := cobra.RangeArgs(strings.Count(use, " ")-strings.Count(use, "["), strings.Count(use, " "))
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		if err := r.connect(cmd); err != nil {
			return err
		}
		answer, err := ask(args)
		switch {
		case err != nil:
			return r.refused(err)
		case r.json:
			err = printJSON(r.app, answer)
		default:
			err = show(answer)
		}
		if err == nil && r.exit != 0 {
			return r.exit
		}
		return err
	}}
}

func (r *remote) connect(cmd *cobra.Command) error {
	r.ctx, r.stdin = cmd.Context(), cmd.InOrStdin()
	r.client = api.Client{
		URL:   cmp.Or(r.server, environment("THINKYEVAL_URL"), defaultServeAddr),
		Token: cmp.Or(environment(tokens.AdminVariable), environment(tokens.Variable)),
	}
	if !strings.Contains(r.client.URL, "://") {
		r.client.URL = "http://" + r.client.URL
	}
	if r.client.Token == "" {
		return fmt.Errorf("there is no token: set %s, or %s", tokens.AdminVariable, tokens.Variable)
	}
	return nil
}

// refused prints the server's refusal and exits with 1. A request that was wrong in itself is bad usage, so its error is passed on.
func (r *remote) refused(err error) error {
	refusal, ok := errors.AsType[*registry.Error](err)
	if !ok || slices.Contains([]registry.Code{registry.Invalid, registry.TooLarge, registry.Unauthorized, registry.NotFound}, refusal.Code) {
		return err
	}
	r.note("%v", err)
	return exitCode(exitFailed)
}

func remoteGet[T any](r *remote, path string) (T, error) {
	return api.Send[T](r.ctx, r.client, http.MethodGet, path, nil)
}

func remotePost[Out, In any](r *remote, path string, in In) (Out, error) {
	return api.Send[Out](r.ctx, r.client, http.MethodPost, path, in)
}

// remoteList makes a command that prints a whole list as a table. The path that
// its arguments give may carry a query.
func remoteList[T any](r *remote, use, short string, path func(args []string) string, header []string, row func(T) []string) *cobra.Command {
	return remoteCommand(r, use, short, func(args []string) (registry.Page[T], error) {
		items, err := api.List[T](r.ctx, r.client, path(args))
		return registry.Page[T]{Data: items}, err
	}, func(p registry.Page[T]) error { return printRows(r.app, header, p.Data, row) })
}

func printRows[T any](a *app, header []string, items []T, row func(T) []string) error {
	if len(items) == 0 {
		a.say("none")
		return nil
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return terminal.Table(a.stdout, header, rows)
}

// routeOf fills a route with a command's arguments.
func routeOf(route string) func(args []string) string {
	return func(args []string) string { return api.Path(route, args...) }
}

func withQuery(path, key, value string) string { return path + "?" + url.Values{key: {value}}.Encode() }

type removal struct {
	Removed string `json:"removed"`
}

func (r *remote) removeCommand(use, short string, path func(args []string) string) *cobra.Command {
	return remoteCommand(r, use, short, func(args []string) (removal, error) {
		_, err := api.Send[struct{}](r.ctx, r.client, http.MethodDelete, path(args), nil)
		return removal{args[len(args)-1]}, err
	}, func(done removal) error { return r.tell("removed %s", done.Removed) })
}

// tell prints one line, even if a name in it holds a line break.
func (r *remote) tell(format string, args ...any) error {
	r.say("%s", terminal.Line(fmt.Sprintf(format, args...)))
	return nil
}

// readBody reads a YAML or JSON file, or stdin for "-", as JSON.
func (r *remote) readBody(path string) (workspace.JSON, error) {
	data, err := readInput(path, r.stdin)
	if err != nil {
		return nil, err
	}
	root, err := document.Parse(path, data)
	if err != nil {
		return nil, err
	}
	return root.AppendJSON(nil), nil
}

func required(cmd *cobra.Command, flag string) *cobra.Command {
	_ = cmd.MarkFlagRequired(flag) // it fails only for a flag that does not exist
	return cmd
}
