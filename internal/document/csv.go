package document

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// maxTitleRows is how many rows may stand above a table's header.
const maxTitleRows = 20

// ParseCSV reads a spreadsheet as a List with an Object for each row, keyed by the header.
// The header is the first row that has the column key and another; it also settles
// whether commas, semicolons or tabs part the cells. Empty cells and rows are left out.
func ParseCSV(file string, data []byte, key string) (*Node, error) {
	data, err := UTF8(file, data)
	if err != nil {
		return nil, err
	}
	text := unixLines(string(data))
	if strings.TrimSpace(text) == "" {
		return &Node{}, nil
	}
	for _, comma := range ",;\t" {
		rows := csv.NewReader(strings.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
		if header := findHeader(rows, key); header != nil {
			return readRows(file, rows, header)
		}
	}
	return nil, problemAt(file, 1, "no header row: one of the first %d rows must name the columns, %q among them", maxTitleRows, key)
}

func findHeader(rows *csv.Reader, key string) []string {
	isKey := func(cell string) bool { return SameKey(cell, key) }
	for range maxTitleRows {
		row, err := rows.Read()
		filled := 0
		for i := range row {
			if row[i] = strings.TrimSpace(row[i]); row[i] != "" {
				filled++
			}
		}
		if err == nil && filled > 1 && slices.ContainsFunc(row, isKey) {
			return row
		}
	}
	return nil
}

func readRows(file string, rows *csv.Reader, header []string) (*Node, error) {
	table := &Node{Shape: List, Line: 1}
	for {
		row, err := rows.Read()
		var syntax *csv.ParseError
		if errors.Is(err, io.EOF) {
			return table, nil
		} else if errors.As(err, &syntax) {
			return nil, problemAt(file, syntax.StartLine, `not valid CSV: %v; put the whole cell in quotes, and write each " in it twice`, syntax.Err)
		}
		line, _ := rows.FieldPos(0)
		object := Node{Shape: Object, Line: int32(line)}
		for i, cell := range row {
			if strings.TrimSpace(cell) == "" {
				continue
			}
			if i >= len(header) || header[i] == "" {
				return nil, problemAt(file, line, "%.60q is in column %d, which has no header; put a cell that holds %q in quotes", cell, i+1, rows.Comma)
			}
			object.Items = append(object.Items, Node{Shape: String, Line: object.Line, Key: header[i], Text: cell})
		}
		if len(object.Items) > 0 {
			table.Items = append(table.Items, object)
		}
	}
}
