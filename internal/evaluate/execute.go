package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
)

// execute plays the plan on top of the samples of the earlier runs, and stores the run.
func (j *job) execute(ctx context.Context, earlier []*runs.Run) (*result.Result, error) {
	inputs, err := j.inputs()
	if err != nil {
		return nil, err
	}
	request, err := json.Marshal(j.req)
	if err != nil {
		return nil, err
	}
	info := runs.Info{Command: j.req.Command, Shard: j.req.Shard, Request: request, Inputs: inputs}
	if j.opts.Resume {
		info.Resumes = slices.Concat(earlier[0].Resumes, []string{earlier[0].ID})
	}
	run, err := runs.At(j.ws.Dir).Create(info)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	if err := j.startSampler(run, earlier); err != nil {
		return nil, err
	}
	stopListening := j.listen(ctx)
	j.playAll(ctx)
	stopListening()
	res, err := j.finish(run)
	if err != nil {
		return nil, Aborted{err}
	}
	return res, nil
}

func (j *job) finish(run *runs.Run) (*result.Result, error) {
	if err := j.sampler.flush(); err != nil {
		return nil, err
	}
	j.shedGarbage()
	res, err := j.conclude(run)
	if err != nil {
		return nil, err
	}
	if err := j.record(res); err != nil {
		return nil, err
	}
	j.shedGarbage()
	return res, run.Finish(res)
}

// shedGarbage comes before a large run's steps that need big blocks, which the scattered garbage of the last cannot give.
func (j *job) shedGarbage() {
	if j.pieces >= ManyAsks {
		debug.FreeOSMemory()
	}
}

func (j *job) startSampler(run *runs.Run, earlier []*runs.Run) error {
	r := runner.New(runner.Options{Concurrency: j.opts.Concurrency, Budget: j.budget(), NoPriming: j.opts.NoPriming, Host: j.opts.Host})
	j.sampler = &sampler{runner: r, run: run, kinds: j.byName, known: map[string]*known{}, offline: j.merged != nil}
	if j.merged != nil {
		r.Stop(errors.New(cmp.Or(j.merged.stopped, "no shard took the sample")))
	}
	for _, other := range earlier {
		if err := run.Adopt(other); err != nil {
			return err
		}
	}
	outcomes, err := run.Outcomes()
	if err != nil {
		return err
	}
	j.sampler.know(outcomes)
	if err := j.startAttempt(run.ID); err != nil {
		return err
	}
	j.sampler.samples = sqlitedb.NewBatcher(run.Add, r.Stop)
	return nil
}

// budget is the suite's caps, or those of the options. Shards share them.
func (j *job) budget() runner.Budget {
	calls, cost := j.ws.Release.MaxCalls, j.ws.Release.MaxCost
	if j.req.Command == Confusion {
		calls, cost = j.ws.Nightly.MaxCalls, j.ws.Nightly.MaxCost
	}
	n := max(j.shard.Count, 1)
	return runner.Budget{
		MaxCalls:  (cmp.Or(j.opts.MaxCalls, calls) + n - 1) / n,
		MaxCost:   cmp.Or(j.opts.MaxCost, cost) / float64(n),
		NeedsCost: j.opts.MaxCost > 0 && j.opts.MaxCalls == 0 && !j.thinky.endpoint.builtin(),
	}
}

// listen stops the runner at an interrupt, until the function that it returns is called.
func (j *job) listen(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		select {
		case <-j.opts.Interrupt:
			j.sampler.runner.Stop(ErrInterrupted)
		case <-ctx.Done():
			j.sampler.runner.Stop(context.Cause(ctx))
		case <-done:
		}
	}()
	return func() { close(done) }
}

// playAll plays the comparisons first, before the asks can warm a cache for one side only.
func (j *job) playAll(ctx context.Context) {
	for _, c := range j.comparisons {
		j.pieces += len(c.cases)
	}
	for _, b := range j.batches {
		j.pieces += len(b.Asks)
	}
	var comparing errgroup.Group
	comparing.SetLimit(1 + j.opts.Concurrency/16) // one comparison seldom has cases enough for more slots
	for _, c := range j.comparisons {
		comparing.Go(func() error { j.compare(ctx, c); return nil })
	}
	_ = comparing.Wait() // none returns an error
	j.playBatches(ctx)
}

// playBatches plays the asks in the plan's order, so that those which share a
// prefix run together. Near a cap it begins fewer at once, so that it stops at one place in that order.
func (j *job) playBatches(ctx context.Context) {
	// More workers than slots keep the slots busy while some wait for a prefix's first request.
	workers := 3*j.opts.Concurrency - 2
	pieces, done := make(chan func()), make(chan struct{}, workers)
	defer close(pieces)
	for range workers {
		go func() {
			for play := range pieces {
				play()
				j.progress()
				done <- struct{}{}
			}
		}()
	}
	r, active := j.sampler.runner, 0
	for i, b := range j.batches {
		if r.Stopped() != nil && i >= j.replayable {
			break
		}
		j.sampler.run.Reached = i + 1
		for index := range b.Asks {
			for ; active == workers || (active > 0 && !r.HasRoom(active+1)); active-- {
				<-done
			}
			pieces <- func() { j.play(ctx, b, index) }
			active++
		}
	}
	for range active {
		<-done
	}
}

func (j *job) progress() {
	if j.opts.Progress != nil {
		j.opts.Progress(j.pieces)
	}
}
