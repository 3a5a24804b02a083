package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// What a terminal shows of a list, and of one text in characters.
const (
	textRows  = 40
	textCards = 10
	textChars = 600
)

func writeText(w *bufio.Writer, in Input) error {
	v := view.View{Result: in.Result, MaxRows: textRows, MaxCards: textCards}
	p := printer{w: w, color: in.Color, described: map[[2]result.Description]bool{}, rest: "thinkyeval report " + v.Run + " -o report.html"}
	p.wrapped(0, terminal.Bold, "thinkyeval "+v.Command+": "+v.Byline())
	for _, notice := range v.Notices() {
		p.wrapped(0, terminal.Yellow, notice)
	}
	for _, s := range textSections(v, in) {
		if err := p.section(s); err != nil {
			return err
		}
	}
	word, rest, _ := strings.Cut(Closing(in.Result), " ")
	p.line("")
	p.line(p.paint(verdictStyle(word), word) + " " + rest)
	return nil
}

// textSections puts failures last, where a terminal or a log leaves the eye.
func textSections(v view.View, in Input) []view.Section {
	opening := []view.Section{v.Warned(), v.KindTable(), v.AskTable()}
	middle := []view.Section{v.Usage(), v.Drifted(), v.Covered(), v.Waived(), v.Accepted(), v.Weakened(), v.Edited(), v.Flaky()}
	if changed := in.changed(textCards); changed.Table != nil && len(changed.Table.Rows) > 0 {
		middle = append(middle, changed)
	}
	ending := []view.Section{
		v.ReviewBeforeGate(), v.Undecided(), v.LostCases(), v.Confused(), v.Failures(), v.Weakest(), v.Reasons(), v.Answered(), v.Stop(), v.ToGate(),
	}
	return view.Shown(slices.Concat(opening, v.Against(), middle, v.MatrixTables(), ending)...)
}

// WriteChanges prints what differs between two runs.
func WriteChanges(w io.Writer, c *changes.Changes, color bool) error {
	p := printer{w: bufio.NewWriter(w), color: color, rest: fmt.Sprintf("thinkyeval compare %s %s --json", c.Before, c.After)}
	p.wrapped(0, terminal.Bold, fmt.Sprintf("From run %s to run %s", c.Before, c.After))
	if c.Builtin {
		p.wrapped(0, terminal.Yellow, view.BuiltinNote)
	}
	if s := view.Changed(c, textRows); len(s.Table.Rows) > 0 {
		s.Title, s.Intro = "", ""
		if err := p.section(s); err != nil {
			return err
		}
		p.line("")
	}
	switch {
	case c.Worse():
		p.wrapped(0, terminal.Red, "WORSE: "+view.ChangeTally(c))
	case c.Undecided():
		p.wrapped(0, terminal.Yellow, "UNDECIDED: "+view.ChangeTally(c))
	default:
		p.wrapped(0, terminal.Green, "No worse: "+strings.ToLower(view.ChangeTally(c)))
	}
	return p.w.Flush()
}
