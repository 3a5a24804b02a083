package schema

import (
	"fmt"
	"maps"
	"slices"
)

// A node is one schema, as far as it can be read. Whatever is missing or of the wrong type is taken as unsaid.
type node map[string]any

func asNode(v any) node {
	n, _ := v.(map[string]any)
	return n
}

func (n node) rename(from, to string) {
	if value, ok := n[from]; ok {
		n[to] = value
		delete(n, from)
	}
}

func (n node) list(key string) []any {
	l, _ := n[key].([]any)
	return l
}

func (n node) text(key string) string {
	s, _ := n[key].(string)
	return s
}

func (n node) number(key string, unsaid float64) float64 {
	if v, ok := n[key].(float64); ok {
		return v
	}
	return unsaid
}

// kind is the node's type: the first of several that is not null, or the one that its keywords imply.
func (n node) kind() string {
	switch several := n.list("type"); {
	case len(several) > 1 && several[0] == "null":
		return fmt.Sprint(several[1])
	case len(several) > 0:
		return fmt.Sprint(several[0])
	case n["type"] == nil && n["properties"] != nil:
		return "object"
	}
	return n.text("type")
}

// PropertyAt returns a property's path as the schema spells it, and its type: the first if it allows several, and "" if it
// gives none. A name that the schema lacks stands for a property that is alike, if there is just one.
func PropertyAt(source []byte, alike func(a, b string) bool, path ...string) (spelt []string, kind string) {
	f := newFiller(source, "")
	n := f.resolve(f.root)
	for _, name := range path {
		properties := asNode(n["properties"])
		if properties[name] == nil {
			if meant := slices.DeleteFunc(slices.Collect(maps.Keys(properties)), func(other string) bool { return !alike(name, other) }); len(meant) == 1 {
				name = meant[0]
			}
		}
		n, spelt = f.resolve(asNode(properties[name])), append(spelt, name)
	}
	if options := n.list("enum"); n.kind() == "" && len(options) > 0 {
		if _, isText := options[0].(string); isText {
			return spelt, "string"
		}
	}
	return spelt, n.kind()
}
