package gate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// kindsIn returns the kinds whose asks fall to a shard.
func (p *Plan) kindsIn(shard plan.Shard) map[*turn.Kind]bool {
	kinds := map[*turn.Kind]bool{}
	for i, k := range p.Work.Side.Catalog.Kinds {
		if shard.Has(len(p.baselines) + i) {
			kinds[k] = true
		}
	}
	return kinds
}

// keepShard takes out of the Work whatever falls to the other shards.
func (p *Plan) keepShard() {
	w, mine := p.Work, p.kindsIn(p.Shard)
	w.Examinations = slices.DeleteFunc(w.Examinations, func(x *trial.Examination) bool { return !mine[x.Kind] })
	w.Rechecks = slices.DeleteFunc(w.Rechecks, func(r trial.Recheck) bool { return !mine[r.Kind] })
	w.Screens = slices.DeleteFunc(w.Screens, func(b *trial.Batch) bool { return !mine[b.Kind] })
	w.Comparisons = slices.DeleteFunc(w.Comparisons, func(c *trial.Comparison) bool {
		return !p.Shard.Has(slices.IndexFunc(p.baselines, func(b *baselinePlan) bool { return b.comparison == c }))
	})
}

// ScreensBegun returns how many of a whole Plan's screens it takes to include every screen
// that some shard began. It is given how many of its own screens each shard began.
func (p *Plan) ScreensBegun(byShard map[plan.Shard]int) (begun int) {
	for shard, left := range byShard {
		mine, end := p.kindsIn(shard), 0
		for ; left > 0 && end < len(p.Work.Screens); end++ {
			if mine[p.Work.Screens[end].Kind] {
				left--
			}
		}
		begun = max(begun, end)
	}
	return begun
}
