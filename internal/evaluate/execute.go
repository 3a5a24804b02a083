package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An execution is a session's run in progress.
type execution struct {
	*session
	run     *runs.Run
	runner  *runner.Runner
	store   *sqlitedb.Batcher[*scoring.Sample]
	sampler *trial.Sampler
	events  []versions.Event // what was learnt of the model on the way
	swapped []string         // the names of the models that stopped answering
	adopted []string         // the earlier runs whose samples it starts from
}

// execute does the plan's work on top of the samples of the earlier runs, and stores the run.
func (s *session) execute(ctx context.Context, earlier []*runs.Run) (*result.Result, error) {
	if err := s.connect(); err != nil {
		return nil, err
	}
	run, err := s.createRun(earlier)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	x := &execution{session: s, run: run}
	if err := x.start(earlier); err != nil {
		return nil, err
	}
	stopListening := x.listen(ctx)
	found, err := x.work(ctx)
	stopListening()
	stored := x.store.Close()
	if err != nil {
		return nil, Aborted{err}
	}
	x.freeMemory()
	res, recorded := x.conclude(found)
	x.sampler = nil // the Result has all that is needed of the samples
	x.freeMemory()
	if stored == nil {
		stored = run.Finish(res)
	}
	if stored != nil {
		stored = fmt.Errorf("the run could not be stored in %s: %w", run.Path, stored)
	}
	if err := errors.Join(recorded, stored); err != nil {
		return res, Aborted{err}
	}
	return res, nil
}

func (s *session) connect() error {
	if s.merged != nil {
		return nil
	}
	return s.plan.Connect(s.opts.Concurrency)
}

func (s *session) createRun(earlier []*runs.Run) (*runs.Run, error) {
	info := runs.Info{Command: s.req.Command, Shard: s.req.Shard}
	if s.opts.Resume {
		info.Resumes = slices.Concat(earlier[0].Resumes, []string{earlier[0].ID})
	}
	var err error
	if info.Inputs, err = s.inputs(info.Resumes...); err != nil {
		return nil, err
	}
	if info.Request, err = json.Marshal(s.req); err != nil {
		return nil, err
	}
	return runs.At(s.input.Workspace.Dir).Create(info)
}

// writesLedger is false for a shard: only merge, which sees the whole, may write.
func (s *session) writesLedger() bool { return s.ledger != nil && s.req.Shard == "" }

func (x *execution) start(earlier []*runs.Run) error {
	for _, other := range earlier {
		if err := x.run.Adopt(other); err != nil {
			return err
		}
		x.adopted = append(x.adopted, other.ID)
	}
	known, err := x.run.Outcomes()
	if err != nil {
		return err
	}
	if x.writesLedger() {
		if err := x.ledger.Create(); err != nil {
			return err
		}
		if err := x.ledger.Record(x.plan.Forcing(x.run.ID)); err != nil {
			return err
		}
	}
	x.runner = runner.New(runner.Options{
		Concurrency: x.opts.Concurrency, Budget: x.budget(max(x.input.Shard.Count, 1)), NoPriming: x.opts.NoPriming, Host: x.opts.Host,
	})
	if x.merged != nil {
		x.runner.Stop(cmp.Or(x.merged.stopped, errNotInShards))
	}
	x.store = sqlitedb.NewBatcher(x.run.Add, x.runner.Stop)
	x.sampler = trial.NewSampler(x.runner, x.store, x.run.ID)
	x.sampler.Know(known)
	return nil
}

var errNotInShards = errors.New("no shard has a sample that still counts; run the shards again")

// listen stops the runner at an interrupt, until the function that it returns is called.
func (x *execution) listen(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		select {
		case <-x.opts.Interrupt:
			x.runner.Stop(ErrInterrupted)
		case <-ctx.Done():
			x.runner.Stop(context.Cause(ctx))
		case <-done:
		}
	}()
	return func() { close(done) }
}

// work has the engine do the plan's work. If the replies show that the plan rested on
// something untrue, it is made anew, and the samples so far count wherever they still fit.
func (x *execution) work(ctx context.Context) (*trial.Findings, error) {
	for {
		engine, pieces := trial.Engine{Sampler: x.sampler, Concurrency: x.opts.Concurrency}, x.plan.Work.Pieces()
		if x.opts.Progress != nil {
			engine.Progress = func() { x.opts.Progress(pieces) }
		}
		if x.plan.Work.Begun = x.begun; x.merged != nil {
			x.plan.Work.Begun = x.plan.ScreensBegun(x.merged.reached)
		}
		found := engine.Do(ctx, x.plan.Work)
		if swapped, rejection, answerer := x.forgetSwapped(), x.learnRejection(), x.learnAnswerer(); !swapped && !rejection && !answerer {
			return found, nil
		}
		x.begun = found.Begun
		if err := x.replan(); err != nil {
			return nil, err
		}
		if err := x.connect(); err != nil {
			return nil, err
		}
	}
}

// forgetSwapped drops the samples of a model that no longer answers, and reports whether there were any.
func (x *execution) forgetSwapped() bool {
	swapped := x.sampler.ForgetSwapped(func(e *endpoint.Endpoint, name string) bool { return x.ledger != nil && x.plan.IsNewName(e, name) })
	x.swapped = append(x.swapped, swapped...)
	return len(swapped) > 0
}

// learnRejection refuses the kind whose tool the provider has rejected, and reports whether there was one.
func (x *execution) learnRejection() bool {
	rejected := x.sampler.TakeRejected()
	if rejected == nil {
		return false
	}
	kind, refusal := x.plan.Refusal(rejected)
	if kind == "" { // a core tool or a baseline's, which no run can do without
		x.runner.Stop(rejected)
		return false
	}
	x.input.Rejected[kind] = refusal
	return true
}

// learnAnswerer notes the model names in the replies. It reports whether a new name makes the ledger's evidence
// unusable, so that the plan must be made again.
func (x *execution) learnAnswerer() bool {
	if x.ledger == nil {
		return false
	}
	e := x.plan.Answerer(x.run.ID, x.sampler.Answered(x.plan.Work.Side.Endpoint))
	if e == nil {
		return false
	}
	voids := x.plan.RestsOnHistory()
	x.events, x.input.History = []versions.Event{*e}, x.input.History.With(*e)
	x.plan.Learn(*e)
	x.sampler.ForgetEarlier()
	return voids
}

// conclude decides, and writes to the ledger. It returns a Result even if that fails.
func (x *execution) conclude(found *trial.Findings) (*result.Result, error) {
	stopped := x.runner.Stopped()
	if errors.Is(stopped, errNotInShards) {
		stopped = nil
	}
	d := x.plan.Decide(x.run.ID, found, stopped)
	res := x.describe(d)
	x.run.Reached = found.Begun
	if !x.writesLedger() {
		clearLedger(res)
		return res, nil
	}
	summaries := d.Summaries(x.run.Started, versions.Spend{Calls: res.Calls, USD: res.CostUSD}, x.adopted)
	if err := x.ledger.Record(slices.Concat(x.events, summaries, d.Events)); err != nil {
		clearLedger(res)
		return res, fmt.Errorf("the ledger could not be written, so no pass was recorded or withdrawn; once it can be, run this again or use `thinkyeval versions revoke`: %w", err)
	}
	return res, nil
}

// clearLedger takes back what a Result says of changes to the ledger.
func clearLedger(res *result.Result) {
	for i := range res.Kinds {
		res.Kinds[i].Ledger = ""
	}
}

func (x *execution) describe(d *gate.Decision) *result.Result {
	res := d.Describe(x.commandLine)
	res.Command, res.Started, res.Seconds, res.Totals = x.req.Command, x.run.Started, time.Since(x.run.Started).Seconds(), x.sampler.Totals()
	if res.Interrupted = errors.Is(d.Stopped, ErrInterrupted); res.Interrupted {
		res.Verdict = scoring.Worst(res.Verdict, scoring.Undecided)
	}
	if slices.Sort(x.swapped); len(x.swapped) > 0 {
		message := "the model stopped answering as " + strings.Join(slices.Compact(x.swapped), " and ") + ", so the samples with that name were set aside"
		res.Warnings = append(res.Warnings, workspace.Problem{Message: message})
	}
	if x.merged != nil {
		res.Calls, res.CostUSD = x.merged.calls, x.merged.costUSD
		return res
	}
	res.Calls, res.CostUSD = x.runner.Spent()
	if x.req.Command != candidate && x.plan.Unidentified() == "" && (res.Stopped != "" || res.Totals.Unscored > 0 && res.Verdict == scoring.Undecided) {
		args := []string{x.req.Command, "--resume"}
		if x.req.Shard != "" {
			args = append(args, "--shard", x.req.Shard)
		}
		res.Resume = x.commandLine(args...)
	}
	return res
}

// manyAsks is the size of run from which the Result is a large part of the memory.
const manyAsks = 5000

// freeMemory runs before a large run builds its Result, and again before it stores it. Those steps
// need large blocks, for which the heap would have to grow, since the garbage of sampling is scattered.
func (x *execution) freeMemory() {
	if x.plan.Work.Pieces() >= manyAsks {
		debug.FreeOSMemory()
	}
}
