package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// unfinished reports whether the i-th ask of a batch lacks a verdict that the run should have reached.
func (d *Decision) unfinished(b *trial.Batch, i int) bool {
	ask, f := d.Work.Asks[b.Asks[i]], d.finding(b, i)
	k := d.byName[b.Kind.Name]
	failed := func(x *trial.Examination) bool { return d.found.Kinds[x] != nil && d.found.Kinds[x].Failed }
	if ask.Waived || d.failedAlone[ask] || f == nil && (failed(k.exam) || slices.ContainsFunc(k.againstRef, failed)) {
		return false
	}
	return f == nil && !d.budgetSpent || f != nil && f.Stuck != ""
}

// An askList identifies the slice that holds a batch's asks. A kind has a batch for every few rivals, and those batches share
// one slice. So what depends only on the asks is worked out once for all the batches that a capped run did not begin.
type askList struct {
	first  **workspace.Ask
	length int
}

func askListOf(b *trial.Batch) askList {
	if len(b.Asks) == 0 {
		return askList{}
	}
	return askList{&b.Asks[0], len(b.Asks)}
}

// begun reports whether the run got as far as a batch.
func (d *Decision) begun(b *trial.Batch) bool { return d.found.Scenes[b] != nil }

// judgeUnfinished leaves undecided each kind that a scene without a verdict could have failed.
func (d *Decision) judgeUnfinished() {
	type left struct {
		asks, scenes int
		why          string
	}
	byKind, stopped := map[*Kind]left{}, cmp.Or(d.Stopped, errors.New("the run ended first")).Error()
	leave := func(b *trial.Batch, f *trial.Finding, n int, why string) {
		owner := d.byName[b.Kind.Name]
		kinds := d.accountable(owner, b, f)
		if f != nil {
			d.keepUnconfirmed(kinds, b, f)
		}
		for _, k := range kinds {
			l := byKind[k]
			if l.why = cmp.Or(l.why, why); k == owner && (d.isOwn(b) || len(b.Meets) == 0) {
				l.asks += n
			} else {
				l.scenes += n
			}
			byKind[k] = l
		}
	}
	unplayedIn := map[askList]int{} // of the batches that were not begun
	for _, b := range d.playedBatches() {
		unplayed, known := unplayedIn[askListOf(b)]
		if begun := d.begun(b); begun || !known {
			unplayed = 0
			for i := range b.Asks {
				switch f := d.finding(b, i); {
				case !d.unfinished(b, i):
				case f == nil:
					unplayed++
				default:
					leave(b, f, 1, f.Stuck)
				}
			}
			if !begun {
				unplayedIn[askListOf(b)] = unplayed
			}
		}
		if unplayed > 0 {
			leave(b, nil, unplayed, stopped)
		}
	}
	for k, l := range byKind {
		if l.asks > 0 {
			d.of(k).add(scoring.Undecided, "%s undecided: %s", words.Count(l.asks, "ask is", "asks are"), l.why)
		} else {
			d.of(k).add(scoring.Undecided, "%s with other kinds undecided: %s", words.Count(l.scenes, "scene", "scenes"), l.why)
		}
	}
}

// accountable returns the kinds that a scene could fail. If any of them is being evaluated, only those are returned, and
// the others keep their passes.
func (d *Decision) accountable(owner *Kind, b *trial.Batch, f *trial.Finding) []*Kind {
	names := slices.Concat([]string{owner.Name}, b.Meets, b.Beyond)
	if f != nil {
		names = append(names, f.Doubted...)
	}
	slices.Sort(names)
	var kinds []*Kind
	for _, name := range slices.Compact(names) {
		kinds = append(kinds, d.byName[name])
	}
	if slices.ContainsFunc(kinds, func(k *Kind) bool { return k.evaluated }) {
		return slices.DeleteFunc(kinds, func(k *Kind) bool { return !k.evaluated })
	}
	return kinds
}

// noteUnplayed marks the kinds whose asks fall to another shard, or that a night's budget did not reach, so that they are not said to pass.
func (d *Decision) noteUnplayed() {
	if !d.budgetSpent && d.Shard.Count == 0 {
		return
	}
	played, mine := map[*Kind]bool{}, d.kindsIn(d.Shard)
	d.eachFinding(d.playedBatches(), func(k *Kind, _ *trial.Batch, _ *trial.Finding) { played[k] = true })
	for _, k := range d.Kinds {
		switch {
		case k.skipped || played[k]:
		case d.Shard.Count > 0 && !mine[k.entry]:
			d.of(k).unplayed = "its asks fall to another shard"
		case d.budgetSpent:
			d.of(k).unplayed = "the night's budget did not reach its asks"
		}
	}
}
