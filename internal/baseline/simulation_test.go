package baseline_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var gates = flag.Int("gates", 0, "simulate this many gates for each cell of the table in docs/statistics.md")

// A truth is what one side really does on one case.
type truth struct{ passes, ms, usd float64 }

// A world is a baseline's three sets, and the truth about both sides.
type world struct {
	rng          *rand.Rand
	size         int // of each set
	cases        []baseline.Case
	thinky, base []truth
	rules        baseline.Rules
	coldShare    float64         // of the cases, in each attempt
	stallShare   float64         // of the turns
	cold         []bool          // the case's next round fills the cache
	last         scoring.Verdict // of the last attempt
	spent        int             // the rounds of attempts that failed
}

// newWorld makes Thinky identical to the baseline. Which cases are hard, slow
// or dear differs from world to world.
func newWorld(seed uint64, size int) *world {
	w := &world{rng: rand.New(rand.NewPCG(seed, uint64(size))), size: size, rules: defaults(), coldShare: 0.2}
	w.rules.MaxSamples = workspace.DefaultRelease().MaxSamples
	for i := range 3 * size {
		t := truth{passes: 0.99, ms: 800 * w.noise(0.4), usd: 0.004 * w.noise(0.4)}
		switch u := w.rng.Float64(); {
		case u < 0.1:
			t.passes = 0.01
		case u < 0.2:
			t.passes = 0.3 + 0.6*w.rng.Float64()
		}
		w.cases = append(w.cases, baseline.Case{Set: fmt.Sprint("set", i/size), ID: fmt.Sprint("c", i)})
		w.thinky, w.base = append(w.thinky, t), append(w.base, t)
	}
	return w
}

func (w *world) noise(sigma float64) float64 { return math.Exp(sigma * w.rng.NormFloat64()) }

// attempt runs the gate once more. After a failure it starts afresh against a higher bar, as the gate does.
func (w *world) attempt() scoring.Verdict {
	if w.last == scoring.Fail {
		w.spent, w.rules.Bar = w.spent+rounds(w.cases), baseline.OnRecord
		for i := range w.cases {
			w.cases[i].Rounds = nil
		}
	}
	w.cold = make([]bool, len(w.cases))
	for i := range w.cases {
		w.cold[i] = w.rng.Float64() < w.coldShare
	}
	endAttempt(w.cases)
	w.last = overall(drive(w.cases, w.rules, w.round))
	return w.last
}

func (w *world) sample(t truth, cold bool) *scoring.Outcome {
	ms, usd := t.ms*w.noise(0.3), t.usd*w.noise(0.15)
	if cold {
		ms, usd = 2*ms, 3*usd
	}
	if w.rng.Float64() < w.stallShare {
		ms += 100 * w.noise(1)
	}
	luck := w.rng.Float64()
	o := &scoring.Outcome{Passed: luck < t.passes, TTFWMs: &ms, CostUSD: &usd, Cold: cold}
	if !o.Passed { // half of the misses lack a call, and the rest are of the other gravities
		misses := []scoring.Flaws{scoring.MissingCall, scoring.MissingCall, scoring.MissingCall, scoring.MissingWords, scoring.ForbiddenCall, scoring.UnwantedProposal}
		o.Flaws = misses[int(luck*1e9)%len(misses)]
	}
	return o
}

func (w *world) round(i, _ int) baseline.Round {
	cold := w.cold[i]
	w.cold[i] = false
	return baseline.Round{Thinky: w.sample(w.thinky[i], cold), Baseline: w.sample(w.base[i], cold)}
}

// A scenario is one way in which Thinky differs from the baseline.
type scenario struct {
	name     string
	change   func(*world)
	attempts int // it is run again until it passes, up to this many times
}

var (
	identical    = scenario{"identical", func(*world) {}, 1}
	concentrated = scenario{"10 points worse in a few cases of one set", loseAFew, 1}
	thin         = scenario{"10 points worse, spread over one set", spread(0.10), 1}
	oneLost      = scenario{"always wrong on one case, all else certain", loseOne, 1}
	slower       = scenario{"30% slower", scale(1, 1.3, 1), 1}
	dearer       = scenario{"20% dearer", scale(1, 1, 1.2), 1}
	slowFew      = scenario{"four times as slow on one case in ten", scale(10, 4, 1), 1}
	thinRerun    = scenario{"10 points worse, spread, in five attempts", spread(0.10), 5}
	loopback     = scenario{"certain, at 1.5 ms against 0.5, one turn in ten stalled", onLoopback, 1}

	scenarios = []scenario{
		identical, concentrated, thin, oneLost, slower, dearer, slowFew, thinRerun,
		{"identical, in two attempts", identical.change, 2},
		{"identical, `max_samples: 10`", func(w *world) { w.rules.MaxSamples = 10 }, 1},
		{"identical, every first round cold", func(w *world) { w.coldShare = 1 }, 1},
		loopback,
		{"5 points worse, spread (the margin)", spread(0.05), 1},
		{"5 points worse, spread, in five attempts", spread(0.05), 5},
	}
)

// loseAFew takes whole cases from the first set until it has lost ten points.
func loseAFew(w *world) {
	left := 0.10 * float64(w.size)
	for i := range w.size {
		loss := min(w.thinky[i].passes, left)
		w.thinky[i].passes -= loss
		left -= loss
	}
}

// spread takes the same share from every case of the first set.
func spread(loss float64) func(*world) {
	return func(w *world) {
		sum := 0.0
		for _, t := range w.thinky[:w.size] {
			sum += t.passes
		}
		for i := range w.size {
			w.thinky[i].passes *= 1 - loss*float64(w.size)/sum
		}
	}
}

func loseOne(w *world) {
	for i := range w.cases {
		w.thinky[i].passes, w.base[i].passes = 1, 1
	}
	w.thinky[w.rng.IntN(w.size)].passes = 0
}

func onLoopback(w *world) {
	w.stallShare = 0.1
	for i := range w.cases {
		w.thinky[i], w.base[i] = truth{passes: 1, ms: 1.5}, truth{passes: 1, ms: 0.5}
	}
}

func scale(every int, ms, usd float64) func(*world) {
	return func(w *world) {
		for i := 0; i < len(w.cases); i += every {
			w.thinky[i].ms *= ms
			w.thinky[i].usd *= usd
		}
	}
}

// rates are shares of gates, and the mean samples of a case on each side.
type rates struct{ passed, failed, samples float64 }

func (s scenario) simulate(size, gates int) rates {
	var passed, failed, samples int
	for seed := range gates {
		w := newWorld(uint64(seed), size)
		s.change(w)
		verdict := scoring.Undecided
		for attempt := 0; attempt < s.attempts && verdict != scoring.Pass; attempt++ {
			verdict = w.attempt()
		}
		switch verdict {
		case scoring.Pass:
			passed++
		case scoring.Fail:
			failed++
		}
		samples += w.spent + rounds(w.cases)
	}
	n := float64(gates)
	return rates{float64(passed) / n, float64(failed) / n, float64(samples) / n / float64(3*size)}
}

// The limits leave room for the sampling error of so few gates.
func TestErrorRates(t *testing.T) {
	t.Parallel()
	if got := identical.simulate(50, 500); got.passed < 0.95 || got.samples > 2.5 {
		t.Errorf("identical: %+v, want at least 95%% passed in at most 2.5 samples", got)
	}
	for _, s := range []scenario{concentrated, thin, slower, dearer, slowFew} {
		if got := s.simulate(50, 150); got.passed > 0.03 {
			t.Errorf("%s: %+v, want at most 3%% passed", s.name, got)
		}
	}
	if got := thinRerun.simulate(50, 40); got.passed > 0.03 {
		t.Errorf("%s: %+v, want at most 3%% passed", thinRerun.name, got)
	}
	for _, size := range []int{10, 20} {
		if got := identical.simulate(size, 100); got.passed < 0.93 {
			t.Errorf("identical in sets of %d: %+v, want nearly all passed", size, got)
		}
	}
	if got := loopback.simulate(10, 200); got.passed < 0.99 {
		t.Errorf("%s: %+v, want 99%% passed", loopback.name, got)
	}
	if got := oneLost.simulate(50, 50); got.failed != 1 {
		t.Errorf("%s: %+v, want all failed", oneLost.name, got)
	}
}

func TestErrorTable(t *testing.T) {
	if *gates == 0 {
		t.Skip("give -gates to print the table")
	}
	fmt.Println("| The assistant is | 10 cases a set | 20 | 50 | 200 |\n|---|---|---|---|---|")
	for _, s := range scenarios {
		cells := []string{s.name}
		for _, size := range []int{10, 20, 50, 200} {
			r := s.simulate(size, *gates)
			cells = append(cells, fmt.Sprintf("%.1f / %.1f / %.2f", 100*r.passed, 100*r.failed, r.samples))
		}
		fmt.Println("|", strings.Join(cells, " | "), "|")
	}
}

func BenchmarkJudge(b *testing.B) {
	for _, size := range []int{50, 500, 5000} {
		w := newWorld(1, size)
		loseOne(w)
		w.attempt()
		b.Run(fmt.Sprint(3*size, " cases"), func(b *testing.B) {
			for b.Loop() {
				baseline.Judge(w.cases, defaults())
			}
		})
	}
}

// With -v it prints the rates for docs/statistics.md.
func TestOneRoundOfEachCaseShowsMostLossesInTimeOrCost(t *testing.T) {
	t.Parallel()
	const screens = 1000
	for _, c := range []struct {
		scenario
		least, most int
	}{{identical, 0, 500}, {scenario{"25% quicker and cheaper", scale(1, 0.75, 0.75), 1}, 0, 10}, {slower, 930, screens}, {dearer, 970, screens}} {
		doubted := 0
		for seed := range uint64(screens) {
			w := newWorld(seed, 4)
			c.change(w)
			for i := range w.cases {
				w.cases[i].Rounds = []baseline.Round{{Thinky: w.sample(w.thinky[i], false), Baseline: w.sample(w.base[i], false)}}
			}
			if baseline.LooksWorse(w.cases, w.rules) {
				doubted++
			}
		}
		if t.Logf("%s: %d of %d", c.name, doubted, screens); doubted < c.least || doubted > c.most {
			t.Errorf("%s: want %d to %d", c.name, c.least, c.most)
		}
	}
}
