package versions

import (
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Revision stands for thinkyeval's own prompt, search and scoring. Raise it with
// any change to them that could change a verdict: every kind is then evaluated again.
const Revision = "1"

// Conditions are digests of all that a pass depends on beside the Version, by
// the name under which a change is reported.
type Conditions map[string]string

// Digest is the Conditions as one value.
func (c Conditions) Digest() string { return workspace.Digest(c) }

// ChangedSince names the conditions that differ, in order.
func (c Conditions) ChangedSince(before Conditions) []string {
	both := Conditions{}
	maps.Copy(both, before)
	maps.Copy(both, c)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return c[name] == before[name] })
}

// OfModel returns the conditions that a model sets. Its name, its key and its
// rate limits change no answer, so they are not among them.
func OfModel(m workspace.Model) Conditions {
	type endpoint struct {
		URL, API string
		Headers  map[string]string `json:",omitempty"`
		Command  []string
		Deployed bool
	}
	return Conditions{
		"endpoint":   workspace.Digest(endpoint{strings.TrimRight(m.BaseURL, "/"), strings.TrimPrefix(m.API, "chat"), m.Headers, m.Command, m.Deployed}),
		"model":      workspace.Digest(m.Model),
		"parameters": workspace.Digest(workspace.Model{Params: m.Params, PastCallFields: m.PastCallFields, NoUsage: m.NoUsage}),
		"prices":     workspace.Digest(m.Price),
		"revision":   workspace.Digest(m.Revision),
	}
}

// OfAssistant returns the conditions that every kind shares.
func OfAssistant(p workspace.Platform, m workspace.Model) Conditions {
	a := p.Assistant
	c := OfModel(m)
	c["posture"] = workspace.Digest(workspace.Assistant{Posture: a.Posture, Bare: a.Bare})
	c["date"] = workspace.Digest(a.Now)
	c["core tools"] = workspace.Digest(workspace.Assistant{CoreTools: a.CoreTools})
	c["intents"] = workspace.Digest(workspace.Assistant{Intents: a.Intents})
	c["thinkyeval"] = Revision
	if s := p.Server; s != nil && (s.Search || s.CallReadTools) {
		c["server"] = workspace.Digest(workspace.Server{URL: s.URL, Command: s.Command, Search: s.Search, CallReadTools: s.CallReadTools})
	}
	return c
}

// OfKind adds to an assistant's conditions those of one kind's asks, given by
// their digests. These are the conditions of the kind's meetings.
func OfKind(assistant Conditions, k *workspace.Kind, asks []string, r workspace.Release) Conditions {
	c := maps.Clone(assistant)
	c["asks"] = workspace.Digest(slices.Sorted(slices.Values(asks)))
	c["results"] = workspace.Digest(workspace.Ask{Results: k.Results}) // in a struct, none and an empty map are alike
	c["context"] = workspace.Digest(workspace.Contribution{Context: k.Contribution.Context})
	c["status"] = string(k.Contribution.Status)
	c["profile"] = workspace.Digest(k.Profile)

	// A cap on spending can stop a run, but cannot change what a finished one says.
	settings := workspace.Release{MinSamples: r.MinSamples, MaxSamples: r.MaxSamples, Margins: r.Margins}
	if slices.Contains(r.RequireBaseline, k.Name) {
		settings.RequireBaseline = workspace.Names{k.Name}
	}
	for _, w := range r.Waive {
		takes := slices.ContainsFunc(k.Contribution.Tools, func(t workspace.Tool) bool { return t.Name == w.TakenBy }) ||
			slices.ContainsFunc(k.Contribution.Intents, func(i workspace.Intent) bool { return i.Name == w.TakenBy })
		if takes || strings.HasPrefix(w.Ask, k.Name+"/") {
			settings.Waive = append(settings.Waive, workspace.Waiver{Ask: w.Ask, TakenBy: w.TakenBy})
		}
	}
	c["settings"] = workspace.Digest(settings)
	return c
}

// OfBaseline returns the digest of a baseline on its model. The order of its cases does not count.
func OfBaseline(b *workspace.Baseline, m workspace.Model) string {
	rest := *b
	rest.Sets, rest.Model = nil, ""
	parts := []string{b.Name, workspace.Digest(rest), OfModel(m).Digest()}
	for set, cases := range b.Sets {
		for _, c := range cases {
			parts = append(parts, set+"/"+workspace.Digest(c))
		}
	}
	slices.Sort(parts)
	return workspace.Digest(parts)
}

// WithBaselines completes a kind's conditions with the digests of its baselines.
func (c Conditions) WithBaselines(baselines []string) Conditions {
	c = maps.Clone(c)
	c["baselines"] = workspace.Digest(baselines)
	return c
}
