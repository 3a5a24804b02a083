package render

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/report/page"
	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// What the page shows of a list.
const (
	pageRows     = 1000
	pageFailures = 100
	pageVersions = 30
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// A document is what the markup is filled from.
type document struct {
	story
	Style  template.CSS
	Policy string
	Tone   string
	Charts []chart

	Compared, Flakiest, ByKind, ByVersion, ByNight grid
	Failing, Changed                               view.Section
}

// A grid is a section whose table may have small drawings in its cells.
type grid struct {
	view.Section
	Cells [][]cell
}

type cell struct {
	Label, Class, Text string
	Line               string // a path in a square of 100
	Range              *span
	Bar                string // its width
}

// A span is a rate and its interval.
type span struct{ From, Point, To string }

// Page writes a History as one HTML file, which has no script and loads nothing.
func Page(w io.Writer, h *history.History) error {
	s := newStory(h)
	d := document{
		story: s, Tone: tones[s.overall(s.Comparison)], Charts: s.charts(), Failing: s.Failing(pageFailures), Changed: s.Changed(pageRows),
		Compared: s.comparedGrid(), Flakiest: gridOf(s.Flakiest(pageRows)), ByKind: s.kindGrid(), ByVersion: s.versionGrid(), ByNight: gridOf(s.ByNight(pageRows)),
	}
	d.Style, d.Policy = page.Style(style)
	var html strings.Builder
	if err := template.Must(template.New("history").Parse(page.Head+markup)).Execute(&html, d); err != nil {
		return err
	}
	_, err := io.WriteString(w, terminal.Visible(html.String()))
	return err
}

var tones = map[history.Verdict]string{history.Better: "pass", history.Worse: "fail", mixed: "undecided"}

func gridOf(s view.Section) grid {
	g := grid{Section: s}
	if s.Table == nil {
		return g
	}
	for _, row := range s.Table.Rows {
		cells := make([]cell, len(row))
		for i, text := range row {
			cells[i] = cell{Label: s.Table.Header[i], Class: s.Table.Layout[i : i+1], Text: text}
		}
		g.Cells = append(g.Cells, cells)
	}
	return g
}

// cell returns the cell of a row under a header.
func (g grid) cell(row int, header string) *cell {
	for i := range g.Cells[row] {
		if g.Cells[row][i].Label == header {
			return &g.Cells[row][i]
		}
	}
	panic("no column " + header)
}

func (c *cell) tint(v history.Verdict) {
	if tone := tones[v]; tone != "" {
		c.Class += " tinted " + tone
	}
}

func (s story) comparedGrid() grid {
	g := gridOf(s.Compared())
	for i := range g.Cells {
		g.cell(i, "verdict").tint(s.measures()[i].trend(s.Comparison).Verdict)
	}
	return g
}

// kindGrid draws each kind's recent pass rates, all on one scale.
func (s story) kindGrid() grid {
	g, kinds, low := gridOf(s.ByKind(pageRows)), s.rankedKinds(), 0.9
	for _, k := range kinds {
		least, _, _ := extent(k.Recent)
		low = min(low, least)
	}
	for i := range g.Cells {
		line, pen := "", "M"
		for night, rate := range kinds[i].Recent {
			if rate == nil {
				pen = "M"
				continue
			}
			line += fmt.Sprintf("%s%.0f,%.0f", pen, 100*float64(night)/float64(max(len(kinds[i].Recent)-1, 1)), scale{low: low, high: 1}.down(*rate))
			pen = " "
		}
		g.cell(i, "trend").tint(s.overall(kinds[i].Comparison))
		g.Cells[i] = append(g.Cells[i], cell{Label: "recent pass rates", Class: "drawing", Line: line})
	}
	return g
}

// versionGrid draws each Version's measures beside their figures, and adds the columns that a terminal has no room for.
func (s story) versionGrid() grid {
	if len(s.Nights) == 0 {
		return gridOf(s.ByVersion(pageRows))
	}
	g, shown := gridOf(s.ByVersion(pageVersions)), s.newestVersions()
	all, costliest := make([]history.Measures, len(g.Cells)), 0.0
	for i := range all {
		if all[i] = shown[i].Measures; shown[i].SamplesUSD != nil {
			costliest = max(costliest, *shown[i].SamplesUSD)
		}
	}
	width := func(x scale, value *float64) string {
		if value == nil {
			return ""
		}
		return place(x.share(*value))
	}
	rates, times, costs := scaleOf(passRate, all), scaleOf(firstWord, all), scaleOf(s.cost, all)
	for i, v := range shown[:len(all)] {
		if r := v.PassRate; r != nil {
			g.cell(i, "interval").Range = &span{width(rates, &r.Low), width(rates, &r.Value), width(rates, &r.High)}
		}
		g.cell(i, "first word").Bar, g.cell(i, s.cost.name).Bar = width(times, v.TTFWMs), width(costs, s.cost.of(v.Measures))
		if s.Ask == "" {
			g.Cells[i] = append(g.Cells[i],
				cell{Label: "first samples cost", Class: "r", Text: view.Dollars(v.SamplesUSD), Bar: width(newScale(0, costliest), v.SamplesUSD)},
				cell{Label: "rate at its gate", Class: "r", Text: atGate(v)})
		}
	}
	return g
}
