package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// KindInput starts the name of each kind's entry in Digests.
const KindInput = "the kind "

// Digests returns digests of the files that the Plan was made from, by the name under which a change is reported.
func (p *Plan) Digests() map[string]string {
	nightly := p.Workspace.Nightly
	digests := map[string]string{"the nightly suite": workspace.Digest(workspace.Nightly{Scenes: nightly.Scenes, MaxSamples: nightly.MaxSamples})}
	maps.Copy(digests, p.Assistant)
	if p.ref != nil {
		digests["what "+p.ref.Name+" holds"] = p.ref.digest()
	}
	for _, k := range p.Kinds {
		own := maps.Clone(k.parts)
		maps.DeleteFunc(own, func(name, _ string) bool { return p.Assistant[name] != "" })
		digests[KindInput+k.Name] = workspace.Digest([]string{k.Version, own.Digest()})
	}
	return digests
}

// Refusal returns the kind whose tool or intent a provider has rejected, and the finding that refuses it. The kind is empty if it is nobody's.
func (p *Plan) Refusal(rejected *model.RejectedTool) (kind string, refusal review.Finding) {
	k := p.ownerOf(rejected.Tool)
	if k == nil {
		return "", refusal
	}
	refusal = review.Finding{
		Rule: review.ProviderSchema, Tool: rejected.Tool, Reason: providerRejects + rejected.Reason,
		Fix: "Change its name or its input schema as the provider says.", Position: k.Contribution.At,
	}
	if t := toolOf(&k.Contribution, rejected.Tool); t != nil {
		refusal.Position = t.At
	}
	return k.Name, refusal
}

// providerRejects starts the reason of each finding from Refusal.
const providerRejects = "the provider rejects it: "

// Rejections returns, by kind, the findings from Refusal that a Result holds.
func Rejections(res *result.Result) map[string]review.Finding {
	rejected := map[string]review.Finding{}
	for _, k := range res.Kinds {
		for _, f := range k.Refusals {
			if f.Rule == review.ProviderSchema && strings.HasPrefix(f.Reason, providerRejects) {
				rejected[k.Kind] = f
			}
		}
	}
	return rejected
}

// maxNames bounds the names of one model. Replies that carry more are not naming models.
const maxNames = 32

// Answerer returns the event that records the model names in the assistant's replies, or nil if the history knows them
// all. A router replies under several names, so if one known name is among them the new ones are added to the known.
// Otherwise they replace them.
func (p *Plan) Answerer(run string, names []string) *versions.Event {
	known := p.History.Answered(p.modelID)
	isKnown := func(name string) bool { return slices.Contains(known, name) }
	if len(names) > maxNames || !slices.ContainsFunc(names, func(name string) bool { return !isKnown(name) }) {
		return nil
	}
	if slices.ContainsFunc(names, isKnown) {
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, names))))
	}
	return new(versions.Key{Conditions: p.modelID}.Event(versions.Answered, run, versions.Detail{Model: p.Model, Answered: names}))
}

// IsNewName reports whether an endpoint is the assistant's, and the history does not know it to answer under a name.
func (p *Plan) IsNewName(e *endpoint.Endpoint, name string) bool {
	return e == p.Work.Side.Endpoint && !slices.Contains(p.History.Answered(p.modelID), name)
}

// Learn adds an event from Answerer to the Plan's history, so that the run's own events carry the new names.
func (p *Plan) Learn(answered versions.Event) {
	if before := p.History.Answered(p.modelID); len(before) > 0 {
		p.warn("the model now answers as %s, and no longer only as %s, so the next gate evaluates every kind again",
			strings.Join(answered.Detail.Answered, " and "), strings.Join(before, " and "))
	}
	p.History = p.History.With(answered)
}

// RestsOnHistory reports whether the Plan may have spared samples for what the ledger holds of this model.
func (p *Plan) RestsOnHistory() bool {
	return p.recordsPasses && (len(p.History.Answered(p.modelID)) > 0 || slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.lastPass != nil }))
}
