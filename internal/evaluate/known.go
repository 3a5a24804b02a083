package evaluate

import (
	"slices"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// known is what earlier attempts, a resumed run or shards hold of one trial, the earlier attempts first.
type known struct {
	outcomes []*scoring.Outcome
	used     sync.Once
}

func (s *sampler) know(outcomes []*scoring.Outcome) {
	for _, o := range outcomes {
		if s.known[o.Trial] == nil {
			s.known[o.Trial] = &known{}
		}
		k := s.known[o.Trial]
		if slices.ContainsFunc(k.outcomes, func(have *scoring.Outcome) bool { return have.ID == o.ID }) {
			continue
		}
		at := len(k.outcomes)
		for o.Earlier && at > 0 && !k.outcomes[at-1].Earlier {
			at--
		}
		k.outcomes = slices.Insert(k.outcomes, at, o)
	}
}

func (s *sampler) knownOf(t *trial) []*scoring.Outcome {
	if k := s.known[t.ID]; k != nil {
		return slices.Clone(k.outcomes)
	}
	return nil
}

// mended reports whether a sample was failed by a taker that has changed since.
func (s *sampler) mended(o *scoring.Outcome) bool {
	taker := s.kinds[o.Taker]
	return o.Taker != "" && (taker == nil || taker.stamp != o.TakerWas)
}

// open gives an ask's trial its known outcomes. Those taken among other rivals
// than today's say nothing in its favour. But if they left it losing they still
// count, or a word changed in a neighbour would wipe out a failed attempt.
func (s *sampler) open(t *trial) *trial {
	outcomes := slices.DeleteFunc(s.knownOf(t), s.mended)
	stale := func(o *scoring.Outcome) bool { return o.Among != t.Turn.Among(false) && o.Among != t.Turn.Among(true) }
	var before scoring.Tally
	for _, o := range outcomes {
		if o.Earlier && stale(o) {
			before.Add(o)
		}
	}
	losing := before.Failed() > before.Passed
	s.give(t, slices.DeleteFunc(outcomes, func(o *scoring.Outcome) bool { return stale(o) && (!o.Earlier || !losing) }))
	return t
}

// openPair gives both sides of a case their known outcomes, but for the rounds that a mended taker spoiled.
func (s *sampler) openPair(trials [2]*trial) {
	sides := [2][]*scoring.Outcome{s.knownOf(trials[0]), s.knownOf(trials[1])}
	for _, side := range []int{0, 1} {
		for n := len(sides[side]) - 1; n >= 0; n-- {
			if !s.mended(sides[side][n]) {
				continue
			}
			for i := range sides { // earlier attempts hold only scored samples, so their rounds line up
				if n < len(sides[i]) && sides[i][n].Earlier {
					sides[i] = slices.Delete(sides[i], n, n+1)
				}
			}
		}
	}
	s.give(trials[0], sides[0])
	s.give(trials[1], sides[1])
}

// give starts a trial with outcomes that this run did not take, and makes them part of the run.
func (s *sampler) give(t *trial, outcomes []*scoring.Outcome) {
	if t.outcomes = outcomes; len(outcomes) == 0 {
		return
	}
	if s.offline {
		t.faults = scoring.Count(outcomes).Unscored
	}
	s.known[t.ID].used.Do(func() {
		for _, o := range outcomes {
			s.count(o, true)
			if o.Earlier {
				s.samples.Add(&scoring.Sample{Outcome: *o})
			} else {
				s.pool(t, o)
			}
		}
	})
}
