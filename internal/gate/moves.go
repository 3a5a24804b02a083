package gate

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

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
