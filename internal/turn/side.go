package turn

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Side is an assistant whose turns can be built: Thinky, or a baseline.
type Side struct {
	Catalog *Catalog
	// Deployed is set for a running assistant, which is sent the scene and builds its own turn.
	Deployed bool
	// BindAll binds every tool of the ready kinds in a scene, whatever their load and number.
	BindAll bool

	prompt  string
	now     string
	fixed   []*Tool // bound on every turn
	intents []Intent
	loads   bool // kinds contribute their guides and tools
}

const (
	searchDescription = "Finds tools that are not loaded yet, by name or by words that describe them, and loads them for the rest of this turn. " +
		"Use it when no loaded tool fits the request. Do not use it when a loaded tool fits, or when no tool is needed. " +
		"Returns the tools found, and the reason if one of them cannot run."
	searchSchema = `{"type":"object","properties":{"query":{"type":"string","description":"A tool's name, or words for what it should do."}},"required":["query"]}`
)

// Thinky returns the side that kinds contribute to: the assistant under test, on either platform.
func Thinky(a workspace.Assistant, c *Catalog) *Side {
	s := &Side{Catalog: c, prompt: a.Posture, now: a.Now, loads: true}
	for _, core := range a.CoreTools {
		t := newTool(core.Name, core.Description, core.InputSchema)
		t.ReturnsProfile = core.Returns == workspace.ReturnsProfile
		s.fixed = append(s.fixed, t)
	}
	if c.Rules.Search && named(s.fixed, workspace.SearchTool) == nil {
		s.fixed = append(s.fixed, newTool(workspace.SearchTool, searchDescription, workspace.JSON(searchSchema)))
	}
	s.intents = newIntents(a.Intents, c)
	return s
}

// Baseline returns a side that has its own prompt and tools on every turn,
// and is told the same about the scene and the date as Thinky.
func Baseline(b *workspace.Baseline, a workspace.Assistant, c *Catalog) *Side {
	s := &Side{Catalog: c, prompt: b.Prompt, now: a.Now}
	for _, declared := range b.Tools {
		t := newTool(declared.Name, declared.Description, declared.InputSchema)
		t.CountsAs = nil
		for _, name := range declared.CountsAs {
			as := scoring.Tool{Name: name}
			if contributed := c.Tool("", name); contributed != nil {
				as = contributed.CountsAs[0]
			}
			t.CountsAs = append(t.CountsAs, as)
		}
		s.fixed = append(s.fixed, t)
	}
	return s
}

// OwnName returns this side's name for one of Thinky's tools.
func (s *Side) OwnName(name string) string {
	if t := countingAs(s.fixed, name); t != nil {
		return t.Spec.Name
	}
	return name
}

func countingAs(tools []*Tool, name string) *Tool {
	for _, t := range tools {
		if slices.ContainsFunc(t.CountsAs, func(as scoring.Tool) bool { return as.Name == name }) {
			return t
		}
	}
	return nil
}

// Size is roughly how many bytes a turn has with these kinds open. It is far cheaper than building one.
func (s *Side) Size(kinds []string) int {
	size := len(s.prompt)
	for _, t := range s.fixed {
		size += t.Size()
	}
	for _, name := range kinds {
		if k := s.Catalog.Kind(name); k != nil && s.loads {
			size += len(k.Contribution.Guide)
			for _, t := range k.Tools {
				size += t.Size()
			}
		}
	}
	return size
}

// HasIntents reports whether a step that chooses the intent comes before each turn.
func (s *Side) HasIntents() bool { return len(s.intents) > 0 && !s.Deployed }

// LacksIntent reports whether an intent, if one is named, is none that the side can choose.
func (s *Side) LacksIntent(name string) bool {
	return name != "" && !slices.ContainsFunc(s.intents, func(i Intent) bool { return i.Name == name })
}

// IsCore reports whether the side has a tool of that name on every turn.
func (s *Side) IsCore(name string) bool { return named(s.fixed, name) != nil }
