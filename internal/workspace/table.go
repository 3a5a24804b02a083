package workspace

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/schema"
)

// readTable gives a spreadsheet's rows, whose cells are all texts, the form that asks have in any other file.
// It reports whether it met no Problem.
func (c *askChecker) readTable() bool {
	for i := range c.root.Items {
		c.checkCellBounds(&c.root.Items[i])
		c.root.Items[i].Items = slices.DeleteFunc(c.root.Items[i].Items, isNote)
	}
	c.root.Items = slices.DeleteFunc(c.root.Items, func(row document.Node) bool { return len(row.Items) == 0 })
	if c.checkColumns(); len(c.Problems) > 0 {
		return false
	}
	for i := range c.root.Items {
		row := &c.root.Items[i]
		for j := range row.Items {
			c.readCell(&row.Items[j])
		}
		c.gatherArguments(row)
	}
	return len(c.Problems) == 0
}

// isNote reports whether a cell is in a column for people.
func isNote(cell document.Node) bool {
	return strings.HasPrefix(cell.Key, "#") || inColumn(&cell, "note", "notes", "comment", "comments", "remark", "remarks")
}

func inColumn(cell *document.Node, columns ...string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return document.SameKey(cell.Key, column) })
}

// argumentOf returns "site" for a cell in the column args.site, and "" for one that holds no single argument.
func argumentOf(cell *document.Node) string {
	if column, name, _ := strings.Cut(cell.Key, "."); document.SameKey(column, "args") {
		return name
	}
	return ""
}

// checkColumns refuses each unknown column once. It may hold an expectation, and skipping that could let a kind pass.
func (c *askChecker) checkColumns() {
	keys, seen := document.Keys[Ask](), map[string]bool{}
	for _, row := range c.root.Items {
		for _, cell := range row.Items {
			if seen[cell.Key] {
				continue
			}
			switch seen[cell.Key] = true; {
			case inColumn(&cell, keys...) || argumentOf(&cell) != "":
			case document.Misspells(cell.Key, Nearest(cell.Key, keys)):
				c.unknown(&cell, "column", cell.Key, keys)
			default:
				c.Errorf(&cell, "unknown column %.100q; if it is a note for people, call it %.101q", cell.Key, "#"+cell.Key)
			}
		}
	}
}

func (c *askChecker) readCell(cell *document.Node) {
	switch {
	case inColumn(cell, "args", "history", "panels", "results"), inColumn(cell, "must_pick") && opensJSON(cell):
		if err := parseCell(cell); err != nil {
			c.Errorf(cell, "%s: %s", cell.Key, problemOf("", err).Message)
		}
	case inColumn(cell, phraseKeys...):
		c.readPhrases(cell)
	case inColumn(cell, "min_pass_rate"):
		readShare(cell)
	case inColumn(cell, "tags"):
		splitCell(cell, partsTags)
	case inColumn(cell, "must_pick"):
		splitCell(cell, partsTools)
		c.joinAlternatives(cell)
	case inColumn(cell, "must_not_pick", "allow", "selected", "scenes"):
		splitCell(cell, partsTools)
		cell.Items = slices.DeleteFunc(cell.Items, isOr)
	}
}

func opensJSON(cell *document.Node) bool {
	return strings.IndexAny(strings.TrimSpace(cell.Text), "{[") == 0
}

// parseCell replaces a cell's text by the JSON value that it holds.
func parseCell(cell *document.Node) error {
	value, err := document.ParseJSON("", []byte(cell.Text))
	if err == nil {
		placeAt(value, cell.Line)
		value.Key = cell.Key
		*cell = *value
	}
	return err
}

func placeAt(n *document.Node, line int32) {
	n.Line = line
	for i := range n.Items {
		placeAt(&n.Items[i], line)
	}
}

func partsTags(r rune) bool  { return r == ',' || r == ';' || r == '\n' }
func partsTools(r rune) bool { return partsTags(r) || unicode.IsSpace(r) }

func isOr(word document.Node) bool { return strings.EqualFold(word.Text, "or") || word.Text == "|" }

func splitCell(cell *document.Node, parts func(rune) bool) {
	cell.Shape = document.List
	for name := range strings.FieldsFuncSeq(cell.Text, parts) {
		if strings.TrimSpace(name) != "" && !strings.EqualFold(name, "and") {
			cell.Items = append(cell.Items, document.Node{Shape: document.String, Line: cell.Line, Text: name})
		}
	}
}

// joinAlternatives makes "a or b" and "a, b or c" one pick that any of the tools meets.
func (c *askChecker) joinAlternatives(cell *document.Node) {
	if !slices.ContainsFunc(cell.Items, isOr) {
		return
	}
	last := len(cell.Items) - 1
	if last < 2 || isOr(cell.Items[0]) || !isOr(cell.Items[last-1]) || isOr(cell.Items[last]) ||
		slices.Contains(strings.Fields(strings.ToLower(cell.Text)), "and") || strings.ContainsAny(strings.TrimSpace(cell.Text), ";\n") {
		c.Errorf(cell, `must_pick: %.100q can be read in more than one way; write "a or b" alone, or JSON such as ["a", {"any": ["b", "c"]}]`, cell.Text)
	}
	tools := document.Node{Shape: document.List, Line: cell.Line, Key: "any", Items: slices.DeleteFunc(cell.Items, isOr)}
	cell.Shape, cell.Items = document.Object, []document.Node{tools}
}

// gatherArguments moves the cells of columns such as args.site and args.filter.state into the row's args.
func (c *askChecker) gatherArguments(row *document.Node) {
	isArgument := func(cell document.Node) bool { return argumentOf(&cell) != "" }
	cells := slices.Clone(row.Items)
	row.Items = slices.DeleteFunc(row.Items, isArgument)
	for _, cell := range cells {
		if !isArgument(cell) {
			continue
		}
		source := c.schemaOfFirstPick(row)
		path, wanted := schema.PropertyAt(source, document.SameKey, argumentOf(&cell))
		if wanted == "" { // no property has the dots in its name
			path, wanted = schema.PropertyAt(source, document.SameKey, strings.Split(argumentOf(&cell), ".")...)
		}
		c.readArgument(&cell, wanted)
		if row.Field("args") == row {
			row.Items = append(row.Items, document.Node{Shape: document.Object, Line: row.Line, Key: "args"})
		}
		if !insert(row.Field("args"), path, cell) {
			c.Errorf(&cell, "%.100s: another column of this row gives that argument too", cell.Key)
		}
	}
}

// schemaOfFirstPick returns the input schema of the tool that a row's args describe, or nil.
func (c *askChecker) schemaOfFirstPick(row *document.Node) JSON {
	name := document.Tidy(row.Field("must_pick").Item(0).Field("any").Item(0).Field("tool").Text)
	if t := cmp.Or(c.own[name], c.known.tools[name]); t != nil {
		return t.InputSchema
	}
	return nil
}

// insert puts value at path under object, and reports whether that place was free.
func insert(object *document.Node, path []string, value document.Node) bool {
	member := object.Member(path[0])
	switch {
	case object.Shape != document.Object || member != object && len(path) == 1:
		return false
	case len(path) == 1:
		value.Key = path[0]
		object.Items = append(object.Items, value)
		return true
	case member == object:
		object.Items = append(object.Items, document.Node{Shape: document.Object, Line: value.Line, Key: path[0]})
	}
	return insert(object.Member(path[0]), path[1:], value)
}
