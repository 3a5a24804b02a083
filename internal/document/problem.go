package document

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Position is a place in a file, whose path is relative to the workspace and uses slashes.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // 0 for the file as a whole
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Problem is something wrong, or worth a warning, at a Position.
type Problem struct {
	Position
	Message string `json:"message"`
}

func (p Problem) Error() string {
	if p.File == "" {
		return p.Message
	}
	return p.String() + ": " + p.Message
}

// A file that was copied from a chat or a README may still have Markdown's fence around it.
const (
	fence       = "```"
	removeFence = "remove the ``` lines around it"
)

func problemAt(file string, line int, format string, args ...any) Problem {
	return Problem{Position{file, line}, fmt.Sprintf(format, args...)}
}

// Nearest returns the valid name that is fewest edits from name, or "" if
// there is none. Case does not count, and a tie goes to the first in the alphabet.
func Nearest(name string, valid []string) string {
	const longest = 100 // the cost grows with the product of two lengths
	clip := func(s string) string { return strings.ToLower(s[:min(len(s), longest)]) }
	name = clip(name)
	nearest, least := "", longest+1
	for _, candidate := range valid {
		edits := levenshtein.ComputeDistance(name, clip(candidate))
		if edits < least || edits == least && candidate < nearest {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// Misspells reports whether name is so near to valid that it was likely meant as it.
func Misspells(name, valid string) bool {
	return len(name) < 100 && 3*levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(valid)) <= len(valid)
}

// OneSlipFrom reports whether name is valid but for its case and one letter that is
// added, dropped, changed or swapped with the next. It is stricter than Misspells.
func OneSlipFrom(name, valid string) bool {
	a, b := strings.ToLower(name), strings.ToLower(valid)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// Unknown says that name is no valid sort of thing, and which valid one is nearest.
func Unknown(sort, name string, valid []string) string {
	if len(valid) == 0 {
		return fmt.Sprintf("unknown %s %.100q; none is declared", sort, name)
	}
	return fmt.Sprintf("unknown %s %.100q; closest is %q", sort, name, Nearest(name, valid))
}
