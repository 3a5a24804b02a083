package evaluate

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/sqlitedb"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// maxFaults is how many unscored samples a trial may have in one attempt before
// it is left undecided. Each of them has already used up the client's retries.
const maxFaults = 2

// A trial is one ask in one scene on one side, with its outcomes so far. One goroutine has it at a time.
type trial struct {
	runner.Trial
	ask      *workspace.Ask // as the kind has it; nil for a case
	outcomes []*scoring.Outcome

	owners []*kind // the kinds under whose attempts the ledger pools its samples
	screen bool    // a first sample that passes is not worth pooling
	faults int
	cut    bool // a sample was wanted, and the run had stopped
}

// A sampler hands trials the samples that are already known, takes new ones, and stores each as it lands.
type sampler struct {
	runner *runner.Runner
	run    *runs.Run
	kinds  map[string]*kind
	next   atomic.Int64

	known    map[string]*known // by trial; fixed before the first trial opens
	samples  *sqlitedb.Batcher[*scoring.Sample]
	attempts *sqlitedb.Batcher[versions.Event] // nil if this run adds nothing to the ledger's attempts
	offline  bool                              // a merge: every sample is known

	mu     sync.Mutex
	totals totals
}

// take adds one scored sample to a trial, or reports that none can be had.
func (s *sampler) take(ctx context.Context, t *trial) bool {
	for t.faults < maxFaults {
		sample, err := s.runner.Sample(ctx, &t.Trial)
		if err != nil {
			t.cut = true
			return false
		}
		sample.Outcome.ID = s.run.ID + "/" + strconv.FormatInt(s.next.Add(1), 10)
		o := new(sample.Outcome) // a copy, so that the transcript is not kept in memory
		t.outcomes = append(t.outcomes, o)
		s.samples.Add(sample)
		s.pool(t, o)
		s.count(o, false)
		if o.Scored() {
			return true
		}
		t.faults++
	}
	return false
}

// stuck says why take found no sample.
func (s *sampler) stuck(t *trial) string {
	if t.cut {
		return s.runner.Stopped().Error()
	}
	for _, o := range slices.Backward(t.outcomes) {
		if !o.Scored() {
			return o.Fault
		}
	}
	return ""
}

// pool keeps an outcome in the ledger at once, so that not even killing the
// process drops a wrong sample. A taker keeps the sample that it failed.
func (s *sampler) pool(t *trial, o *scoring.Outcome) {
	if s.attempts == nil || !o.Scored() || (t.screen && scoring.Count(t.outcomes).Failed() == 0) {
		return
	}
	owners := t.owners
	if taker := s.kinds[o.Taker]; taker != nil && t.screen {
		owners = append(slices.Clone(owners), taker)
	}
	for _, k := range owners {
		if k.recordable {
			s.attempts.Add(k.key.Event(versions.Sampled, o.ID, versions.Detail{Outcome: o}))
		}
	}
}

func (s *sampler) count(o *scoring.Outcome, reused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.add(o, reused)
}

// flush waits until everything is stored.
func (s *sampler) flush() error {
	err := s.samples.Close()
	if s.attempts != nil {
		err = errors.Join(err, s.attempts.Close())
	}
	return err
}

// settle samples a trial until it holds or fails.
//
// If earlier attempts left it failed, this attempt adds the least number of
// samples, and the failure stands unless the whole pool then holds. The cap
// counts every attempt, which bounds what rerunning can gain.
func (s *sampler) settle(ctx context.Context, t *trial, rule scoring.Sampling) scoring.Verdict {
	earlier := scoring.Count(slices.DeleteFunc(slices.Clone(t.outcomes), func(o *scoring.Outcome) bool { return !o.Earlier }))
	otherwise := scoring.Undecided
	if rule.Holds(earlier) == scoring.Fail {
		rule.Min, otherwise = earlier.Samples+rule.Min, scoring.Fail
	}
	for {
		tally := scoring.Count(t.outcomes)
		if v := rule.Holds(tally); v != scoring.Undecided {
			return v
		}
		if (otherwise == scoring.Fail && tally.Samples >= rule.Min) || !s.take(ctx, t) {
			return otherwise
		}
	}
}
