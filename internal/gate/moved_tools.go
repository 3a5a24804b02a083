package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// toolsOfPass returns the tools of a pass and then its former ones, so that the latest come first.
func toolsOfPass(e *versions.Event, pass versions.Texts) (tools []versions.FormerTool) {
	for _, t := range pass.Contribution.Tools {
		tools = append(tools, versions.FormerTool{Tool: t, Guide: pass.Contribution.Guide, Job: jobOf(e.Kind, t), Asked: pass.AskedOf[t.Name], At: e.At, Assistant: e.Detail.Assistant})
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

// formerOf returns the latest former tool whose job a tool does, or the zero one. It may have moved here from another kind,
// have taken in another kind's tool, or have been removed and put back. The usual Watches cover the tools of the kind's last pass.
func (p *Plan) formerOf(k *Kind, t workspace.Tool) (former versions.FormerTool) {
	var keys []string
	if k.lastHad(t) == nil {
		keys = append(keys, t.Name, jobOf(k.Name, t))
	}
	for _, ask := range k.asks {
		if ask.Set == t.Name && k.history(ask).Samples == 0 && len(p.former()) > 0 {
			keys = append(keys, wordsDigest(ask))
		}
	}
	for _, key := range keys {
		if f := p.former()[key]; f.At.After(former.At) && (f.Lost || toolOf(new(k.texts().Contribution), f.Tool.Name) == nil) {
			former = f
		}
	}
	return former
}

// lastHad returns a tool as the kind's last pass had it, under any name, or nil.
func (k *Kind) lastHad(t workspace.Tool) *workspace.Tool {
	return toolOf(new(k.texts().Contribution), cmp.Or(k.renames()[t.Name], t.Name))
}

// planReturnedTools has each tool that does the job of a former one compared with that one, under the guide and the assistant that it had.
// Beside it, the kind's other tools are as they last passed too.
func (p *Plan) planReturnedTools(k *Kind, x *trial.Examination) {
	var earlier []workspace.Tool
	formers := make([]versions.FormerTool, len(k.Contribution.Tools))
	for i, t := range k.Contribution.Tools {
		was := k.lastHad(t)
		if formers[i] = p.formerOf(k, t); !formers[i].At.IsZero() {
			was = &formers[i].Tool
		}
		if was != nil {
			earlier = append(earlier, *was)
			earlier[len(earlier)-1].Name = t.Name
		}
	}
	for i, t := range k.Contribution.Tools {
		former := formers[i]
		if former.At.IsZero() {
			continue
		}
		w, f := p.rules.watch(t.Name, true, !p.force && k.hasOnRecord(versions.Failure{Set: t.Name})), p.earlierAssistant(former.Assistant)
		if w.Unreachable = f.unreachable; f.endpoint != nil {
			was, kinds := *k.Kind, slices.Clone(p.Workspace.Kinds)
			was.Contribution.Tools, was.Contribution.Guide, kinds[k.index] = earlier, former.Guide, &was
			w.Before = p.earlierSide(f, kinds)
		}
		w.Skip = func(ask *trial.Ask) bool {
			return k.lastHad(t) != nil && !slices.Contains(former.Asked, wordsDigest(ask))
		}
		x.Watches = slices.Insert(x.Watches, 0, w)
	}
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
