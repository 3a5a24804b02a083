package document

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// A yamlSource is the text of a YAML file that is being edited.
type yamlSource string

// yamlSpellings returns the source with the text set: first in the style that the old text has, and then in double
// quotes, which can hold any text. It returns nothing if the path leads to no mapping.
func yamlSpellings(source string, path []string, text string) []string {
	var root yaml.Node
	if yaml.Unmarshal([]byte(source), &root) != nil || len(root.Content) == 0 {
		return nil
	}
	parent, key := root.Content[0], path[len(path)-1]
	for _, step := range path[:len(path)-1] {
		if parent = yamlChild(parent, step); parent == nil {
			return nil
		}
	}
	s, quoted := yamlSource(source), strconv.Quote(text) // YAML has every escape that Go writes
	switch old := yamlChild(parent, key); {
	case old != nil:
		return s.replace(old, text, quoted)
	case parent.Kind != yaml.MappingNode:
		return nil
	case parent.Style&yaml.FlowStyle != 0:
		open := s.offset(parent)
		return []string{addFirst(source, open+strings.Index(source[open:], "{")+1, key+": "+quoted, ", ")}
	}
	at := s.offset(parent.Content[0])
	return s.each(at, at, key+": "+text+s.lineBreakTo(at), key+": "+quoted+s.lineBreakTo(at))
}

// yamlChild returns a mapping's value or a list's item, or nil. It follows no alias.
func yamlChild(n *yaml.Node, step string) *yaml.Node {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode && strconv.Itoa(i) == step || n.Kind == yaml.MappingNode && i%2 == 1 && n.Content[i-1].Value == step {
			return child
		}
	}
	return nil
}

var (
	yamlProperties = regexp.MustCompile(`^([&!]\S*\s+)*`) // an anchor or a tag
	yamlQuoted     = regexp.MustCompile(`(?s)^("(\\.|[^"\\])*"|'(''|[^'])*')`)
	yamlHeader     = regexp.MustCompile(`^([|>][-+\d]*)([^\r\n]*)\s*`) // of a block: its style, and any comment
	lineBreaks     = regexp.MustCompile(`\n+`)
	yamlLineBreak  = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
)

func (s yamlSource) replace(old *yaml.Node, text, quoted string) []string {
	start := s.offset(old)
	start += len(yamlProperties.FindString(string(s[start:])))
	rest := string(s[start:])
	switch header := yamlHeader.FindStringSubmatch(rest); {
	case old.Kind == yaml.AliasNode:
		return s.each(start, start+len("*"+old.Value), text, quoted)
	case old.Kind != yaml.ScalarNode:
		return nil
	case old.Style&yaml.DoubleQuotedStyle != 0:
		return s.each(start, start+len(yamlQuoted.FindString(rest)), quoted)
	case old.Style&yaml.SingleQuotedStyle != 0:
		return s.each(start, start+len(yamlQuoted.FindString(rest)), "'"+strings.ReplaceAll(text, "'", "''")+"'", quoted)
	case old.Value == "" && header == nil:
		return s.each(start, start, " "+quoted)
	case header == nil:
		return s.each(start, s.after(start, old.Value), text, quoted)
	case strings.TrimSpace(old.Value) == "":
		return s.each(start, start+len(header[1]), quoted)
	default:
		body := start + len(header[0])
		end := s.after(body, old.Value)
		if old.Style&yaml.FoldedStyle != 0 {
			text = fold(text, string(s[body:end]))
		}
		lines := lineBreaks.ReplaceAllStringFunc(text, func(breaks string) string { return strings.Repeat(s.newline(), len(breaks)-1) + s.lineBreakTo(body) })
		return append(s.each(body, end, lines), s.each(start, end, quoted+header[2])...)
	}
}

// each returns the source with each of the texts in place of one stretch.
func (s yamlSource) each(start, end int, texts ...string) []string {
	for i, text := range texts {
		texts[i] = string(s[:start]) + text + string(s[end:])
	}
	return texts
}

// offset returns where a node starts. Its column counts characters.
func (s yamlSource) offset(n *yaml.Node) (at int) {
	if breaks := yamlLineBreak.FindAllStringIndex(string(s), n.Line-1); len(breaks) > 0 {
		at = breaks[len(breaks)-1][1]
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(string(s[at:]))
		at += size
	}
	return at
}

// after returns the offset at which an unquoted text ends. The source has the same words, with other space between them.
func (s yamlSource) after(at int, text string) int {
	for word := range strings.FieldsSeq(text) {
		at += max(strings.Index(string(s[at:]), word), 0) + len(word)
	}
	return min(at, len(s))
}

func (s yamlSource) newline() string {
	if first := yamlLineBreak.FindString(string(s)); strings.HasPrefix(first, "\r") {
		return first
	}
	return "\n"
}

// lineBreakTo returns a line break, and the spaces that lead to the column of an offset.
func (s yamlSource) lineBreakTo(at int) string {
	return s.newline() + strings.Repeat(" ", at-strings.LastIndexAny(string(s[:at]), "\r\n")-1)
}

// fold breaks a text into the lines of a folded block, about as wide as the old ones. There, a blank line stands for a line break.
func fold(text, old string) string {
	width := 80
	for line := range strings.Lines(old) {
		width = max(width, len(strings.TrimFunc(line, unicode.IsSpace)))
	}
	var paragraphs []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		lines := []string{""}
		for word := range strings.FieldsSeq(paragraph) {
			if last := &lines[len(lines)-1]; *last == "" || len(*last)+len(word) < width {
				*last = strings.TrimSpace(*last + " " + word)
			} else {
				lines = append(lines, word)
			}
		}
		if paragraph != "" {
			lines = append(lines, "")
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n"))
}
