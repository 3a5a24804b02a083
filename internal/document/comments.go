package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// WithComments gives YAML that ToYAML wrote the comments of an earlier version of the file. A comment stays with its key or
// its item of a list, and is left out if that is gone. The map gives other names that keys may have had.
// If the comments cannot be placed without changing a value, the text is returned as it is.
func WithComments(text, earlier []byte, otherNames map[string]string) []byte {
	var from, to yaml.Node
	earlier, err := UTF8("", earlier)
	if err != nil || yaml.Unmarshal([]byte(unixLines(string(earlier))), &from) != nil || yaml.Unmarshal(text, &to) != nil || len(from.Content) == 0 {
		return text
	}
	copyComments(&to, &from, otherNames)
	commented, err := dumpYAML(&to)
	if err != nil {
		return text
	}
	want, _ := parseYAML("", text) // the library has just read it
	if got, err := parseYAML("", commented); err != nil || want == nil || !bytes.Equal(got.AppendJSON(nil), want.AppendJSON(nil)) {
		return text
	}
	return commented
}

func copyComments(to, from *yaml.Node, otherNames map[string]string) {
	to.HeadComment, to.LineComment, to.FootComment = from.HeadComment, from.LineComment, from.FootComment
	if to.Kind != from.Kind {
		return
	}
	for i, item := range to.Content {
		switch {
		case to.Kind == yaml.DocumentNode:
			copyComments(item, from.Content[0], otherNames)
		case to.Kind == yaml.SequenceNode:
			if j := slices.IndexFunc(from.Content, func(old *yaml.Node) bool { return nameOf(old) == nameOf(item) }); j >= 0 {
				if i < len(from.Content) && nameOf(from.Content[i]) == nameOf(item) { // items without names go by their place
					j = i
				}
				copyComments(item, from.Content[j], otherNames)
			}
		case i%2 == 0:
			if j := keyIndex(from, item.Value, otherNames[item.Value]); j >= 0 {
				copyComments(item, from.Content[j], otherNames)
				copyComments(to.Content[i+1], from.Content[j+1], otherNames)
			}
		}
	}
	for i, item := range to.Content {
		raiseLineComment(to, i, item)
	}
}

// raiseLineComment moves the comment of a value that stood on one line and now takes several, which has no line end to hold it.
func raiseLineComment(parent *yaml.Node, i int, value *yaml.Node) {
	if len(value.Content) == 0 || value.Style&yaml.FlowStyle != 0 || value.LineComment == "" {
		return
	}
	above := value
	if parent.Kind == yaml.MappingNode {
		above = parent.Content[i-1]
	}
	above.HeadComment, value.LineComment = strings.TrimSpace(above.HeadComment+"\n"+value.LineComment), ""
}

// keyIndex finds a mapping's key as it is given, or else in another spelling or under its other name. It returns -1 if there is none.
func keyIndex(mapping *yaml.Node, key, otherName string) int {
	found := -1
	for i := 0; i < len(mapping.Content); i += 2 {
		if name := mapping.Content[i].Value; name == key {
			return i
		} else if SameKey(name, key) || SameKey(name, cmp.Or(otherName, key)) {
			found = i
		}
	}
	return found
}

// nameOf returns what an item of a list is known by: a mapping's name, or a scalar's text.
func nameOf(item *yaml.Node) string {
	if item.Kind == yaml.MappingNode {
		if i := keyIndex(item, "name", ""); i >= 0 {
			return item.Content[i+1].Value
		}
	}
	return item.Value
}
