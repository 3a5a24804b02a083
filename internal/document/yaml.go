package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

func parseYAML(file string, data []byte) (*Node, error) {
	if count(data, yamlMarks) > maxYAMLMarks {
		return nil, problemAt(file, 0, "more than YAML's limit of %d line ends and marks that part values; split the file, or write it as JSON", maxYAMLMarks)
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	c := converter{file: file, lines: strings.Split(unixLines(string(data)), "\n"), anchors: map[*yaml.Node]anchor{}}
	root := &Node{}
	for {
		var source yaml.Node
		if err := loader.Load(&source); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, explainYAML(file, data, err)
		}
		n, err := c.convert(source.Content[0], 1)
		switch {
		case err != nil:
			return nil, err
		case n.Shape == Null: // a stray "---"
		case root.Shape != Null:
			return nil, problemAt(file, source.Line, "a second YAML document starts here; a file holds one")
		default:
			root = &n
		}
	}
}

func explainYAML(file string, data []byte, err error) error {
	var failure *yaml.LoadError
	if !errors.As(err, &failure) {
		return problemAt(file, 0, "not valid YAML: %v", err)
	}
	line, message := failure.Mark.Line, failure.Message
	if strings.Contains(message, "max depth") {
		return tooDeep(file, line)
	}
	if from := failure.ContextMark.Line; from > 0 && from != line {
		message += ", " + failure.ContextMsg + " from line " + strconv.Itoa(from)
	}
	return problemAt(file, line, "not valid YAML: %s%s", message, yamlHint(data, line, message))
}

// yamlHint names the usual cause of a message that speaks only of YAML's grammar.
func yamlHint(data []byte, line int, message string) string {
	var text []byte
	for text = range bytes.Lines(data) {
		if line--; line <= 0 {
			break
		}
	}
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte("\t")):
		return "; indent with spaces, not tabs"
	case bytes.HasPrefix(text, []byte(fence)):
		return "; " + removeFence
	case bytes.Contains(data, []byte(":\u00a0")):
		return "; a no-break space follows a colon in this file, where YAML needs a plain space"
	case bytes.HasSuffix(bytes.TrimRight(text, "]} \r\n"), []byte("*")):
		return `; write "*" in quotes`
	case strings.Contains(message, "mapping values are not allowed"):
		return `; check the indentation, and put a text that holds ": " in quotes`
	}
	return ""
}

// A converter turns the library's tree into ours. The library checks nothing
// in a tree, so duplicate keys, cycles and alias bombs are caught here.
type converter struct {
	file    string
	lines   []string
	anchors map[*yaml.Node]anchor
	size    int // of everything converted so far, with aliases expanded
	aliased int // the part of size that aliases stand for
	deepest int // since the innermost open anchor began
}

// An anchor is converted once and shared by its aliases.
type anchor struct {
	node         Node
	size, height int
}

// nodeBytes is what a value counts for beside its text, since decoding an alias allocates for each.
const nodeBytes = 16

func (c *converter) convert(source *yaml.Node, depth int) (Node, error) {
	if source.Kind == yaml.AliasNode {
		return c.alias(source, depth)
	}
	size, deepest := c.size, c.deepest
	c.size, c.deepest = size+nodeBytes+len(source.Value), depth-1
	n, err := c.value(source, depth)
	if source.Anchor != "" {
		c.anchors[source] = anchor{n, c.size - size, c.deepest - depth}
	}
	c.deepest = max(c.deepest, deepest)
	source.Content = nil // frees the library's tree for garbage collection while ours grows
	return n, err
}

func (c *converter) alias(source *yaml.Node, depth int) (Node, error) {
	a, finished := c.anchors[source.Alias]
	c.size, c.aliased, c.deepest = c.size+a.size, c.aliased+a.size, max(c.deepest, depth+a.height)
	switch {
	case !finished:
		return Node{}, problemAt(c.file, source.Line, "the alias *%s is inside the value that it stands for", source.Value)
	case c.aliased > MaxAliasBytes:
		return Node{}, problemAt(c.file, source.Line, "aliases expand past the limit of %d MiB", MaxAliasBytes>>20)
	case c.deepest > MaxDepth:
		return Node{}, tooDeep(c.file, source.Line)
	}
	a.node.Line = int32(source.Line)
	return a.node, nil
}

func (c *converter) value(source *yaml.Node, depth int) (n Node, err error) {
	n.Line = int32(source.Line)
	if source.Kind == yaml.ScalarNode {
		if tag := source.Tag; strings.HasPrefix(tag, "!") && !strings.HasPrefix(tag, "!!") {
			return n, problemAt(c.file, source.Line, `YAML reads %.60q as a tag; put a text that starts with "!" in quotes`, tag)
		}
		if source.Anchor != "" && source.Value == "" && source.Style == 0 {
			return n, problemAt(c.file, source.Line, `YAML reads "&%.60s" as an anchor with no value; put a text that starts with "&" in quotes`, source.Anchor)
		}
		n.Shape, n.Text = scalarShape(source), source.Value
		n.Plain, n.cut, n.Folded, n.block = source.Style == 0, isCut(source), c.isFolded(source), c.blockOf(source)
		return n, nil
	}
	if c.deepest = depth; depth > MaxDepth {
		return n, tooDeep(c.file, source.Line)
	}
	n.Shape, n.Items = List, make([]Node, len(source.Content))
	for i, item := range source.Content {
		if n.Items[i], err = c.convert(item, depth+1); err != nil {
			return n, err
		}
		n.Items[i].Split = i > 0 && source.Kind == yaml.SequenceNode && isSplitNumber(source.Content[i-1], item)
	}
	if source.Kind == yaml.MappingNode {
		n.Shape = Object
		n.Items, err = c.members(source, n.Items)
	}
	return n, err
}

// isCut reports whether a plain scalar is followed by what reads as text rather than as a comment: #42, but not # 42.
func isCut(scalar *yaml.Node) bool {
	comment := scalar.LineComment
	return scalar.Style == 0 && len(comment) > 1 && !strings.ContainsAny(comment[1:2], " \t#")
}

var commaOfThousands = regexp.MustCompile(`\d,\d{3}(\D|$)`)

// isSplitNumber reports whether all that parts two plain items of a list is a comma that could stand between thousands.
func isSplitNumber(a, b *yaml.Node) bool {
	plain := func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 && n.Value != "" }
	return plain(a) && plain(b) && a.Line == b.Line && b.Column == a.Column+utf8.RuneCountInString(a.Value)+1 &&
		commaOfThousands.MatchString(a.Value[len(a.Value)-1:]+","+b.Value)
}

// isFolded reports whether YAML joined several lines into a scalar that has no quotes.
func (c *converter) isFolded(scalar *yaml.Node) bool {
	const lastColumn = 1000                                             // finding a column takes time, and nobody types a line so long
	if scalar.Style == yaml.FoldedStyle && scalar.Line < len(c.lines) { // its text starts on the next line
		return len(strings.TrimSpace(c.lines[scalar.Line])) < len(strings.TrimSpace(scalar.Value))
	}
	if scalar.Style != 0 || scalar.Line < 1 || scalar.Line > len(c.lines) || scalar.Column > lastColumn || !strings.ContainsAny(scalar.Value, " \n") {
		return false
	}
	line, column := c.lines[scalar.Line-1], 0
	for i := range line {
		if column++; column == scalar.Column {
			start := strings.TrimSpace(line[i:])
			return len(start) < len(scalar.Value) && strings.HasPrefix(scalar.Value, start)
		}
	}
	return false
}

// members pairs keys with values. Those merged in by "<<" come last, and yield to keys already there.
func (c *converter) members(source *yaml.Node, pairs []Node) ([]Node, error) {
	members := make([]Node, 0, len(pairs)/2)
	seen := make(map[string]bool, len(pairs)/2)
	var merged []Node
	for i := 0; i < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		switch {
		case key.Shape >= List:
			return nil, problemAt(c.file, int(key.Line), "a key must be a name; put a text that starts with { or [ in quotes")
		case source.Content[i].Tag == "!!merge" && value.Shape == List:
			merged = append(merged, value.Items...)
		case source.Content[i].Tag == "!!merge":
			merged = append(merged, value)
		case seen[key.Text]:
			return nil, givenTwice(c.file, int(key.Line), key.Text)
		case value.Shape == Null && key.cut:
			return nil, problemAt(c.file, int(key.Line), "%.100s has no value, since YAML reads %.60q as a comment; put a text that holds # in quotes",
				key.Text, source.Content[i].LineComment)
		default:
			value.Key, value.Line, seen[key.Text] = key.Text, key.Line, true
			members = append(members, value)
		}
	}
	for _, object := range merged {
		if object.Shape != Object {
			return nil, problemAt(c.file, int(object.Line), "<< merges keys with values, not %s", object.describe())
		}
		for _, member := range object.Items {
			if !seen[member.Key] {
				members, seen[member.Key] = append(members, member), true
			}
		}
	}
	return members, nil
}

// scalarShape leaves as text whatever JSON has no plain form for, such as 2027-01-04, 007 and 0x1F.
func scalarShape(source *yaml.Node) Shape {
	switch tag := source.ShortTag(); {
	case tag == "!!null":
		return Null
	case tag == "!!bool" && (strings.EqualFold(source.Value, "true") || strings.EqualFold(source.Value, "false")):
		return Bool
	case (source.Style == 0 || tag == "!!int" || tag == "!!float") && jsonNumber(source.Value) != "":
		return Number
	}
	return String
}

// jsonNumber respells +1, .5 and 5. for JSON. It returns "" for anything but a decimal number.
func jsonNumber(text string) string {
	sign, digits := "", strings.TrimPrefix(text, "+")
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, digits = "-", rest
	}
	if digits == "" || digits == "." || digits[0] == '-' || strings.Trim(digits, "0123456789.eE+-") != "" {
		return ""
	}
	if digits[0] == '.' {
		digits = "0" + digits
	} else if strings.HasSuffix(digits, ".") {
		digits += "0"
	}
	if !json.Valid([]byte(digits)) {
		return ""
	}
	return sign + digits
}
