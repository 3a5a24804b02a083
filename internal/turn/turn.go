package turn

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Turn is what one side starts with in one scene. It never changes, so asks can share it.
type Turn struct {
	Side    *Side
	Scene   Scene
	System  string
	Tools   []*Tool
	Dropped []string // the contexts that were not told, each with its reason
	Intents []Intent

	// Prefix identifies the tools, prompt and guides, which a provider can cache
	// across turns.
	Prefix string

	specs  []*model.Tool
	shared int // the length of the part of System that Prefix covers
}

// Build makes the turn for a scene. An ask's own date, if not empty, replaces the assistant's.
// The same scene gives the same bytes.
func (s *Side) Build(scene Scene, now string) *Turn {
	t := &Turn{Side: s, Scene: scene, Tools: s.Bound(scene)}
	seen := t.visiblePanels()
	now = cmp.Or(now, s.now)
	head := t.stablePrompt()
	if s.Deployed {
		t.System = describeScene(seen, scene.Selected, now)
	} else {
		t.System = paragraphs(head, t.describe(seen), date(now))
		t.specs, t.shared = specs(t.Tools), len(head)
	}
	names := []string{head}
	for _, tool := range t.Tools {
		names = append(names, tool.Spec.Name)
		if tool.Kind != nil {
			names = append(names, tool.Kind.Version)
		}
	}
	t.Prefix = workspace.Digest(names)
	if s.HasIntents() {
		t.Intents = slices.DeleteFunc(slices.Clone(s.intents), func(i Intent) bool { return i.kind != nil && !t.sees(i.kind) })
	}
	return t
}

func specs(tools []*Tool) []*model.Tool {
	all := make([]*model.Tool, len(tools))
	for i, t := range tools {
		all[i] = t.Spec
	}
	return all
}

// sees reports whether a kind exists as far as this turn knows.
func (t *Turn) sees(k *Kind) bool {
	if slices.Contains(t.Scene.Hidden, k.Name) {
		return false
	}
	return k.Accepted || k.Name == t.Scene.Owner || slices.Contains(t.Scene.Kinds(), k.Name)
}

// Tool returns this side's tool of that name, bound or not, or nil.
func (t *Turn) Tool(name string) *Tool {
	if tool := named(t.Tools, name); tool != nil || !t.Side.loads {
		return tool
	}
	for _, kind := range t.Scene.Kinds() {
		if k := t.Side.Catalog.Kind(kind); k != nil && !k.Accepted && named(k.Tools, name) != nil {
			return named(k.Tools, name)
		}
	}
	return t.Side.Catalog.Tool(t.Scene.Owner, name)
}

// Offers implements scoring.Toolbox.
func (t *Turn) Offers(name string) bool { return t.Side.Deployed || countingAs(t.Tools, name) != nil }

// Request returns the turn's first request for an ask. It holds nothing of what the ask expects.
func (t *Turn) Request(ask *workspace.Ask) *model.Request {
	system, shared := t.System, t.shared
	if ask.System != "" && !t.Side.Deployed {
		system, shared = paragraphs(ask.System, system), 0
	}
	return &model.Request{System: system, Shared: shared, Tools: t.specs, Messages: t.messages(ask, true)}
}
