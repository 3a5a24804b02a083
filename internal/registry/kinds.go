package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// ActiveKinds returns each tool's newest active version, grouped into kinds
// that are ready for ws.Add. It needs no server, and leaves ws as it is.
func ActiveKinds(ws *workspace.Workspace, dbPath string) ([]*workspace.Kind, error) {
	// Opening would create an empty one, and a gate would pass without the tools it was asked to test.
	if _, err := os.Stat(dbPath); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no registry at %s; thinkyeval serve makes one", dbPath)
	}
	s, err := Open(dbPath, "")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	versions, err := newestActive(s.reader)
	if err != nil {
		return nil, err
	}
	for _, v := range versions {
		if err := v.Clash(ws); err != nil {
			return nil, fmt.Errorf("%w; revoke the tool, or rename the workspace's", err)
		}
	}
	return kinds(ws, versions)
}

// Stage adds to ws the registered kinds as they would be once v is approved, and
// returns the name of v's. They are all ready, so that an outage hides no rival. It notes in ev what v stands beside.
func (s *Store) Stage(ws *workspace.Workspace, v ToolVersion, ev *Evaluation) (kind string, err error) {
	versions, err := newestActive(s.reader)
	if err != nil {
		return "", err
	}
	ev.Surroundings = surroundings(ws, versions)
	versions = slices.DeleteFunc(versions, func(other ToolVersion) bool { return other.Clash(ws) != nil })
	kind, active := kindOf(v.Name), contributions(versions)[kindOf(v.Name)]
	versions = append(slices.DeleteFunc(versions, func(other ToolVersion) bool { return other.ToolID == v.ToolID }), v)
	for i := range versions {
		versions[i].Health = HealthUnknown
	}
	made, err := kinds(ws, versions)
	if err != nil {
		return "", err
	}
	made[slices.IndexFunc(made, func(k *workspace.Kind) bool { return k.Name == kind })].Active = active
	return kind, ws.Add(made...)
}

// Clash returns an Error if the tool's kind, or the name that a model would know it by, is one of the workspace's own.
func (v ToolVersion) Clash(ws *workspace.Workspace) error {
	if kind := kindOf(v.Name); ws.Kind(kind) != nil {
		return Conflict.At("name", "%s would be a tool of the kind %s, which is one of the workspace's own", v.Name, kind)
	}
	if name := turnName(v.Name); declares(ws, name) {
		return Conflict.At("name", "a model would know %s as %s, which is one of the workspace's own tools", v.Name, name)
	}
	return nil
}

func declares(ws *workspace.Workspace, name string) bool {
	same := func(other string) bool { return strings.EqualFold(name, other) }
	return same(workspace.SearchTool) ||
		slices.ContainsFunc(ws.Platform.Assistant.CoreTools, func(t workspace.CoreTool) bool { return same(t.Name) }) ||
		slices.ContainsFunc(ws.Kinds, func(k *workspace.Kind) bool {
			return slices.ContainsFunc(k.Contribution.Tools, func(t workspace.Tool) bool { return same(t.Name) })
		})
}

// newestActive lists the versions in the order of their approval.
func newestActive(q querier) ([]ToolVersion, error) {
	return all(q, scanVersion, selectVersions+`WHERE `+isNewestActive+` ORDER BY v.decision ->> 'at', v.seq`)
}

// kindOf returns what comes before a name's first dot or, if it has none, its first underscore.
func kindOf(name string) string {
	kind, _, dotted := strings.Cut(name, ".")
	if !dotted {
		kind, _, _ = strings.Cut(name, "_")
	}
	return strings.ToLower(kind)
}

func newKind(name string) *workspace.Kind {
	return &workspace.Kind{Name: name, External: true, Contribution: workspace.Contribution{Kind: name}}
}

func (v ToolVersion) tool() workspace.Tool {
	return workspace.Tool{
		Name: turnName(v.Name), Title: v.DisplayName, Description: strings.TrimSpace(v.Description),
		InputSchema: v.ParameterSchema, OutputSchema: v.ReturnSchema, Effect: v.Effect,
	}
}

func byToolName(versions []ToolVersion) []ToolVersion {
	return slices.SortedFunc(slices.Values(versions), func(a, b ToolVersion) int { return strings.Compare(a.Name, b.Name) })
}

// contributions groups versions by kind. The last guide among them is the kind's, and
// since a turn loads all of a kind's tools or none, one unhealthy tool makes it unavailable.
func contributions(versions []ToolVersion) map[string]*workspace.Contribution {
	byKind := map[string]*workspace.Contribution{}
	for _, v := range versions {
		name := kindOf(v.Name)
		if byKind[name] == nil {
			byKind[name] = &workspace.Contribution{Kind: name}
		}
		c := byKind[name]
		c.Guide = cmp.Or(strings.TrimSpace(v.Guide), c.Guide)
		if v.Health == Unhealthy {
			c.Status = workspace.Unavailable
		}
	}
	for _, v := range byToolName(versions) {
		c := byKind[kindOf(v.Name)]
		c.Tools = append(c.Tools, v.tool())
	}
	return byKind
}

// kinds returns the kinds of some versions, with their asks.
func kinds(ws *workspace.Workspace, versions []ToolVersion) ([]*workspace.Kind, error) {
	byName := map[string]*workspace.Kind{}
	for name, c := range contributions(versions) {
		byName[name] = &workspace.Kind{Name: name, External: true, Contribution: *c}
	}
	made := slices.SortedFunc(maps.Values(byName), func(a, b *workspace.Kind) int { return strings.Compare(a.Name, b.Name) })
	joined := *ws // asks may name any tool, registered or not
	if err := joined.Add(made...); err != nil {
		return nil, err
	}
	for _, v := range byToolName(versions) {
		v.addAsks(&joined, byName[kindOf(v.Name)])
	}
	return made, nil
}

// addAsks adds the version's asks to those of its kind. Asks that cannot be read refuse the kind, as a pack's do.
func (v ToolVersion) addAsks(ws *workspace.Workspace, k *workspace.Kind) {
	if v.Asks == nil {
		return
	}
	own := workspace.Kind{Name: k.Name, Contribution: k.Contribution}
	asks, _ := withTurnNames(v.Asks)
	if err := ws.DecodeAsks(&own, fmt.Sprintf("%s@%d", v.Name, v.Number), asks); err != nil {
		k.Unreadable = append(k.Unreadable, workspace.Problem{Message: err.Error()})
		return
	}
	taken := map[string]bool{}
	for _, a := range k.Asks {
		taken[a.ID] = true
	}
	for _, a := range own.Asks {
		for taken[a.ID] {
			a.ID = turnName(v.Name) + "-" + a.ID
		}
		taken[a.ID] = true
		// The results are copied into each ask, so that one tool's results cannot answer the calls in another tool's asks.
		results := workspace.Results{}
		for _, from := range []workspace.Results{a.Results, own.Results} {
			for tool, answers := range from {
				results[tool] = append(results[tool], answers...)
			}
		}
		if len(results) > 0 {
			a.Results = results
		}
		a.At = workspace.Position{} // it is in no file
	}
	k.Asks = append(k.Asks, own.Asks...)
}
