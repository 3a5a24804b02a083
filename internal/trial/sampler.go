package trial

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// A Player plays single samples. *runner.Runner is one.
type Player interface {
	Sample(context.Context, *runner.Trial) (*scoring.Sample, error)
	Stopped() error
	HasRoom(samples int) bool
}

// A Store is given each sample as it lands, from many goroutines. A run's SQLite file is one, and Memory another.
type Store interface {
	Add(*scoring.Sample)
}

// Memory is a Store that keeps samples, with their transcripts, in memory.
type Memory struct {
	mu      sync.Mutex
	byTrial map[string][]scoring.Sample
}

// Add implements Store.
func (m *Memory) Add(s *scoring.Sample) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byTrial == nil {
		m.byTrial = map[string][]scoring.Sample{}
	}
	m.byTrial[s.Outcome.Trial] = append(m.byTrial[s.Outcome.Trial], *s)
}

// Samples returns the samples of one trial, in the order in which they landed.
func (m *Memory) Samples(trial string) []scoring.Sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.byTrial[trial])
}

// A Sampler hands out the samples of each series in order: first those that it knows, and then new ones.
// It remembers them all, so Work that is done twice on one Sampler is paid for once.
type Sampler struct {
	player Player
	store  Store // nil to keep nothing
	run    string
	taken  atomic.Int64

	rejected atomic.Pointer[model.RejectedTool]

	mu       sync.Mutex
	known    map[string]*knownSamples
	totals   totals
	answered map[*endpoint.Endpoint]map[string]bool
	models   map[*endpoint.Endpoint]*modelNames
}

// knownSamples holds every sample of one series that this run or an earlier one has taken.
type knownSamples struct {
	mu       sync.Mutex
	outcomes []*scoring.Outcome // by their Place, with nil where none is known
	faults   []*scoring.Outcome // the unscored samples of earlier runs
	counted  int                // how many of the outcomes are in the totals
	endpoint *endpoint.Endpoint // that gave them; nil until one is counted
}

// NewSampler returns a Sampler whose samples are numbered under the run's id. The store may be nil.
func NewSampler(player Player, store Store, run string) *Sampler {
	return &Sampler{
		player: player, store: store, run: run, known: map[string]*knownSamples{},
		answered: map[*endpoint.Endpoint]map[string]bool{}, models: map[*endpoint.Endpoint]*modelNames{},
	}
}

// Know gives the Sampler the outcomes of earlier runs that this one carries on.
func (s *Sampler) Know(outcomes []*scoring.Outcome) {
	for _, o := range outcomes {
		if st := s.knownSamples(o.Series); o.Scored() {
			st.put(o)
		} else {
			st.faults = append(st.faults, o)
		}
	}
}

// ForgetEarlier drops the samples that came from the ledger, once it turns out that another model gave them.
func (s *Sampler) ForgetEarlier() {
	for _, st := range s.known {
		for place, o := range st.outcomes {
			if o != nil && o.Earlier {
				st.outcomes[place] = nil
			}
		}
	}
}

func (s *Sampler) knownSamples(key string) *knownSamples {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[key] == nil {
		s.known[key] = &knownSamples{}
	}
	return s.known[key]
}

func (st *knownSamples) at(place int) *scoring.Outcome {
	if place < len(st.outcomes) {
		return st.outcomes[place]
	}
	return nil
}

func (st *knownSamples) put(o *scoring.Outcome) {
	for len(st.outcomes) <= o.Place {
		st.outcomes = append(st.outcomes, nil)
	}
	st.outcomes[o.Place] = o
}

// open begins to read the series of a trial that answers one question.
func (s *Sampler) open(t *runner.Trial, ask *Ask, question string) *Series {
	key := hash(t.ID, question, ask.copy)
	return &Series{Key: key, Trial: t, knownSamples: s.knownSamples(key)}
}

// addEarlier starts a series with the samples that the ledger kept of it. It stops at a sample that a resumed run also
// holds: extend reads that one later, at the same point as in the first run.
func (s *Sampler) addEarlier(series *Series, earlier []*scoring.Outcome) {
	st := series.knownSamples
	st.mu.Lock()
	defer st.mu.Unlock()
	for place, o := range earlier {
		if st.at(place) == nil {
			o.Trial, o.Series, o.Place = series.Trial.ID, series.Key, place
			st.put(o)
		}
		if !st.at(place).Earlier {
			return
		}
		s.read(series, true)
	}
}

// extend brings a series to n scored samples, and reports whether it could.
func (s *Sampler) extend(ctx context.Context, series *Series, n int) bool {
	st := series.knownSamples
	st.mu.Lock()
	defer st.mu.Unlock()
	for len(series.Outcomes) < n && series.Stuck == "" {
		if st.at(len(series.Outcomes)) != nil {
			s.read(series, true)
		} else {
			s.take(ctx, series)
		}
	}
	return len(series.Outcomes) >= n
}

// read appends the next known outcome to the series, and counts it in the totals the first time that it is read.
func (s *Sampler) read(series *Series, reused bool) {
	st := series.knownSamples
	o := st.at(len(series.Outcomes))
	if series.Outcomes = append(series.Outcomes, o); len(series.Outcomes) <= st.counted {
		return
	}
	st.counted++
	s.count(series, o, reused)
	if o.Earlier && s.store != nil {
		s.store.Add(&scoring.Sample{Outcome: *o})
	}
}

// allowedFaults is how many unscored samples leave a series undecided. Each has already used up the client's retries.
// The allowance grows slowly, because a provider may fault on just the samples that would have failed, and the rest must
// not pass the ask.
func allowedFaults(scored int) int { return 2 + scored/10 }

// take plays one new sample, or says why the series is stuck.
func (s *Sampler) take(ctx context.Context, series *Series) {
	landed := s.beginSample(series.Trial.Endpoint)
	sample, err := s.play(ctx, series.Trial)
	if err != nil {
		s.giveUp(series, err)
		return
	}
	sample.Outcome.ID = s.run + "/" + strconv.FormatInt(s.taken.Add(1), 10)
	sample.Outcome.Series, sample.Outcome.Place = series.Key, len(series.Outcomes)
	o := new(sample.Outcome) // a copy, so that the transcript is not kept in memory
	if landed(o); s.store != nil {
		s.store.Add(sample)
	}
	if o.Scored() {
		series.knownSamples.put(o)
		s.read(series, false)
		return
	}
	s.count(series, o, false)
	if series.Unscored++; series.Unscored >= allowedFaults(len(series.Outcomes)) {
		series.Stuck = o.Fault
	}
}

// play stops all sampling once a provider has rejected a tool, since the Work was planned with that tool in it.
func (s *Sampler) play(ctx context.Context, t *runner.Trial) (*scoring.Sample, error) {
	if rejected := s.rejected.Load(); rejected != nil {
		return nil, rejected
	}
	sample, err := s.player.Sample(ctx, t)
	if rejected, ok := errors.AsType[*model.RejectedTool](err); ok {
		s.rejected.CompareAndSwap(nil, rejected)
	}
	return sample, err
}

// giveUp ends a series because the run has stopped. If an earlier run had already ended it for too many faults, those
// faults are given as the reason.
func (s *Sampler) giveUp(series *Series, stopped error) {
	series.Stuck, series.Cut = stopped.Error(), true
	if faults := series.knownSamples.faults; len(faults) >= allowedFaults(len(series.Outcomes)) {
		series.Stuck, series.Cut, series.Unscored = faults[len(faults)-1].Fault, false, series.Unscored+len(faults)
		for _, o := range faults {
			s.count(series, o, true)
		}
	}
}

func (s *Sampler) count(series *Series, o *scoring.Outcome, reused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.add(o, reused)
	if series.knownSamples.endpoint = series.Trial.Endpoint; reused {
		s.noteReused(series.Trial.Endpoint, o)
	}
	if e := series.Trial.Endpoint; o.Model != "" && !s.answered[e][o.Model] {
		if s.answered[e] == nil {
			s.answered[e] = map[string]bool{}
		}
		s.answered[e][o.Model] = true
	}
}

// stopped says why no new sample can be taken, or is nil.
func (s *Sampler) stopped() error {
	if rejected := s.rejected.Load(); rejected != nil {
		return rejected
	}
	return s.player.Stopped()
}

// TakeRejected returns the provider's rejection of a tool that has stopped the sampling, or nil, and lets the sampling go on.
func (s *Sampler) TakeRejected() *model.RejectedTool { return s.rejected.Swap(nil) }

// Answered returns the names that an endpoint's replies have carried, in order.
func (s *Sampler) Answered(e *endpoint.Endpoint) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.answered[e]))
}

// Totals sums up every sample that has been handed out.
func (s *Sampler) Totals() result.Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals.result()
}
