package baseline_test

import (
	"slices"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

func loses(lost int) edit {
	return func(i, _ int, thinky, _ *scoring.Outcome) { thinky.Passed = i != lost }
}

func TestLeastRounds(t *testing.T) {
	for cases, want := range map[int]int{0: 10, 1: 10, 4: 10, 7: 6, 10: 4, 19: 3, 20: 2, 2000: 2} {
		if got := baseline.LeastRounds(cases, defaults()); got != want {
			t.Errorf("LeastRounds(%d) = %d, want %d", cases, got, want)
		}
	}
}

func TestCertainSetsPassOnTheirLeastRounds(t *testing.T) {
	for size := 4; size <= 45; size++ {
		cases := sets(size)
		if got := overall(drive(cases, defaults(), certain())); got != scoring.Pass {
			t.Errorf("%d cases: %s", size, got)
		}
		expectRounds(t, cases, size*baseline.LeastRounds(size, defaults()))
	}
}

func TestNoNoiseIsNotCertainty(t *testing.T) {
	// One unseen sample in 40 is a standard error of 0.025.
	c := drive(sets(10), defaults(), certain()).Comparisons[0]
	expectNear(t, "low", c.Low, -1.28*0.025)
	expectNear(t, "high", c.High, 3.1*0.025)

	// After ten rounds the bound is 1.28 times a margin of one point: 10 × 1.28² is 17 rounds.
	rules := defaults()
	rules.Margins.Choice = 0.01
	expect(t, drive(sets(10), rules, certain()).Comparisons[0], scoring.Undecided, "about 7 more rounds")
}

func TestChoiceByHand(t *testing.T) {
	// Two of 50 cases are lost once in two rounds. Each has a variance of 0.5/2,
	// so the error is sqrt(0.5/50² + 1/100²) = 0.017321 around -0.02.
	c := drive(sets(50), defaults(), certain(func(i, n int, thinky, _ *scoring.Outcome) {
		thinky.Passed = i > 1 || n == 0
	})).Comparisons[0]
	expect(t, c, scoring.Pass, "")
	expectNear(t, "baseline", c.BaselineValue, 1)
	expectNear(t, "thinky", c.ThinkyValue, 0.98)
	expectNear(t, "difference", c.Difference, -0.02)
	expectNear(t, "low", c.Low, -0.04217)
	expectNear(t, "high", c.High, 0.03369)
	if c.Samples != 100 || c.Cases != 50 || *c.Set != "a" || !slices.Equal(c.Lost, []string{"c0", "c1"}) {
		t.Errorf("got %+v", c)
	}
}

func TestOneLostCaseFailsAtAnySize(t *testing.T) {
	improves := func(i, _ int, _, base *scoring.Outcome) { base.Passed = i%2 == 0 }
	for _, size := range []int{1, 2, 3, 10, 50, 200, 2000} {
		for _, limit := range []int{2, 5, 10, 50} {
			for _, round := range []source{certain(loses(0)), certain(loses(0), improves)} {
				rules := defaults()
				rules.MaxSamples = limit
				c := drive(sets(size, 20), rules, round).Comparisons[0]
				expect(t, c, scoring.Fail, "c0")
				if !slices.Equal(c.Lost, []string{"c0"}) {
					t.Errorf("%d cases: lost %v", size, c.Lost)
				}
			}
		}
	}
}

func TestOnlyTheSuspectIsSampledAgain(t *testing.T) {
	cases := sets(150)
	drive(cases, defaults(), certain(loses(7)))
	expectRounds(t, cases, 149*2+7) // 4^7 is the first power past 100 × 150

	cases = sets(150)
	j := drive(cases, defaults(), certain(func(i, n int, thinky, _ *scoring.Outcome) { thinky.Passed = i != 7 || n > 1 }))
	expect(t, j.Comparisons[0], scoring.Pass, "")
	expectRounds(t, cases, 149*2+3)
	expectNear(t, "difference", j.Comparisons[0].Difference, -2.0/3/150)
}

func TestOneRoundProvesNothingAndHidesNothing(t *testing.T) {
	rules := defaults()
	rules.MinSamples, rules.MaxSamples = 1, 1
	expect(t, drive(sets(200), rules, certain(loses(7))).Comparisons[0], scoring.Undecided, "c7")
}

func TestProvenSmallLossFails(t *testing.T) {
	// 30 lost samples in 2,000 are 1.5 points, and over five standard errors.
	j := drive(sets(1000), defaults(), certain(func(i, n int, thinky, _ *scoring.Outcome) { thinky.Passed = i >= 30 || n > 0 }))
	expect(t, j.Comparisons[0], scoring.Fail, "1.5 points worse")
}

func TestTinySetIsUndecided(t *testing.T) {
	cases := sets(3)
	expect(t, drive(cases, defaults(), certain()).Comparisons[0], scoring.Undecided, "raise max_samples to 14, or give the set 4 cases")
	endAttempt(cases)
	expect(t, drive(cases, defaults(), certain()).Comparisons[0], scoring.Pass, "")
	expectRounds(t, cases, 3*14)
}

func TestSetThatNeitherSideScoresIsUndecided(t *testing.T) {
	cases := sets(20)
	j := drive(cases, defaults(), certain(func(_, _ int, thinky, base *scoring.Outcome) { thinky.Passed, base.Passed = false, false }))
	expect(t, j.Comparisons[0], scoring.Undecided, "neither side")
	expectRounds(t, cases, 40)
}

func TestCriticalCaseAllowsNoFailure(t *testing.T) {
	cases := sets(50)
	cases[3].Critical = true
	j := drive(cases, defaults(), certain(func(i, n int, thinky, base *scoring.Outcome) {
		thinky.Passed, base.Passed = i != 3 || n == 0, i != 3
	}))
	expect(t, j.Comparisons[0], scoring.Fail, "critical case: c3")
}
