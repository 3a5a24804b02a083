package evaluate

import (
	"context"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/turn"
)

// A finding is what lies behind one ask's verdict in one scene. The zero finding is a failure of the ask's own kind.
type finding struct {
	thefts    []theft
	crowd     []string // rivals that took nothing, and without any one of which it holds
	cleared   bool     // it holds once the takers are gone
	undecided bool
	stuck     *trial // the follow-up that could not be sampled
}

// A theft is another kind's tool or intent taking an ask.
type theft struct {
	taker, takenBy string
	trial          *trial       // in the smallest scene that shows it
	staging        plan.Staging // which gives that scene
}

// A diagnosis follows up one failed trial.
type diagnosis struct {
	*job
	batch  *batch
	failed *trial
	state  *askState
}

// diagnose finds out whose fault a failure is. It takes each suspected taker out
// of the scene in turn; they are confirmed only if the ask then holds.
func (j *job) diagnose(ctx context.Context, b *batch, failed *trial) finding {
	if j.req.Command == Run { // an author is shown what was called, at no further cost
		o := failed.commonestFailure()
		if o.Taker == "" {
			return finding{}
		}
		if j.waiver(failed, o.TakenBy) == nil {
			return finding{thefts: []theft{{o.Taker, o.TakenBy, failed, b.Staging}}}
		}
	}
	d := diagnosis{j, b, failed, b.owner.asks[failed.ask]}
	d.state.mu.Lock()
	defer d.state.mu.Unlock()
	if d.state.trials == nil {
		d.state.trials = map[string]*trial{}
	}
	d.state.trials[failed.ID] = failed

	var suspects []theft
	for t := failed; ; {
		o := t.commonestFailure()
		if o.Taker == "" || slices.Contains(t.Turn.Scene.Hidden, o.Taker) {
			return d.findCrowd(ctx, t)
		}
		suspects = append(suspects, theft{o.Taker, o.TakenBy, t, b.Staging})
		var verdict scoring.Verdict
		switch t, verdict = d.try(ctx, t.Turn.Scene.Without(o.Taker), b.Staging); verdict {
		case scoring.Undecided:
			return finding{thefts: suspects, undecided: true, stuck: t}
		case scoring.Pass:
			for i := range suspects {
				d.shrink(ctx, &suspects[i])
			}
			return finding{thefts: suspects, cleared: true}
		}
	}
}

// try settles the ask in another scene.
func (d diagnosis) try(ctx context.Context, scene turn.Scene, staging plan.Staging) (*trial, scoring.Verdict) {
	ask := d.failed.ask
	t := d.askTrial(d.batch.owner, ask, scene, staging)
	rule := d.sampling(ask, false)
	if d.state.trials[t.ID] == nil {
		d.state.trials[t.ID], rule = t, d.sampler.open(t, rule)
	}
	t = d.state.trials[t.ID]
	return t, d.sampler.settle(ctx, t, rule)
}

// shrink sees whether the taker alone is enough to show a theft.
func (d diagnosis) shrink(ctx context.Context, th *theft) {
	alone := plan.Staging{Beside: true, Rivals: []string{th.taker}}
	t, verdict := d.try(ctx, d.planner.Scene(d.batch.Kind, d.failed.ask, alone), alone)
	if verdict == scoring.Fail && t.commonestFailure().TakenBy == th.takenBy {
		th.trial, th.staging = t, alone
	}
}

// findCrowd looks for the fewest rivals beside which an ask fails though none
// takes it. That matters only if the blame could pass from its kind to one that has changed.
func (d diagnosis) findCrowd(ctx context.Context, t *trial) finding {
	owner := d.batch.owner
	rivals := slices.DeleteFunc(t.Turn.Scene.Kinds(), func(name string) bool { return name == owner.Name || d.catalog.Kind(name) == nil })
	if !owner.passed || !d.batch.Screen || !slices.ContainsFunc(rivals, func(name string) bool { return !d.byName[name].passed }) {
		return finding{}
	}
	var found finding
	for _, rival := range rivals {
		switch without, verdict := d.try(ctx, t.Turn.Scene.Without(rival), d.batch.Staging); verdict {
		case scoring.Undecided:
			return finding{undecided: true, stuck: without}
		case scoring.Pass:
			found.crowd = append(found.crowd, rival)
		default:
			t = without
		}
	}
	return found
}
