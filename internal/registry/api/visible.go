package api

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/secret"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// visibleTool returns the request's tool, as far as its token may see it. Others than
// its owner get what they need to call it, and nothing about where it runs or how it was judged.
func (s *server) visibleTool(r *request) (registry.Tool, error) {
	t, err := s.Store.Tool(r.PathValue("id"))
	if err != nil || r.by.Admin {
		return t, err
	}
	narrow := func(v *registry.ToolVersion) {
		if v.CheckOwner(r.by) != nil {
			v.EndpointURL, v.HealthURL, v.Auth, v.Asks, v.Evaluation, v.Decision = "", "", nil, nil, nil, nil
		} else if v.Evaluation != nil && v.Evaluation.Result != nil {
			v.Evaluation = withheld(v.Evaluation, v.Owns())
		}
	}
	narrow(&t.ToolVersion)
	for i := range t.Versions {
		narrow(&t.Versions[i])
	}
	return t, nil
}

// ownTool is visibleTool for a route that only the tool's owner and admins have.
func (s *server) ownTool(r *request) (registry.Tool, error) {
	t, err := s.visibleTool(r)
	if err != nil {
		return t, err
	}
	return t, t.CheckOwner(r.by)
}

// withheld returns an evaluation as its registrant may see it. The id of an ask that has none of its own
// starts with the ask's first words, so wherever that of another's ask stands, only its hash is left.
func withheld(ev *registry.Evaluation, owns func(kind, ask string) bool) *registry.Evaluation {
	var replacements []string
	hideID := func(kind, text string) {
		if id := workspace.AskID(text); !owns(kind, text) {
			replacements = append(replacements, id, id[strings.LastIndexByte(id, '-')+1:])
		}
	}
	for _, a := range ev.Result.Asks {
		hideID(a.Kind, a.Text)
	}
	for _, c := range ev.Result.Confusions {
		hideID(c.Kind, c.Text)
	}
	// The evaluation was read from JSON, and an id needs no escape in it, so neither step can fail.
	text, _ := json.Marshal(ev)
	var visible registry.Evaluation
	_ = json.Unmarshal([]byte(strings.NewReplacer(replacements...).Replace(string(text))), &visible)
	withhold(visible.Result, owns)
	return &visible
}

// withhold takes out of a result the asks that others wrote, and what it says of the workspace's files.
// A registrant who could read those asks could word a tool to pass just those, and still take similar ones.
func withhold(res *result.Result, owns func(kind, ask string) bool) {
	res.Versions, res.Waivers = nil, nil
	res.Warnings = slices.DeleteFunc(res.Warnings, func(p workspace.Problem) bool { return p.File != "" })
	res.Asks = slices.DeleteFunc(res.Asks, func(a result.Ask) bool { return !owns(a.Kind, a.Text) })
	for i := range res.Asks {
		a := &res.Asks[i]
		a.Rerun = ""
		for j := range a.Failures {
			a.Failures[j].Rerun = ""
			withholdFiles(a.Failures[j].Wanted, a.Failures[j].Instead)
		}
	}
	res.Cases = nil // of a comparison with the active versions, whose asks may be another registrant's
	for i := range res.Confusions {
		c := &res.Confusions[i]
		withholdFiles(c.Wanted, c.Instead)
		if c.Reproduce = ""; !owns(c.Kind, c.Text) {
			c.Text, c.LastWords = secret.Hidden, "" // a reply may repeat the ask
		}
	}
}

func withholdFiles(descriptions ...*result.Description) {
	for _, d := range descriptions {
		if d != nil {
			d.Position = workspace.Position{}
		}
	}
}
