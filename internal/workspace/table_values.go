package workspace

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// readArgument gives a cell the type that its property has, so that 007 stays a text where a text is wanted.
// A cell that is no JSON stays a text too. A matcher is read wherever it stands.
func (c *askChecker) readArgument(cell *document.Node, wanted string) {
	cell.Text = strings.TrimSpace(cell.Text)
	if lower := strings.ToLower(cell.Text); wanted != "string" && (lower == "true" || lower == "false") {
		cell.Text = lower // spreadsheets write them in capitals
	}
	if wanted == "number" || wanted == "integer" {
		if numbers := numbersMeant(cell.Text, wanted == "integer"); c.root.Semicolons && wanted == "number" && roundThousands.MatchString(cell.Text) {
			c.Errorf(cell, "%.100s: in a file with semicolons, the point in %q may mark thousands; leave out the point, or else the last 0", cell.Key, cell.Text)
		} else if len(numbers) > 1 {
			c.Errorf(cell, "%.100s: %.60q could be %.60s or %.60s; write the one that you mean", cell.Key, cell.Text, numbers[0], numbers[1])
		} else if len(numbers) == 1 {
			cell.Text = numbers[0]
		}
	}
	value := *cell
	if parseCell(&value) == nil && (wanted != "string" || len(value.Items) > 0 && strings.HasPrefix(value.Items[0].Key, "$")) {
		*cell = value
	}
}

// numberForms are the two ways to write a number: 1,250.5 and 1.250,5. Either may have spaces or
// apostrophes between thousands. Each captures the whole part and the decimals.
var numberForms = []*regexp.Regexp{
	regexp.MustCompile(`^(-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+))(?:\.(\d+))?$`),
	regexp.MustCompile(`^(-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+))(?:,(\d+))?$`),
}

// roundThousands matches 1.250, whose last 0 would be needless if the point marked decimals.
var roundThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d\d0$`)

var withoutThousandsMarks = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")

// numbersMeant lists, as JSON writes them, the numbers that a spreadsheet's cell may stand for.
// A number that is already written as JSON stands only for itself, unless it must be whole, as 1.000 may be in two ways.
func numbersMeant(text string, whole bool) (numbers []string) {
	text = norm.NFKC.String(text) // for full-width digits and no-break spaces
	for _, form := range numberForms {
		parts := form.FindStringSubmatch(text)
		if parts == nil || whole && strings.Trim(parts[2], "0") != "" {
			continue
		}
		number := withoutThousandsMarks.Replace(parts[1]) + strings.TrimSuffix("."+parts[2], ".")
		if numbers = append(numbers, number); number == text && !whole {
			break
		}
	}
	return slices.Compact(numbers)
}

// readShare respells a share that a spreadsheet shows as 0,9 or 90%.
func readShare(cell *document.Node) {
	text, percent := strings.CutSuffix(strings.TrimSpace(cell.Text), "%")
	numbers := numbersMeant(strings.TrimSpace(text), false)
	if len(numbers) != 1 {
		return
	}
	if cell.Text = numbers[0]; percent {
		cell.Text += "e-2"
	}
}
