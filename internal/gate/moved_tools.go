package gate

import (
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// toolsOfPass returns the tools of a pass and then its former ones, so that the latest come first.
func toolsOfPass(e *versions.Event, pass versions.Texts) (tools []versions.FormerTool) {
	for _, t := range pass.Contribution.Tools {
		tools = append(tools, versions.FormerTool{Tool: t, Guide: pass.Contribution.Guide, Job: jobOf(e.Kind, t), Asked: pass.AskedOf[t.Name], At: e.At})
	}
	return append(tools, pass.Former...)
}

// formerTools returns what the kind's next pass is to keep of the tools that it has given up, or whose lost asks it has.
func (p *Plan) formerTools(k *Kind) []versions.FormerTool {
	asked := map[string]bool{}
	for _, ask := range k.asks {
		asked[wordsDigest(ask)] = true
	}
	var former []versions.FormerTool
	for _, f := range toolsOfPass(k.lastPass, k.texts()) {
		dropped := slices.ContainsFunc(f.Asked, func(digest string) bool { return !asked[digest] })
		if f.Lost = (f.Lost || k.hasOnRecord(versions.Failure{Set: f.Tool.Name})) && dropped && !p.force; f.Lost || toolOf(&k.Contribution, f.Tool.Name) == nil {
			former = append(former, f)
		}
	}
	return former[:min(len(former), maxDropped)]
}

// jobOf is a tool's name without the prefix of its kind, which changes when it moves.
func jobOf(kind string, t workspace.Tool) string {
	return strings.TrimLeft(strings.TrimPrefix(t.Name, kind+"_"), "_")
}

// findFormerTools returns, by name, by job and by the wordsDigest of each ask, the tools that have passed in a kind that no longer has them.
func (p *Plan) findFormerTools() map[string]versions.FormerTool {
	byName := map[string]versions.FormerTool{}
	for _, name := range p.History.Kinds(versions.Accepted) {
		now := &workspace.Contribution{}
		if k := p.byName[name]; k != nil {
			now = &k.Contribution
		}
		e := p.lastPass(name)
		for _, f := range toolsOfPass(e, versions.Read[versions.Texts](e)) {
			if toolOf(now, f.Tool.Name) != nil && f.At.Equal(e.At) { // the kind has had it ever since
				continue
			}
			for _, key := range append([]string{f.Tool.Name, f.Job}, f.Asked...) {
				if f.At.After(byName[key].At) {
					byName[key] = f
				}
			}
		}
	}
	return byName
}

func wordsDigest(ask *trial.Ask) string { return versions.Short(workspace.Digest(ask.Text)) }

// planReturnedTools has each tool that does the job of a former one compared with that one's text and guide. It may have moved here from
// another kind, have taken in another kind's tool, or have been removed and put back. The usual Watches cover the tools of the kind's last pass.
func (p *Plan) planReturnedTools(k *Kind, x *trial.Examination) {
	last := k.texts().Contribution
	for i, t := range k.Contribution.Tools {
		isNew := toolOf(&last, t.Name) == nil && k.renames()[t.Name] == ""
		var former versions.FormerTool
		consider := func(key string) {
			if f := p.former()[key]; f.At.After(former.At) && (f.Lost || toolOf(&last, f.Tool.Name) == nil) {
				former = f
			}
		}
		if isNew {
			consider(t.Name)
			consider(jobOf(k.Name, t))
		}
		for _, ask := range k.asks {
			if ask.Set == t.Name && k.history(ask).Samples == 0 && len(p.former()) > 0 {
				consider(wordsDigest(ask))
			}
		}
		if former.At.IsZero() {
			continue
		}
		was, kinds := *k.Kind, slices.Clone(p.Workspace.Kinds)
		was.Contribution.Tools, former.Tool.Name = slices.Clone(was.Contribution.Tools), t.Name
		was.Contribution.Tools[i], was.Contribution.Guide, kinds[k.index] = former.Tool, former.Guide, &was
		w := p.rules.watch(t.Name, true, !p.force && k.hasOnRecord(versions.Failure{Set: t.Name}))
		w.Before = p.earlierSide(p.earlierAssistant(p.assistantID), kinds)
		w.Skip = func(ask *trial.Ask) bool { return !isNew && !slices.Contains(former.Asked, wordsDigest(ask)) }
		x.Watches = slices.Insert(x.Watches, 0, w)
	}
}

// splitOff returns the kinds that a ref lacks, although it has some of their tools or asks.
func (p *Plan) splitOff(ref *workspace.Workspace) []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool {
		adopts := slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return p.ref.orphans[ask.Text].Ask != nil })
		return k.entry == nil || k.External || ref.Kind(k.Name) != nil || !adopts && !slices.ContainsFunc(ref.Kinds, func(old *workspace.Kind) bool {
			return len(toolsNotIn(&k.Contribution, &old.Contribution)) < len(k.Contribution.Tools)
		})
	})
}
