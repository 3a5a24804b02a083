// Package snapshot keeps a kind's contribution in step with the listing that it was
// taken from. It takes new texts and schemas, keeps the effects that people set, and says what differs.
package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Tools declares one kind's listed tools. A tool's effect and load are those of its _meta, or else those that it
// has among the earlier tools. Failing that, its effect follows its hint, and in a large kind it loads by search.
// An earlier effect of read also gives way if the server has stopped saying that the tool only reads.
func Tools(rules workspace.Rules, listed []*mcpclient.Tool, earlier []workspace.Tool) ([]workspace.Tool, error) {
	var load workspace.Loading
	if len(listed) > workspace.MaxToolsPerKind && !rules.OffersAllTools {
		load = workspace.LoadSearch
	}
	tools, before := make([]workspace.Tool, len(listed)), byName(earlier)
	for i, t := range listed {
		tool, was := t.Declared(), before[t.Name]
		if tool.Load != "" && !slices.Contains(tool.Load.Values(), string(tool.Load)) {
			return nil, fmt.Errorf("%.100q gives %s as %.100q; expected %s", t.Name, mcpclient.LoadKey, tool.Load, strings.Join(tool.Load.Values(), ", "))
		}
		if tool.Effect == "" {
			tool.ReadOnlyHint = t.Annotations.ReadOnly
		}
		if was.Effect == workspace.Read && lessSafe(was.ReadOnlyHint, t.Annotations.ReadOnly) {
			was.Effect = ""
		}
		tool.At, tool.Effect, tool.Load = was.At, cmp.Or(tool.Effect, was.Effect, t.Hinted()), cmp.Or(tool.Load, was.Load, load, workspace.LoadOpenPanel)
		tools[i] = tool
	}
	return tools, nil
}

// lessSafe reports whether a read-only hint has moved away from true: from true to none or false, or from none to false.
// A person who set read against the earlier hint had not seen the new one.
func lessSafe(before, now *bool) bool {
	if now == nil {
		return before != nil && *before
	}
	return !*now && (before == nil || *before)
}

// Guide returns a kind's guide after a listing. A server's instructions are the guide, except
// that they never replace one which a person had to write for the registration review.
func Guide(rules workspace.Rules, listing *mcpclient.Listing, earlier string) string {
	if listing.Protocol == "" || rules.RegistrationReview && earlier != "" {
		return earlier
	}
	return strings.TrimSpace(listing.Instructions)
}

func byName(tools []workspace.Tool) map[string]workspace.Tool {
	named := make(map[string]workspace.Tool, len(tools))
	for _, t := range tools {
		named[t.Name] = t
	}
	return named
}

// A Change is one difference between two contributions of a kind.
type Change struct {
	Tool   string `json:"tool,omitempty"`   // empty if it concerns the kind as a whole
	Change string `json:"change"`           // Added, Removed or Changed
	Field  string `json:"field,omitempty"`  // what changed, such as "description"
	Detail string `json:"detail,omitempty"` // the new value and the old, where they part
}

// The sorts of Change.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// HintField is the Field of the one Change that leaves the Version as it was.
const HintField = "read-only hint"

func (c Change) String() string {
	switch {
	case c.Change != Changed:
		return c.Change + " " + c.Tool
	case c.Tool == "":
		return fmt.Sprintf("changed the %s: %s", c.Field, c.Detail)
	}
	return fmt.Sprintf("changed the %s of %s: %s", c.Field, c.Tool, c.Detail)
}

// Changes lists what a listing changed in a contribution. It is empty only if the Version is the same.
func Changes(before, after *workspace.Contribution) []Change {
	changes := []Change{}
	if detail := textDifference(before.Guide, after.Guide); detail != "" {
		changes = append(changes, Change{Change: Changed, Field: "instructions", Detail: detail})
	}
	earlier, later := byName(before.Tools), byName(after.Tools)
	for _, t := range after.Tools {
		was, known := earlier[t.Name]
		if !known {
			changes = append(changes, Change{Tool: t.Name, Change: Added})
			continue
		}
		changes = slices.Concat(changes, TextChanges(&was, &t), changesOf(t.Name,
			difference{"effect", textDifference(string(was.Effect), string(t.Effect))},
			difference{HintField, textDifference(hintOf(&was), hintOf(&t))},
			difference{"load", textDifference(string(was.Load), string(t.Load))}))
	}
	for _, t := range before.Tools {
		if _, kept := later[t.Name]; !kept {
			changes = append(changes, Change{Tool: t.Name, Change: Removed})
		}
	}
	if len(changes) == 0 && before.Version() != after.Version() {
		changes = append(changes, Change{Change: Changed, Field: "list of tools", Detail: "the same names stand in another order"})
	}
	return changes
}

func hintOf(t *workspace.Tool) string {
	if t.ReadOnlyHint == nil {
		return "none"
	}
	return strconv.FormatBool(*t.ReadOnlyHint)
}

// TextChanges lists how a tool's texts and schemas differ from those that it had before.
func TextChanges(before, after *workspace.Tool) []Change {
	return changesOf(after.Name,
		difference{"title", textDifference(before.Title, after.Title)},
		difference{"description", textDifference(before.Description, after.Description)},
		difference{"input schema", schemaDifference(before.InputSchema, after.InputSchema)},
		difference{"output schema", schemaDifference(before.OutputSchema, after.OutputSchema)})
}

// A difference says how one field differs. Its detail is empty if the field is the same.
type difference struct{ field, detail string }

func changesOf(tool string, differences ...difference) (changes []Change) {
	for _, d := range differences {
		if d.detail != "" {
			changes = append(changes, Change{Tool: tool, Change: Changed, Field: d.field, Detail: d.detail})
		}
	}
	return changes
}
