package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// counterpart returns the ask that the ref's side plays for one of today's, or nil if it could play none.
// An ask that may be written for a name, a schema, a context or a date which the ref lacks is scored there as the
// ref wrote it, with the ref's results. In today's terms the ref would fail every sample, and nothing could be worse than that.
func (p *Plan) counterpart(k *Kind, ask *trial.Ask) *trial.Ask {
	then, today := p.ref.side, ask
	was := then.Catalog.Kind(k.Name)
	if was == nil {
		return nil
	}
	differs := func(name string) bool {
		now, old := p.Work.Side.Catalog.Tool(k.Name, name), then.Catalog.Tool(k.Name, name)
		return now != nil && (old == nil || string(old.Spec.Schema) != string(now.Spec.Schema)) || p.Work.Side.IsCore(name) && !then.IsCore(name)
	}
	if server := p.Workspace.Platform.Server; server != nil && server.CallReadTools && slices.ContainsFunc(slices.Concat(ask.WantedTools(), ask.Allow), differs) {
		return nil // the server answers only today's names and schemas
	}
	restaged := contextText(was.Contribution.Context) != contextText(k.Contribution.Context) || p.ref.Workspace.Platform.Assistant.Now != p.Workspace.Platform.Assistant.Now
	unwinnable := restaged || then.LacksIntent(ask.Intent) || expectsArgs(ask.Ask) && slices.ContainsFunc(ask.WantedTools(), differs)
	reworked := unwinnable || slices.ContainsFunc(slices.Concat(ask.WantedTools(), ask.MustNotPick, ask.Allow), differs)
	if written := p.asTheRefWroteIt(k, ask, reworked); written != nil {
		ask, unwinnable = written, false
	}
	if slices.ContainsFunc(ask.WantedTools(), func(name string) bool {
		return toolOf(&was.Contribution, name) == nil && (toolOf(&k.Contribution, name) != nil || p.isGone(name))
	}) {
		p.ref.rewritten[today] = true // the tool was another kind's, so the scene may not bind it there
	}
	if unwinnable || missingTool(then, ask) != "" {
		return nil
	}
	return ask
}

// isGone reports whether today's workspace lacks a tool that an ask of the ref names.
func (p *Plan) isGone(name string) bool {
	return p.Work.Side.Catalog.Tool("", name) == nil && !p.Work.Side.IsCore(name)
}

// A refAsk is an ask of the ref, with its kind there.
type refAsk struct {
	*workspace.Ask
	kind *workspace.Kind
}

// A refKey finds an ask of the ref by its kind and its id or text. Without a kind, it finds one that wants a tool which has gone.
type refKey struct{ kind, id, text string }

func (p *Plan) indexRefAsks() map[refKey]refAsk {
	index := map[refKey]refAsk{}
	for _, old := range p.ref.Workspace.Kinds {
		for _, ask := range slices.Backward(old.Asks) {
			index[refKey{kind: old.Name, id: ask.ID}], index[refKey{kind: old.Name, text: ask.Text}] = refAsk{ask, old}, refAsk{ask, old}
			if slices.ContainsFunc(ask.WantedTools(), p.isGone) {
				index[refKey{text: ask.Text}] = refAsk{ask, old}
			}
		}
	}
	return index
}

// isRedescribed reports whether a tool's description differs between the two sides, or one of them lacks it.
func (p *Plan) isRedescribed(name string) bool {
	now, old := p.Work.Side.Catalog.Tool("", name), p.ref.side.Catalog.Tool("", name)
	return (now == nil) != (old == nil) || now != nil && now.Spec.Description != old.Spec.Description
}

// asTheRefWroteIt returns the ref's ask of the same id or text, or nil. If that expects the same, it has today's words. It does so if that ask
// wants a tool which has gone, if its job has moved from one redescribed tool to another, or if today's is reworked and wants the same tools.
// One that was only corrected to want others would fail the ref for doing right.
func (p *Plan) asTheRefWroteIt(k *Kind, ask *trial.Ask, reworked bool) *trial.Ask {
	asks := p.ref.asks
	old := cmp.Or(asks[refKey{kind: k.Name, id: ask.ID}], asks[refKey{kind: k.Name, text: ask.Text}], asks[refKey{text: ask.Text}])
	if old.Ask == nil {
		return nil
	}
	written := *old.Ask
	then, now := written.WantedTools(), ask.WantedTools()
	retargeted := !slices.Equal(then, now)
	moved := retargeted && slices.ContainsFunc(then, p.isRedescribed) && slices.ContainsFunc(now, p.isRedescribed)
	if !moved && !slices.ContainsFunc(then, p.isGone) && (!reworked || retargeted) {
		p.ref.rewritten[ask] = retargeted
		return nil
	}
	sameDemands := namelessDigest(&written) == namelessDigest(ask.Ask)
	if p.ref.rewritten[ask] = !sameDemands || written.Text != ask.Text; sameDemands {
		written.Text = ask.Text
	}
	written.Results = maps.Clone(written.Results).FollowedBy(old.kind.Results)
	was := trial.NewAsks([]*workspace.Ask{&written})[0]
	if old.kind.Name != k.Name && p.ref.side.Catalog.Kind(old.kind.Name) != nil {
		was.Home = old.kind.Name
	}
	return was
}

// namelessDigest digests what an ask expects, without the names of any tool or intent.
func namelessDigest(ask *workspace.Ask) string {
	parts := []string{fmt.Sprint(ask.Says, ask.NeverSays, len(ask.MustNotPick), ask.NoTools, ask.InOrder, ask.Exactly)}
	for i := range ask.MustPick {
		parts = append(parts, workspace.Digest(ask.ArgsOf(i)))
	}
	return workspace.Digest(parts)
}
