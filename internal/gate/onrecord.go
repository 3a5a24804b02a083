package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// find returns the ask of this kind that a failure on record is about, or nil. It follows an edit of the wording or of the id.
func (k *Kind) find(f versions.Failure) *trial.Ask {
	i := slices.IndexFunc(k.asks, func(a *trial.Ask) bool { return versions.Short(a.Digest) == f.Digest })
	if i < 0 {
		i = slices.IndexFunc(k.asks, func(a *trial.Ask) bool { return a.ID == f.Ask })
	}
	if i < 0 || f.Kind != k.Name {
		return nil
	}
	return k.asks[i]
}

// asksOnRecord returns the kind's asks that have a failure on record. If such an ask is
// gone it may have been reworded, so its failure passes to the asks that were not in the last pass.
func (k *Kind) asksOnRecord() map[*trial.Ask]bool {
	marked := map[*trial.Ask]bool{}
	for _, f := range k.onRecord {
		if ask := k.find(f); ask != nil {
			marked[ask] = true
		} else if f.Kind == k.Name && f.Ask != "" {
			for _, ask := range k.asks {
				marked[ask] = marked[ask] || f.Ask == versions.All || k.history(ask).Samples == 0
			}
		}
	}
	return marked
}

// hasMissedBefore reports whether an ask that is new to the kind's last pass is known to fail, although that is not on the
// kind's record. It may have failed under another kind's name, or before it was deleted, or have a new floor that its history does not meet.
func (p *Plan) hasMissedBefore(k *Kind, ask *trial.Ask) bool {
	history := k.history(ask)
	underFloor := history.Failed() > 0 && (ask.Critical || history.Rate() < ask.MinPassRate)
	return (underFloor || history.Samples == 0 && p.everFailed()[versions.Short(ask.Digest)]) && !p.wasInLastPass(k, ask)
}

// findEverFailed returns the short digests of the asks that the ledger knows to have failed by themselves, in any kind.
func (p *Plan) findEverFailed() map[string]bool {
	failed := map[string]bool{}
	for _, name := range slices.Concat(p.History.Kinds(versions.Failed), p.History.Kinds(versions.Withdrawn)) {
		onRecord, _ := p.History.OnRecord(name, p.modelID)
		for _, f := range onRecord {
			failed[f.Digest] = failed[f.Digest] || len(f.Rivals) == 0
		}
	}
	for _, name := range p.History.Kinds(versions.Accepted) {
		for _, digest := range versions.Read[versions.Texts](p.History.Record(versions.Accepted, name, p.modelID)).Dropped {
			failed[digest] = true
		}
	}
	return failed
}

// maxDropped bounds what a pass keeps of the tools and the failed asks that its kind no longer has.
const maxDropped = 20

// droppedFailures returns the short digests of the kind's asks that had a failure on record when they were deleted.
func (k *Kind) droppedFailures() versions.Digests {
	var dropped []string
	for _, f := range k.onRecord {
		if f.Kind == k.Name && f.Digest != "" && len(f.Rivals) == 0 {
			dropped = append(dropped, f.Digest)
		}
	}
	dropped = slices.DeleteFunc(append(slices.Compact(dropped), k.texts().Dropped...), func(digest string) bool { return k.find(versions.Failure{Kind: k.Name, Digest: digest}) != nil })
	return dropped[:min(len(dropped), maxDropped)]
}

func (k *Kind) hasOnRecord(f versions.Failure) bool {
	return slices.ContainsFunc(k.onRecord, func(have versions.Failure) bool {
		return have.Kind == f.Kind && have.Ask == "" && have.Floor == f.Floor && have.Set == f.Set && have.Baseline == f.Baseline
	})
}

// lostItsPassFor reports whether the kind, as it is today, has no pass because it was blamed for harming an ask of another.
func (k *Kind) lostItsPassFor(owner *Kind, ask *trial.Ask) bool {
	return !k.passed && k.doubt == "" && slices.ContainsFunc(k.onRecord, func(f versions.Failure) bool {
		return f.Kind == owner.Name && !f.Unconfirmed && slices.Contains(f.Rivals, k.Name) && (f.Tests == ask.Set || owner.find(f) == ask)
	})
}

// asksOf returns the asks that a failure beside rivals, or in a harder scene, is played again on. If its ask
// is gone it may have been reworded, so those of the same Set stand in for it. A harder scene that is no longer asked for is not played.
func (p *Plan) asksOf(owner *Kind, f versions.Failure) []*trial.Ask {
	asks := []*trial.Ask{owner.find(f)}
	if asks[0] == nil {
		asks = slices.DeleteFunc(slices.Clone(owner.asks), func(ask *trial.Ask) bool { return ask.Set != f.Tests })
	}
	return slices.DeleteFunc(asks, func(ask *trial.Ask) bool {
		settled := f.Unconfirmed && !slices.ContainsFunc(f.Rivals, func(name string) bool { return p.byName[name] != nil && !owner.met[ask].has(p.byName[name]) })
		optedOut := f.Harder != "" && !slices.Contains(slices.Concat(p.Workspace.Nightly.Scenes, ask.Scenes), f.Harder)
		return settled || optedOut || ask.Waived || p.missingTool(ask) != ""
	})
}

// planScenesOnRecord plays again each scene with rivals, and each harder one, in which the kind was blamed for a failure.
func (p *Plan) planScenesOnRecord(k *Kind) {
	type scene struct {
		owner  *Kind
		rivals string
		harder workspace.Harder
		own    bool
	}
	var scenes []scene
	asks := map[scene]map[*trial.Ask]bool{}
	for _, f := range k.onRecord {
		owner := p.byName[f.Kind]
		rivals := slices.DeleteFunc(slices.Clone(f.Rivals), func(name string) bool { return p.Work.Side.Catalog.Kind(name) == nil })
		if k.narrowed || owner == nil || owner.entry == nil || len(rivals) == 0 && f.Harder == "" {
			continue
		}
		s := scene{owner, strings.Join(rivals, " "), f.Harder, f.OwnScene}
		if asks[s] == nil {
			scenes, asks[s] = append(scenes, s), map[*trial.Ask]bool{}
		}
		for _, ask := range p.asksOf(owner, f) {
			asks[s][ask] = true
		}
	}
	for _, s := range scenes {
		rivals := strings.Fields(s.rivals)
		var staging plan.Staging
		if !s.own {
			staging = plan.Staging{Beside: s.harder == "", Harder: s.harder, Rivals: rivals}
		}
		again := s.owner.pick(func(ask *trial.Ask) bool { return asks[s][ask] })
		for _, b := range withFloor(p.Work.Side.Planner.Staged(s.owner.entry, again, staging), p.rules.onRecord) {
			if b.OnRecord, b.Beyond, b.Meets = rivals, rivals, nil; staging.Beside {
				b.Meets = rivals
			}
			p.Work.Screens = append(p.Work.Screens, b)
		}
	}
}

// awaitPartners leaves a kind undecided if it failed together with another's change, and that one is still changed and is not evaluated.
func (p *Plan) awaitPartners(k *Kind) {
	for _, f := range k.onRecord {
		if other := p.byName[f.Kind]; f.Set != "" && other != nil && other.entry != nil && !other.unchanged && !other.needsCoverage && !k.unchanged {
			k.obstacles = append(k.obstacles, fmt.Sprintf("it failed together with %s, which has not passed since: gate them together", other.Name))
		}
	}
}

// castsDoubt reports whether a failure on record may still be there, although its kind is back as it was at some earlier pass.
func (p *Plan) castsDoubt(f versions.Failure) bool {
	switch owner := p.byName[f.Kind]; {
	case f.ByEdit, f.Unconfirmed:
		return false
	case f.Baseline != "":
		return slices.ContainsFunc(p.baselines, func(b *baselinePlan) bool { return b.Name == f.Baseline })
	case f.Ask != "":
		return owner != nil && owner.find(f) != nil && len(p.asksOf(owner, f)) > 0
	}
	return f.Floor
}

// refutes reports whether a failure shows the kind's last pass to be false: the kind's trials
// are as they were then, and the failure is not that of an ask that the pass knew nothing of.
func (p *Plan) refutes(k *Kind, f versions.Failure) bool {
	if k.isEditedSincePass() || f.Ask == "" {
		return false
	}
	ask := k.find(f)
	return f.Kind != k.Name || ask != nil && p.wasInLastPass(k, ask)
}

func (p *Plan) wasInLastPass(k *Kind, ask *trial.Ask) bool {
	return slices.Contains(k.texts().Asks, p.demandDigest(k, ask))
}
