package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (a *app) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "review [KIND...]",
		Short: "Check contributions against the platform's rules",
		Long: `review reads each kind's contribution as the platform's registration review does, and gives every
reason to refuse it, each with its place and a fix. It calls no model and needs no key.

It exits with 1 if a selected kind is refused. Warnings never change the exit code.`,
		Example: `  thinkyeval review                   every kind
  thinkyeval review warmquery --json  one kind, for a script`,
		ValidArgsFunction: a.completeKinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			ws, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			selected, err := selectKinds(ws, args)
			if err != nil {
				return err
			}
			return a.review(ws, selected)
		},
	}
}

// review checks every kind, since some rules compare two kinds, and prints the findings of the selected ones.
func (a *app) review(ws *workspace.Workspace, selected []string) error {
	model := ws.Platform.Models[ws.Platform.Assistant.Model]
	reviews := review.Against(ws, model)
	warnings, err := review.Platform(ws, model, reviews)
	if err != nil {
		return err
	}
	ws.Warnings = append(ws.Warnings, warnings...)
	reviews = slices.DeleteFunc(reviews, func(r review.Review) bool {
		_, ok := slices.BinarySearch(selected, r.Kind)
		return !ok
	})
	if a.json {
		err = printJSON(a, struct {
			Kinds    []review.Review     `json:"kinds"`
			Warnings []workspace.Problem `json:"warnings"`
		}{reviews, append([]workspace.Problem{}, ws.Warnings...)})
	} else {
		err = a.printReviews(ws, reviews)
	}
	if os.Getenv("GITHUB_ACTIONS") != "" {
		for _, r := range reviews {
			review.Annotate(a.stderr, a.dir, r.Kind, r.Refusals, r.Warnings)
		}
	}
	if err == nil && slices.ContainsFunc(reviews, func(r review.Review) bool { return !r.Accepted }) {
		return exitCode(exitFailed)
	}
	return err
}

// A reviewPage is the text that review prints.
type reviewPage struct {
	strings.Builder
	color bool
}

func (a *app) printReviews(ws *workspace.Workspace, reviews []review.Review) error {
	p := &reviewPage{color: a.color()}
	if err := p.table(ws, reviews); err != nil {
		return err
	}
	if len(ws.Warnings) > 0 {
		p.WriteString("\n")
	}
	for _, w := range ws.Warnings {
		p.wrapped(0, terminal.Yellow, "warning: "+w.Error())
	}
	refused, warnings := 0, len(ws.Warnings)
	for _, r := range reviews {
		p.findings(r.Kind, "refused", terminal.Red, r.Refusals)
		p.findings(r.Kind, "warning", terminal.Yellow, r.Warnings)
		refused, warnings = refused+min(1, len(r.Refusals)), warnings+len(r.Warnings)
	}
	tally := fmt.Sprintf("%d of %s accepted", len(reviews)-refused, words.Counted(len(reviews), "kind"))
	if refused > 0 {
		tally += fmt.Sprintf(", %d refused", refused)
	}
	if warnings > 0 {
		tally += ", " + words.Counted(warnings, "warning")
	}
	_, err := fmt.Fprintf(a.stdout, "%s\n%s\n", p, tally)
	return err
}

func (p *reviewPage) table(ws *workspace.Workspace, reviews []review.Review) error {
	grid := terminal.Grid{
		Header:      []string{"kind", "Version", "tools", "warnings", "review", "rules broken"},
		Right:       []bool{2: true, 3: true},
		HeaderStyle: terminal.Dim.If(p.color),
		Style: func(column int, cell string) terminal.Style {
			switch {
			case column != 4:
				return ""
			case cell == "accepted":
				return terminal.Green.If(p.color)
			}
			return terminal.Red.If(p.color)
		},
	}
	for _, r := range reviews {
		verdict, version, tools := "accepted", "-", "-"
		if r.Version != "" {
			version, tools = r.Version, strconv.Itoa(len(ws.Kind(r.Kind).Contribution.Tools))
		}
		var rules []string
		for _, f := range r.Refusals {
			if !slices.Contains(rules, f.Rule) {
				verdict, rules = "REFUSED", append(rules, f.Rule)
			}
		}
		grid.Rows = append(grid.Rows, []string{r.Kind, version, tools, strconv.Itoa(len(r.Warnings)), verdict, strings.Join(rules, ", ")})
	}
	return grid.Write(p)
}

func (p *reviewPage) findings(kind, level string, style terminal.Style, findings []review.Finding) {
	for _, group := range review.Fold(findings) {
		f := group[0]
		heading := fmt.Sprintf("%s %s: %s", kind, level, f.Rule)
		p.WriteString("\n")
		if len(group) == 1 {
			p.wrapped(0, style, heading+" "+f.Tool)
			p.wrapped(2, terminal.Dim, f.String())
		} else {
			p.wrapped(0, style, fmt.Sprintf("%s, %d times", heading, len(group)))
			for _, alike := range group {
				p.wrapped(2, terminal.Dim, alike.String()+" "+alike.Tool)
			}
		}
		p.wrapped(2, "", f.Reason)
		p.wrapped(2, "", "Fix: "+f.Fix)
	}
}

func (p *reviewPage) wrapped(indent int, style terminal.Style, text string) {
	for _, line := range terminal.Wrap(text, terminal.Columns-indent) {
		p.WriteString(strings.Repeat(" ", indent) + style.If(p.color).Paint(line) + "\n")
	}
}
