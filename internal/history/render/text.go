package render

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/report"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// What a terminal shows of a list.
const (
	textRows   = 10
	textFlaky  = 5
	textNights = 7
	textBars   = 45
)

// Text writes a History for the terminal.
func Text(w io.Writer, h *history.History, color bool) error {
	s := newStory(h)
	var top strings.Builder
	line := func(style terminal.Style, text string) {
		for _, part := range terminal.Wrap(text, terminal.Columns) {
			top.WriteString(style.If(color).Paint(part) + "\n")
		}
	}
	line(map[history.Verdict]terminal.Style{history.Worse: terminal.Red, mixed: terminal.Yellow, history.Better: terminal.Green}[s.overall(s.Comparison)], s.Headline()+".")
	line("", s.Spending())
	line(terminal.Dim, s.Byline())
	for _, notice := range s.Notices() {
		line(terminal.Yellow, notice)
	}
	if _, err := io.WriteString(w, top.String()); err != nil {
		return err
	}
	parts := s.ByKind(textRows)
	if h.Kind != "" || len(h.Nights) == 0 {
		parts = s.ByVersion(textRows)
	}
	sections := []view.Section{s.Compared(), s.bars(), s.Failing(textRows), s.Flakiest(textFlaky), parts, s.ByNight(textNights)}
	return report.WriteSections(w, sections, color, "add -o history.html, or --json")
}

// bars draws each measure with one character for each of the last nights, and marks the changes under them.
func (s story) bars() view.Section {
	nights := s.Nights[max(len(s.Nights)-textBars, 0):]
	if len(nights) < 2 {
		return view.Section{}
	}
	section := view.Section{Title: fmt.Sprintf("The last %d nights, from %s", len(nights), date(nights[0].At))}
	for _, m := range s.measures() {
		values := make([]*float64, len(nights))
		for i, n := range nights {
			values[i] = m.of(n.Measures)
		}
		if low, high, known := extent(values); known {
			section.Items = append(section.Items, view.Item{Label: m.name, Text: sparkline(values, low, high) + " " + m.format(&low) + " to " + m.format(&high)})
		}
	}
	var marks strings.Builder
	for _, n := range nights {
		marks.WriteString(markOf(n.Changes).letter)
	}
	if strings.Trim(marks.String(), unmarked.letter) != "" {
		section.Items = append(section.Items, view.Item{Label: "changes", Text: marks.String() + " M model, P posture, V Version"})
	}
	return section
}

// sparkline spans at least a tenth of the highest value, so that a steady measure looks steady.
func sparkline(values []*float64, low, high float64) string {
	levels, span := []rune("▁▂▃▄▅▆▇█"), max(high-low, high/10, math.SmallestNonzeroFloat32)
	line := make([]rune, len(values))
	for i, x := range values {
		if line[i] = '?'; x != nil {
			line[i] = levels[int(math.Round(float64(len(levels)-1)*(1-(high-*x)/span)))]
		}
	}
	return string(line)
}
