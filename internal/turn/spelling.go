package turn

import (
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// maxCalledName is the length beyond which a called name is not tried without each of its prefixes.
const maxCalledName = 256

// CountsAs implements scoring.Toolbox. A call that misses a tool's exact name is still a pick of
// each tool that it could mean. Any other name counts as itself on Thinky's side, so that an ask
// can forbid a refused kind's tool. A deployed assistant may really have that tool, and nothing says that it only reads.
func (t *Turn) CountsAs(called string) (as []scoring.Tool) {
	if tool := t.Tool(called); tool != nil {
		return tool.CountsAs
	}
	tools := t.meant(called)
	if len(tools) == 0 && t.Side.loads {
		return []scoring.Tool{{Name: called, Propose: t.Side.Deployed, Undeclared: true}}
	}
	for _, tool := range tools {
		as = append(as, tool.CountsAs...)
	}
	return as
}

// Invented implements scoring.Toolbox. A deployed assistant may have tools that the workspace does not list.
func (t *Turn) Invented(called string) bool { return !t.Side.Deployed && len(t.meant(called)) == 0 }

// meant returns the tools that a name could mean.
func (t *Turn) meant(called string) []*Tool {
	for _, name := range readings(called) {
		if tools := t.spelt(name); len(tools) > 0 {
			return tools
		}
	}
	return nil
}

// readings returns a called name, and then what it is without anything around it, as in functions.NAME or mcp__shop__NAME.
func readings(called string) []string {
	names := []string{called}
	for i := 1; i < len(called) && len(called) <= maxCalledName; i++ {
		if strings.IndexByte(".:/", called[i-1]) >= 0 || strings.HasSuffix(called[:i], "__") {
			names = append(names, called[i:])
		}
	}
	return append(names, namesIn(called)...)
}

// spelt returns the tools that are offered or declared under a name, whatever its case and
// punctuation. Tools that the turn began with come before any other, and the owner's come first.
func (t *Turn) spelt(name string) (tools []*Tool) {
	if tool := t.Tool(name); tool != nil {
		return []*Tool{tool}
	}
	key := spelling(name)
	if key == "" {
		return nil
	}
	for _, tool := range t.Tools {
		if slices.Contains(tool.spellings[:], key) {
			tools = append(tools, tool)
		}
	}
	if len(tools) == 0 && t.Side.loads {
		tools = slices.DeleteFunc(slices.Clone(t.Side.Catalog.bySpelling()[key]), func(tool *Tool) bool { return t.Tool(tool.Spec.Name) != tool })
	}
	if i := slices.IndexFunc(tools, func(tool *Tool) bool { return tool.Kind != nil && tool.Kind.Name == t.Scene.Owner }); i > 0 {
		tools[0], tools[i] = tools[i], tools[0]
	}
	return tools
}

// spelling keeps only a name's letters and digits, in lower case.
func spelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
