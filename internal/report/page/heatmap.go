package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/report/view"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// A matrix of up to squareRows is drawn whole. Of a larger one, only the
// confused rows are, with the diagonal folded into one column.
const (
	squareRows  = 16
	foldedRows  = 60
	foldedTaker = 16
)

type heatMap struct {
	By      string
	Open    bool // unfolded when the page opens
	Note    string
	Columns []string
	Rows    []heatRow
}

type heatRow struct {
	*view.Row
	Cells []heatCell
}

type heatCell struct {
	Samples int
	Class   string // right, wrong or none, and a level from 1 to 5
	Label   string
	Asks    string // indexes, with spaces between
	Picked  string
	Name    string // in an address
}

// Href is the address of the cell's asks.
func (c heatCell) Href() string { return address("cell", c.Name) }

func drawHeatMap(m view.Matrix) heatMap {
	draw := drawFolded
	if len(m.Rows) <= squareRows {
		draw = drawSquare
	}
	h := draw(m)
	for _, r := range h.Rows {
		for i, c := range r.Cells {
			r.Cells[i].Name = strings.Join([]string{m.By, r.Name, c.Picked}, "/")
		}
	}
	return h
}

func drawFolded(m view.Matrix) heatMap {
	confused := m.Confused()
	shown := confused[:min(len(confused), foldedRows)]
	takers := view.Takers(shown, foldedTaker)
	h := heatMap{By: m.By, Note: m.Rest(), Columns: slices.Concat([]string{"the right one"}, names(takers), []string{"others", "no tool"})}
	if rest := len(confused) - len(shown); rest > 0 {
		h.Note = fmt.Sprintf("The %d most confused of %d. %s", len(shown), len(confused), h.Note)
	}
	for _, r := range shown {
		cells := []heatCell{pickedCell(r, r.Name)}
		for _, taker := range takers {
			if taker == r {
				cells = append(cells, heatCell{})
			} else {
				cells = append(cells, pickedCell(r, taker.Name))
			}
		}
		cells = append(cells, drawCell(r, r.Beyond(takers), "wrong", "others"), pickedCell(r, result.NoTool))
		h.Rows = append(h.Rows, heatRow{r, cells})
	}
	return h
}

func drawSquare(m view.Matrix) heatMap {
	rows := slices.SortedFunc(slices.Values(m.Rows), func(a, b *view.Row) int { return cmp.Compare(a.Name, b.Name) })
	h := heatMap{By: m.By, Columns: append(names(rows), "no tool")}
	for _, r := range rows {
		var cells []heatCell
		for _, picked := range append(names(rows), result.NoTool) {
			cells = append(cells, pickedCell(r, picked))
		}
		h.Rows = append(h.Rows, heatRow{r, cells})
	}
	return h
}

func names(rows []*view.Row) []string {
	all := make([]string, len(rows))
	for i, r := range rows {
		all[i] = r.Name
	}
	return all
}

func pickedCell(r *view.Row, picked string) heatCell {
	switch picked {
	case r.Name:
		return drawCell(r, r.Cell(picked), "right", picked)
	case result.NoTool:
		return drawCell(r, r.Cell(picked), "none", "no tool")
	}
	return drawCell(r, r.Cell(picked), "wrong", picked)
}

func drawCell(r *view.Row, c view.Cell, class, picked string) heatCell {
	if c.Samples == 0 {
		return heatCell{}
	}
	// The square root keeps a few stolen samples among many from fading out.
	level := math.Ceil(5 * math.Sqrt(float64(c.Samples)/float64(r.Wanted)))
	return heatCell{
		Samples: c.Samples, Picked: picked, Class: fmt.Sprintf("%s l%.0f", class, level),
		Label: fmt.Sprintf("wanted %s, picked %s: %d of %s", r.Name, picked, c.Samples, words.Counted(r.Wanted, "sample")),
		Asks:  strings.Trim(fmt.Sprint(c.Asks), "[]"),
	}
}
