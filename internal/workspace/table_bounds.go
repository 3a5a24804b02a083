package workspace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// checkCellBounds refuses the signs that a stray comma has shifted a row's cells, or that a stray quote has made
// one cell of several rows. It looks mainly at columns that take any text, since the others refuse most of what lands in them.
func (c *askChecker) checkCellBounds(row *document.Node) {
	for i := range row.Items {
		cell := &row.Items[i]
		if cell.AfterComma && c.mayContinue(&row.Items[i-1], cell) {
			c.Errorf(cell, "%.60q is read as the column %.60q, but may be the rest of %.60q; put the two in one pair of quotes if they are one cell, or else put one of them in quotes",
				cell.Text, cell.Key, row.Items[i-1].Text)
			continue
		}
		if !isNote(*cell) && argumentOf(cell) == "" && !inColumn(cell, "id", "ask", "tags", "says", "never_says", "system", "allow", "selected") {
			continue
		}
		if cell.Split {
			c.Errorf(cell, "%.60q is read as the column %.60q, but may be the rest of %.60q; put a cell that holds a comma or a semicolon in quotes, or else remove the space before this one",
				cell.Text, cell.Key, row.Items[max(i-1, 0)].Text)
		} else if c.holdsRows(cell) {
			c.Errorf(cell, `the quoted cell in the column %.60q runs over %d lines that read as rows; write a " that is part of a cell twice, inside quotes, or put a space after each comma if this is one cell`,
				cell.Key, strings.Count(cell.Text, "\n")+1)
		}
	}
}

var (
	// endsInDigits matches a text whose end could stand before the comma of a number. It captures any currency sign.
	endsInDigits = regexp.MustCompile(`(?:(\p{Sc})|^|[^\d.])\d{1,3}$`)
	// startsWithDigits matches a text whose start could follow that comma, as thousands or as decimals.
	startsWithDigits = regexp.MustCompile(`^\d{1,3}(\D|$)`)
)

// mayContinue reports whether a cell may be the rest of the one before it, from which only a comma parts it. The two would
// then be a list of tools, or hold a number such as 1,200. A stray comma makes a row too long, and so is
// refused already, unless the row also leaves out its last cells. Where no row does that, only the clearest signs count.
func (c *askChecker) mayContinue(before, cell *document.Node) bool {
	doubtful := c.root.Ragged || isNote(*cell)
	if inColumn(before, "must_pick", "must_not_pick", "allow") {
		name := strings.TrimSpace(cell.Text)
		return doubtful && (c.own[name] != nil || c.known.tools[name] != nil) && !inColumn(cell, "must_pick", "must_not_pick")
	}
	if !startsWithDigits.MatchString(cell.Text) || inColumn(before, "id") || isNote(*before) {
		return false
	}
	number := endsInDigits.FindStringSubmatch(before.Text)
	return number != nil && (doubtful || number[1] != "" && argumentOf(cell) == "")
}

// nextCell matches a separator with no space after it, and captures what would be the next cell.
var nextCell = regexp.MustCompile(`[,;\t]([^\s,;][^,;\t\n]*)`)

// holdsRows reports whether a cell of several lines has other cells in it. An ask may quote code
// or a table, so outside notes it takes what only a row would hold: a tool's name, "*" or true.
func (c *askChecker) holdsRows(cell *document.Node) bool {
	if !strings.Contains(cell.Text, "\n") || opensJSON(cell) && !isNote(*cell) {
		return false
	}
	return slices.ContainsFunc(nextCell.FindAllStringSubmatch(numberWithCommas.ReplaceAllString(cell.Text, "0"), -1), func(found []string) bool {
		next := strings.TrimSpace(found[1])
		if inColumn(cell, "allow", "selected") { // these list names, which hold no spaces
			return strings.Contains(next, " ")
		}
		return isNote(*cell) || next == AnyOwnTool || strings.EqualFold(next, "true") || c.own[next] != nil || c.known.mayExist(next)
	})
}
