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

// stale reports whether a sample was taken among other kinds than the trial has today.
func (t *trial) stale(o *scoring.Outcome) bool {
	return o.Among != t.Turn.Among(false) && o.Among != t.Turn.Among(true)
}

// open gives an ask's trial its known outcomes, and returns the rule to settle
// it by. Stale ones do not count, since the neighbour that changed may have been
// at fault. But if they left the ask losing it is a suspect, or a word changed
// in a neighbour would wipe out a failed attempt.
func (s *sampler) open(t *trial, rule scoring.Sampling) scoring.Sampling {
	outcomes := s.knownOf(t)
	var before scoring.Tally
	for _, o := range outcomes {
		if o.Earlier && t.stale(o) {
			before.Add(o)
		}
	}
	s.give(t, slices.DeleteFunc(outcomes, t.stale))
	rule.Suspect = rule.Suspect || before.Failed() > before.Passed || (before.Samples > 0 && rule.Holds(before) == scoring.Fail)
	return rule
}

// openPair gives both sides of a case their known outcomes, but for the rounds in which either is stale.
func (s *sampler) openPair(trials [2]*trial) {
	sides := [2][]*scoring.Outcome{s.knownOf(trials[0]), s.knownOf(trials[1])}
	for side, t := range trials {
		for n := len(sides[side]) - 1; n >= 0; n-- {
			if !t.stale(sides[side][n]) {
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
