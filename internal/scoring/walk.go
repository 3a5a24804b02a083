package scoring

import (
	"math"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Walk is a sequential test of whether a pass rate is above a floor. Each pass
// moves its lead up and each failure moves it down, until it reaches a barrier.
// The verdict depends only on the counts, so the order of the samples does not matter.
type Walk struct {
	Floor    float64 // the pass rate at which the lead has no drift
	Up, Down float64 // the lead that passes, and the deficit that fails
	Clean    int     // so many samples without a failure pass at once; 0 for no such shortcut
	Critical bool    // one failed sample fails

	// Min and Max bound the samples. At Max, a lead above AtMax passes and any other fails.
	Min, Max int
	AtMax    float64
}

// Between returns Wald's test of a good pass rate against a bad one. At the bad rate it
// passes with a chance of about falsePass, and at the good rate it fails with about falseFail.
func Between(good, bad, falsePass, falseFail float64) Walk {
	up, down := math.Log(good/bad), math.Log((1-bad)/(1-good)) // the log likelihood ratios of a pass and of a failure
	perLead := (up + down) / 2
	return Walk{Floor: down / (up + down), Up: -math.Log(falsePass) / perLead, Down: -math.Log(falseFail) / perLead, Max: math.MaxInt32}
}

// SamplesForFloor is how many samples without a failure say as much of a floor as n do of the default floor.
func SamplesForFloor(n int, floor float64) int {
	return max(int(math.Ceil(float64(n)*(1-workspace.AskFloor)/(1-floor)-rounding)), 1)
}

// rounding keeps a lead that is exactly on a barrier from missing it by a float's last digit.
const rounding = 1e-9

// Lead is twice the passes beyond those that the floor expects. At a floor of one half, that is passes less failures.
func (w Walk) Lead(t Tally) float64 { return 2 * (float64(t.Passed) - w.Floor*float64(t.Samples)) }

// Decide returns Pass or Fail, or Undecided if the walk needs another sample.
func (w Walk) Decide(t Tally) Verdict {
	lead := w.Lead(t)
	switch {
	case w.Proves(t) && (w.Critical || t.Samples >= w.Min):
		return Fail
	case t.Samples >= w.Max && lead > w.AtMax+rounding:
		return Pass
	case t.Samples >= w.Max:
		return Fail
	case t.Samples < w.Min:
		return Undecided
	case w.Clean > 0 && t.Failed() == 0 && t.Samples >= w.Clean, lead >= w.Up-rounding && !w.Critical:
		return Pass
	}
	return Undecided
}

// Proves reports whether the samples prove a failure, rather than only lean that way at Max.
func (w Walk) Proves(t Tally) bool {
	return w.Critical && t.Failed() > 0 || w.Lead(t) <= -w.Down+rounding
}

// Needs is the fewest further samples that could bring a verdict. So many can be taken at once with none wasted.
func (w Walk) Needs(t Tally) int {
	n := 0
	for w.Decide(t.Plus(Tally{Samples: n, Passed: n})) == Undecided && w.Decide(t.Plus(Tally{Samples: n})) == Undecided {
		n++
	}
	return n
}
