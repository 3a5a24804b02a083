package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// findRenames maps today's name of each tool that the kind's last pass had under another name to that name. A new tool
// is one that has gone if they differ only in the prefix of a clash, have one description, or have asks in common.
func (k *Kind) findRenames() workspace.Renaming {
	then, names := k.texts().Contribution, workspace.Renaming{}
	added, gone := toolsNotIn(&k.Contribution, &then), toolsNotIn(&then, &k.Contribution)
	bare := func(t workspace.Tool) string { return strings.TrimPrefix(t.Name, k.Name+"__") }
	for _, same := range []func(now, was workspace.Tool) bool{
		func(now, was workspace.Tool) bool { return bare(now) == bare(was) },
		func(now, was workspace.Tool) bool { return now.Description == was.Description },
		func(now, was workspace.Tool) bool { return k.hadAsksOf(now.Name, was.Name, names) },
	} {
		for _, now := range added {
			if i := slices.IndexFunc(gone, func(was workspace.Tool) bool { return names[now.Name] == "" && same(now, was) }); i >= 0 {
				names[now.Name] = gone[i].Name
			}
		}
	}
	return names
}

func toolsNotIn(c, other *workspace.Contribution) []workspace.Tool {
	return slices.DeleteFunc(slices.Clone(c.Tools), func(t workspace.Tool) bool { return toolOf(other, t.Name) != nil })
}

// hadAsksOf reports whether the last pass had an ask of a tool, word for word but for that tool's name and the others known.
func (k *Kind) hadAsksOf(tool, earlierName string, known workspace.Renaming) bool {
	names := maps.Clone(known)
	names[tool] = earlierName
	return slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool { return ask.Wants(tool) && k.history(renamed(ask, names)).Samples > 0 })
}

func renamed(ask *trial.Ask, names workspace.Renaming) *trial.Ask {
	was := trial.NewAsks([]*workspace.Ask{names.Renamed(ask.Ask)})[0]
	was.Takers = ask.Takers
	return was
}

// counterparts returns each of the kind's asks as its last pass would have it. It is nil if no tool was renamed.
func (k *Kind) counterparts() map[*trial.Ask]*trial.Ask {
	if len(k.renames()) == 0 {
		return nil
	}
	all := map[*trial.Ask]*trial.Ask{}
	for _, ask := range k.asks {
		all[ask] = renamed(ask, k.renames())
	}
	return all
}
