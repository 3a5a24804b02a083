package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// findRenames maps today's name of each tool that the kind's last pass had under another name to that name. It is given the core tools of today and of then.
func (k *Kind) findRenames(core, coreThen []workspace.CoreTool) workspace.Renaming {
	names := workspace.Renaming{}
	k.addRenames(names, asContribution(core), asContribution(coreThen))
	k.addRenames(names, &k.Contribution, new(k.texts().Contribution))
	return names
}

func asContribution(core []workspace.CoreTool) *workspace.Contribution {
	c := &workspace.Contribution{}
	for _, t := range core {
		c.Tools = append(c.Tools, workspace.Tool{Name: t.Name, Description: t.Description})
	}
	return c
}

// addRenames adds those among one list of tools. A new tool
// is one that has gone if they differ only in the prefix of a clash, have one description, or have asks in common.
// Failing that, it is the only or the most alike of those that have gone with no successor.
func (k *Kind) addRenames(names workspace.Renaming, today, then *workspace.Contribution) {
	added, gone := toolsNotIn(today, then), toolsNotIn(then, today)
	for _, same := range []func(now, was workspace.Tool) bool{
		func(now, was workspace.Tool) bool { return k.bareName(now) == k.bareName(was) },
		func(now, was workspace.Tool) bool { return now.Description == was.Description },
		func(now, was workspace.Tool) bool {
			return slices.ContainsFunc(k.asks, func(ask *trial.Ask) bool {
				return ask.Wants(now.Name) && k.hadAsk(ask, now.Name, was.Name, names) != nil
			})
		},
	} {
		for _, now := range added {
			if i := slices.IndexFunc(gone, func(was workspace.Tool) bool { return names[now.Name] == "" && same(now, was) }); i >= 0 {
				names[now.Name] = gone[i].Name
			}
		}
	}
	successors := slices.Collect(maps.Values(names))
	gone = slices.DeleteFunc(gone, func(was workspace.Tool) bool { return slices.Contains(successors, was.Name) })
	for _, now := range added {
		if names[now.Name] == "" && len(gone) > 0 {
			was := slices.MaxFunc(gone, func(a, b workspace.Tool) int { return cmp.Compare(likeness(now, a), likeness(now, b)) })
			if likeness(now, was) > 0 || len(added) == 1 && len(gone) == 1 {
				names[now.Name] = was.Name
			}
		}
	}
}

// bareName is a tool's name without the prefix that a clash of names gives it.
func (k *Kind) bareName(t workspace.Tool) string { return strings.TrimPrefix(t.Name, k.Prefixed("")) }

func likeness(a, b workspace.Tool) int {
	return len(words.Shared(a.Name+" "+a.Description, b.Name+" "+b.Description))
}

func toolsNotIn(c, other *workspace.Contribution) []workspace.Tool {
	return slices.DeleteFunc(slices.Clone(c.Tools), func(t workspace.Tool) bool { return toolOf(other, t.Name) != nil })
}

// hadAsk returns an ask as the last pass had it, if that was word for word but for one tool's name and the others known. Otherwise it returns nil.
func (k *Kind) hadAsk(ask *trial.Ask, tool, earlierName string, known workspace.Renaming) *trial.Ask {
	names := maps.Clone(known)
	names[tool] = earlierName
	if was := renamed(ask, names); k.history(was).Samples > 0 {
		return was
	}
	return nil
}

func renamed(ask *trial.Ask, names workspace.Renaming) *trial.Ask {
	was := trial.NewAsks([]*workspace.Ask{names.Renamed(ask.Ask)})[0]
	was.Takers = ask.Takers
	return was
}

// counterparts returns each of the kind's asks as its last pass had it, where that may differ.
func (k *Kind) counterparts() map[*trial.Ask]*trial.Ask {
	all := map[*trial.Ask]*trial.Ask{}
	for _, ask := range k.asks {
		if len(k.renames()) > 0 || k.history(ask).Samples == 0 {
			all[ask] = k.counterpart(ask)
		}
	}
	return all
}

// counterpart returns an ask under the earlier names. If the last pass had no such ask, its tool may have taken over the job of another.
func (k *Kind) counterpart(ask *trial.Ask) *trial.Ask {
	usual := renamed(ask, k.renames())
	if k.history(usual).Samples > 0 {
		return usual
	}
	for _, tool := range ask.WantedTools() {
		for _, earlier := range k.texts().Contribution.Tools {
			if was := k.hadAsk(ask, tool, earlier.Name, k.renames()); was != nil {
				return was
			}
		}
	}
	return usual
}
