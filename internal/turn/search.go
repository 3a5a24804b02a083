package turn

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// maxFound is how many tools one search binds.
const maxFound = 5

// A Binding is the tools of one sample: those that its turn started with, and those that it has found.
type Binding struct {
	turn  *Turn
	found []*Tool
}

// Bind starts a sample's Binding. What it finds, no other sample sees.
func (t *Turn) Bind() *Binding { return &Binding{turn: t} }

// Bound reports whether the model has been given the tool. Nobody can say that
// of a deployed assistant, whose every known tool therefore counts as bound.
func (b *Binding) Bound(tool *Tool) bool {
	return tool != nil && (b.turn.Side.Deployed || slices.Contains(b.turn.Tools, tool) || slices.Contains(b.found, tool))
}

// Specs returns the tools for the next request.
func (b *Binding) Specs() []*model.Tool {
	if len(b.found) == 0 || b.turn.Side.Deployed {
		return b.turn.specs
	}
	return slices.Concat(b.turn.specs, specs(b.found))
}

// Searches reports whether a tool is the platform's search.
func (t *Turn) Searches(tool *Tool) bool {
	return t.Side.loads && tool.Kind == nil && tool.Spec.Name == workspace.SearchTool
}

type searchAnswer struct {
	Found         []foundTool `json:"found"`
	AlreadyLoaded []string    `json:"already_loaded,omitempty"`
	CannotRun     []string    `json:"cannot_run,omitempty"`
}

type foundTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Search answers a call of search_tools, and binds what it finds.
func (b *Binding) Search(args string) (result string, found []string) {
	var call struct{ Query string }
	_ = json.Unmarshal([]byte(args), &call) // the caller has checked them against the schema
	catalog := b.turn.Side.Catalog
	answer := searchAnswer{Found: []foundTool{}}
	if tool := b.turn.Tool(strings.TrimSpace(call.Query)); b.Bound(tool) {
		answer.AlreadyLoaded = []string{tool.Spec.Name}
	}
	for _, i := range catalog.index().Search(call.Query, maxFound, func(i int) bool { return b.findable(catalog.tools[i]) }) {
		tool := catalog.tools[i]
		if status := b.turn.Scene.Status(tool.Kind); status != workspace.Ready {
			if why := notReady(tool.Kind.ToldName(), status); !slices.Contains(answer.CannotRun, why) {
				answer.CannotRun = append(answer.CannotRun, why)
			}
			continue
		}
		b.found, found = bind(b.found, []*Tool{tool}), append(found, tool.Spec.Name)
		answer.Found = append(answer.Found, foundTool{tool.Spec.Name, tool.Spec.Description})
	}
	text, _ := json.Marshal(answer) // only strings
	return string(text), found
}

func (b *Binding) findable(tool *Tool) bool {
	return b.turn.sees(tool.Kind) && named(b.turn.Tools, tool.Spec.Name) == nil && named(b.found, tool.Spec.Name) == nil
}

// BindListed binds the tools that another search, such as a live server's, listed in its result.
func (b *Binding) BindListed(args, result string) (found []string) {
	for _, word := range b.turn.listedIn(args, result) {
		tool := b.turn.Tool(word)
		if tool != nil && tool.Kind != nil && b.findable(tool) && b.turn.Scene.Status(tool.Kind) == workspace.Ready {
			b.found, found = append(b.found, tool), append(found, word)
		}
	}
	return found
}

// Profile answers a call of the core tool that returns a kind's long reference:
// that of the kind which an argument names, or else that of the first kind in the scene.
func (t *Turn) Profile(tool *Tool, args string) (profile string, ok bool) {
	if !tool.ReturnsProfile {
		return "", false
	}
	var values map[string]workspace.JSON
	_ = json.Unmarshal([]byte(args), &values) // without arguments the scene decides
	var names []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		names = append(names, Text(values[key]))
	}
	for _, name := range append(names, t.Scene.Kinds()...) {
		kinds := t.Side.Catalog.Kinds
		if i := slices.IndexFunc(kinds, func(k *Kind) bool { return (k.Name == name || k.ToldName() == name) && t.sees(k) }); i >= 0 {
			return kinds[i].Profile, kinds[i].Profile != ""
		}
	}
	return "", false
}

// namesIn splits a text at every character that a tool's name cannot have.
func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}
