package versions

import (
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Revision stands for thinkyeval's own prompt, search and scoring. Raise it with
// any change to them that could change a verdict: every kind is then evaluated again.
const Revision = "7"

// Conditions are digests of all that a pass depends on beside the Version, by
// the name under which a change is reported.
type Conditions map[string]string

// Digest is the Conditions as one value.
func (c Conditions) Digest() string { return workspace.Digest(c) }

// With returns the Conditions with more of them.
func (c Conditions) With(more Conditions) Conditions {
	both := Conditions{}
	maps.Copy(both, c)
	maps.Copy(both, more)
	return both
}

// ChangedSince names the conditions that differ, in order.
func (c Conditions) ChangedSince(before Conditions) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.With(before))), func(name string) bool { return c[name] == before[name] })
}

// OfModel returns the conditions that a model's entry sets. Its key, its price and its rate limits
// change no answer, so they are not among them. Any setting that is not named here counts as a parameter.
func OfModel(m workspace.Model) Conditions {
	place := workspace.Model{
		BaseURL: strings.TrimRight(m.BaseURL, "/"), API: strings.TrimPrefix(m.API, "chat"),
		Headers: m.Headers, HeadersEnv: m.HeadersEnv, Command: m.Command, Deployed: m.Deployed,
	}
	c := Conditions{"endpoint": workspace.Digest(place), "model": workspace.Digest(m.Model), "revision": workspace.Digest(m.Revision)}
	m.BaseURL, m.API, m.Headers, m.HeadersEnv, m.Command, m.Deployed, m.Model, m.Revision = "", "", nil, nil, nil, false, "", ""
	m.APIKeyEnv, m.KeyHeader, m.Env, m.Price, m.Limits = "", "", nil, nil, workspace.Limits{}
	c["parameters"] = workspace.Digest(m)
	return c
}

// ModelID identifies a model at its endpoint, whatever its parameters. The ledger keeps its records by it.
func (c Conditions) ModelID() string { return workspace.Digest([]string{c["endpoint"], c["model"]}) }

// OfAssistant returns the conditions that every kind shares.
func OfAssistant(p workspace.Platform, m workspace.Model) Conditions {
	a := p.Assistant
	c := OfModel(m)
	c["date"] = workspace.Digest(a.Now)
	c["core tools"] = workspace.Digest(workspace.Assistant{CoreTools: a.CoreTools})
	c["intents"] = workspace.Digest(workspace.Assistant{Intents: a.Intents})
	a.Model, a.Now, a.CoreTools, a.Intents = "", "", nil, nil
	c["posture"] = workspace.Digest(a)
	c["thinkyeval"] = Revision
	if p.Name != "" && p.Name != workspace.OpenX {
		c["platform"] = string(p.Name)
	}
	if s := p.Server; s != nil && (s.Search || s.CallReadTools) {
		c["server"] = workspace.Digest(workspace.Server{URL: s.URL, Command: s.Command, Search: s.Search, CallReadTools: s.CallReadTools})
	}
	return c
}

// OfKind returns the conditions that a kind's own files set for all of its trials, beside its Version and its asks.
func OfKind(k *workspace.Kind) Conditions {
	return Conditions{
		"results": workspace.Digest(workspace.Ask{Results: k.Results}), // in a struct, none and an empty map are alike
		"context": workspace.Digest(workspace.Contribution{Context: k.Contribution.Context}),
		"status":  string(k.Contribution.Status),
		"profile": workspace.Digest(k.Profile),
	}
}
