package cli

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// maxConcurrency is far above what any provider grants, and below what exhausts file descriptors.
const maxConcurrency = 1024

// running holds the flags and the steps that all commands which make a run have in common.
type running struct {
	*app
	req     evaluate.Request
	opts    evaluate.Options
	outputs outputs

	planOnly   bool
	registry   bool
	registryDB string
}

func (a *app) running(command string) *running {
	return &running{app: a, req: evaluate.Request{Command: command}}
}

func (r *running) modelFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.req.Model, "model", "", "use this model in place of the assistant's: a `name` in thinkyeval.yaml, builtin, or one at --base-url")
	cmd.Flags().StringVar(&r.opts.BaseURL, "base-url", "", "the `URL` of an OpenAI-compatible API for the model (default $OPENAI_BASE_URL)")
}

func (r *running) registryFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.registry, "registry", false, "include the registry's active tools as kinds")
	cmd.Flags().StringVar(&r.registryDB, "registry-db", "", "like --registry, for the `file` that was given to serve --db")
}

func (r *running) shardFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.req.Shard, "shard", "", "do part `I/N` of the work, for merge to join")
}

// capFlags adds the flags that bound, or only forecast, what a command spends.
func (r *running) capFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVar(&r.opts.Concurrency, "concurrency", evaluate.DefaultConcurrency, "how many requests may be in flight")
	f.IntVar(&r.opts.MaxCalls, "max-calls", 0, "stop, with exit 3, after this many requests")
	f.Float64Var(&r.opts.MaxCost, "max-cost", 0, "stop, with exit 3, after this many US `dollars`")
	f.BoolVar(&r.planOnly, "plan", false, "say what would run and what it would take; call no model")
}

// flags adds what every command that makes a run takes.
func (r *running) flags(cmd *cobra.Command) {
	r.modelFlags(cmd)
	r.capFlags(cmd)
	r.outputs.flags(cmd)
	f := cmd.Flags()
	f.BoolVar(&r.opts.Resume, "resume", false, "carry on the last run of this command, repeating no finished sample")
	f.BoolVar(&r.opts.NoPriming, "no-prime", false, "do not send the first request of each shared prefix alone")
	f.StringSliceVar(&r.req.Tags, "tag", nil, "only the asks with this `tag`")
	cmd.ValidArgsFunction = r.completeKinds
}

func (r *running) checkFlags(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	switch {
	case r.opts.Concurrency < 1 || r.opts.Concurrency > maxConcurrency:
		return errors.New("--concurrency must be from 1 to 1024")
	case changed("max-calls") && r.opts.MaxCalls < 1:
		return errors.New("--max-calls must be 1 or more")
	case changed("max-cost") && (r.opts.MaxCost <= 0 || math.IsNaN(r.opts.MaxCost)):
		return errors.New("--max-cost must be above 0")
	case changed("model") && r.req.Model == "":
		return errors.New("--model is empty; name a model, or leave the flag out")
	}
	return r.outputs.check(r.json)
}

// workspace loads the workspace, with the registry's tools if those were asked for.
func (r *running) workspace(ctx context.Context) (*workspace.Workspace, error) {
	ws, err := r.load(ctx)
	if err != nil || (!r.registry && r.registryDB == "") {
		return ws, err
	}
	kinds, err := registry.ActiveKinds(ws, cmp.Or(r.registryDB, registry.DefaultPath(ws.Dir)))
	if err != nil {
		return nil, err
	}
	return ws, ws.Add(kinds...)
}

// runE is cobra's RunE for a command that needs nothing more than its flags.
func (r *running) runE(cmd *cobra.Command, args []string) error {
	if err := r.checkFlags(cmd); err != nil {
		return err
	}
	ws, err := r.workspace(cmd.Context())
	if err != nil {
		return err
	}
	r.req.Select = args
	return r.once(cmd.Context(), ws)
}

// once makes one run, or only plans it, and prints the answer.
func (r *running) once(ctx context.Context, ws *workspace.Workspace) error {
	if r.planOnly {
		return r.printPlan(ws)
	}
	ctx, interrupt, stop := r.interruptible(ctx)
	defer stop()
	res, err := r.evaluate(ctx, ws, interrupt)
	if res != nil && err != nil {
		return r.concludeUnstored(res, err)
	}
	if err == nil && r.req.Ask != nil && !r.json && r.outputs.format == "" {
		err = r.printTranscript(res.Run)
	}
	if err != nil {
		return err
	}
	return r.conclude(res)
}

func (r *running) evaluate(ctx context.Context, ws *workspace.Workspace, interrupt <-chan struct{}) (*result.Result, error) {
	opts, progress := r.opts, newProgress(r.stderr)
	defer progress.close()
	opts.Interrupt, opts.Progress, opts.Host = interrupt, progress.step, r.host
	return evaluate.Do(ctx, ws, r.req, opts)
}

// conclude writes the reports, and returns the exit code as an error.
func (r *running) conclude(res *result.Result) error {
	if err := r.publish(res, r.outputs); err != nil {
		r.note("%v", err)
		if res.Verdict == scoring.Pass { // a missing report could hide a finding from whoever relies on it, so this is no pass
			return exitCode(exitUndecided)
		}
	}
	return exitOf(res.Verdict, res.Interrupted)
}

// exitOf returns the exit code of a verdict as an error.
func exitOf(verdict scoring.Verdict, interrupted bool) error {
	switch {
	case interrupted:
		return exitCode(exitInterrupted)
	case verdict == scoring.Pass:
		return nil
	case verdict == scoring.Undecided:
		return exitCode(exitUndecided)
	}
	return exitCode(exitFailed)
}

// concludeUnstored reports a run that could not be stored or recorded, as on a full disk. A failure is still a failure, and nothing else is a pass.
func (r *running) concludeUnstored(res *result.Result, why error) error {
	res.Verdict = scoring.Worst(res.Verdict, scoring.Undecided)
	res.Warnings = append(res.Warnings, workspace.Problem{Message: why.Error()})
	defer r.note("%v", why)
	return r.conclude(res)
}
