package gate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const schemaEdit = "input schema"

// edits gathers the texts that differ between two versions of something.
type edits []result.Edit

func (all *edits) note(what, tool, before, after string) {
	if before != after {
		*all = append(*all, result.Edit{What: what, Tool: tool, Before: before, After: after})
	}
}

// noteTools sets each tool beside the one of the same name.
func (all *edits) noteTools(before, after []workspace.Tool) {
	was, is := &workspace.Contribution{Tools: before}, &workspace.Contribution{Tools: after}
	for _, t := range after {
		old := toolOf(was, t.Name)
		if old == nil {
			all.note("tool", t.Name, "", t.Description)
			continue
		}
		all.note("description", t.Name, old.Description, t.Description)
		if workspace.Digest(workspace.Tool{InputSchema: old.InputSchema}) != workspace.Digest(workspace.Tool{InputSchema: t.InputSchema}) {
			all.note(schemaEdit, t.Name, string(old.InputSchema), string(t.InputSchema))
		}
		all.note("effect", t.Name, string(old.Effect), string(t.Effect))
		all.note("load", t.Name, string(old.Load), string(t.Load))
	}
	for _, t := range before {
		if toolOf(is, t.Name) == nil {
			all.note("tool", t.Name, t.Description, "")
		}
	}
}

func toolOf(c *workspace.Contribution, name string) *workspace.Tool {
	if i := slices.IndexFunc(c.Tools, func(t workspace.Tool) bool { return t.Name == name }); i >= 0 {
		return &c.Tools[i]
	}
	return nil
}

func contributionEdits(before, after *workspace.Contribution) []result.Edit {
	var all edits
	all.note("guide", "", before.Guide, after.Guide)
	all.note("shares", "", strings.Join(before.Shares, ", "), strings.Join(after.Shares, ", "))
	all.note("intents", "", intentsText(before.Intents), intentsText(after.Intents))
	all.noteTools(before.Tools, after.Tools)
	return all
}

func assistantEdits(before, after versions.AssistantTexts) []result.Edit {
	asTools := func(core []workspace.CoreTool) (tools []workspace.Tool) {
		for _, t := range core {
			tools = append(tools, workspace.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema})
		}
		return tools
	}
	params := func(t versions.AssistantTexts) string {
		if len(t.Params) == 0 {
			return ""
		}
		text, _ := json.Marshal(t.Params) // they were read as JSON
		return string(text)
	}
	settings := func(t versions.AssistantTexts) string {
		text, _ := json.Marshal(t.Settings) // it was read from a file
		return string(text)
	}
	var all edits
	all.note("model", "", before.Model, after.Model)
	all.note("revision", "", before.Revision, after.Revision)
	all.note("parameters", "", params(before), params(after))
	if before.Settings != nil {
		all.note("the model's settings", "", settings(before), settings(after))
	}
	all.note("the core tool that returns profiles", "", profileTool(before.Assistant), profileTool(after.Assistant))
	all.note("date", "", before.Assistant.Now, after.Assistant.Now)
	all.note("posture", "", before.Assistant.Posture, after.Assistant.Posture)
	all.note("the assistant's intents", "", intentsText(before.Assistant.Intents), intentsText(after.Assistant.Intents))
	all.noteTools(asTools(before.Assistant.CoreTools), asTools(after.Assistant.CoreTools))
	return all
}

// profileTool names the core tool that answers with a kind's profile, or returns "".
func profileTool(a workspace.Assistant) string {
	if i := slices.IndexFunc(a.CoreTools, func(t workspace.CoreTool) bool { return t.Returns == workspace.ReturnsProfile }); i >= 0 {
		return a.CoreTools[i].Name
	}
	return ""
}

// contextText lists a context's identifiers, a line each.
func contextText(c workspace.Context) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		lines = append(lines, name+": "+string(c[name]))
	}
	return strings.Join(lines, "\n")
}

func intentsText(intents []workspace.Intent) string {
	var lines []string
	for _, intent := range intents {
		lines = append(lines, strings.Join(append([]string{intent.Name + ": " + intent.Description}, intent.Examples...), "\n- "))
	}
	return strings.Join(lines, "\n")
}
