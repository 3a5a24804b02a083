// Package reword plays asks under other tool descriptions than today's. It is what
// improve and strength share. The workspace is edited in memory, and nothing is written.
package reword

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Bench plays one kind's asks with other descriptions. It can forecast at once, and take samples after Start.
type Bench struct {
	Workspace *workspace.Workspace
	Kind      *turn.Kind
	// Today is the assistant with the descriptions that the workspace has.
	Today *trial.Side
	// Own holds the kind's asks. Rivals holds those of the other kinds, each beside this one. Waived asks are in neither.
	Own, Rivals []Case

	// Runner is set by Start. A writer shares its caps.
	Runner *runner.Runner

	engine  trial.Engine
	memory  trial.Memory
	planned int // pieces of work so far
}

// A Case is an ask, and the staging that it is played in.
type Case struct {
	*trial.Ask
	kind    *turn.Kind
	staging plan.Staging
	excuse  scoring.Excuse // in a comparison
	alone   bool           // it is a set by itself
}

// New returns the Bench of the one kind that an author's Plan selects.
func New(p *gate.Plan) (*Bench, error) {
	name, today := p.Select[0], p.Work.Side
	b := &Bench{Workspace: p.Workspace, Kind: today.Catalog.Kind(name), Today: today}
	switch {
	case b.Kind == nil:
		return nil, fmt.Errorf("%s cannot be read; see `thinkyeval review %[1]s`", name)
	case len(b.Kind.Tools) == 0:
		return nil, fmt.Errorf("%s has no tools", name)
	case today.Deployed:
		return nil, fmt.Errorf("%s is a deployed assistant, which uses its own descriptions: name its model with --model", today.Endpoint.Name)
	}
	// An ask is in a second batch if its own scene does not bind the kind's tools. Only that batch
	// shows the model the descriptions, so its staging replaces the first.
	stagings := map[*workspace.Ask]plan.Staging{}
	for _, batch := range p.Work.Examinations[0].Batches {
		for _, ask := range batch.Asks {
			if !batch.Confirm { // such a batch adds a rival
				stagings[ask] = batch.Staging
			}
		}
	}
	for _, k := range today.Catalog.Kinds {
		for _, written := range k.Asks {
			switch ask := p.Work.Asks[written]; {
			case ask.Waived:
			case k == b.Kind:
				b.Own = append(b.Own, Case{Ask: ask, kind: k, staging: stagings[written]})
			case !slices.Contains(ask.Excused, name):
				b.Rivals = append(b.Rivals, Case{Ask: ask, kind: k, staging: plan.Staging{Beside: true, Rivals: []string{name}}})
			}
		}
	}
	return b, nil
}

// Start lets the Bench take samples. Progress, if it is not nil, is told that one more of the pieces of work planned so far is done.
func (b *Bench) Start(r *runner.Runner, concurrency int, progress func(planned int)) {
	b.Runner, b.engine = r, trial.Engine{Sampler: trial.NewSampler(r, &b.memory, "memory"), Concurrency: concurrency}
	if progress != nil {
		b.engine.Progress = func() { progress(b.planned) }
	}
}

// edited returns a copy of the workspace in which these tools replace those of the same names.
func (b *Bench) edited(tools []workspace.Tool) *workspace.Workspace {
	ws := *b.Workspace
	ws.Kinds = slices.Clone(ws.Kinds)
	for _, t := range tools {
		owner := b.Today.Catalog.Tool(b.Kind.Name, t.Name).Kind.Name
		i := slices.IndexFunc(ws.Kinds, func(k *workspace.Kind) bool { return k.Name == owner })
		k := *ws.Kinds[i]
		c := k.Contribution
		c.Tools = slices.Clone(c.Tools)
		c.Tools[slices.IndexFunc(c.Tools, func(old workspace.Tool) bool { return old.Name == t.Name })] = t
		k.SetContribution(c)
		ws.Kinds[i] = &k
	}
	return &ws
}

// With returns the assistant with these tools in place of those of the same names, whatever the
// review would say of them. It keeps today's scenes, so that the tools are all that differs.
func (b *Bench) With(tools ...workspace.Tool) *trial.Side {
	ws, accepted := b.edited(tools), func(kind string) bool { return b.Today.Catalog.Kind(kind).Accepted }
	side := trial.NewSide(turn.Thinky(ws.Platform.Assistant, turn.NewCatalog(ws, accepted, true)), b.Today.Endpoint)
	side.Planner = b.Today.Planner
	return side
}

// Refusal says why the review would refuse this wording of one of the kind's tools. It is empty if it would not.
func (b *Bench) Refusal(tool workspace.Tool) string {
	for _, r := range review.Against(b.edited([]workspace.Tool{tool}), b.Today.Endpoint.Config) {
		for _, refusal := range r.Refusals {
			if r.Kind == b.Kind.Name && refusal.Tool == tool.Name {
				return refusal.Reason
			}
		}
	}
	return ""
}

// Sample brings each case to n samples on one side, counting those that it has there already.
// The error, here and below, says why a sample could not be had.
func (b *Bench) Sample(ctx context.Context, side *trial.Side, cases []Case, n int) ([]*trial.Finding, error) {
	return b.screen(ctx, side, cases, func(Case) scoring.Walk { return scoring.Walk{Min: n, Max: n} })
}

// Failing returns the ids of the cases that are under their floors on one side. A critical one need fail only once.
func (b *Bench) Failing(ctx context.Context, side *trial.Side, cases []Case) (ids []string, _ error) {
	findings, err := b.screen(ctx, side, cases, func(c Case) scoring.Walk {
		floor := cmp.Or(c.MinPassRate, workspace.AskFloor)
		clean := scoring.SamplesForFloor(2, floor)
		return scoring.Walk{Floor: floor, Clean: clean, Up: 3, Down: 4, Max: 10 * clean, Critical: c.Critical}
	})
	for _, f := range findings {
		if f.Floor == scoring.Fail {
			ids = append(ids, f.Ask.ID)
		}
	}
	return ids, err
}

// screen samples each case until its sequential test is decided.
func (b *Bench) screen(ctx context.Context, side *trial.Side, cases []Case, walk func(Case) scoring.Walk) ([]*trial.Finding, error) {
	w := &trial.Work{Side: side, Asks: map[*workspace.Ask]*trial.Ask{}}
	for _, c := range cases {
		batch := c.batch()
		batch.Floor = func(*trial.Ask) scoring.Walk { return walk(c) }
		w.Asks[c.Ask.Ask], w.Screens = c.Ask, append(w.Screens, batch)
	}
	found, findings := b.do(ctx, w), make([]*trial.Finding, len(cases))
	if err := b.rejection(); err != nil {
		return nil, err
	}
	for i, batch := range w.Screens {
		if played := found.Scenes[batch]; played != nil {
			findings[i] = played[0]
		}
		if f := findings[i]; f == nil {
			return nil, b.Runner.Stopped()
		} else if f.Stuck != "" {
			return nil, cmp.Or(b.Runner.Stopped(), errors.New(f.Stuck))
		}
	}
	return findings, nil
}

// Compare makes the paired test of two sides, on samples that were taken for nothing else. Set gives each case's set.
func (b *Bench) Compare(ctx context.Context, c *trial.Comparison, cases []Case, set func(Case) string) (*trial.Compared, error) {
	for _, cs := range cases {
		scene := b.scene(cs)
		c.Cases = append(c.Cases, &trial.Case{Set: set(cs), ID: cs.kind.Name + "/" + cs.ID, Ask: cs.Ask, Scenes: [2]turn.Scene{scene, scene}, Scoring: trial.Scoring{Excuse: cs.excuse}})
	}
	compared := b.do(ctx, &trial.Work{Comparisons: []*trial.Comparison{c}}).Comparisons[c]
	if err := b.rejection(); err != nil {
		return nil, err
	}
	if stuck := compared.Stuck(); stuck != nil && compared.Verdict() == scoring.Undecided {
		return nil, cmp.Or(b.Runner.Stopped(), errors.New(stuck.Stuck))
	}
	return compared, nil
}

func (b *Bench) do(ctx context.Context, w *trial.Work) *trial.Findings {
	b.planned += w.Pieces()
	return b.engine.Do(ctx, w)
}

// rejection returns the provider's rejection of a tool, if that ended the last work. Other wordings can still be tried.
func (b *Bench) rejection() error {
	if rejected := b.engine.Sampler.TakeRejected(); rejected != nil {
		return rejected
	}
	return nil
}

func (c Case) batch() *trial.Batch {
	return &trial.Batch{Batch: plan.Batch{Kind: c.kind, Asks: []*workspace.Ask{c.Ask.Ask}, Staging: c.staging}}
}

func (b *Bench) scene(c Case) turn.Scene { return (&trial.Work{Side: b.Today}).Scene(c.batch(), c.Ask) }

// Transcript returns the steps of the sample that had this outcome.
func (b *Bench) Transcript(o *scoring.Outcome) []scoring.Step {
	samples := b.memory.Samples(o.Trial)
	return samples[slices.IndexFunc(samples, func(s scoring.Sample) bool { return s.Outcome.ID == o.ID })].Steps
}

// Partition returns the cases that pass a test, and then the others.
func Partition(cases []Case, test func(Case) bool) (in, out []Case) {
	for _, c := range cases {
		if test(c) {
			in = append(in, c)
		} else {
			out = append(out, c)
		}
	}
	return in, out
}
