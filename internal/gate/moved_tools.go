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

// lastHad returns a tool as the kind's last pass had it, under any name, or nil.
func (k *Kind) lastHad(t *workspace.Tool) *workspace.Tool {
	return toolOf(new(k.texts().Contribution), cmp.Or(k.renames()[t.Name], t.Name))
}

// A move is a job that has passed from a former tool to one of today's, as some asks of one Set show.
type move struct {
	set  string
	from *versions.FormerTool
	to   *workspace.Tool
}

// findMoves returns the move of each ask which the kind's last pass cannot speak for, if it has one, and the former
// self of each tool that this pass lacked. An ask is known by its words, and otherwise by its tool.
func (p *Plan) findMoves(k *Kind, counterparts map[*trial.Ask]*trial.Ask) (moves map[*trial.Ask]move, formerOf map[string]*versions.FormerTool) {
	hadAsked := pairsOf(k.texts().AskedOf)
	unknown := slices.DeleteFunc(slices.Clone(k.asks), func(ask *trial.Ask) bool {
		return k.history(cmp.Or(counterparts[ask], ask)).Samples > 0 || slices.ContainsFunc(k.toolsAskedBy(ask), func(t *workspace.Tool) bool {
			return k.lastHad(t) != nil && hadAsked[toolAndWords{k.lastHad(t).Name, wordsDigest(ask.Ask)}]
		})
	})
	if len(unknown) == 0 || len(p.former()) == 0 {
		return nil, nil
	}
	moves, formerOf = map[*trial.Ask]move{}, map[string]*versions.FormerTool{}
	former := p.former()
	for _, ask := range unknown {
		tools := k.toolsAskedBy(ask)
		for _, t := range tools {
			switch was := k.lastHad(t); {
			case was != nil && was.Name != t.Name: // its own name says more than a guess at a rename
				formerOf[t.Name] = former[t.Name]
			case was == nil && len(tools) == 1:
				formerOf[t.Name] = latest(formerOf[t.Name], former[wordsDigest(ask.Ask)])
				fallthrough
			case was == nil:
				formerOf[t.Name] = latest(formerOf[t.Name], latest(former[t.Name], former[jobOf(k.Name, *t)]))
			}
		}
	}
	for _, ask := range unknown {
		byWords := former[wordsDigest(ask.Ask)]
		for _, t := range k.toolsAskedBy(ask) {
			from := cmp.Or(byWords, formerOf[t.Name])
			if from != nil && (moves[ask].from == nil || from.Job == jobOf(k.Name, *t)) {
				moves[ask] = move{ask.Set, from, t}
			}
		}
	}
	return moves, formerOf
}

// planMovedAsks has each ask whose job a former tool did compared with that tool, and not with the kind's last pass.
// The ask or its tool may have come from another kind, or have been removed and put back.
func (p *Plan) planMovedAsks(k *Kind, x *trial.Examination) {
	moves, formerOf := p.findMoves(k, x.Counterparts)
	for _, w := range x.Watches {
		isNew := w.Skip
		w.Skip = func(ask *trial.Ask) bool { return moves[ask].from != nil || isNew(ask) }
	}
	planned := map[move]bool{}
	for _, ask := range k.asks {
		m := moves[ask]
		if m.from == nil {
			continue
		}
		if ask.Familiar = true; ask.ExpectsArgs() || len(ask.Says) > 0 {
			x.NamesOnly[ask] = true
		}
		if planned[m] {
			continue
		}
		w, f := p.rules.watch(m.set, true, !p.force && k.hasOnRecord(versions.Failure{Set: m.set})), p.earlierAssistant(m.from.Assistant)
		if w.Unreachable = f.unreachable; f.endpoint != nil {
			kinds := slices.Clone(p.Workspace.Kinds)
			kinds[k.index] = k.withFormerTool(m.to, m.from, formerOf)
			w.Before = p.earlierSide(f, kinds)
		}
		w.Skip = func(ask *trial.Ask) bool { return moves[ask] != m }
		planned[m], x.Watches = true, slices.Insert(x.Watches, 0, w)
	}
}

// withFormerTool returns the kind with a former tool and its guide in the place of one of today's. The
// other tools are as they last passed, unless they were that same tool, which would then do its job twice.
func (k *Kind) withFormerTool(place *workspace.Tool, former *versions.FormerTool, formerOf map[string]*versions.FormerTool) *workspace.Kind {
	was := *k.Kind
	was.Contribution.Tools, was.Contribution.Guide = nil, former.Guide
	for _, t := range k.Contribution.Tools {
		then := k.lastHad(&t)
		if f := formerOf[t.Name]; f != nil {
			then = &f.Tool
		}
		if t.Name == place.Name {
			then = &former.Tool
		} else if then == nil || then.Name == former.Tool.Name {
			continue
		}
		named := *then
		named.Name = t.Name
		was.Contribution.Tools = append(was.Contribution.Tools, named)
	}
	return &was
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
