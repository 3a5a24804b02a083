package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/improve"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

type improving struct {
	*rewording
	writer, candidates string
	write              bool
}

func (a *app) improveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "improve KIND [TOOL]",
		Short: "Find a better description for a tool, and prove it on held-out asks",
		Long: `Have a writer model reword each tool whose asks miss, or try your own candidates. They must
pass the review, and are sifted on half of the tool's asks. The best that harms no other ask,
of this kind or any rival, must then beat today's wording on the other half.

Exit 0 if a gain is proven or no ask misses, 1 if no candidate is better, and 3 if there are
too few asks to tell. Only --write changes a file, and nothing is recorded.`,
		Example: `  thinkyeval improve shop get_order --writer big --plan
  thinkyeval improve shop --candidates mine.yaml --write`,
	}
	r := &improving{rewording: a.rewording(cmd)}
	f := cmd.Flags()
	f.StringVar(&r.writer, "writer", "", "the `name` of the model that writes the candidates (default: the one that picks)")
	f.StringVar(&r.candidates, "candidates", "", "try the list of {tool, description} in this `file`, in place of a writer's")
	f.BoolVar(&r.write, "write", false, "put each proven wording in the kind's contribution file")
	cmd.MarkFlagsMutuallyExclusive("writer", "candidates")
	cmd.RunE = r.run
	return cmd
}

func (r *improving) run(cmd *cobra.Command, args []string) error {
	if err := r.open(cmd, args); err != nil {
		return err
	}
	req, err := r.request(cmd)
	if err != nil {
		return err
	}
	if r.planOnly {
		f, err := improve.Plan(r.bench.Bench, req)
		if err != nil {
			return err
		}
		return r.printForecast(f, "A tool whose asks all pass takes far fewer, and each sign of harm takes more.")
	}
	var report *improve.Report
	if err := r.sample(cmd.Context(), func(ctx context.Context) { report = improve.Run(ctx, r.bench.Bench, req) }); err != nil {
		return err
	}
	unwritten := r.writeProven(report)
	if unwritten != nil {
		report.Verdict = scoring.Undecided
		defer r.note("%v", unwritten)
	}
	return cmp.Or(r.print(report), r.exit(report.Verdict))
}

func (r *improving) request(cmd *cobra.Command) (req improve.Request, err error) {
	for _, k := range r.bench.Workspace.Kinds {
		if k.Broken() {
			return req, fmt.Errorf("%s cannot be read, so no wording could be checked for harm to its asks; see `thinkyeval review %[1]s`", k.Name)
		}
	}
	if req.Tools = r.tools; !cmd.Flags().Changed("candidates") {
		if req.Writer, err = r.bench.Writer(r.writer); err != nil {
			err = fmt.Errorf("%w; or give your own wordings with --candidates FILE", err)
		}
		return req, err
	}
	data, err := readInput(r.candidates, cmd.InOrStdin())
	if err != nil {
		return req, fmt.Errorf("--candidates: %w", err)
	}
	if req.Candidates, err = improve.ReadCandidates(r.candidates, data, r.bench.Kind.Kind); err != nil {
		return req, err
	}
	req.Tools = slices.DeleteFunc(slices.Clone(r.tools), func(t workspace.Tool) bool {
		return !slices.ContainsFunc(req.Candidates, func(c improve.Candidate) bool { return c.Tool == t.Name })
	})
	if len(req.Tools) == 0 {
		err = fmt.Errorf("%s has no candidate for %s", r.candidates, r.tools[0].Name)
	}
	return req, err
}

// writeProven does the work of --write: it puts each proven wording into the kind's file.
func (r *improving) writeProven(report *improve.Report) error {
	ws, kind := r.bench.Workspace, r.bench.Kind.Kind
	var errs []error
	for _, t := range report.Tools {
		if !r.write || t.Outcome != improve.Improved || ws.TextsElsewhere(kind) != "" {
			continue
		}
		tool, err := improve.FindTool(kind, t.Tool)
		if err == nil {
			err = ws.Describe(kind, tool, t.Finalist.Description, t.Finalist.Parameters)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("the wording of %s was not written: %w", t.Tool, err))
		} else {
			t.Written = kind.Contribution.At.File
		}
	}
	return errors.Join(errs...)
}

func (r *improving) print(report *improve.Report) error {
	if r.json {
		return printJSON(r.app, report)
	}
	improved := 0
	for _, t := range report.Tools {
		r.say("%s: %s: %s", t.Tool, t.Outcome, t.Reason)
		if err := r.printCandidates(t); err != nil {
			return err
		}
		if t.Finalist != nil {
			r.printFinalist(t)
		}
		if t.Outcome == improve.Improved {
			improved++
			r.printWhere(t)
		}
		r.say("")
	}
	answer := fmt.Sprintf("%s, %d of %s improved", strings.ToUpper(string(report.Verdict)), improved, words.Count(len(report.Tools), "tool", "tools"))
	r.sayLast(answer, report.Subject, report.Spent)
	return nil
}

func (r *improving) printCandidates(t *improve.Tool) error {
	if len(t.Candidates) == 0 {
		return nil
	}
	passed := func(t scoring.Tally) string {
		if t.Samples == 0 {
			return "-"
		}
		return fmt.Sprintf("%d/%d", t.Passed, t.Samples)
	}
	rows := [][]string{{"today", passed(t.Today), "", ""}}
	for i, c := range t.Candidates {
		text := cmp.Or(c.Description, "(parameters: "+strings.Join(slices.Sorted(maps.Keys(c.Parameters)), ", ")+")")
		rows = append(rows, []string{strconv.Itoa(i + 1), passed(c.Sifted), terminal.Clip(terminal.Flat(text), 36), c.Fate})
	}
	r.say("")
	return terminal.Grid{Header: []string{"wording", "sifting", "text", "fate"}, Rows: rows, Indent: 2}.Write(r.stdout)
}

func (r *improving) printFinalist(t *improve.Tool) {
	f := t.Finalist
	r.say("")
	for _, e := range f.Edits {
		r.say("  %s", strings.Join(terminal.Wrap(e.What+": "+difference(view.Revision{Edit: e}), terminal.Columns-4), "\n    "))
	}
	r.say("  On %d held-out asks, %d samples a side: %.0f%% to %.0f%%, a change of %+.0f points [%+.0f, %+.0f].",
		t.HeldOutAsks, f.Samples, 100*f.Before, 100*f.After, 100*f.Gain, 100*f.Low, 100*f.High)
	if len(f.Lost) > 0 {
		r.say("  It did worse on %s.", words.Some(f.Lost))
	}
	r.say("  Tokens on every turn that has the tool: about %+d.", f.AddedTokens)
}

// difference marks the words that changed, or gives both texts whole if they share too few words for the marks to help.
func difference(r view.Revision) string {
	kept := 0
	for _, h := range r.Hunks() {
		kept += len(h.Kept)
	}
	if 2*kept < len(r.Before) {
		return "[-" + r.Before + "-] {+" + r.After + "+}"
	}
	return r.WordDiff()
}

// printWhere says where a proven wording went, or else prints it whole, to be copied.
func (r *improving) printWhere(t *improve.Tool) {
	kind := r.bench.Kind.Kind
	switch elsewhere := r.bench.Workspace.TextsElsewhere(kind); {
	case t.Written != "":
		r.say("  Written to %s.", t.Written)
		return
	case elsewhere != "":
		r.say("  %s gets its descriptions from %s, so put this there:", kind.Name, elsewhere)
	case r.write:
		r.say("  Put this in %s:", kind.Contribution.At.File)
	default:
		r.say("  Put this in %s, which --write would have done:", kind.Contribution.At.File)
	}
	for _, e := range t.Finalist.Edits {
		r.say("\n%s of %s:\n%s", e.What, e.Tool, e.After)
	}
}
