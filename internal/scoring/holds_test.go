package scoring

import (
	"math/rand/v2"
	"testing"
)

func TestHolds(t *testing.T) {
	usual := Sampling{Min: 2, Max: 10}
	suspect := Sampling{Min: 2, Max: 10, Suspect: true}
	screen := Sampling{Min: 2, Max: 10, Screen: true}
	for _, c := range []struct {
		rule           Sampling
		passed, failed int
		want           Verdict
	}{
		{usual, 0, 0, Undecided}, {usual, 1, 0, Undecided}, {usual, 2, 0, Pass}, {usual, 0, 2, Fail},
		{usual, 2, 1, Undecided}, {usual, 3, 1, Pass}, {usual, 5, 5, Fail},
		{Sampling{Min: 2, Max: 3}, 2, 1, Pass},
		{Sampling{Min: 1, Max: 1}, 1, 0, Pass},
		{Sampling{Min: 5, Max: 10}, 4, 0, Undecided},
		{Sampling{Min: 2, Max: 10, Critical: true}, 9, 1, Fail},
		{screen, 0, 0, Undecided}, {screen, 1, 0, Pass}, {screen, 1, 1, Undecided}, {screen, 3, 1, Pass},
		{screen, 0, 3, Undecided}, {screen, 0, 4, Fail},
		{suspect, 5, 0, Undecided}, {suspect, 6, 0, Pass}, {suspect, 8, 2, Pass}, {suspect, 4, 3, Fail}, {suspect, 0, 2, Fail},
		{Sampling{Min: 2, Max: 3, Suspect: true}, 3, 0, Pass},
	} {
		if got := c.rule.Holds(Tally{Samples: c.passed + c.failed, Passed: c.passed, Unscored: 7}); got != c.want {
			t.Errorf("%+v with %d passed and %d failed: got %s, want %s", c.rule, c.passed, c.failed, got, c.want)
		}
	}
}

// A walk that stops at +2 or -2 fails with odds of (q/p)^2: 1 in 9,802 at p = 0.99, and 16 in 17 at p = 0.2.
// A screen fails only from a first failure, 3 steps from either end: q / (1 + (p/q)^3), or 1 in 137,200 at p = 0.95.
func TestHoldsErrsAsRarelyAsWorkedOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		screen               bool
		p, least, most, cost float64
	}{
		{false, 0.99, 0, 0.0004, 2.1},
		{false, 0.2, 0.92, 0.96, 3},
		{true, 0.95, 0, 0.0002, 1.2},
	} {
		const asks = 50000
		failed, samples := 0.0, 0.0
		for range asks {
			rule, tally := Sampling{Min: 2, Max: 10, Screen: c.screen}, Tally{}
			for ; rule.Holds(tally) == Undecided; samples++ {
				tally.Add(&Outcome{Passed: rng.Float64() < c.p})
			}
			if rule.Holds(tally) == Fail {
				failed++
			}
		}
		if rate := failed / asks; rate < c.least || rate > c.most || samples/asks > c.cost {
			t.Errorf("%+v: failed %.5f of asks in %.2f samples each", c, rate, samples/asks)
		}
	}
}
