package terminal

import (
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Columns is the width that tables and reports keep within.
const Columns = 100

// Width is how many columns s takes.
func Width(s string) int { return twwidth.Width(s) }

// Wrap is Line broken into lines of at most width columns: between words, or
// within a word that is longer than that. It returns at least one line.
func Wrap(s string, width int) []string {
	s = Line(s)
	if Width(s) <= width {
		return []string{s}
	}
	if strings.Contains(s, "::") {
		width-- // a line that comes to start with it gains a backslash
	}
	var lines []string
	for s != "" {
		end := breakAt(s, width)
		lines = append(lines, defuse(s[:end]))
		s = strings.TrimPrefix(s[end:], " ")
	}
	return lines
}

// breakAt returns where the first line of s ends, which is never at 0.
func breakAt(s string, width int) int {
	used, space := 0, 0
	for i, r := range s {
		if r == ' ' {
			space = i
		}
		used += runeWidth(r)
		switch {
		case used <= width || i == 0:
		case space > 0:
			return space
		default:
			return i
		}
	}
	return len(s)
}

func runeWidth(r rune) int {
	const emojiStyle = '\ufe0f' // widens the character before it
	if r < 0x80 || r == emojiStyle {
		return 1
	}
	return Width(string(r))
}
