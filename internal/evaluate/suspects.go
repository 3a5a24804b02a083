package evaluate

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// planSuspects plays again what each evaluated kind has been blamed for since it last passed, in one scene for each ask.
func (j *job) planSuspects() error {
	type scene struct {
		ask    *workspace.Ask
		harder workspace.Harder
	}
	for _, k := range j.kinds {
		if !k.evaluated || k.narrowed {
			continue
		}
		failures, err := j.ledger.Failures(k.key, j.history)
		if err != nil {
			return err
		}
		planned := map[scene]bool{}
		for _, f := range failures {
			if b, ok := j.suspect(f); ok && !planned[scene{b.Asks[0], f.Harder}] {
				planned[scene{b.Asks[0], f.Harder}] = true
				j.add([]plan.Batch{b})
			}
		}
	}
	return nil
}

// suspect returns the batch that plays a failure again, unless it was in the ask's own scene or something of it is gone.
func (j *job) suspect(f versions.Failure) (plan.Batch, bool) {
	owner := j.catalog.Kind(f.Kind)
	rivals := slices.DeleteFunc(slices.Clone(f.Rivals), func(name string) bool { return j.catalog.Kind(name) == nil })
	staging := plan.Staging{Beside: len(rivals) > 0, Rivals: rivals, Harder: f.Harder}
	if owner == nil || staging.IsOwn() {
		return plan.Batch{}, false
	}
	i := slices.IndexFunc(owner.Asks, func(a *workspace.Ask) bool { return a.ID == f.Ask })
	asks := j.playable(j.byName[f.Kind], owner.Asks[max(i, 0):i+1])
	return plan.Batch{Kind: owner, Asks: asks, Staging: staging, Screen: true, Suspect: true, Meets: rivals}, len(asks) > 0
}
