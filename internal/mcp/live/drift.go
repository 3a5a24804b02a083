package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/mcp/snapshot"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// sortByKind files each listed tool under the kind that its _meta names, and under the
// kind that declares it. What is left, the platform's own tools, goes under "".
func sortByKind(ws *workspace.Workspace, listed []mcpclient.Tool) map[string][]*mcpclient.Tool {
	declaring, prefixes := map[string][]string{}, map[string]string{}
	for _, k := range ws.Kinds {
		prefixes[strings.Join(nameParts(k.Name), "_")] = k.Name
		for _, t := range k.Contribution.Tools {
			declaring[t.Name] = append(declaring[t.Name], k.Name)
		}
	}
	byKind := map[string][]*mcpclient.Tool{}
	for i := range listed {
		t := &listed[i]
		kinds := declaring[t.Name]
		switch {
		case t.Meta.Kind == "" && isCore(ws, t.Name):
			kinds = []string{""}
		case slices.Contains(kinds, t.Meta.Kind):
			kinds = []string{t.Meta.Kind} // another that declares the name is refused for that alone
		case t.Meta.Kind != "":
			kind := t.Meta.Kind
			if ws.Kind(kind) == nil { // it may be one of ours, in another case or punctuation
				kind = cmp.Or(prefixes[strings.Join(nameParts(kind), "_")], kind)
			}
			if !slices.Contains(kinds, kind) {
				kinds = append(slices.Clone(kinds), kind)
			}
		case len(kinds) == 0:
			kinds = []string{kindByPrefix(prefixes, t.Name)}
		}
		for _, kind := range kinds {
			byKind[kind] = append(byKind[kind], t)
		}
	}
	return byKind
}

func isCore(ws *workspace.Workspace, name string) bool {
	return name == workspace.SearchTool ||
		slices.ContainsFunc(ws.Platform.Assistant.CoreTools, func(t workspace.CoreTool) bool { return t.Name == name })
}

// kindByPrefix returns the kind for which a name reads as <kind>_<verb>_<noun>, or "".
// Otherwise leaving out _meta would get an unreviewed tool taken for one of the platform's.
func kindByPrefix(prefixes map[string]string, name string) string {
	const longest = 64 // no kind's name has more parts
	parts := nameParts(name)
	for n := min(len(parts)-2, longest); n > 0; n-- {
		if kind := prefixes[strings.Join(parts[:n], "_")]; kind != "" {
			return kind
		}
	}
	return ""
}

func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("_-. ", r) })
}

func markDrift(ws *workspace.Workspace, byKind map[string][]*mcpclient.Tool) {
	for i, reviewed := range review.All(ws) {
		k := ws.Kinds[i]
		k.Drift = driftOf(k, reviewed.Accepted, byKind[k.Name])
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if tools := byKind[kind]; kind != "" && ws.Kind(kind) == nil {
			warn(ws, "the server lists tools of the kind %.100q, such as %.100q, which this workspace lacks and so does not test", kind, tools[0].Name)
		}
	}
}

// driftOf compares a kind with the tools that are listed as its own. Of a refused kind there
// should be none; if there are, they are compared as well, so that its author learns what differs.
func driftOf(k *workspace.Kind, accepted bool, listed []*mcpclient.Tool) (drift []workspace.Drift) {
	add := func(tool string, reasons ...string) {
		for _, reason := range reasons {
			drift = append(drift, workspace.Drift{Tool: tool, Reason: reason})
		}
	}
	declared, seen := map[string]*workspace.Tool{}, map[string]bool{}
	for i, t := range k.Contribution.Tools {
		declared[t.Name] = &k.Contribution.Tools[i]
	}
	for _, t := range listed {
		switch {
		case seen[t.Name]:
			add(t.Name, "the server lists it more than once")
		case declared[t.Name] == nil:
			add(t.Name, "the server lists it, but the contribution does not declare it")
		default:
			add(t.Name, slices.Concat(textDrift(declared[t.Name], t), metaDrift(k.Name, declared[t.Name], t), hintDrift(declared[t.Name].Effect, t))...)
		}
		seen[t.Name] = true
	}
	for _, t := range k.Contribution.Tools {
		if !seen[t.Name] && (accepted || len(listed) > 0) {
			add(t.Name, "the server does not list it")
		}
	}
	if !accepted && len(listed) > 0 {
		add("", "the server lists the kind's tools, though the review refuses it")
	}
	return drift
}

func textDrift(declared *workspace.Tool, t *mcpclient.Tool) (reasons []string) {
	for _, change := range snapshot.TextChanges(declared, new(t.Declared())) {
		reasons = append(reasons, fmt.Sprintf("the server lists another %s: %s", change.Field, change.Detail))
	}
	return reasons
}

func metaDrift(kind string, declared *workspace.Tool, t *mcpclient.Tool) (reasons []string) {
	for _, field := range []struct{ key, declared, listed string }{
		{mcpclient.KindKey, kind, t.Meta.Kind},
		{mcpclient.EffectKey, string(declared.Effect), string(t.Meta.Effect)},
		{mcpclient.LoadKey, string(declared.Load), string(t.Meta.Load)},
	} {
		switch field.listed {
		case field.declared:
		case "":
			reasons = append(reasons, fmt.Sprintf("its _meta lacks %s, which should be %q", field.key, field.declared))
		default:
			reasons = append(reasons, fmt.Sprintf("its _meta gives %s as %.100q, not %q", field.key, field.listed, field.declared))
		}
	}
	if t.Hidden() {
		reasons = append(reasons, "its _meta hides it from the model")
	}
	return reasons
}

func hintDrift(effect workspace.Effect, t *mcpclient.Tool) []string {
	switch {
	case effect == workspace.Read && !t.ReadOnly():
		return []string{"it is a read tool, but the server does not mark it read-only"}
	case effect == workspace.Read:
		return nil
	case t.ReadOnly():
		return []string{"it is a propose tool, but the server marks it read-only"}
	case t.Annotations.Destructive == nil:
		return []string{"it is a propose tool, but the server gives no destructiveHint, which means destructive"}
	case *t.Annotations.Destructive:
		return []string{"it is a propose tool, but the server marks it destructive"}
	}
	return nil
}
