package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// A printer lays sections out within terminal.Columns.
type printer struct {
	w     *bufio.Writer
	color bool
	rest  string // the command that shows what is left out
}

func (p printer) line(safe string) { _, _ = p.w.WriteString(safe + "\n") }

func (p printer) style(s terminal.Style) terminal.Style {
	if !p.color {
		return ""
	}
	return s
}

func (p printer) paint(s terminal.Style, safe string) string { return p.style(s).Paint(safe) }

func verdictStyle(word string) terminal.Style {
	switch scoring.Verdict(strings.ToLower(word)) {
	case scoring.Pass:
		return terminal.Green
	case scoring.Fail, scoring.Refused:
		return terminal.Red
	case scoring.Undecided:
		return terminal.Yellow
	}
	return terminal.Dim
}

func (p printer) wrapped(indent int, style terminal.Style, text string) {
	for _, line := range terminal.Wrap(text, terminal.Columns-indent) {
		p.line(strings.Repeat(" ", indent) + p.paint(style, line))
	}
}

func (p printer) section(s view.Section) error {
	p.line("")
	if s.Title != "" {
		p.wrapped(0, terminal.Bold, terminal.Clip(s.Title, textChars))
	}
	if s.Intro != "" {
		p.wrapped(2, "", s.Intro)
	}
	if s.Table != nil && len(s.Table.Rows) > 0 {
		if err := p.table(s.Table); err != nil {
			return err
		}
	}
	p.items(2, s.Items)
	for i, c := range s.Cards {
		if i > 0 {
			p.line("")
		}
		p.card(c)
	}
	if len(s.Code) > 0 {
		p.line("")
	}
	for _, code := range s.Code {
		p.code(4, code)
	}
	if s.Omitted > 0 {
		p.wrapped(2, terminal.Dim, fmt.Sprintf("and %d more: %s", s.Omitted, p.rest))
	}
	return nil
}

func (p printer) table(t *view.Table) error {
	g := terminal.Grid{Header: t.Header, Rows: t.Rows, Indent: 2, HeaderStyle: p.style(terminal.Dim)}
	for _, layout := range t.Layout {
		g.Right = append(g.Right, layout == 'r')
	}
	g.Style = func(column int, cell string) terminal.Style {
		if t.Layout[column] != 'v' {
			return ""
		}
		return p.style(verdictStyle(cell))
	}
	return g.Write(p.w)
}

// items hangs each text beside its label. A label that repeats is printed
// once, and one that is too long gets a line to itself.
func (p printer) items(indent int, items []view.Item) {
	const longest = 36
	hang := 0
	for _, item := range items {
		if width := terminal.Width(terminal.Line(item.Label)); width > 0 {
			hang = max(hang, min(width, longest)+2)
		}
	}
	for i, item := range items {
		label := terminal.Line(item.Label)
		if i > 0 && item.Label == items[i-1].Label {
			label = ""
		} else if terminal.Width(label) > longest {
			p.wrapped(indent, terminal.Dim, terminal.Clip(label, textChars))
			label = ""
		}
		lead := p.paint(terminal.Dim, label) + strings.Repeat(" ", hang-terminal.Width(label))
		for _, line := range terminal.Wrap(terminal.Clip(item.Text, textChars), terminal.Columns-indent-hang-2) {
			p.line(strings.Repeat(" ", indent) + lead + line)
			lead = strings.Repeat(" ", hang+2)
		}
	}
}

func (p printer) card(c view.Card) {
	word := view.Word(c.Verdict)
	title := strings.TrimSpace(word + " " + terminal.Clip(c.Title, textChars))
	if c.Aside != "" {
		title += " (" + c.Aside + ")"
	}
	for i, line := range terminal.Wrap(title, terminal.Columns-2) {
		if i == 0 {
			line = p.paint(verdictStyle(word), word) + strings.TrimPrefix(line, word)
		}
		p.line("  " + line)
	}
	fields := c.Fields
	if len(c.Shared) > 0 {
		fields = append(slices.Clip(fields), view.Item{Label: "shared", Text: strings.Join(c.Shared, ", ")})
	}
	p.items(4, fields)
	p.descriptions(c.Wanted, c.Instead)
	if c.Command != "" {
		p.code(4, "$ "+c.Command)
	}
}

// descriptions prints the wanted tool and the picked one side by side, or whichever there is.
func (p printer) descriptions(wanted, instead *result.Description) {
	const indent, bar = "    ", "| "
	shown := slices.DeleteFunc([]*result.Description{wanted, instead}, func(d *result.Description) bool { return d == nil })
	if len(shown) == 0 {
		return
	}
	width := (terminal.Columns-len(indent))/len(shown) - len(bar) - 1
	var rows []string
	for i, d := range shown {
		heading := "picked " + d.Tool
		if d == wanted {
			heading = "wanted " + d.Tool
		}
		column := terminal.Wrap(terminal.Clip(heading, textChars), width)
		for j := range column {
			column[j] = p.paint(terminal.Bold, column[j])
		}
		for j, line := range append(column, terminal.Wrap(terminal.Clip(d.Text, textChars), width)...) {
			if j == len(rows) {
				rows = append(rows, "")
			}
			gap := max(i*(len(bar)+width+1)-terminal.Width(rows[j]), 0)
			rows[j] += strings.Repeat(" ", gap) + p.paint(terminal.Dim, bar) + line
		}
	}
	for _, row := range rows {
		p.line(indent + row)
	}
}

// code prints a line to be pasted. Breaking it could change its meaning, so it alone may be wider than the rest.
func (p printer) code(indent int, text string) {
	p.line(strings.Repeat(" ", indent) + terminal.Lines(strings.ReplaceAll(text, "\n", `\n`)))
}
