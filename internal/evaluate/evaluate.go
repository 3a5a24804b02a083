// Package evaluate takes a workspace to a Result. Run, gate, confusion and
// compare are four plans over one runner.
//
// Every decision is a function of the samples of a trial, wherever they came
// from. Pooling attempts, resuming, watching and merging shards are therefore
// one mechanism: the plan is played again, and a model is called only for samples that are not there yet.
package evaluate

import (
	"context"
	"errors"
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The commands that make a run.
const (
	Run       = "run"
	Gate      = "gate"
	Confusion = "confusion"
	Compare   = "compare"
	candidate = "evaluate"
	check     = "check"
)

// A Request is what a run is asked to do. It is stored with the run, so that
// resuming and merging plan the same work.
type Request struct {
	Command string   `json:"command"`
	Select  []string `json:"select,omitempty"` // KIND or KIND/ASK; empty for every kind
	Tags    []string `json:"tags,omitempty"`
	Model   string   `json:"model,omitempty"` // replaces the assistant's
	Shard   string   `json:"shard,omitempty"`
	Force   bool     `json:"force,omitempty"`

	Ask     *workspace.Ask `json:"ask,omitempty"` // runs in place of the selected kind's asks
	Staging plan.Staging   `json:"staging,omitzero"`
	Samples int            `json:"samples,omitempty"` // a fixed number for each ask
	BindAll bool           `json:"bind_all,omitempty"`

	Rotation *Rotation `json:"rotation,omitempty"`
	Variant  *Variant  `json:"variant,omitempty"`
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

// ManyAsks is the size from which a run is worth some processor time to keep its memory down.
const ManyAsks = 25_000

// ErrInterrupted is why a run stopped if Options.Interrupt stopped it.
var ErrInterrupted = errors.New("interrupted")

// An Aborted is an error after the run began, such as a full disk. Any other
// error from this package means that no model was called.
type Aborted struct{ error }

func (a Aborted) Unwrap() error { return a.error }

// Do carries out a Request, stores the run and returns what it found.
func Do(ctx context.Context, ws *workspace.Workspace, req Request, opts Options) (*result.Result, error) {
	earlier, err := openEarlier(ws, &req, opts)
	if err != nil {
		return nil, err
	}
	defer func() { closeAll(earlier) }()
	j, err := newJob(ws, req, opts)
	if err != nil {
		return nil, err
	}
	defer j.close()
	if opts.Resume {
		if err := j.canResume(earlier[0]); err != nil {
			return nil, fmt.Errorf("cannot resume: %w; run it again without --resume", err)
		}
	}
	if earlier == nil {
		if earlier, err = j.unmerged(); err != nil {
			return nil, err
		}
	}
	if err := j.connect(); err != nil {
		return nil, err
	}
	return j.execute(ctx, earlier)
}

// Candidate evaluates one kind that is not part of the workspace's releases
// yet: its review, its asks, and its meetings with every accepted kind. It
// answers for any confusion, and the ledger is neither read nor written.
func Candidate(ctx context.Context, ws *workspace.Workspace, kind string, opts Options) (*result.Result, error) {
	return Do(ctx, ws, Request{Command: candidate, Select: []string{kind}, Model: opts.Model}, opts)
}
