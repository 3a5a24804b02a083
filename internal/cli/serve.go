package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/registry/outbound"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	defaultServeAddr   = "127.0.0.1:8720"
	secretsKeyVariable = "THINKYEVAL_SECRETS_KEY"
	minHealthEvery     = 10 * time.Millisecond
)

type serving struct {
	*running
	addr, db     string
	allowPrivate bool
	healthEvery  time.Duration
	callTimeout  time.Duration
}

func (a *app) serveCommand() *cobra.Command {
	s := &serving{running: a.running("serve")}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the registry of external tools",
		Long: `Serve the API through which outside systems register tools, admins evaluate and approve them,
and agents call them. /openapi.json describes it, and thinkyeval tools speaks it.

THINKYEVAL_ADMIN_TOKEN must be set. THINKYEVAL_TOKEN and THINKYEVAL_TOKEN_<NAME> are for
registrants and agents. Secrets are encrypted under THINKYEVAL_SECRETS_KEY, or else the admin token.`,
		Example: `  THINKYEVAL_ADMIN_TOKEN=... thinkyeval serve
  thinkyeval serve --addr 127.0.0.1:0 --allow-private --health-every 1s    for endpoints on this machine`,
		Args: cobra.NoArgs,
		RunE: s.serve,
	}
	s.modelFlags(cmd)
	f := cmd.Flags()
	f.StringVar(&s.addr, "addr", defaultServeAddr, "listen on this `HOST:PORT`; port 0 picks a free one")
	f.StringVar(&s.db, "db", "", "the registry's `file` (default results/registry.db in the workspace)")
	f.BoolVar(&s.allowPrivate, "allow-private", false, "let endpoints and webhooks be on private, loopback and link-local addresses")
	f.DurationVar(&s.healthEvery, "health-every", 30*time.Second, "how often each endpoint is checked")
	f.DurationVar(&s.callTimeout, "call-timeout", 30*time.Second, "how long an endpoint may take over a call")
	f.IntVar(&s.opts.Concurrency, "concurrency", evaluate.DefaultConcurrency, "how many requests an evaluation may have in flight")
	f.IntVar(&s.opts.MaxCalls, "max-calls", 2000, "stop an evaluation after this many requests")
	f.Float64Var(&s.opts.MaxCost, "max-cost", 1, "stop an evaluation after this many US `dollars`, if the model has a price")
	return cmd
}

func (s *serving) check(cmd *cobra.Command) error {
	switch {
	case s.healthEvery < minHealthEvery:
		return fmt.Errorf("--health-every must be at least %s", minHealthEvery)
	case s.callTimeout <= 0:
		return errors.New("--call-timeout must be above 0")
	case environment(tokens.AdminVariable) == "":
		return fmt.Errorf("%s is not set; set it to a long random text, such as the output of: openssl rand -hex 32", tokens.AdminVariable)
	}
	return s.checkFlags(cmd)
}

// environment drops the line end that a variable filled from a file often has.
func environment(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }

func (s *serving) serve(cmd *cobra.Command, _ []string) error {
	if err := s.check(cmd); err != nil {
		return err
	}
	set, err := tokens.FromEnv(os.Environ())
	if err != nil {
		return err
	}
	listener, err := s.listen(s.addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	store, err := registry.Open(cmp.Or(s.db, registry.DefaultPath(s.dir)), cmp.Or(environment(secretsKeyVariable), environment(tokens.AdminVariable)))
	if err != nil {
		return err
	}
	return errors.Join(s.answer(cmd.Context(), listener, store, set), store.Close())
}

func (s *serving) answer(ctx context.Context, listener net.Listener, store *registry.Store, set *tokens.Set) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	if err := store.Claim(ctx); err != nil {
		return err
	}
	if err := s.warnOfUnreadableSecrets(store); err != nil {
		return err
	}
	if err := s.announce(listener.Addr()); err != nil {
		return err
	}
	return api.Serve(ctx, listener, api.Config{
		Store: store, Tokens: set, Network: outbound.System(s.allowPrivate),
		Log:         slog.New(slog.NewTextHandler(s.stderr, nil)),
		CallTimeout: s.callTimeout, HealthEvery: s.healthEvery,
		Load: s.loadFiles, Evaluate: s.candidate,
	})
}

// warnOfUnreadableSecrets does not stop the server, since an admin mends them through it.
func (s *serving) warnOfUnreadableSecrets(store *registry.Store) error {
	const mostNamed = 5
	names, err := store.UnreadableSecrets()
	if err != nil || len(names) == 0 {
		return err
	}
	count := words.Counted(len(names), "secret")
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "...")
	}
	s.note("warning: cannot read %s (%s), stored under another %s or admin token. Calls and webhooks that need one fail "+
		"until you give the earlier key to `thinkyeval tools secrets rekey`.", count, strings.Join(names, ", "), secretsKeyVariable)
	return nil
}

func (s *serving) announce(addr net.Addr) error {
	url := "http://" + addr.String()
	if s.json {
		return printJSON(s.app, map[string]string{"url": url})
	}
	s.say("listening on %s", url)
	return nil
}

// loadFiles loads the workspace for one request, and closes what that opened.
// So no tool of the platform's is run for real on a registrant's asks.
func (s *serving) loadFiles(ctx context.Context) (*workspace.Workspace, error) {
	a := &app{dir: s.dir, stdout: s.stdout, stderr: s.stderr}
	ws, err := a.load(ctx)
	for _, c := range a.closers {
		_ = c.Close() // the workspace has been read
	}
	if err == nil {
		s.adoptModel(&ws.Platform)
	}
	return ws, err
}

// adoptModel gives the assistant the model that the flags choose, so that an evaluation on one model does not count for another.
func (s *serving) adoptModel(p *workspace.Platform) {
	if e, err := endpoint.Find(*p, cmp.Or(s.req.Model, p.Assistant.Model), s.opts.BaseURL); err == nil { // an evaluation reports the error
		models := map[string]workspace.Model{}
		maps.Copy(models, p.Models)
		p.Assistant.Model, p.Models, models[e.Name] = e.Name, models, e.Config
	}
}

func (s *serving) candidate(ctx context.Context, ws *workspace.Workspace, kind string) (*result.Result, error) {
	opts := s.opts
	opts.Model = s.req.Model
	return evaluate.Candidate(ctx, ws, kind, opts)
}
