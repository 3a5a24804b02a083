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

// formerTools returns what the kind's next pass is to keep of earlier ones: the tools that it has given up, and those that it has fewer asks of.
func (p *Plan) formerTools(k *Kind) []versions.FormerTool {
	asked := map[string]bool{}
	for _, ask := range k.asks {
		asked[wordsDigest(ask.Ask)] = asked[wordsDigest(ask.Ask)] || !ask.Waived
	}
	var former []versions.FormerTool
	for _, f := range toolsOfPass(k.lastPass, k.texts()) {
		f.Asked = slices.DeleteFunc(slices.Clone(f.Asked), func(words string) bool { return asked[words] })
		if len(f.Asked) > 0 && !p.force || toolOf(&k.Contribution, f.Tool.Name) == nil {
			former = append(former, f)
		}
	}
	return former[:min(len(former), maxDropped)]
}

// jobOf is a tool's name without the prefix of its kind, which changes when it moves.
func jobOf(kind string, t workspace.Tool) string {
	return strings.TrimLeft(strings.TrimPrefix(t.Name, kind+"_"), "_")
}

func wordsDigest(ask *workspace.Ask) string { return versions.Short(workspace.Digest(ask.Text)) }

// toolsAskedBy returns those of the kind's tools that an ask wants.
func (k *Kind) toolsAskedBy(ask *trial.Ask) (tools []*workspace.Tool) {
	for _, name := range ask.WantedTools() {
		if t := toolOf(&k.Contribution, name); t != nil && !slices.Contains(tools, t) {
			tools = append(tools, t)
		}
	}
	return tools
}

// askedOf returns, for each of the kind's tools, the wordsDigest of its asks. A waived ask has not passed with it, and is left out.
func (k *Kind) askedOf() map[string]versions.Digests {
	asked := map[string]versions.Digests{}
	for _, ask := range k.asks {
		for _, t := range k.toolsAskedBy(ask) {
			if !ask.Waived {
				asked[t.Name] = append(asked[t.Name], wordsDigest(ask.Ask))
			}
		}
	}
	return asked
}

// findFormerTools returns the latest tool that has passed and then left its kind, by its name and by its job. It also
// returns, by their wordsDigest, the tool with which each ask last passed that its kind no longer asks of that tool.
func (p *Plan) findFormerTools() map[string]*versions.FormerTool {
	byKey := map[string]*versions.FormerTool{}
	for _, name := range p.History.Kinds(versions.Accepted) {
		now, e := cmp.Or(p.byName[name], &Kind{Kind: &workspace.Kind{}}), p.lastPass(name)
		stillAsked, pass := pairsOf(now.askedOf()), versions.Read[versions.Texts](e)
		for _, f := range toolsOfPass(e, pass) {
			keys := slices.DeleteFunc(slices.Clone(f.Asked), func(words string) bool { return f.At.Equal(e.At) && stillAsked[toolAndWords{f.Tool.Name, words}] })
			if toolOf(&now.Contribution, f.Tool.Name) == nil || toolOf(&pass.Contribution, f.Tool.Name) == nil {
				keys = append(keys, f.Tool.Name, f.Job)
			}
			for _, key := range keys {
				byKey[key] = latest(byKey[key], &f)
			}
		}
	}
	return byKey
}

type toolAndWords struct{ tool, words string }

func pairsOf(askedOf map[string]versions.Digests) map[toolAndWords]bool {
	pairs := map[toolAndWords]bool{}
	for tool, all := range askedOf {
		for _, words := range all {
			pairs[toolAndWords{tool, words}] = true
		}
	}
	return pairs
}

func latest(a, b *versions.FormerTool) *versions.FormerTool {
	if a == nil || b != nil && b.At.After(a.At) {
		return b
	}
	return a
}
