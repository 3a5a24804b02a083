// Package turn builds what a model is given for one scene: the prompt, the
// tools that load, and the search that finds the rest.
package turn

import (
	"cmp"
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Tool is a tool that a turn can bind.
type Tool struct {
	Spec     *model.Tool
	Schema   *schema.Schema
	Kind     *Kind          // nil for a core tool or a baseline's
	CountsAs []scoring.Tool // one of Thinky's counts as itself

	ReturnsProfile bool // it is the core tool that answers with a kind's profile

	spellings [2]string // of the name that it is offered under, and of any other that it was declared with
	load      workspace.Loading
	neutral   func() workspace.Result // a contributed tool's answer where results give none
}

func newTool(name, description string, inputSchema workspace.JSON) *Tool {
	return &Tool{
		Spec:     model.NewTool(name, description, inputSchema),
		Schema:   schema.WithFormats(inputSchema),
		CountsAs: []scoring.Tool{{Name: name}},

		spellings: [2]string{spelling(name)},
	}
}

// Size is roughly how many bytes the tool adds to a request.
func (t *Tool) Size() int { return len(t.Spec.Name) + len(t.Spec.Description) + len(t.Spec.Schema) }

// A Kind is a kind as turns see it.
type Kind struct {
	*workspace.Kind
	Tools    []*Tool
	Accepted bool // by the review; a refused kind is seen only in scenes that name it

	secrets []string
}

// A Catalog is the kinds that turns are built from.
type Catalog struct {
	Kinds []*Kind // sorted by ToldName
	Rules workspace.Rules

	byName map[string]*Kind
	tools  []*Tool
	byTool map[string]*Tool // the accepted kinds' tools
	index  func() *words.Index

	bySpelling func() map[string][]*Tool
}

// NewCatalog holds the accepted kinds and, for a pack author, the refused ones
// too. The gate leaves those out whole.
func NewCatalog(ws *workspace.Workspace, accepted func(kind string) bool, withRefused bool) *Catalog {
	c := &Catalog{Rules: ws.Platform.Rules(), byName: map[string]*Kind{}, byTool: map[string]*Tool{}}
	for _, k := range slices.SortedStableFunc(slices.Values(ws.Kinds), func(a, b *workspace.Kind) int { return cmp.Compare(a.ToldName(), b.ToldName()) }) {
		if k.Broken() || (!withRefused && !accepted(k.Name)) {
			continue
		}
		kind := newKind(&ws.Platform, k, accepted(k.Name))
		c.Kinds, c.byName[k.Name] = append(c.Kinds, kind), kind
		c.tools = append(c.tools, kind.Tools...)
		if kind.Accepted {
			for _, t := range kind.Tools {
				c.byTool[t.Spec.Name] = t
			}
		}
	}
	c.index = sync.OnceValue(func() *words.Index {
		documents := make([]words.Document, len(c.tools))
		for i, t := range c.tools {
			documents[i] = words.Document{Name: t.Spec.Name, Text: t.Spec.Description}
		}
		return words.NewIndex(documents)
	})
	c.bySpelling = sync.OnceValue(func() map[string][]*Tool {
		tools := map[string][]*Tool{}
		for _, t := range c.tools {
			for _, key := range slices.Compact(slices.Clone(t.spellings[:])) {
				tools[key] = append(tools[key], t)
			}
		}
		return tools
	})
	return c
}

func newKind(p *workspace.Platform, k *workspace.Kind, accepted bool) *Kind {
	kind := &Kind{Kind: k, Accepted: accepted, secrets: slices.Concat(k.Contribution.SecretFields, p.SecretFields[k.Name])}
	for _, declared := range k.Contribution.Tools {
		t := newTool(declared.Name, declared.Description, declared.InputSchema)
		t.Kind, t.load, t.spellings[1] = kind, declared.Load, spelling(declared.RenamedFrom)
		t.neutral = sync.OnceValue(func() workspace.Result { return neutralResult(declared.OutputSchema) })
		t.CountsAs[0].Kind, t.CountsAs[0].Propose = k.Name, p.EffectOf(k, &declared) == workspace.Propose
		kind.Tools = append(kind.Tools, t)
	}
	return kind
}

// Kind returns the kind of that name, or nil.
func (c *Catalog) Kind(name string) *Kind { return c.byName[name] }

// told returns the name under which a model is told of a kind.
func (c *Catalog) told(name string) string {
	if k := c.byName[name]; k != nil {
		return k.ToldName()
	}
	return name
}

// inOrder lists a scene's kinds as they load. Where all are offered, that is by the names that a model is told.
func (c *Catalog) inOrder(scene Scene) []string {
	kinds := scene.Kinds()
	if scene.Offered != nil {
		slices.SortFunc(kinds, func(a, b string) int { return cmp.Compare(c.told(a), c.told(b)) })
	}
	return kinds
}

// Tool returns the contributed tool of that name, or nil. The owner's own
// comes first, since a refused kind may share a name with another.
func (c *Catalog) Tool(owner, name string) *Tool {
	if kind := c.byName[owner]; kind != nil {
		if t := named(kind.Tools, name); t != nil {
			return t
		}
	}
	return c.byTool[name]
}

func named(tools []*Tool, name string) *Tool {
	for _, t := range tools {
		if t.Spec.Name == name {
			return t
		}
	}
	return nil
}

// LoadsByPanel reports whether opening the kind's panel can bind any of its tools.
func (k *Kind) LoadsByPanel() bool {
	n := len(k.offered(true, false))
	return n > 0 && n <= workspace.MaxToolsPerKind
}

// offered returns the tools that a ready kind asks a turn to load.
func (k *Kind) offered(open, selected bool) []*Tool {
	var tools []*Tool
	for _, t := range k.Tools {
		if (open && t.load == workspace.LoadOpenPanel) || (selected && t.load == workspace.LoadSelected) {
			tools = append(tools, t)
		}
	}
	return tools
}
