package evaluate

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A command is how one sort of Request is wired.
type command struct {
	plan func(*session) (*gate.Plan, error)
	// overrules is the type of ledger event that the command's old samples could wrongly undo, if a run were resumed after
	// such an event. It is empty if the command uses no ledger.
	overrules versions.Type
	// keepsSamples has it carry on a run whose samples never reached the ledger.
	keepsSamples bool
	// needsRealModel refuses the built-in model in CI unless it is asked for by name.
	needsRealModel bool
	// nightly gives it the nightly suite's caps, and not the release suite's.
	nightly bool
}

func commandOf(req Request) command {
	switch req.Command {
	case Gate:
		return command{overrules: versions.Withdrawn, keepsSamples: true, needsRealModel: true,
			plan: func(s *session) (*gate.Plan, error) { return gate.Release(s.input, s.req.Force) }}
	case Confusion:
		return command{overrules: versions.Passed, nightly: true, needsRealModel: true, plan: (*session).planNight}
	case Compare:
		if req.Against != "" {
			return command{needsRealModel: true, plan: (*session).planAgainst}
		}
		return command{plan: func(s *session) (*gate.Plan, error) { return gate.Compare(s.input, s.req.Variant) }}
	case candidate:
		return command{plan: func(s *session) (*gate.Plan, error) { return gate.Candidate(s.input) }}
	}
	return command{needsRealModel: req.Command != preview, plan: func(s *session) (*gate.Plan, error) { return gate.Author(s.input, s.req.Authoring) }}
}

// A session is one Request with its plan, and the models and the ledger that it has open.
type session struct {
	req     Request
	opts    Options
	command command

	input     gate.Input
	plan      *gate.Plan
	endpoints map[string]*endpoint.Endpoint
	ledger    *versions.Ledger // nil for the commands that use none

	begun  int     // how many of the plan's screens earlier runs began
	merged *merged // nil unless this session joins shards
}

// open reads the ledger and makes the plan. It calls no model, needs no key and writes nothing.
func open(ws *workspace.Workspace, req Request, opts Options) (*session, error) {
	opts.Concurrency = cmp.Or(opts.Concurrency, DefaultConcurrency)
	s := &session{req: req, opts: opts, command: commandOf(req), endpoints: map[string]*endpoint.Endpoint{}}
	s.input = gate.Input{
		Workspace: ws, Model: cmp.Or(req.Model, ws.Platform.Assistant.Model), Find: s.find,
		Select: req.Select, Tags: req.Tags, Rejected: map[string]review.Finding{},
	}
	var err error
	if s.input.Shard, err = plan.ParseShard(req.Shard); err != nil {
		return nil, err
	}
	if s.command.overrules != "" {
		if s.ledger, err = versions.Open(versions.Path(ws.Dir)); err != nil {
			return nil, err
		}
		s.input.History, err = s.ledger.History()
	}
	if err == nil {
		err = s.replan()
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// replan makes the plan from the input as it now is.
func (s *session) replan() error {
	p, err := s.command.plan(s)
	if err != nil {
		return err
	}
	if s.plan != nil {
		err = s.plan.Close()
	}
	s.plan, s.req.Rotation = p, p.Rotation()
	// A release must not rest on the word matcher because nobody set a model.
	if s.command.needsRealModel && os.Getenv("CI") != "" && s.endpoints[workspace.Builtin] != nil && s.req.Model != workspace.Builtin {
		return errors.New("CI is set and the model is builtin, which is not a language model: name a real one in thinkyeval.yaml or with --model, or give --model builtin")
	}
	return err
}

func (s *session) planNight() (*gate.Plan, error) {
	n := gate.Nightly{Budget: s.budget(1), Rotation: s.req.Rotation}
	e, err := s.find(s.input.Model)
	if err == nil { // otherwise the plan says what is wrong
		if n.Earlier, err = s.ledger.Summaries(versions.OfModel(e.Config).ModelID(), gate.DriftNights); err != nil {
			return nil, err
		}
	}
	return gate.Night(s.input, n)
}

// find returns the one Endpoint of a name.
func (s *session) find(name string) (*endpoint.Endpoint, error) {
	if e := s.endpoints[name]; e != nil {
		return e, nil
	}
	baseURL := ""
	if _, listed := s.input.Workspace.Platform.Models[name]; name == s.input.Model || !listed && name != workspace.Builtin {
		baseURL = s.opts.BaseURL
	}
	e, err := endpoint.Find(s.input.Workspace.Platform, name, baseURL)
	if err == nil {
		s.endpoints[name] = e
	}
	return e, err
}

// nightReserve is the share of a night's budget that is kept for following up misses.
const nightReserve = 0.1

// budget returns one shard's share of the caps: those in the options, or else the suite's.
func (s *session) budget(shards int) runner.Budget {
	ws := s.input.Workspace
	calls, cost := ws.Release.MaxCalls, ws.Release.MaxCost
	if s.command.nightly {
		calls, cost = ws.Nightly.MaxCalls, ws.Nightly.MaxCost
	}
	b := runner.Budget{MaxCalls: (cmp.Or(s.opts.MaxCalls, calls) + shards - 1) / shards, MaxCost: cmp.Or(s.opts.MaxCost, cost) / float64(shards)}
	b.NeedsCost = b.MaxCalls == 0 && s.input.Model != workspace.Builtin
	if s.command.nightly && (calls > 0 || cost > 0) && s.opts.MaxCalls == 0 && s.opts.MaxCost == 0 {
		b.Reserve = nightReserve
	}
	return b
}

func (s *session) close() error {
	var errs []error
	for _, e := range s.endpoints {
		errs = append(errs, e.Close())
	}
	if s.plan != nil {
		errs = append(errs, s.plan.Close())
	}
	if s.ledger != nil {
		errs = append(errs, s.ledger.Close())
	}
	return errors.Join(errs...)
}

// commandLine writes a thinkyeval command, for this workspace and model, that a shell reads back as it is.
func (s *session) commandLine(args ...string) string {
	if dir := s.input.Workspace.Dir; dir != "." {
		args = append([]string{"-C", dir}, args...)
	}
	if s.req.Model != "" {
		args = append(args, "--model", s.req.Model)
	}
	line := "thinkyeval"
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	if s.opts.BaseURL != "" { // it may hold a key, so it is never stored
		line += " --base-url URL"
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./,:=@+-]+$`)
