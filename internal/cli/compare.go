package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/report"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (a *app) compareCommand() *cobra.Command {
	r := a.running(evaluate.Compare)
	var v variantFlags
	cmd := &cobra.Command{
		Use:   "compare --against REF|DIR [KIND...] | compare --with-... [KIND...] | compare [RUN [RUN]]",
		Short: "Compare with a git ref or a folder, or compare two assistants or two stored runs",
		Long: `With --against, find out whether this workspace picks its tools worse than a git ref or another
folder does. Only the asks that the difference can touch are played, and those that fail on both
sides do not block. It exits 0 if it is no worse, 1 if it is, and 3 if that cannot be decided.

With no flag, list what is new, fixed, still failing and flaky between two stored runs (by
default the last two of one command), and tell an edit from model drift. No model is called.
It exits 1 if something is worse by more than noise, and 3 if the later run left undecided
what the earlier one passed.

With --with-model, --with-posture, --with-core or --without-core, run that variant against
today's assistant over the kinds' asks, with the gate's paired verdicts. It exits 0 if the
variant matches or beats it.`,
		Example: `  thinkyeval compare --against HEAD               did my edits make tool choice worse?
  thinkyeval compare                              last night against the night before
  thinkyeval compare --without-core search_docs   does a smaller core do as well?
  thinkyeval compare --with-model cheaper warmquery`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if !slices.ContainsFunc([]string{"against", "with-model", "with-posture", "with-core", "without-core", "resume"}, cmd.Flags().Changed) {
				if cmd.Flags().Changed("model") {
					return errors.New("--model sets the model of both assistants; to try another against it, use --with-model NAME")
				}
				return a.compareRuns(args)
			}
			if r.req.Variant, err = v.variant(cmd.Context()); err != nil {
				return err
			}
			switch {
			case cmd.Flags().Changed("against") && r.req.Against == "":
				return errors.New("--against is empty; name a git ref, such as HEAD, or a folder")
			case r.req.Against != "" && r.req.Variant != nil:
				return errors.New("--against cannot go with a variant; make the edit in the workspace, and compare that")
			}
			return r.runE(cmd, args)
		},
	}
	r.flags(cmd)
	r.registryFlag(cmd)
	f := cmd.Flags()
	f.StringVar(&r.req.Against, "against", "", "compare with the workspace in this git `ref`, or in this folder")
	f.StringVar(&v.model, "with-model", "", "the variant uses the model of this `name`")
	f.StringVar(&v.posture, "with-posture", "", "the variant uses the posture in this `file`")
	f.StringVar(&v.core, "with-core", "", "the variant uses the core tools of the workspace in this `folder`")
	f.StringSliceVar(&v.withoutCore, "without-core", nil, "the variant lacks this core `tool`")
	return cmd
}

type variantFlags struct {
	model, posture, core string
	withoutCore          []string
}

// variant is nil if no flag is set, as when resuming.
func (f variantFlags) variant(ctx context.Context) (*gate.Variant, error) {
	if f.model+f.posture+f.core == "" && len(f.withoutCore) == 0 {
		return nil, nil
	}
	v := &gate.Variant{Model: f.model, WithoutCore: f.withoutCore}
	if f.posture != "" {
		text, err := document.ReadFile(f.posture)
		if err == nil {
			text, err = document.UTF8(f.posture, text)
		}
		if err != nil {
			return nil, err
		}
		v.Posture = new(document.Tidy(string(text)))
	}
	if f.core != "" {
		other, err := workspace.Load(ctx, f.core)
		if err != nil {
			return nil, err
		}
		v.CoreTools = new(append([]workspace.CoreTool{}, other.Platform.Assistant.CoreTools...))
	}
	return v, nil
}

func (a *app) compareRuns(refs []string) error {
	if len(refs) > 2 {
		return errors.New("compare takes at most two runs")
	}
	store := a.runStore()
	var opened []*runs.Run
	var results []*result.Result
	for _, ref := range append(refs, "")[:min(len(refs)+1, 2)] {
		run, err := store.Open(ref)
		if err != nil {
			return err
		}
		a.closers = append(a.closers, run)
		res, err := run.Result()
		if err != nil {
			return err
		}
		opened, results = append(opened, run), append(results, res)
	}
	if len(refs) > 0 {
		return a.printChanges(changes.Between(results[0], results[1]))
	}
	c := changes.Since(a.earlier(store, opened[0]), results[0])
	if c == nil {
		return errors.New("there is no earlier " + opened[0].Command + " of the same kinds to compare the last one with; name two runs")
	}
	return a.printChanges(c)
}

func (a *app) printChanges(c *changes.Changes) (err error) {
	if a.json {
		err = printJSON(a, c)
	} else {
		err = report.WriteChanges(a.stdout, c, a.color())
	}
	switch {
	case err != nil:
		return err
	case c.Worse():
		return exitCode(exitFailed)
	case c.Undecided():
		return exitCode(exitUndecided)
	}
	return nil
}
