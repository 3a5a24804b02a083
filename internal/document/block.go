package document

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A block is the source of a YAML text that is written after | or >. Every line that is
// indented far enough becomes part of such a text, even one that was meant as the next key.
type block struct {
	first int // the number of the first line
	lines []string
}

// blockOf returns nil for a scalar in any other style.
func (c *converter) blockOf(scalar *yaml.Node) *block {
	if scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 || scalar.Line < 1 || scalar.Line > len(c.lines) {
		return nil
	}
	// The library does not say where a block ends. Its lines hold the same words as its text, so they are counted off.
	lines, length := c.lines[scalar.Line:], 0
	for words := len(strings.Fields(scalar.Value)); words > 0 && length < len(lines); length++ {
		words -= len(strings.Fields(lines[length]))
	}
	return &block{scalar.Line + 1, lines[:length]}
}

// RefuseKeysInBlocks records a Problem for each line of a YAML block under n that starts with one of the keys.
func (d *Decoder) RefuseKeysInBlocks(n *Node, keys []string) {
	for i := range n.Items {
		d.RefuseKeysInBlocks(&n.Items[i], keys)
	}
	if n.block == nil {
		return
	}
	for i, line := range n.block.lines {
		if n.startsWithKey(line, keys) {
			d.Errorf(&Node{Line: int32(n.block.first + i)},
				"%.60q is indented so far that YAML reads it as part of the text on line %d; indent it less, or put the text in quotes if the line belongs to it",
				strings.TrimSpace(line), n.block.first-1)
		}
	}
}

// startsWithKey reports whether a line of n's text starts as one of the keys would. A key of one word is also
// a word of prose, as in "Results: none", so it counts with a capital only if n's own key has one too.
func (n *Node) startsWithKey(line string, keys []string) bool {
	name, rest, found := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "- "), ":")
	if !found || rest != "" && rest[0] != ' ' {
		return false
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return name == key || SameKey(name, key) && (strings.Contains(key, "_") || n.Key != strings.ToLower(n.Key))
	})
}
