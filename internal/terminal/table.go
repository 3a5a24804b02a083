package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

const gutter = "  "

// Table prints rows under a header, in aligned columns without borders.
func Table(w io.Writer, header []string, rows [][]string) error {
	return Grid{Header: header, Rows: rows}.Write(w)
}

// A Grid is a table that keeps within Columns by wrapping its widest columns.
type Grid struct {
	Header []string
	Rows   [][]string // each as long as Header
	Indent int

	Right       []bool // which columns are aligned right; may be nil
	HeaderStyle Style
	Style       func(column int, cell string) Style // may be nil
}

// Write prints the grid.
func (g Grid) Write(w io.Writer) error {
	var drawn strings.Builder
	t := g.writer(&drawn)
	widths := g.widths()
	t.Header(fit(g.Header, widths, func(int, string) Style { return g.HeaderStyle }))
	for _, row := range g.Rows {
		if err := t.Append(fit(row, widths, g.Style)); err != nil {
			return err
		}
	}
	if err := t.Render(); err != nil {
		return err
	}
	var out strings.Builder
	for line := range strings.Lines(drawn.String()) {
		line = strings.ReplaceAll(line, " "+reset, " ") // tablewriter ends a styled cell's padding with one
		out.WriteString(strings.Repeat(" ", g.Indent) + strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (g Grid) writer(w io.Writer) *tablewriter.Table {
	align := tw.CellAlignment{PerColumn: slices.Repeat([]tw.Align{tw.AlignLeft}, len(g.Header))}
	for i, right := range g.Right {
		if right {
			align.PerColumn[i] = tw.AlignRight
		}
	}
	return tablewriter.NewTable(w,
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
	)
}

// widths gives each column its widest cell, then narrows the widest columns until all fit.
func (g Grid) widths() []int {
	widths := make([]int, len(g.Header))
	for _, row := range append([][]string{g.Header}, g.Rows...) {
		for i, cell := range row {
			widths[i] = min(max(widths[i], Width(Line(cell))), Columns)
		}
	}
	excess := g.Indent + len(gutter)*(len(widths)-1) - Columns
	for _, width := range widths {
		excess += width
	}
	for ; excess > 0; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

func fit(row []string, widths []int, style func(int, string) Style) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		lines := Wrap(cell, widths[i])
		if style != nil {
			for j, line := range lines {
				lines[j] = style(i, cell).Paint(line)
			}
		}
		cells[i] = strings.Join(lines, "\n")
	}
	return cells
}
