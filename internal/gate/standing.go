package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// standing is where a kind stands in the ledger.
type standing struct {
	parts       versions.Conditions
	key         versions.Key // of its pass
	basis       string       // a digest of all that its trials depend on, beside its asks and its neighbours
	rivalDigest string       // a digest of all that the model is told of it, or can look up, in another kind's scene

	neighbours func() string // a digest of what other kinds add to its own scenes

	baselines  []*baselinePlan
	recordable bool // false if a deployed assistant has no revision
	passed     bool // a pass stands
	unchanged  bool // it has passed as it is, whether or not that still stands

	doubt    string // why a pass that would otherwise stand does not
	onRecord []versions.Failure
	clears   []string // the sources of its failures and withdrawals

	lastPass *versions.Event // the Accepted event that a change is compared with, or nil
	texts    func() versions.Texts
	reworded func() bool               // the model is told something else of it than then
	rates    func() versions.Rates     // of its asks since then
	renames  func() workspace.Renaming // from the names of its tools today to those then
}

// digestTrials works out the conditions that a kind's trials depend on.
func (p *Plan) digestTrials(k *Kind) {
	own := versions.OfKind(k.Kind)
	own["texts"] = seenByModel(k.Contribution)
	k.rivalDigest = versions.Short(workspace.Digest([]string{k.Name, own["texts"], own["context"], own["profile"], own["results"]}))
	k.parts = p.Assistant.With(own)
	k.basis = k.parts.Digest()
}

// lookUp works out the rest of a kind's conditions, and reads what the history says of it.
func (p *Plan) lookUp(k *Kind) {
	h, seen := p.History, k.parts["texts"]
	k.recordable, k.neighbours = p.Work.Side.Endpoint.Identified(), sync.OnceValue(func() string { return p.neighboursDigest(k) })
	if slices.ContainsFunc(k.asks, k.offersUndemandedTool()) { // a neighbour may win those asks, and leave the tool uncovered
		k.parts["neighbours"] = k.neighbours()
	}

	names, baselines := make([]string, len(k.asks)), []string{}
	for i, ask := range k.asks {
		names[i] = ask.Name()
	}
	for _, b := range k.baselines {
		baselines, k.recordable = append(baselines, b.conditions), k.recordable && b.endpoint.Identified()
	}
	slices.Sort(names)
	maps.Copy(k.parts, versions.Conditions{"asks": workspace.Digest(names), "settings": p.settings(k), "baselines": workspace.Digest(baselines)})
	k.key = versions.Key{Kind: k.Name, Version: k.Version, Conditions: k.parts.Digest()}

	if k.recordable {
		k.passed, k.unchanged = h.Stands(k.key, p.modelID), h.LastPass(k.key) != nil
		k.onRecord, k.clears = h.OnRecord(k.Name, p.modelID)
		k.clears = slices.Compact(slices.Sorted(slices.Values(append(k.clears, h.Withdrawals(k.Name, k.Version, k.basis)...))))
		k.lastPass = p.passUnderAnyName(k)
		if !k.passed { // so that an edit of a header or a URL does not set a failure aside
			k.onRecord = versions.SortFailures(k.Name, append(k.onRecord, h.OnRecordOfEntry(k.Name, p.Model, k.lastPass)...))
		}
		k.doubt = p.doubt(k)
		k.passed = k.passed && k.doubt == ""
	}
	k.texts = sync.OnceValue(func() versions.Texts { return versions.Read[versions.Texts](k.lastPass) })
	k.reworded = sync.OnceValue(func() bool { return seenByModel(k.texts().Contribution) != seen || k.isRestaged() })
	core := p.Workspace.Platform.Assistant.CoreTools
	coreThen := core
	if k.lastPass != nil && k.lastPass.Detail.Assistant != p.assistantID {
		coreThen = p.earlierAssistant(k.lastPass.Detail.Assistant).texts.Assistant.CoreTools
	}
	k.renames = sync.OnceValue(func() workspace.Renaming { return k.findRenames(core, coreThen) })
	k.rates = sync.OnceValue(func() versions.Rates {
		rates := versions.Rates{}
		if k.lastPass != nil {
			maps.Copy(rates, versions.Read[versions.Rates](h.Record(versions.Observed, k.lastPass.Kind, k.lastPass.Conditions)))
		}
		return rates
	})
}

// doubt says why a kind's pass, which nothing has withdrawn, cannot be trusted. It returns "" if it can, or if there is none.
func (p *Plan) doubt(k *Kind) string {
	switch {
	case !k.passed:
		return ""
	case slices.ContainsFunc(k.onRecord, p.castsDoubt):
		return "it passed as it is, but has a failure on record since"
	case !p.onOtherModel() && k.lastPass != nil && k.lastPass.Conditions != p.modelID && p.History.LastPass(k.key).Detail.OtherModel:
		return "changed: model; its pass with --model did not compare it with the model that it replaces"
	}
	return ""
}

// seenByModel digests a contribution without its titles, which only people read.
// It does not trust Kind.Version, which an edit in memory would leave behind.
func seenByModel(c workspace.Contribution) string {
	c.Tools = slices.Clone(c.Tools)
	for i := range c.Tools {
		c.Tools[i].Title = ""
	}
	return c.Version()
}

// lastPass returns the texts of the kind's last pass. On the workspace's own model that is the last one on whichever model was then its
// own. Otherwise it is the last on this model, or else on any. The built-in word matcher is no yardstick for a language model, nor the other way round.
func (p *Plan) lastPass(kind string) *versions.Event {
	onThisModel := p.History.Record(versions.Accepted, kind, p.modelID)
	if p.Work.Side.Endpoint.Builtin() {
		return onThisModel
	}
	var shipped *versions.Event
	if !p.onOtherModel() {
		shipped = p.History.Newest(versions.Accepted, kind, func(e *versions.Event) bool { return e.Detail.Model != workspace.Builtin && !e.Detail.OtherModel })
	}
	return cmp.Or(shipped, onThisModel, p.History.Newest(versions.Accepted, kind, func(e *versions.Event) bool { return e.Detail.Model != workspace.Builtin }))
}

// onOtherModel reports whether the run is on another model or endpoint than thinkyeval.yaml gives the assistant.
func (p *Plan) onOtherModel() bool {
	platform, config := &p.Workspace.Platform, p.Work.Side.Endpoint.Config
	own := platform.Models[platform.Assistant.Model]
	return p.Model != platform.Assistant.Model || config.BaseURL != own.BaseURL
}

// isEditedSincePass reports whether the kind's texts, or the assistant, differ from those of its last pass.
func (k *Kind) isEditedSincePass() bool {
	return k.lastPass == nil || k.lastPass.Detail.Basis != k.basis
}

// settings digests what the suite and the asks demand of a kind's samples. A cap on
// spending can stop a run but cannot change what a finished one says, so it is left out.
func (p *Plan) settings(k *Kind) string {
	r := p.Workspace.Release
	var parts []string
	for _, ask := range k.asks {
		if ask.Critical || ask.MinPassRate > 0 || len(p.waivers(k, ask)) > 0 {
			parts = append(parts, p.demandDigest(k, ask))
		}
	}
	for _, w := range r.Waive {
		if w.TakenBy != "" && p.ownerOf(w.TakenBy) == k {
			parts = append(parts, w.TakenBy+" takes "+p.waivedAsk(w))
		}
	}
	slices.Sort(parts)
	return workspace.Digest(append(parts, fmt.Sprint(r.MinSamples, r.MaxSamples, r.MinPassRate, slices.Contains(r.RequireBaseline, k.Name))))
}

// waivedAsk names a waiver's ask by what it says, so that its id can change.
func (p *Plan) waivedAsk(w workspace.Waiver) string {
	for _, k := range p.Kinds {
		if i := slices.IndexFunc(k.asks, func(a *trial.Ask) bool { return w.Ask == k.Name+"/"+a.ID }); i >= 0 {
			return k.asks[i].Name()
		}
	}
	return w.Ask
}

// demandDigest is a short digest of an ask with its floor and its waivers. The ledger names an ask by it in meetings and
// passes.
func (p *Plan) demandDigest(k *Kind, ask *trial.Ask) string {
	waivers := p.waivers(k, ask)
	if !ask.Critical && ask.MinPassRate == 0 && len(waivers) == 0 {
		return versions.Short(ask.Name())
	}
	parts := []string{fmt.Sprint(ask.Name(), ask.Critical, ask.MinPassRate)}
	for _, w := range waivers {
		parts = append(parts, w.TakenBy)
	}
	slices.Sort(parts)
	return versions.Short(workspace.Digest(parts))
}

// trusts reports whether a ledger record of a kind may stand in for new samples. It must have been made with today's
// assistant, by a model that gave today's names in its replies, and the kind must not have lost a pass since.
func (p *Plan) trusts(e *versions.Event, k *Kind) bool {
	return e != nil && !p.force && k.recordable && e.Detail.Assistant == p.assistantID && p.History.SameModelNames(e, p.modelID) &&
		p.History.Withdrawal(e, k.Name, k.Version) == nil && p.History.Withdrawal(e, k.Name, e.Version) == nil
}

// heldBefore returns the demandDigest of each ask that passed in the kind's last pass. It is empty if anything that
// those asks depend on has changed since.
func (p *Plan) heldBefore(k *Kind) map[string]bool {
	held := map[string]bool{}
	if !p.trusts(k.lastPass, k) || k.lastPass.Detail.Basis != k.basis || k.narrowed {
		return held
	}
	if texts := k.texts(); texts.MinSamples >= p.rules.MinSamples && texts.MaxSamples >= p.rules.MaxSamples {
		for _, demandDigest := range texts.Asks {
			held[demandDigest] = true
		}
	}
	return held
}

// history returns how an ask has done since the kind last passed.
func (k *Kind) history(ask *trial.Ask) scoring.Tally { return k.rates().Of(ask.Digest) }

// recallRates tells the engine how each of the kind's asks usually does.
func (k *Kind) recallRates() {
	for _, ask := range k.asks {
		k.recallRate(ask, ask)
	}
}

// recallRate gives an ask the history that the ledger has of it as it was then.
func (k *Kind) recallRate(ask, was *trial.Ask) {
	ask.Usual, ask.Known = usual(k.history(was)), k.history(was).Samples
}
