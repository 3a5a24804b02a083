package plan

import (
	"cmp"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Night returns a kind's batches for the confusion run: its asks beside each rival that mustMeet accepts, in their own
// scenes unless one of those is the same, and in the harder scenes that the suite or an ask opts in to.
func (p *Planner) Night(k *turn.Kind, asks []*workspace.Ask, mustMeet func(*turn.Kind) bool, suite []workspace.Harder) []Batch {
	batches := p.Pairs(k, asks, mustMeet, false)
	rest := slices.DeleteFunc(p.Staged(k, asks, Staging{}), func(own Batch) bool {
		i := slices.IndexFunc(batches, func(b Batch) bool { return b.Asks[0] == own.Asks[0] }) // the one with its most alike rivals
		return i >= 0 && p.Scene(k, own.Asks[0], batches[i].Staging).String() == p.Scene(k, own.Asks[0], Staging{}).String()
	})
	rest = slices.Concat(rest, p.MustNots(k, asks), p.Harder(k, asks, suite))
	for i := range rest {
		rest[i].Meets = nil
	}
	return slices.Insert(batches, min(1, len(batches)), rest...)
}

// Harder returns the batches of the harder scenes that the suite or an ask opts in to.
func (p *Planner) Harder(k *turn.Kind, asks []*workspace.Ask, suite []workspace.Harder) (batches []Batch) {
	for _, name := range workspace.Harder("").Values() {
		harder := workspace.Harder(name)
		opted := slices.DeleteFunc(slices.Clone(asks), func(a *workspace.Ask) bool {
			return !slices.Contains(a.Scenes, harder) && (len(a.MustPick) == 0 || !slices.Contains(suite, harder))
		})
		batches = append(batches, p.Staged(k, opted, Staging{Harder: harder})...)
	}
	return batches
}

// MustSearch reports whether an ask's own scene leaves some tool of its kind to be found by search. Scenes with rivals bind them all.
func (p *Planner) MustSearch(k *turn.Kind, ask *workspace.Ask) bool {
	return len(p.Scene(k, ask, Staging{Beside: true}).Found) > 0
}

// Interleave orders the kinds' batches so that a budget is spent well: every
// kind's first, the most alike leading, then every kind's second, and so on.
func Interleave(byKind [][]Batch) []Batch {
	total := 0
	for _, batches := range byKind {
		total += len(batches)
	}
	all := make([]Batch, 0, total)
	for level := 0; len(byKind) > 0; level++ {
		byKind = slices.DeleteFunc(byKind, func(batches []Batch) bool { return len(batches) <= level })
		start := len(all)
		for _, batches := range byKind {
			all = append(all, batches[level])
		}
		slices.SortStableFunc(all[start:], func(a, b Batch) int { return cmp.Compare(b.likeness, a.likeness) })
	}
	return all
}

// Rotate keeps the first batches in place, to run every night: one for each kind, as far as they fit in so many turns. It starts the rest
// at offset, which counts the turns of all the batches. next returns the offset for the night after one that finished so many turns.
func Rotate(batches []Batch, kinds, turns, offset int) (rotated []Batch, next func(finished int) int) {
	kept, lead := 0, 0
	for ; kept < min(kinds, len(batches)) && lead+len(batches[kept].Asks) <= turns; kept++ {
		lead += len(batches[kept].Asks)
	}
	rest, total := batches[kept:], 0
	for _, b := range rest {
		total += len(b.Asks)
	}
	if total == 0 {
		return batches, func(int) int { return offset }
	}
	start := max(offset%(lead+total)-lead, 0)
	first, within := 0, start
	for ; within >= len(rest[first].Asks); first++ {
		within -= len(rest[first].Asks)
	}
	head, tail := rest[first], rest[first]
	head.Asks, tail.Asks = head.Asks[within:], tail.Asks[:within]
	return slices.Concat(batches[:kept], []Batch{head}, rest[first+1:], rest[:first], []Batch{tail}), func(finished int) int {
		if finished <= lead {
			return offset
		}
		return lead + (start+finished-lead)%total
	}
}
