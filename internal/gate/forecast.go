package gate

import (
	"context"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// The rules of thumb behind an estimate.
const (
	stepsOfAMustPick = 2 // a call, and then an answer
	bytesPerToken    = 4
	outputPerCall    = 60   // tokens
	leastCached      = 1024 // tokens; providers cache no shorter prefix
)

// A Forecast is what a Plan would take if every new sample passed.
type Forecast struct {
	Command string `json:"command"`
	Model   string `json:"model"`
	Builtin bool   `json:"builtin,omitempty"`
	Estimate
	Pairs     int                `json:"pairs"`  // of an ask and a rival, to screen
	Scenes    int                `json:"scenes"` // the turns that screen them
	Kinds     []KindForecast     `json:"kinds"`
	Baselines []BaselineForecast `json:"baselines"`
}

// An Estimate is the least that some work is expected to take.
type Estimate struct {
	Samples      int      `json:"samples"`
	Calls        int      `json:"calls"`
	InputTokens  int      `json:"input_tokens"`
	CachedTokens int      `json:"cached_tokens"` // of those; 0 unless the model has a price for cached input
	OutputTokens int      `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"` // nil without a price
}

// A KindForecast says whether a kind would run, and what its asks would take.
type KindForecast struct {
	Kind    string `json:"kind"`
	Version string `json:"version"`
	Action  string `json:"action"` // run, skip, refuse, or meet: its asks only meet other kinds
	Why     string `json:"why"`
	Estimate
}

// A BaselineForecast is what one comparison would take, both sides together.
type BaselineForecast struct {
	Baseline string `json:"baseline"`
	Estimate
}

// Forecast says what the Work would take beyond the evidence that the ledger has. It calls no model.
func (p *Plan) Forecast() *Forecast {
	e := p.Work.Side.Endpoint
	f := &Forecast{Model: e.Name, Builtin: e.Builtin(), Estimate: nothing(), Baselines: []BaselineForecast{}}
	r := &dryRun{side: p.Work.Side, byKind: map[string]*Estimate{}, cached: map[string]bool{}}
	examinations := *p.Work
	examinations.Comparisons, examinations.Screens, examinations.Rechecks = nil, nil, nil
	trial.Engine{Sampler: trial.NewSampler(r, nil, ""), Concurrency: 1}.Do(context.Background(), &examinations)
	for _, b := range p.Work.Screens { // there may be millions, so they are counted and not played
		if len(b.Asks) == 0 {
			continue
		}
		ask, open := b.Asks[0], append([]string{b.Kind.Name}, b.Staging.Rivals...)
		if !b.Staging.Beside || p.Workspace.Platform.Rules().OffersAllTools {
			open = p.Work.Side.Planner.Scene(b.Kind, ask, b.Staging).Kinds()
		}
		if len(b.Meets) > 0 {
			f.Pairs, f.Scenes = f.Pairs+len(b.Asks)*len(b.Meets), f.Scenes+len(b.Asks)
		}
		r.of(b.Kind.Name).add(estimate(p.Work.Side, ask, open, len(b.Asks)*cleanSamples(b.Floor(p.Work.Asks[ask])), false))
	}
	for _, k := range p.Kinds {
		if _, plays := r.byKind[k.Name]; k.selected || plays {
			f.Kinds = append(f.Kinds, KindForecast{k.Name, k.Version, k.action(), k.Why, *r.of(k.Name)})
			f.add(*r.of(k.Name))
		}
	}
	for _, c := range p.Work.Comparisons {
		f.Baselines = append(f.Baselines, BaselineForecast{c.Name, estimateComparison(c)})
		f.add(f.Baselines[len(f.Baselines)-1].Estimate)
	}
	return f
}

func (k *Kind) action() string {
	switch {
	case k.entry == nil:
		return "refuse"
	case !k.selected:
		return "meet"
	case k.skipped:
		return "skip"
	}
	return "run"
}

// cleanSamples is how many samples a walk takes if all of them pass.
func cleanSamples(w scoring.Walk) (n int) {
	for w.Decide(scoring.Tally{Samples: n, Passed: n}) == scoring.Undecided {
		n++
	}
	return n
}

// A dryRun is a trial.Player that passes every sample, and adds up what each would have taken. It plays one at a time.
type dryRun struct {
	side   *trial.Side
	byKind map[string]*Estimate
	cached map[string]bool // the prefixes sent so far
}

func (r *dryRun) of(kind string) *Estimate {
	if r.byKind[kind] == nil {
		r.byKind[kind] = new(nothing())
	}
	return r.byKind[kind]
}

func (r *dryRun) Sample(_ context.Context, t *runner.Trial) (*scoring.Sample, error) {
	r.of(t.Rubric.Kind).add(estimate(r.side, t.Rubric.Ask, t.Turn.Scene.Kinds(), 1, r.cached[t.Turn.Prefix]))
	r.cached[t.Turn.Prefix] = true
	return &scoring.Sample{Outcome: scoring.Outcome{Passed: true}}, nil
}

func (*dryRun) Stopped() error   { return nil }
func (*dryRun) HasRoom(int) bool { return true }

// estimateComparison counts the screens of restaged cases, and the rounds that each case lacks for its minimum or for its next look.
func estimateComparison(c *trial.Comparison) Estimate {
	cases := make([]baseline.Case, len(c.Cases))
	for i, cs := range c.Cases {
		cases[i] = baseline.Case{Set: cs.Set, Critical: cs.Ask.Critical, Stuck: cs.Stuck}
		for n := range min(len(cs.Earlier[0]), len(cs.Earlier[1])) {
			cases[i].Rounds = append(cases[i].Rounds, baseline.Round{Thinky: cs.Earlier[0][n], Baseline: cs.Earlier[1][n]})
		}
	}
	sum, sizes := nothing(), setsOf(c)
	for _, cs := range c.Cases {
		if cs.Restaged {
			sum.add(estimate(c.Sides[0], cs.Ask.Ask, cs.Scenes[0].Kinds(), 1, sum.Samples > 0))
		}
	}
	for n, i := range baseline.Judge(cases, c.Rules).Next {
		cs := c.Cases[i]
		rounds := max(baseline.LeastRounds(sizes[cs.Set], c.Rules)-len(cases[i].Rounds), c.Rules.MinSamples)
		for side, s := range c.Sides {
			sum.add(estimate(s, cs.Ask.Ask, cs.Scenes[side].Kinds(), rounds, n > 0))
		}
	}
	return sum
}

// estimate is what so many samples of an ask take with these kinds open. Every call finds the
// prompt and the tools in the provider's cache, but for the first one if that is not warm yet.
func estimate(s *trial.Side, ask *workspace.Ask, open []string, samples int, warm bool) Estimate {
	steps := 1
	if len(ask.MustPick) > 0 && !ask.FirstCall {
		steps = stepsOfAMustPick
	}
	e, prefix, price := Estimate{Samples: samples, Calls: samples * steps}, s.Size(open)/bytesPerToken, s.Endpoint.Config.Price
	e.InputTokens = e.Calls * (prefix + len(ask.Text)/bytesPerToken)
	written := 0
	if price != nil && price.CachedInput != nil && prefix >= leastCached && samples > 0 {
		if !warm {
			written = prefix
		}
		e.CachedTokens = e.Calls*prefix - written
	}
	if s.HasIntents() {
		e.Calls += samples
	}
	e.OutputTokens = e.Calls * outputPerCall
	e.CostUSD = scoring.Cost(&model.Usage{Input: e.InputTokens, CachedInput: &e.CachedTokens, CacheWrite: &written, Output: e.OutputTokens}, price)
	return e
}

// turnCost is roughly what one screening turn costs, or 0 without a price.
func turnCost(s *trial.Side) float64 {
	var open []string
	for _, k := range s.Catalog.Kinds[:min(len(s.Catalog.Kinds), 4)] {
		open = append(open, k.Name)
	}
	if cost := estimate(s, &workspace.Ask{MustPick: []workspace.Pick{{}}}, open, 1, false).CostUSD; cost != nil {
		return *cost
	}
	return 0
}

// AddSamples adds what so many samples of an ask take in a scene whose prefix the provider has cached.
func (e *Estimate) AddSamples(s *trial.Side, ask *workspace.Ask, scene turn.Scene, samples int) {
	e.add(estimate(s, ask, scene.Kinds(), samples, true))
}

// AddRequest adds one request that is no part of a sample, such as a writer's, with a reply of so many tokens.
func (e *Estimate) AddRequest(req *model.Request, output int, price *workspace.Price) {
	usage := model.Usage{Input: Tokens(req.Size()), Output: output}
	e.add(Estimate{Calls: 1, InputTokens: usage.Input, OutputTokens: output, CostUSD: scoring.Cost(&usage, price)})
}

// Tokens is roughly how many tokens so many bytes of a request make.
func Tokens(bytes int) int { return bytes / bytesPerToken }

func nothing() Estimate { return Estimate{CostUSD: new(0.0)} }

func (e *Estimate) add(more Estimate) {
	e.Samples += more.Samples
	e.Calls += more.Calls
	e.InputTokens += more.InputTokens
	e.CachedTokens += more.CachedTokens
	e.OutputTokens += more.OutputTokens
	scoring.AddKnown(&e.CostUSD, more.CostUSD)
}
