package versions

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Demands lists what each ask or case demands, by id. A pass keeps them, so
// that a later report can flag those that were removed or weakened to get through.
type Demands map[string][]string

const (
	allows = "allow "         // starts the one sort of entry that weakens an ask by being added
	floor  = "min_pass_rate " // starts an entry that a higher one meets too
)

// floorIn returns the floor that an ask's entries give it.
func floorIn(demands []string) float64 {
	for _, demand := range demands {
		if text, ok := strings.CutPrefix(demand, floor); ok {
			rate, _ := strconv.ParseFloat(text, 64) // Add wrote it
			return rate
		}
	}
	return workspace.AskFloor
}

// DemandsOf lists what some asks demand.
func DemandsOf(asks []*workspace.Ask) Demands {
	demands := Demands{}
	for _, ask := range asks {
		demands.Add(ask.ID, ask)
	}
	return demands
}

// Add notes what an ask demands.
func (d Demands) Add(id string, ask *workspace.Ask) {
	var all []string
	note := func(is bool, demand string) {
		if is {
			all = append(all, demand)
		}
	}
	for _, pick := range ask.MustPick {
		all = append(all, "must_pick "+pick.String())
		if pick.Args != nil {
			all = append(all, "args "+workspace.Digest(pick))
		}
	}
	for _, name := range ask.MustNotPick {
		all = append(all, "must_not_pick "+name)
	}
	for _, phrase := range ask.Says {
		all = append(all, "says "+strings.Join(phrase, " or "))
	}
	for _, phrase := range ask.NeverSays {
		all = append(all, "never_says "+strings.Join(phrase, " or "))
	}
	for _, name := range ask.Allow {
		all = append(all, allows+name)
	}
	if len(ask.Args) > 0 {
		all = append(all, "args "+workspace.Digest(ask.Args))
	}
	for _, scene := range ask.Scenes {
		all = append(all, "scenes "+string(scene))
	}
	// An ask that needs no call can be made to pass by its words or its scene alone.
	note(len(ask.MustPick) == 0, "setting "+Short(workspace.Digest(workspace.Ask{Text: ask.Text, Panels: ask.Panels, Selected: ask.Selected, History: ask.History})))
	note(ask.MinPassRate > 0, fmt.Sprint(floor, ask.MinPassRate))
	note(ask.Intent != "", "intent "+ask.Intent)
	note(ask.NoTools, "no_tools")
	note(ask.InOrder, "in_order")
	note(ask.Exactly, "exactly")
	note(ask.Critical, "critical")
	note(ask.FirstCall, allows+"first_call")
	d[id] = all
}

// AddSetting also holds an ask to its words, its scene and the results that answer it, of which those that are shared come last.
func (d Demands) AddSetting(ask *workspace.Ask, shared workspace.Results) {
	told := workspace.Ask{Text: ask.Text, Panels: ask.Panels, Selected: ask.Selected, History: ask.History, Now: ask.Now, System: ask.System}
	d[ask.ID] = append(d[ask.ID], "setting "+workspace.Digest(told), "results "+workspace.Digest(maps.Clone(ask.Results).FollowedBy(shared)))
}

// WeakenedSince says, a sentence each, which asks are gone or demand less than before.
func (d Demands) WeakenedSince(before Demands) []string {
	var sentences []string
	for _, id := range slices.Sorted(maps.Keys(before)) {
		now, kept := d[id]
		if !kept {
			sentences = append(sentences, id+" was removed")
			continue
		}
		unmatched := slices.Clone(now) // a call that was demanded twice must still be there twice
		for _, demand := range before[id] {
			if i := slices.Index(unmatched, demand); i >= 0 {
				unmatched = slices.Delete(unmatched, i, i+1)
				continue
			}
			switch sort, _, _ := strings.Cut(demand, " "); sort + " " {
			case allows, floor:
				continue
			case "args ", "results ":
				demand = "the same " + sort
			case "setting ":
				demand = "the same words and scene"
			}
			sentences = append(sentences, fmt.Sprintf("%s no longer has %s", id, demand))
		}
		if was, is := floorIn(before[id]), floorIn(now); is < was {
			sentences = append(sentences, fmt.Sprintf("%s now has a min_pass_rate of %g, down from %g", id, is, was))
		}
		for _, demand := range now {
			if name, ok := strings.CutPrefix(demand, allows); ok && !slices.Contains(before[id], demand) {
				sentences = append(sentences, fmt.Sprintf("%s now allows %s", id, name))
			}
		}
	}
	return sentences
}
