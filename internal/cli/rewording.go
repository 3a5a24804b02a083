package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/improve"
	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// rewording holds the flags and the steps that improve and strength have in common. Both take KIND [TOOL], and store no run.
type rewording struct {
	*running
	bench *evaluate.Rewording
	tools []workspace.Tool
}

func (a *app) rewording(cmd *cobra.Command) *rewording {
	r := &rewording{running: a.running(cmd.Name())}
	r.modelFlags(cmd)
	r.capFlags(cmd)
	r.registryFlag(cmd)
	cmd.Args, cmd.ValidArgsFunction = cobra.RangeArgs(1, 2), r.completeKinds
	return r
}

// open finds the kind and its tools. It calls no model.
func (r *rewording) open(cmd *cobra.Command, args []string) error {
	if err := r.checkFlags(cmd); err != nil {
		return err
	}
	ws, err := r.workspace(cmd.Context())
	if err != nil {
		return err
	}
	r.opts.Model, r.opts.Host = r.req.Model, r.host
	if r.bench, err = evaluate.Reword(ws, args[0], r.opts); err != nil {
		return err
	}
	r.closers, r.tools = append(r.closers, r.bench), r.bench.Kind.Contribution.Tools
	if len(args) > 1 {
		tool, err := improve.FindTool(r.bench.Kind.Kind, args[1])
		r.tools = []workspace.Tool{tool}
		return err
	}
	return nil
}

// sample connects the models and does the work, with progress and until an interrupt.
func (r *rewording) sample(ctx context.Context, work func(context.Context)) error {
	ctx, interrupt, stop := r.interruptible(ctx)
	defer stop()
	progress := newProgress(r.stderr)
	defer progress.close()
	if err := r.bench.Connect(ctx, interrupt, progress.step); err != nil {
		return err
	}
	work(ctx)
	return nil
}

// printForecast answers --plan. The caveat says what the forecast leaves out.
func (r *rewording) printForecast(f *reword.Forecast, caveat string) error {
	if r.json {
		return printJSON(r.app, f)
	}
	var rows [][]string
	for _, t := range f.Tools {
		rows = append(rows, []string{t.Tool, strconv.Itoa(t.Calls), t.Plan})
	}
	if err := terminal.Table(r.stdout, []string{"tool", "calls", "plan"}, rows); err != nil {
		return err
	}
	r.say("")
	if f.Builtin {
		r.say(notALanguageModel)
	}
	r.say("Expect about %d calls, %d tokens in and %d out, cost %s.", f.Calls, f.InputTokens, f.OutputTokens, dollars(f.CostUSD))
	r.say("%s No model was called.", caveat)
	return nil
}

// sayLast prints the closing line, which stands alone in a log.
func (r *rewording) sayLast(answer string, subject reword.Subject, spent reword.Spent) {
	if subject.Builtin {
		r.say(notALanguageModel)
	}
	if spent.Stopped != "" {
		r.say("Stopped: %s.", spent.Stopped)
	}
	r.say("%s: %s on %s, %s, cost %s", answer, words.Count(spent.Samples, "sample", "samples"), subject.Model, words.Count(spent.Calls, "call", "calls"), dollars(spent.CostUSD))
}

// exit returns the exit code of a verdict as an error.
func (r *rewording) exit(verdict scoring.Verdict) error {
	return exitOf(verdict, r.bench.Interrupted())
}
