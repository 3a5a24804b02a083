package drafting

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
	"github.com/thinkyeval/thinkyeval/internal/writer"
)

// Options are the settings of a draft.
type Options struct {
	Concurrency int
	Budget      runner.Budget
	Interrupt   <-chan struct{}   // once it is closed, no request starts
	Progress    func(planned int) // called for each ask that is settled
}

// A Result says what a draft kept and dropped.
type Result struct {
	Kind        string              `json:"kind"`
	Writer      string              `json:"writer"`
	Files       []workspace.NewFile `json:"files"`
	Tools       []Row               `json:"tools"`
	Dropped     []Dropped           `json:"dropped"`
	Faults      []string            `json:"faults"` // why batches were lost
	Interrupted bool                `json:"interrupted"`
	Calls       int                 `json:"calls"`
	CostUSD     *float64            `json:"cost_usd"` // nil if unknown
}

// A Dropped is an ask that the writer wrote and the draft did not keep.
type Dropped struct {
	Ask  string `json:"ask"`
	Tool string `json:"tool"` // the one that it was written for; empty for none
	Why  string `json:"why"`
}

// A candidate is a written ask.
type candidate struct {
	slot
	message
	objection string // empty while there is none
}

var errInterrupted = errors.New("interrupted")

// Do drafts the asks, and writes those that pass every check to a new file. A batch that is lost to a cap, a bad reply
// or the provider is among the Result's Faults, and the others are kept. With an error in writing there is still a Result.
func (p *Plan) Do(ctx context.Context, opts Options) (*Result, error) {
	if err := p.writer.Connect(p.ws.Dir, opts.Concurrency); err != nil {
		return nil, err
	}
	w := writer.Writer{Endpoint: p.writer, Runner: runner.New(runner.Options{Concurrency: opts.Concurrency, Budget: opts.Budget})}
	candidates, faults := p.doBatches(ctx, w, opts)

	res := &Result{Kind: p.kind.Name, Writer: p.writer.Name, Dropped: []Dropped{}, Faults: []string{}}
	res.Calls, res.CostUSD = w.Runner.Spent()
	for _, fault := range faults {
		if fault != nil && !slices.Contains(res.Faults, fault.Error()) {
			res.Faults, res.Interrupted = append(res.Faults, fault.Error()), res.Interrupted || errors.Is(fault, errInterrupted)
		}
	}
	return res, p.keep(candidates, res)
}

// doBatches returns the candidates of the batches that were finished, and each batch's error.
func (p *Plan) doBatches(ctx context.Context, w writer.Writer, opts Options) ([]*candidate, []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-opts.Interrupt:
			w.Runner.Stop(errInterrupted)
		case <-ctx.Done():
		}
	}()
	// Under a cap that may be reached, batches go one by one. Otherwise it could all be spent on asks that are never checked.
	var group errgroup.Group
	group.SetLimit(opts.Concurrency)
	if b := opts.Budget; b.MaxCost > 0 || b.MaxCalls > 0 && b.MaxCalls < 2*writer.Attempts*len(p.batches) {
		group.SetLimit(1)
	}
	planned := 0
	for _, b := range p.batches {
		planned += len(b.slots)
	}
	found, faults := make([][]*candidate, len(p.batches)), make([]error, len(p.batches))
	for i, b := range p.batches {
		group.Go(func() error {
			found[i], faults[i] = p.doBatch(ctx, w, b)
			for range b.slots {
				opts.Progress(planned)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in faults
	return slices.Concat(found...), faults
}

// doBatch has a batch written, and then labelled blind.
func (p *Plan) doBatch(ctx context.Context, w writer.Writer, b *batch) ([]*candidate, error) {
	written, err := writer.Ask(ctx, w, p.writing(b))
	if err != nil {
		return nil, err
	}
	var all, open []*candidate
	for _, m := range written.Messages {
		c := &candidate{slot: b.slots[m.N-1], message: m}
		if all = append(all, c); echoes(m.Text, c.want) {
			c.objection = "leans on the tool's own words"
		} else {
			open = append(open, c)
		}
	}
	if len(open) == 0 {
		return all, nil
	}
	// The asks were requested tool by tool, so their order and their numbers would give the labels away.
	slices.SortStableFunc(open, func(a, b *candidate) int { return slices.Compare(shuffleKey(a.Text), shuffleKey(b.Text)) })
	read := make([]message, len(open))
	for i, c := range open {
		read[i] = message{i + 1, c.Earlier, c.Text}
	}
	labelled, err := writer.Ask(ctx, w, p.labelling(b, read))
	if err != nil {
		return nil, err
	}
	for i, c := range open {
		c.objection = labelled.Labels[i].objection(c.slot)
	}
	return all, nil
}

func shuffleKey(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// keep writes the candidates that have met no objection and repeat no other ask.
func (p *Plan) keep(candidates []*candidate, res *Result) (err error) {
	additions := p.ws.NewAdditions("draft")
	var kept []*workspace.Ask
	for _, c := range candidates {
		if c.objection == "" {
			ask := c.ask(c.message)
			err := additions.Add(p.kind, ask)
			if err == nil {
				kept = append(kept, ask)
				continue
			}
			c.objection = err.Error()
		}
		res.Dropped = append(res.Dropped, Dropped{c.Text, c.want.name(), c.objection})
	}
	res.Tools = p.rows(kept)
	res.Files, err = additions.Write(fmt.Sprintf("Model-written: thinkyeval draft had %q write these asks, and a second, blind call confirmed each label.\n"+
		"Read them, and delete any that your users would not say.", p.writer.Name))
	return err
}
