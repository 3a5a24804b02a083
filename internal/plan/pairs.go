package plan

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Pairs returns the screening batches in which each ask of a kind meets each rival that mustMeet accepts, in as few
// scenes as it can, most alike first. If the asks also run in their own scenes, the rivals met there are left out.
func (p *Planner) Pairs(k *turn.Kind, asks []*workspace.Ask, mustMeet func(*turn.Kind) bool, ownScenesRun bool) []Batch {
	owed := p.rivals(k, func(r *turn.Kind) bool {
		return len(r.Tools)+len(r.Contribution.Intents)+len(r.Contribution.Guide) > 0 && mustMeet(r)
	})
	if len(owed) == 0 {
		return nil
	}
	var batches []Batch
	for _, group := range byLayout(k, asks) {
		rivals := owed
		if ownScenesRun {
			met := p.met(k, p.Scene(k, group[0], Staging{}))
			rivals = slices.DeleteFunc(slices.Clone(owed), func(r rival) bool { return slices.Contains(met, r.Name) })
		}
		for _, pack := range p.pack(k, group[0], rivals) {
			batches = append(batches, Batch{
				Kind: k, Asks: group, Staging: Staging{Beside: true, Rivals: pack.names},
				Meets: pack.names, likeness: pack.likeness,
			})
		}
	}
	return batches
}

// A pack is the rivals of one scene.
type pack struct {
	names    []string
	likeness float64
}

// pack shares the rivals out over scenes. It leaves out a rival whose panel the ask sets to not ready. It returns no
// scene if the ask needs its own kind's tools and they cannot all be bound.
func (p *Planner) pack(k *turn.Kind, ask *workspace.Ask, rivals []rival) []pack {
	base := p.Scene(k, ask, Staging{Beside: true})
	bound := p.side.Bound(base)
	if unbound(k, bound) > 0 && wantsOwnTool(k, ask) {
		return nil
	}
	rivals = slices.DeleteFunc(slices.Clone(rivals), func(r rival) bool {
		return base.Open(r.Name) && base.Status(r.Kind) != workspace.Ready
	})
	sizes := make([]int, len(rivals))
	for i, r := range rivals {
		sizes[i] = unbound(r.Kind, bound)
	}
	var packs []pack
	for _, bin := range binPack(sizes, workspace.MaxToolsPerTurn-len(bound)) {
		names := make([]string, len(bin))
		for i, item := range bin {
			names[i] = rivals[item].Name
		}
		packs = append(packs, pack{names, rivals[bin[0]].likeness})
	}
	return packs
}
