package turn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// stablePrompt is the part of the prompt that stays the same while the same kinds are
// open. It comes first so that a provider's cache can keep it.
func (t *Turn) stablePrompt() string {
	parts := []string{t.Side.prompt}
	for _, name := range t.Side.Catalog.inOrder(t.Scene) {
		switch k := t.Side.Catalog.Kind(name); {
		case !t.Side.loads || !t.Side.Catalog.Rules.TellsGuides || k == nil || k.Contribution.Guide == "":
		case t.Scene.Open(name):
			parts = append(parts, "## The "+k.ToldName()+" kind\n"+k.Contribution.Guide)
		case slices.Contains(t.Scene.Offered, name):
			parts = append(parts, "## Instructions from "+k.ToldName()+"\n"+k.Contribution.Guide)
		}
	}
	return paragraphs(parts...)
}

// visiblePanels returns the panels as the assistant may see them, with titles, statuses
// and contexts filled in. A context that breaks a rule is dropped whole.
func (t *Turn) visiblePanels() []workspace.Panel {
	seen := make([]workspace.Panel, len(t.Scene.Panels))
	for i, p := range t.Scene.Panels {
		k := t.Side.Catalog.Kind(p.Kind)
		context, why := shared(p, k)
		if why != "" {
			t.Dropped = append(t.Dropped, fmt.Sprintf("the context of the %s panel: %s", p.Kind, why))
		}
		p.Kind = t.Side.Catalog.told(p.Kind)
		p.Title, p.Status, p.Context = cmp.Or(p.Title, p.Kind), cmp.Or(panelStatus(p, k), workspace.Ready), nil
		if len(context) > 0 {
			p.Context = &context
		}
		seen[i] = p
	}
	return seen
}

func shared(p workspace.Panel, k *Kind) (context workspace.Context, whyNot string) {
	switch {
	case p.Context != nil:
		context = *p.Context
	case k != nil:
		context = k.Contribution.Context
	}
	switch {
	case len(context) == 0:
		return nil, ""
	case workspace.IsSetUpPanel(p.Kind):
		return nil, "set-up panels share nothing"
	case k == nil:
		return nil, "no accepted contribution says what its kind shares"
	}
	if err := review.CheckContext(k.Kind, k.secrets, context); err != nil {
		return nil, err.Error()
	}
	return context, ""
}

func (t *Turn) describe(seen []workspace.Panel) string {
	if !t.Side.Catalog.Rules.TellsPanels {
		return ""
	}
	lines := []string{"## Open panels"}
	if len(seen) == 0 {
		lines = append(lines, "No panel is open.")
	}
	for _, p := range seen {
		lines = append(lines, describePanel(p)...)
	}
	var selected []string
	for _, name := range t.Scene.Selected {
		selected = append(selected, t.Side.Catalog.told(name))
	}
	if len(selected) > 0 {
		lines = append(lines, "Selected on the canvas: "+strings.Join(selected, ", "))
	}
	for _, name := range t.Scene.Kinds() {
		if k := t.Side.Catalog.Kind(name); k != nil && t.Scene.Status(k) != workspace.Ready {
			lines = append(lines, notReady(k.ToldName(), t.Scene.Status(k)))
		}
	}
	return strings.Join(lines, "\n")
}

func describePanel(p workspace.Panel) []string {
	place := "in view"
	switch {
	case p.Focus:
		place = "has focus"
	case p.BehindTab:
		place = "behind a tab"
	}
	if p.Pinned {
		place += "; pinned"
	}
	lines := []string{fmt.Sprintf("- %q (kind: %s; %s)", p.Title, p.Kind, place)}
	if p.Context != nil {
		for _, name := range slices.Sorted(maps.Keys(*p.Context)) {
			lines = append(lines, "  "+name+": "+Text((*p.Context)[name]))
		}
	}
	return lines
}

// Text is a value as a model reads it: a string as itself, and anything else as JSON.
func Text(value workspace.JSON) string {
	var text string
	if len(value) > 0 && value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

func notReady(kind string, status workspace.Status) string {
	if status == workspace.NeedsSignIn {
		return "The " + kind + " kind needs a sign-in, so its tools cannot run."
	}
	return "The " + kind + " kind is unavailable, so its tools cannot run."
}

func date(now string) string {
	if now == "" {
		return ""
	}
	return "The date and time: " + now
}

// describeScene writes what a deployed assistant is sent in place of a prompt.
func describeScene(seen []workspace.Panel, selected []string, now string) string {
	type scene struct {
		Panels   []workspace.Panel `json:"panels"`
		Selected []string          `json:"selected"`
	}
	text, _ := json.Marshal(struct { // its only raw parts were read as JSON
		Scene scene  `json:"scene"`
		Now   string `json:"now,omitempty"`
	}{scene{seen, append([]string{}, selected...)}, now})
	return string(text)
}
