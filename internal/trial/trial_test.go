package trial_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/turntest"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A setting is all that one trial is made from.
type setting struct {
	own, rival *workspace.Kind
	ask        *workspace.Ask
	model      workspace.Model
}

func newSetting() *setting {
	return &setting{
		own: turntest.Kind("pump", workspace.LoadOpenPanel), rival: turntest.Kind("valve", workspace.LoadOpenPanel),
		ask: &workspace.Ask{ID: "get", Text: "Get it.", MustPick: workspace.Picks("pump_get_0")}, model: workspace.Model{Model: "m"},
	}
}

func (s *setting) side(t *testing.T) *trial.Side {
	return trial.NewSide(turntest.Side(t, 1, s.own, s.rival), &endpoint.Endpoint{Config: s.model})
}

func (s *setting) id(t *testing.T) string {
	side := s.side(t)
	scene := side.Planner.Scene(side.Catalog.Kind("pump"), s.ask, plan.Staging{})
	return side.Trial(trial.NewAsks([]*workspace.Ask{s.ask})[0], scene, trial.Scoring{}).ID
}

func TestATrialIsWhatTheModelSawTheModelAndWhatWasExpected(t *testing.T) {
	before := newSetting().id(t)
	for name, c := range map[string]struct {
		edit func(*setting)
		same bool
	}{
		"id and tags": {func(s *setting) { s.ask.ID, s.ask.Tags = "other", workspace.Names{"smoke"} }, true},
		"floor":       {func(s *setting) { s.ask.MinPassRate, s.ask.Critical = 0.9, true }, true},
		"title":       {func(s *setting) { s.own.Contribution.Tools[0].Title = "Get" }, true},
		"price, key and limits": {func(s *setting) {
			s.model.Price, s.model.APIKeyEnv, s.model.Limits.Attempts = &workspace.Price{}, "KEY", 9
		}, true},
		"wording":              {func(s *setting) { s.ask.Text += " Now." }, false},
		"expectation":          {func(s *setting) { s.ask.Exactly = true }, false},
		"description":          {func(s *setting) { s.own.Contribution.Tools[0].Description += " Quickly." }, false},
		"a neighbour's guide":  {func(s *setting) { s.rival.Contribution.Guide += " It leaks." }, false},
		"a neighbour's effect": {func(s *setting) { s.rival.Contribution.Tools[0].Effect = workspace.Propose }, false},
		"results":              {func(s *setting) { s.own.Results = workspace.Results{"pump_get_0": {{Error: "down"}}} }, false},
		"model":                {func(s *setting) { s.model.Model = "other" }, false},
		"parameters":           {func(s *setting) { s.model.Params = map[string]workspace.JSON{"temperature": []byte("0")} }, false},
	} {
		s := newSetting()
		if c.edit(s); (s.id(t) == before) != c.same {
			t.Errorf("%s: the same trial is %v, want %v", name, !c.same, c.same)
		}
	}
}

// dice is a Player on which valve takes four samples in ten while it is bound. It stops after a number of samples.
type dice struct {
	mu   sync.Mutex
	rng  *rand.Rand
	left int
}

var errStopped = errors.New("stopped")

func (d *dice) Sample(_ context.Context, t *runner.Trial) (*scoring.Sample, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.left == 0 {
		return nil, errStopped
	}
	d.left--
	o := scoring.Outcome{Trial: t.ID, Passed: d.rng.Float64() < 0.95}
	if t.Turn.Offers("valve_get_0") && d.rng.Float64() < 0.4 {
		o.Passed, o.Taker, o.TakenBy = false, "valve", "valve_get_0"
	}
	return &scoring.Sample{Outcome: o}, nil
}

func (*dice) Stopped() error   { return nil }
func (*dice) HasRoom(int) bool { return true }

type outcomes struct {
	mu  sync.Mutex
	all []*scoring.Outcome
}

func (o *outcomes) Add(s *scoring.Sample) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.all = append(o.all, &s.Outcome)
}

func screenOfTwelve(t *testing.T) *trial.Work {
	s := newSetting()
	var asks []*workspace.Ask
	for range 12 { // alike in every word, and yet none may borrow another's samples
		asks = append(asks, new(*s.ask))
	}
	floor := func(*trial.Ask) scoring.Walk { return scoring.Walk{Floor: 0.5, Up: 2, Down: 6, Clean: 1, Max: 100} }
	w := &trial.Work{Side: s.side(t), Asks: map[*workspace.Ask]*trial.Ask{}, Diagnosis: &trial.Diagnosis{
		Alone: floor, Theft: scoring.Between(0.985, 0.72, 0.1, 0.002), Fall: func(float64, bool) scoring.Walk { return scoring.Between(0.95, 0.65, 0.4, 0.002) },
		OnTrial: func([]string) bool { return false }, Unchanged: func(*turn.Kind) bool { return false },
		Rules: baseline.Rules{ChoiceOnly: true, Margins: workspace.Margins{Choice: 0.15}, Bar: baseline.Doubted},
	}}
	for _, ask := range trial.NewAsks(asks) {
		w.Asks[ask.Ask] = ask
	}
	w.Screens = []*trial.Batch{{Batch: plan.Batch{Kind: w.Side.Catalog.Kind("pump"), Asks: asks}, Floor: floor, Confirm: true}}
	return w
}

// Work that is cut short anywhere, and done again on the samples so far, wastes none of them and proves the theft.
func TestWorkIsCarriedOnFromItsSamples(t *testing.T) {
	for seed := range uint64(40) {
		w, stored, rng := screenOfTwelve(t), &outcomes{}, rand.New(rand.NewPCG(seed, 1))
		do := func(samples int) (findings []*trial.Finding, used int) {
			sampler := trial.NewSampler(&dice{rng: rng, left: samples}, stored, "run")
			sampler.Know(stored.all)
			return trial.Engine{Sampler: sampler, Concurrency: 4}.Do(t.Context(), w).Scenes[w.Screens[0]], sampler.Totals().Samples
		}
		do(rng.IntN(60))
		do(-1)
		findings, used := do(0)
		harmed := 0
		for _, f := range findings {
			if harmed += len(f.Harms); f.Stuck != "" {
				t.Fatalf("seed %d: a replay lacks a sample: %s", seed, f.Stuck)
			}
		}
		if harmed == 0 || used != len(stored.all) {
			t.Errorf("seed %d: %d asks harmed, on %d of %d samples", seed, harmed, used, len(stored.all))
		}
	}
}
