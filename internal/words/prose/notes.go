package prose

import (
	"regexp"
	"strings"
)

var (
	notesHeading = regexp.MustCompile(`(?i)^\W*(\w+ )?(args|arguments|parameters|params|options|inputs?|examples?)( \(.*\))?\W*$`)
	heading      = regexp.MustCompile(`^\s*(#|<|\*\*|\W*\p{Lu}[\pL ']{1,40}:)`)
	listItem     = regexp.MustCompile(`^\s*([-*•+]|\d+[.)])\s`)
	namedItem    = regexp.MustCompile("^\\s*[-*•+]\\s+[*`]*([a-z]+[_A-Z]\\w*|[a-z]+[*`])[*`]*( \\(.*?\\))?(:| [-–—]) ")
)

// withoutNotes leaves out what is not said of the tool itself: code, the sections on parameters and examples, and list items that explain a name.
func withoutNotes(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var kept strings.Builder
	inCode, inNotes, afterGap, notesIndent := false, false, false, 0
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		indent, fence := strings.Index(line, bare), strings.HasPrefix(bare, "```")
		switch {
		case inCode || fence || bare == "":
		case notesHeading.MatchString(bare):
			inNotes, notesIndent = true, indent
		case indent <= notesIndent && !listItem.MatchString(line) && (afterGap || heading.MatchString(line)):
			inNotes = false
		}
		switch {
		case fence && !inCode && !inNotes:
			kept.WriteString("code.\n") // it ends the sentence that leads up to it
		case inCode || inNotes || namedItem.MatchString(line):
			kept.WriteString("\n")
		default:
			kept.WriteString(line)
		}
		inCode, afterGap = inCode != fence, bare == ""
	}
	return kept.String()
}
