package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/history/render"
	"github.com/thinkyeval/thinkyeval/internal/report"
)

func (a *app) historyCommand() *cobra.Command {
	var q history.Query
	var output string
	cmd := &cobra.Command{
		Use:   "history [KIND or KIND/ASK]",
		Short: "Say whether things are better or worse than a month ago, and what nights and gates cost",
		Long: `Show pass rate, time to first word, cost per turn and spend, by night and by Version, with the
flakiest asks and the night on which each present failure began. It reads only the ledger and
calls no model. The spend is that of gate and confusion alone, since no other command records
its own. The exit code is 0 whatever it finds.`,
		Example: `  thinkyeval history                     every kind, in the terminal
  thinkyeval history -o history.html     one page with charts, which works offline
  thinkyeval history KIND/ASK --json     one ask, for a program`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeKinds,
		RunE: func(_ *cobra.Command, args []string) error {
			if format, _ := report.FormatOf(output); output != "" && format != "html" { // this error names the one format
				return fmt.Errorf("-o writes a page, so end %s in .html; text and --json go to stdout", output)
			}
			if q.Kind, q.Ask, _ = strings.Cut(strings.Join(args, ""), "/"); q.Kind == "" && q.Ask != "" {
				return fmt.Errorf("%s names no kind: write KIND or KIND/ASK", args[0])
			}
			return a.showHistory(q, output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write a page with charts to this .html `file`")
	cmd.Flags().StringVar(&q.Model, "model", "", "only the nights and gates on the model of this `name`")
	return cmd
}

func (a *app) showHistory(q history.Query, output string) error {
	l, err := a.ledger()
	if err != nil {
		return err
	}
	h, err := history.Read(l, q, time.Now())
	if err != nil {
		return err
	}
	if output != "" {
		if err := writeFile(output, func(f *os.File) error { return render.Page(f, h) }); err != nil {
			return err
		}
	}
	switch {
	case a.json:
		return printJSON(a, h)
	case output == "":
		return render.Text(a.stdout, h, a.color())
	}
	return nil
}
