package workspace

import (
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// parseAskTable reads a spreadsheet of asks, in which one cell may hold several names.
func parseAskTable(name string, data []byte) (*document.Node, error) {
	table, err := document.ParseCSV(name, data, "ask")
	if err != nil {
		return nil, err
	}
	partsTags := func(r rune) bool { return r == ',' || r == ';' || r == '\n' }
	partsTools := func(r rune) bool { return partsTags(r) || unicode.IsSpace(r) }
	for i := range table.Items {
		row := &table.Items[i]
		row.Items = slices.DeleteFunc(row.Items, isNote)
		for j := range row.Items {
			if cell := &row.Items[j]; inColumn(cell, "tags") {
				splitCell(cell, partsTags)
			} else if inColumn(cell, "must_pick", "must_not_pick", "allow", "selected", "scenes") {
				splitCell(cell, partsTools)
			}
		}
	}
	table.Items = slices.DeleteFunc(table.Items, func(row document.Node) bool { return len(row.Items) == 0 })
	return table, nil
}

// isNote reports whether a cell is in a column for people. Any other unknown
// column is refused: it may hold an expectation, and skipping that could let a kind pass.
func isNote(cell document.Node) bool {
	return strings.HasPrefix(cell.Key, "#") || inColumn(&cell, "note", "notes", "comment", "comments", "remark", "remarks")
}

func inColumn(cell *document.Node, columns ...string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return document.SameKey(cell.Key, column) })
}

func splitCell(cell *document.Node, parts func(rune) bool) {
	cell.Shape = document.List
	for name := range strings.FieldsFuncSeq(cell.Text, parts) {
		if strings.TrimSpace(name) != "" {
			cell.Items = append(cell.Items, document.Node{Shape: document.String, Line: cell.Line, Text: name})
		}
	}
}
