package turn

import (
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Bound returns the tools that a turn in this scene starts with, in order.
func (s *Side) Bound(scene Scene) []*Tool {
	tools, _ := s.load(scene)
	return tools
}

// load binds the fixed tools and then kind after kind. It also says, by kind, why an offer was turned down.
func (s *Side) load(scene Scene) (tools []*Tool, turnedDown map[*Kind]string) {
	tools = append(make([]*Tool, 0, workspace.MaxToolsPerTurn), s.fixed...)
	if !s.loads {
		return tools, nil
	}
	turnedDown = map[*Kind]string{}
	for _, k := range s.ready(scene, s.Catalog.inOrder(scene)) {
		offered := k.offered(scene.Open(k.Name), slices.Contains(scene.Selected, k.Name))
		if s.BindAll || s.Catalog.Rules.OffersAllTools {
			offered = k.Tools
		} else if why := turnDown(len(offered), len(tools)); why != "" {
			turnedDown[k] = why
			continue
		}
		tools = bind(tools, offered)
	}
	for _, k := range s.ready(scene, scene.Found) {
		tools = bind(tools, k.Tools)
	}
	return tools, turnedDown
}

func (s *Side) ready(scene Scene, names []string) []*Kind {
	var kinds []*Kind
	for _, name := range names {
		if k := s.Catalog.Kind(name); k != nil && scene.Status(k) == workspace.Ready {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

func turnDown(offered, bound int) string {
	switch {
	case offered == 0:
		return ""
	case offered > workspace.MaxToolsPerKind:
		return fmt.Sprintf("its kind offers %d tools, and a kind may load %d", offered, workspace.MaxToolsPerKind)
	case bound+offered > workspace.MaxToolsPerTurn:
		return fmt.Sprintf("its kind's %d tools would take the list from %d past %d", offered, bound, workspace.MaxToolsPerTurn)
	}
	return ""
}

// bind adds tools to a list, in which no name stands twice.
func bind(list, tools []*Tool) []*Tool {
	for _, t := range tools {
		if named(list, t.Spec.Name) == nil {
			list = append(list, t)
		}
	}
	return list
}

// A LeftOut is a tool that a turn does not start with, and why.
type LeftOut struct {
	Tool   string `json:"tool"`
	Reason string `json:"reason"`
}

// LeftOut explains each tool of the catalog that the turn does not start with.
func (t *Turn) LeftOut() []LeftOut {
	_, turnedDown := t.Side.load(t.Scene)
	left := []LeftOut{}
	for _, tool := range t.Side.Catalog.tools {
		if t.Side.loads && !slices.Contains(t.Tools, tool) {
			left = append(left, LeftOut{tool.Spec.Name, t.whyLeftOut(tool, turnedDown[tool.Kind])})
		}
	}
	return left
}

func (t *Turn) whyLeftOut(tool *Tool, turnedDown string) string {
	k := tool.Kind
	switch status := t.Scene.Status(k); {
	case slices.Contains(t.Scene.Hidden, k.Name):
		return "the scene is played without its kind"
	case !t.sees(k):
		return "the review refuses its kind"
	case status != workspace.Ready:
		return "its kind's status is " + string(status)
	case tool.load == workspace.LoadSearch:
		return "it loads only by search"
	case tool.load == workspace.LoadOpenPanel && !t.Scene.Open(k.Name):
		return "no panel of its kind is open"
	case tool.load == workspace.LoadSelected && !slices.Contains(t.Scene.Selected, k.Name):
		return "no node of its kind is selected"
	case turnedDown != "":
		return turnedDown
	}
	return "a tool of the same name is bound"
}
