// Package terminal prints text that came from users and models so that it stays text.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Lines makes s safe for a terminal and for a CI log.
func Lines(s string) string { return defuse(Visible(s)) }

// Visible spells out every character that a terminal would obey, except line feeds and tabs.
func Visible(s string) string {
	if !strings.ContainsFunc(s, obeyed) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if obeyed(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is Lines on one line.
func Line(s string) string { return Lines(Flat(s)) }

// Flat turns each run of white space into one space.
func Flat(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip cuts s to at most limit characters, and marks the cut.
func Clip(s string, limit int) string {
	count, last := 0, 0
	for i := range s {
		if count == limit {
			return s[:last] + "…"
		}
		count, last = count+1, i
	}
	return s
}

// defuse puts a backslash into what a CI runner would take for a command:
// "::" at the start of a line, and "##[" and its relatives anywhere.
func defuse(s string) string {
	if strings.Contains(s, "##") {
		for _, runner := range []string{"##", "##vso", "##teamcity"} {
			s = strings.ReplaceAll(s, runner+"[", runner+`\[`)
		}
	}
	if !strings.Contains(s, "::") {
		return s
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", `\::`, 1)
		}
	}
	return strings.Join(lines, "\n")
}

func obeyed(r rune) bool {
	if ' ' <= r && r <= '~' || r == '\n' || r == '\t' {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) || r == unicode.ReplacementChar
}

// A Style is a colour or weight. The zero Style is plain.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
)

const reset = "\x1b[0m"

// If returns the style, or the plain one where there is no colour.
func (s Style) If(color bool) Style {
	if !color {
		return ""
	}
	return s
}

// Paint returns text, which must be safe already, in the style.
func (s Style) Paint(text string) string {
	if s == "" || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + reset
}
