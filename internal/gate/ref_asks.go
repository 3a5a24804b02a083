package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// counterparts returns the asks that the ref's side can play for one of today's. An ask that may be written for a name, a schema,
// a context or a date which the ref lacks is scored there as the ref wrote it, with the ref's results. In today's terms the ref would fail every
// sample, and nothing could be worse than that. One that now wants another tool may have been corrected, or its job may have moved, so it gets both.
// So does a reworked one that expects other things. One that only has other arguments or phrases is also played without them.
func (p *Plan) counterparts(k *Kind, ask *trial.Ask) (all []*trial.Ask) {
	then := p.ref.side
	was := then.Catalog.Kind(k.Name)
	if was == nil {
		return nil
	}
	differs := func(name string) bool {
		now, old := p.Work.Side.Catalog.Tool(k.Name, name), then.Catalog.Tool(k.Name, name)
		return now != nil && (old == nil || string(old.Spec.Schema) != string(now.Spec.Schema)) || p.Work.Side.IsCore(name) && !then.IsCore(name)
	}
	if p.callsLiveTools() && slices.ContainsFunc(slices.Concat(ask.WantedTools(), ask.Allow), differs) {
		return nil // the server answers only today's names and schemas
	}
	restaged := contextText(was.Contribution.Context) != contextText(k.Contribution.Context) || p.ref.Workspace.Platform.Assistant.Now != p.Workspace.Platform.Assistant.Now
	unwinnable := restaged || then.LacksIntent(ask.Intent) || ask.ExpectsArgs() && slices.ContainsFunc(ask.WantedTools(), differs)
	reworked := unwinnable || slices.ContainsFunc(slices.Concat(ask.WantedTools(), ask.MustNotPick, ask.Allow), differs)
	isNew := func(name string) bool {
		return toolOf(&k.Contribution, name) != nil && then.Catalog.Tool(k.Name, name) == nil
	}
	if !unwinnable {
		all = []*trial.Ask{ask}
	}
	old := p.refAskOf(k, ask)
	ask.NewScene = old.Ask != nil && workspace.Digest(workspace.Ask{Panels: old.Panels, Selected: old.Selected}) != workspace.Digest(workspace.Ask{Panels: ask.Panels, Selected: ask.Selected})
	switch ask.Familiar = old.Ask != nil; {
	case old.Ask == nil:
		if ask.NeedsNoCall() && slices.ContainsFunc(ask.MustNotPick, isNew) {
			return nil // the ref could not fail it
		}
	case slices.ContainsFunc(old.WantedTools(), p.isGone):
		all = append(all, p.asWritten(k, ask, old))
	case !slices.Equal(wantedOf(old.Ask), wantedOf(ask.Ask)):
		if home := p.byName[old.kind.Name]; !k.unchanged || home == nil || !home.unchanged {
			all = append(all, p.asWritten(k, ask, old))
		}
		p.ref.rewritten[ask] = true
	case reworked && namelessDigest(old.Ask) != namelessDigest(ask.Ask):
		all = []*trial.Ask{ask, p.asWritten(k, ask, old)}
	case reworked:
		all = []*trial.Ask{p.asWritten(k, ask, old)}
	case !k.unchanged && (ask.ExpectsArgs() || len(ask.Says) > 0) && namelessDigest(old.Ask) != namelessDigest(ask.Ask):
		all = append(all, ask.ByNamesAlone())
	}
	all = slices.DeleteFunc(all, func(c *trial.Ask) bool { return missingTool(then, c) != "" })
	wasElsewhere := func(name string) bool {
		return toolOf(&was.Contribution, name) == nil && (toolOf(&k.Contribution, name) != nil || p.isGone(name))
	}
	if slices.ContainsFunc(all, func(c *trial.Ask) bool { return slices.ContainsFunc(c.WantedTools(), wasElsewhere) }) {
		p.ref.rewritten[ask] = true // the tool was another kind's, so the scene may not bind it there
	}
	return all
}

// wantedOf lists the tools that an ask wants, sorted unless it demands their order.
func wantedOf(ask *workspace.Ask) []string {
	if ask.InOrder {
		return ask.WantedTools()
	}
	return slices.Sorted(slices.Values(ask.WantedTools()))
}

func (p *Plan) callsLiveTools() bool {
	server := p.Workspace.Platform.Server
	return server != nil && server.CallReadTools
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

// A refKey finds an ask of the ref by its kind and its id or text. Without a kind, it finds one that has left its kind or whose tool has gone.
type refKey struct{ kind, id, text string }

func (p *Plan) indexRefAsks() map[refKey]refAsk {
	index, kept := map[refKey]refAsk{}, map[refKey]bool{}
	for _, k := range p.Kinds {
		for _, ask := range k.Asks {
			kept[refKey{kind: k.Name, text: ask.Text}] = true
		}
	}
	for _, old := range p.ref.Workspace.Kinds {
		for _, ask := range slices.Backward(old.Asks) {
			byText := refKey{kind: old.Name, text: ask.Text}
			index[refKey{kind: old.Name, id: ask.ID}], index[byText] = refAsk{ask, old}, refAsk{ask, old}
			if len(ask.MustPick) > 0 && !kept[byText] || slices.ContainsFunc(ask.WantedTools(), p.isGone) {
				index[refKey{text: ask.Text}] = refAsk{ask, old}
			}
		}
	}
	return index
}

// refAskOf returns the ref's version of an ask, or the zero refAsk. The words count for more than the id, which may be only a number.
func (p *Plan) refAskOf(k *Kind, ask *trial.Ask) refAsk {
	asks := p.ref.asks
	byID := asks[refKey{kind: k.Name, id: ask.ID}]
	if byID.Ask != nil && byID.Text == ask.Text {
		return byID
	}
	return cmp.Or(asks[refKey{kind: k.Name, text: ask.Text}], asks[refKey{text: ask.Text}], byID)
}

// asWritten returns the ref's version of an ask, ready to be played there. If it expects the same, it has today's words.
func (p *Plan) asWritten(k *Kind, ask *trial.Ask, old refAsk) *trial.Ask {
	written := *old.Ask
	if namelessDigest(&written) != namelessDigest(ask.Ask) {
		p.ref.rewritten[ask] = true
	} else if written.Text != ask.Text {
		p.ref.rewritten[ask], written.Text = true, ask.Text
	}
	written.Results = maps.Clone(written.Results).FollowedBy(old.kind.Results)
	was := trial.NewAsks([]*workspace.Ask{&written})[0]
	if was.Takers = ask.Takers; old.kind.Name != k.Name && p.ref.side.Catalog.Kind(old.kind.Name) != nil {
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

// splitOff returns the kinds that a ref lacks, although it has some of their tools or asks.
func (p *Plan) splitOff(ref *workspace.Workspace) []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool {
		adopts := slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return p.ref.asks[refKey{text: ask.Text}].Ask != nil })
		return k.entry == nil || k.External || ref.Kind(k.Name) != nil || !adopts && !slices.ContainsFunc(ref.Kinds, func(old *workspace.Kind) bool {
			return len(toolsNotIn(&k.Contribution, &old.Contribution)) < len(k.Contribution.Tools)
		})
	})
}
