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
	if strings.HasPrefix(text, fence) {
		return nil, problemAt(file, 1, "not valid CSV: %s", removeFence)
	}
	lines := strings.Split(text, "\n")
	for _, comma := range ",;\t" {
		s := sheet{Reader: csv.NewReader(strings.NewReader(text)), file: file, lines: lines}
		s.Comma, s.FieldsPerRecord, s.TrimLeadingSpace = comma, -1, comma != '\t'
		if !s.findHeader(key) {
			continue
		}
		if err := s.checkTitles(key); err != nil {
			return nil, err
		}
		return s.readRows()
	}
	return nil, problemAt(file, 1, "no header row: one of the first %d rows must name the columns, %q among them", maxTitleRows, key)
}

// A sheet is a table while it is being read with one choice of separator.
type sheet struct {
	*csv.Reader
	file       string
	lines      []string
	header     []string
	headerLine int
	spacious   bool // the header has a space after a separator, so the rows may too
}

func (s *sheet) findHeader(key string) bool {
	for range maxTitleRows {
		row, err := s.Read()
		if err != nil || trimCells(row) < 2 || columnOf(row, key) < 0 {
			continue
		}
		s.header = row
		s.headerLine, _ = s.FieldPos(0)
		s.spacious = strings.Contains(s.lines[s.headerLine-1], string(s.Comma)+" ")
		return true
	}
	return false
}

// trimCells trims the cells of a row, and returns how many are filled.
func trimCells(row []string) (filled int) {
	for i := range row {
		if row[i] = strings.TrimSpace(row[i]); row[i] != "" {
			filled++
		}
	}
	return filled
}

func columnOf(header []string, key string) int {
	return slices.IndexFunc(header, func(cell string) bool { return SameKey(cell, key) })
}

// checkTitles refuses a row above the header that fills the column key and another, as when
// a sheet was sorted with its header. A comment and a label such as "Owner:" are titles still.
func (s *sheet) checkTitles(key string) error {
	titles := csv.NewReader(strings.NewReader(strings.Join(s.lines[:s.headerLine-1], "\n")))
	titles.Comma, titles.FieldsPerRecord, titles.LazyQuotes = s.Comma, -1, true
	for column := columnOf(s.header, key); ; {
		row, _ := titles.Read() // with lazy quotes, only the end of the text is an error
		if row == nil {
			return nil
		}
		if trimCells(row) < 2 || column >= len(row) || row[column] == "" || strings.HasPrefix(row[0], "# ") || isLabel(row[0]) {
			continue
		}
		line, _ := titles.FieldPos(0)
		return problemAt(s.file, line, `%.60q is above the header on line %d, and would be skipped; move the header to the top, or start the row with "# " if it is a title`,
			row[column], s.headerLine)
	}
}

func isLabel(cell string) bool { return strings.HasSuffix(cell, ":") && strings.Count(cell, " ") < 2 }

// start returns the line on which cell i of the last row starts, in two parts: before the cell, and from it on.
func (s *sheet) start(i int) (before, from string) {
	line, column := s.FieldPos(i)
	text := s.lines[line-1]
	at := min(column-1, len(text))
	return text[:at], text[at:]
}

// isSpaced reports whether cell i of the last row may be the rest of a text that its separator has cut in two.
func (s *sheet) isSpaced(row []string, i int) bool {
	if i == 0 || s.spacious || row[i-1] == "" || strings.HasSuffix(row[i-1], " ") { // prose has no space before a comma, so that is padding
		return false
	}
	return s.follows(i, " ")
}

// follows reports whether cell i of the last row comes straight after mark, and neither it nor the cell before is quoted.
func (s *sheet) follows(i int, mark string) bool {
	before, cell := s.start(i)
	_, previous := s.start(i - 1)
	return strings.HasSuffix(before, mark) && !strings.HasPrefix(cell, `"`) && !strings.HasPrefix(previous, `"`)
}

func (s *sheet) readRows() (*Node, error) {
	table := &Node{Shape: List, Line: 1}
	for {
		row, err := s.Read()
		var syntax *csv.ParseError
		if errors.Is(err, io.EOF) {
			return table, nil
		} else if errors.As(err, &syntax) {
			return nil, problemAt(s.file, syntax.StartLine, `not valid CSV: %v; put the whole cell in quotes, and write each " in it twice`, syntax.Err)
		}
		line, _ := s.FieldPos(0)
		object := Node{Shape: Object, Line: int32(line)}
		for i, cell := range row {
			if strings.TrimSpace(cell) == "" {
				continue
			}
			if i >= len(s.header) || s.header[i] == "" {
				return nil, problemAt(s.file, line, "%.60q is in column %d, which has no header; put a cell that holds %q in quotes", cell, i+1, s.Comma)
			}
			object.Items = append(object.Items, Node{Shape: String, Line: object.Line, Key: s.header[i], Text: cell,
				Split: s.isSpaced(row, i), AfterComma: i > 0 && strings.TrimSpace(row[i-1]) != "" && s.follows(i, ",")})
		}
		if len(object.Items) == 0 {
			continue
		}
		if len(row) > len(s.header) && s.Comma != '\t' { // the last cells are empty, but those before may have been pushed along
			return nil, problemAt(s.file, line, "this row has %d cells and the header has %d; put a cell that holds %q in quotes, or remove the %[3]q that is too many", len(row), len(s.header), s.Comma)
		}
		table.Items, table.Ragged = append(table.Items, object), table.Ragged || len(row) < len(s.header)
		table.Semicolons = s.Comma == ';'
	}
}
