package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (a *app) runCommand() *cobra.Command {
	r := a.running(evaluate.Run)
	var staged staging
	var failed, watch bool
	cmd := &cobra.Command{
		Use:   "run [KIND | KIND/ASK]...",
		Short: "Replay a kind's asks, and see why its tool was or was not picked",
		Long: `Replay asks as their author would: whatever the review says, with no baseline, and without
reading or writing the ledger. The last lines say what stands between each kind and the gate.`,
		Example: `  thinkyeval run warmquery               all of its asks
  thinkyeval run warmquery/explain       one of them
  thinkyeval run --failed                those that failed last time
  thinkyeval run warmquery --watch       again at every save
  thinkyeval run warmquery --ask "Which pumps run hot?"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(r.checkFlags(cmd), staged.apply(cmd, &r.req)); err != nil {
				return err
			}
			if cmd.Flags().Changed("samples") && r.req.Samples < 1 {
				return errors.New("--samples must be 1 or more")
			}
			ws, err := r.workspace(cmd.Context())
			if r.req.Select = args; failed && err == nil {
				r.req.Select, err = failedAsks(ws, args)
			}
			switch {
			case err != nil:
				return err
			case watch:
				return r.watch(cmd.Context(), ws)
			}
			return r.once(cmd.Context(), ws)
		},
	}
	r.flags(cmd)
	r.registryFlag(cmd)
	staged.flags(cmd, &r.req)
	f := cmd.Flags()
	f.BoolVar(&failed, "failed", false, "only the asks that did not hold in the last run")
	f.BoolVar(&watch, "watch", false, "rerun what each edit touches, and show before and after")
	f.IntVar(&r.req.Samples, "samples", 0, "take exactly this many samples of each ask")
	cmd.MarkFlagsMutuallyExclusive("watch", "plan")
	cmd.MarkFlagsMutuallyExclusive("watch", "resume")
	cmd.MarkFlagsMutuallyExclusive("failed", "ask")
	return cmd
}

// staging holds the flags that run and turn share: which ask, in which scene.
type staging struct {
	text, scene       string
	mustPick, mustNot []string
}

func (s *staging) flags(cmd *cobra.Command, req *evaluate.Request) {
	f := cmd.Flags()
	harder := workspace.Harder("").Values()
	f.StringVar(&s.text, "ask", "", "try this `text`, which is in no file")
	f.StringSliceVar(&s.mustPick, "must-pick", nil, "a `tool` that --ask must pick")
	f.StringSliceVar(&s.mustNot, "must-not-pick", nil, "a `tool` that --ask must not pick")
	f.StringSliceVar(&req.Staging.Rivals, "with", nil, "put these `kinds` in view, with all their tools bound, or else in the --scene")
	f.StringVar(&s.scene, "scene", "", "use a harder scene: "+strings.Join(harder, ", "))
	f.BoolVar(&req.BindAll, "bind-all", false, "bind every tool of the kinds in the scene, past the limits of 5 and 20")
	_ = cmd.RegisterFlagCompletionFunc("scene", cobra.FixedCompletions(harder, cobra.ShellCompDirectiveNoFileComp))
}

func (s *staging) apply(cmd *cobra.Command, req *evaluate.Request) error {
	req.Staging.Beside, req.Staging.Harder = cmd.Flags().Changed("with") && s.scene == "", workspace.Harder(s.scene)
	switch harder := req.Staging.Harder.Values(); {
	case s.scene != "" && !slices.Contains(harder, s.scene):
		return fmt.Errorf("unknown scene %q; closest is %q", s.scene, workspace.Nearest(s.scene, harder))
	case strings.TrimSpace(s.text) != "":
		req.Ask = &workspace.Ask{Text: s.text, MustNotPick: s.mustNot}
		for _, name := range s.mustPick {
			req.Ask.MustPick = append(req.Ask.MustPick, workspace.Pick{Tools: workspace.Names{name}})
		}
	case cmd.Flags().Changed("ask"), len(s.mustPick)+len(s.mustNot) > 0:
		return errors.New(`give the ask's text, as in --ask "Which pumps run hot?"`)
	}
	return nil
}

// failedAsks selects the asks that did not hold in the last run that replayed any, of those that args name.
// If such an ask is gone it may have been reworded, so its kind's asks that the run did not have stand in for it.
func failedAsks(ws *workspace.Workspace, args []string) ([]string, error) {
	last, err := runs.At(ws.Dir).Latest(func(i runs.Info) bool { return i.Finished() && i.Command != evaluate.Compare })
	if err != nil {
		return nil, fmt.Errorf("--failed: %w", err)
	}
	defer last.Close()
	res, err := last.Result()
	if err != nil {
		return nil, err
	}
	exists, played := map[string]bool{}, map[string]bool{}
	for _, k := range ws.Kinds {
		for _, ask := range k.Asks {
			exists[k.Name+"/"+ask.ID] = true
		}
	}
	var selected []string
	lostAnAsk := map[string]bool{} // by kind
	for _, ask := range res.Asks {
		name := ask.Kind + "/" + ask.ID
		switch played[name] = true; {
		case ask.Verdict == scoring.Pass || !names(args, ask):
		case exists[name]:
			selected = append(selected, name)
		default:
			lostAnAsk[ask.Kind] = true
		}
	}
	for _, k := range ws.Kinds {
		if lostAnAsk[k.Name] && k.Broken() {
			selected = append(selected, k.Name)
		}
		for _, ask := range k.Asks {
			if name := k.Name + "/" + ask.ID; lostAnAsk[k.Name] && !played[name] {
				selected = append(selected, name)
			}
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("--failed: no such ask failed in the last run, %s", res.Run)
	}
	return selected, nil
}

func names(args []string, ask result.Ask) bool {
	return len(args) == 0 || slices.Contains(args, ask.Kind) || slices.Contains(args, ask.Kind+"/"+ask.ID)
}
