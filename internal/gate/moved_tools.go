package gate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// formerTools returns the tools of a pass, and its former ones, that a contribution lacks. The latest come first.
func formerTools(pass versions.Texts, now *workspace.Contribution) []versions.FormerTool {
	var former []versions.FormerTool
	for _, t := range pass.Contribution.Tools {
		former = append(former, versions.FormerTool{Tool: t, Guide: pass.Contribution.Guide})
	}
	former = slices.DeleteFunc(append(former, pass.Former...), func(f versions.FormerTool) bool { return toolOf(now, f.Tool.Name) != nil })
	return former[:min(len(former), maxDropped)]
}

// findFormerTools returns, by name, the tools that have passed in a kind that no longer has them.
func (p *Plan) findFormerTools() map[string]versions.FormerTool {
	byName := map[string]versions.FormerTool{}
	for _, name := range p.History.Kinds(versions.Accepted) {
		now := &workspace.Contribution{}
		if k := p.byName[name]; k != nil {
			now = &k.Contribution
		}
		pass := versions.Read[versions.Texts](p.lastPass(name))
		for _, f := range slices.Concat(pass.Former, formerTools(pass, now)) {
			byName[f.Tool.Name] = f
		}
	}
	return byName
}

// planReturnedTools has each tool that is new to the kind's last pass, but has passed before, compared with its text and its guide of that time.
// It may have moved here from another kind, or have been removed and put back.
func (p *Plan) planReturnedTools(k *Kind, x *trial.Examination) {
	last := k.texts().Contribution
	for i, t := range k.Contribution.Tools {
		if toolOf(&last, t.Name) != nil || k.renames()[t.Name] != "" {
			continue
		}
		former, passed := p.former()[t.Name]
		if !passed {
			continue
		}
		was, kinds := *k.Kind, slices.Clone(p.Workspace.Kinds)
		was.Contribution.Tools = slices.Clone(was.Contribution.Tools)
		was.Contribution.Tools[i], was.Contribution.Guide, kinds[k.index] = former.Tool, former.Guide, &was
		w := p.rules.watch(t.Name, true, !p.force && k.hasOnRecord(versions.Failure{Set: t.Name}))
		w.Before = p.earlierSide(p.earlierAssistant(p.assistantID), kinds)
		x.Watches = slices.Insert(x.Watches, 0, w)
	}
}

// splitOff returns the kinds that a ref lacks, although it has some of their tools.
func (p *Plan) splitOff(ref *workspace.Workspace) []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool {
		return k.entry == nil || k.External || ref.Kind(k.Name) != nil || !slices.ContainsFunc(ref.Kinds, func(old *workspace.Kind) bool {
			return len(toolsNotIn(&k.Contribution, &old.Contribution)) < len(k.Contribution.Tools)
		})
	})
}
