package changes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

func TestExactP(t *testing.T) {
	of := func(passed, samples int) result.Tally { return result.Tally{Samples: samples, Passed: passed} }
	for _, c := range []struct{ got, want float64 }{
		// All 3 failures of 6 samples are in one given half: 1 / C(6,3).
		{exactP([]stratum{{of(3, 3), of(0, 3)}}), 1.0 / 20},
		// At least 3 of 4 failures are in one half of 8: (C(4,3) C(4,1) + 1) / C(8,4).
		{exactP([]stratum{{of(3, 4), of(1, 4)}}), 17.0 / 70},
		// Two asks with one failure each, both in the later run, and one that always fails.
		{exactP([]stratum{{of(2, 2), of(1, 2)}, {of(2, 2), of(1, 2)}, {of(0, 5), of(0, 5)}}), 1.0 / 4},
		{exactP([]stratum{{of(0, 3), of(3, 3)}}), 1},
		// 3 or 4 tails in 4 tosses: (4 + 1) / 16.
		{binomialP(of(1, 4)), 5.0 / 16},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

// A world holds the true pass rates of 25 kinds of 20 asks. Nine asks in ten
// pass 97 to 99 times in 100, and the tenth passes 70 to 90.
type world [25][20]float64

func newWorld(random *rand.Rand) (w world) {
	for k := range w {
		for a := range w[k] {
			w[k][a] = 0.97 + 0.02*random.Float64()
			if random.IntN(10) == 0 {
				w[k][a] = 0.7 + 0.2*random.Float64()
			}
		}
	}
	return w
}

// A rule says whether an ask has had enough samples.
type rule func(result.Tally) bool

func fixed(samples int) rule { return func(t result.Tally) bool { return t.Samples == samples } }

// sequential stops at two clean samples, or once passes lead by five or failures by ten.
func sequential(t result.Tally) bool {
	lead := t.Passed - t.Failed()
	return t.Passed == 2 && t.Failed() == 0 || lead >= 5 || lead <= -10 || t.Samples == 60
}

func (w world) run(random *rand.Rand, enough rule) *result.Result {
	r := &result.Result{}
	for k, rates := range w {
		kind := result.Kind{Kind: fmt.Sprint(k), Verdict: scoring.Pass}
		for id, rate := range rates {
			a := result.Ask{Kind: kind.Kind, ID: string(rune('a' + id)), Verdict: scoring.Pass}
			for !enough(a.Tally) {
				a.Add(&scoring.Outcome{Passed: random.Float64() < rate})
			}
			if a.Failed() >= a.Passed {
				a.Verdict, a.Unproven, kind.Verdict, kind.Unproven = scoring.Fail, true, scoring.Fail, true
			}
			r.Asks = append(r.Asks, a)
		}
		r.Kinds = append(r.Kinds, kind)
	}
	return r
}

// docs/statistics.md publishes the rates that this test logs.
func TestWorseMeansBeyondNoise(t *testing.T) {
	const pairs = 200
	lower := func(kinds int, by float64) func(*world) {
		return func(w *world) {
			for k := range kinds {
				for a := range w[k] {
					w[k][a] -= by
				}
			}
		}
	}
	for _, c := range []struct {
		name          string
		before, after rule
		change        func(*world)
		least, most   float64
	}{
		{"nothing, 3 samples", fixed(3), fixed(3), lower(0, 0), 0, falseAlarms},
		{"nothing, 10 samples", fixed(10), fixed(10), lower(0, 0), 0, falseAlarms},
		{"nothing, sequential", sequential, sequential, lower(0, 0), 0, falseAlarms},
		{"nothing, 10 samples and then sequential", fixed(10), sequential, lower(0, 0), 0, falseAlarms},
		{"nothing, sequential and then 10 samples", sequential, fixed(10), lower(0, 0), 0, falseAlarms},
		{"a kind falls 30 points, 3 samples", fixed(3), fixed(3), lower(1, 0.3), 0.85, 1},
		{"a kind falls 15 points, 10 samples", fixed(10), fixed(10), lower(1, 0.15), 0.95, 1},
		{"all kinds fall 5 points, 3 samples", fixed(3), fixed(3), lower(25, 0.05), 0.95, 1},
		{"an ask falls to 0, 10 samples", fixed(10), fixed(10), func(w *world) { w[0][0] = 0 }, 0.7, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			random, worse := rand.New(rand.NewPCG(1, 2)), 0.0
			for range pairs {
				w := newWorld(random)
				before := w.run(random, c.before)
				c.change(&w)
				if Between(before, w.run(random, c.after)).Worse() {
					worse++
				}
			}
			t.Logf("worse in %.1f%%", 100*worse/pairs)
			if worse/pairs < c.least || worse/pairs > c.most {
				t.Errorf("want %v to %v", c.least, c.most)
			}
		})
	}
}
