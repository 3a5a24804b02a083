// Package evaluate wires a run together. It opens the models, the ledger and the run's
// file, has package gate make a plan and package trial do its work, and stores what came of it.
package evaluate

import (
	"context"
	"errors"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The commands that make a run.
const (
	Run       = "run"
	Gate      = "gate"
	Confusion = "confusion"
	Compare   = "compare"
	candidate = "evaluate"
)

// preview is planned as Run is, but only to show a turn.
const preview = "turn"

// A Request is what a run is asked to do. It is stored with the run, so that
// resuming and merging plan the same work.
type Request struct {
	Command string   `json:"command"`
	Select  []string `json:"select,omitempty"` // KIND or KIND/ASK; empty for every kind
	Tags    []string `json:"tags,omitempty"`
	Model   string   `json:"model,omitempty"` // replaces the assistant's
	Shard   string   `json:"shard,omitempty"`
	Force   bool     `json:"force,omitempty"`

	gate.Authoring
	Rotation *gate.Rotation `json:"rotation,omitempty"`
	Variant  *gate.Variant  `json:"variant,omitempty"`
	Against  string         `json:"against,omitempty"` // a git ref or a folder
}

// Options are the settings that change how a run goes, and not what it finds.
type Options struct {
	Model       string // for Candidate; a Request names its own
	BaseURL     string
	Concurrency int
	MaxCalls    int // replaces the suite's, if not 0
	MaxCost     float64
	NoPriming   bool
	Host        runner.Host

	// Resume carries on the latest run of the same command. Reuse is a run
	// whose samples stand wherever their trial has not changed.
	Resume bool
	Reuse  string

	// Interrupt, once closed, lets the samples in flight finish and starts no other.
	Interrupt <-chan struct{}
	// Progress is told, from many goroutines, that one of so many pieces of work is done.
	Progress func(planned int)
}

// DefaultConcurrency is how many requests are in flight unless told otherwise.
const DefaultConcurrency = 8

// ErrInterrupted is why a run stopped if Options.Interrupt stopped it.
var ErrInterrupted = errors.New("interrupted")

// An Aborted is an error after the run began, such as a full disk. Any other
// error from this package means that no model was called.
type Aborted struct{ error }

func (a Aborted) Unwrap() error { return a.error }

// Do carries out a Request, stores the run and returns what it found.
// If that could not be stored, it returns both the Result and an Aborted.
func Do(ctx context.Context, ws *workspace.Workspace, req Request, opts Options) (*result.Result, error) {
	earlier, err := openEarlier(ws, &req, opts)
	if err != nil {
		return nil, err
	}
	defer func() { closeAll(earlier) }()
	s, err := open(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	switch {
	case opts.Resume:
		err = s.canResume(earlier[0])
	case s.plan.Unidentified() != "":
		return s.execute(ctx, nil)
	case earlier == nil:
		earlier, err = s.unrecorded()
	}
	if err != nil {
		return nil, err
	}
	return s.execute(ctx, earlier)
}

// Plan says what Do would do. It calls no model, needs no key and writes nothing.
func Plan(ws *workspace.Workspace, req Request, opts Options) (*gate.Forecast, error) {
	s, err := open(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	f := s.plan.Forecast()
	f.Command = req.Command
	return f, nil
}

// Check looks the selected kinds up in the ledger. It calls no model and needs no key.
func Check(ws *workspace.Workspace, req Request, opts Options) ([]gate.Standing, error) {
	req.Command = Gate
	s, err := open(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return s.plan.Standings(), nil
}

// Turn builds the turn that `run` would send for the one ask that req selects. It calls no model.
func Turn(ws *workspace.Workspace, req Request, opts Options) (*turn.Turn, *workspace.Ask, error) {
	if req.Command = preview; req.Model == "" && ws.Platform.Assistant.Model == "" {
		req.Model = workspace.Builtin
	}
	s, err := open(ws, req, opts)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	return s.plan.Turn()
}

// Candidate evaluates one kind that is not part of the workspace's releases
// yet: its review, its asks, and its meetings with every accepted kind. It
// answers for any confusion, and the ledger is neither read nor written.
func Candidate(ctx context.Context, ws *workspace.Workspace, kind string, opts Options) (*result.Result, error) {
	return Do(ctx, ws, Request{Command: candidate, Select: []string{kind}, Model: opts.Model}, opts)
}
