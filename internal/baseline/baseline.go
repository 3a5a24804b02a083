// Package baseline is the paired comparison. It decides whether one side, called
// Thinky here, matches or beats another, called the baseline, and which cases need
// another round. The other side may be an older assistant, the Version that last
// passed, or the same scene without a rival. Everything in it is a pure function.
package baseline

import (
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Case is one case of a set, with its rounds so far, oldest first.
type Case struct {
	Set    string
	ID     string
	Rounds []Round

	// NeedsCall is set if it must pick a tool.
	NeedsCall bool
	// Critical allows Thinky no failed sample.
	Critical bool
	// Stuck says why no further round can be had: provider errors, the spend
	// cap, a refused kind. It is empty otherwise.
	Stuck string
}

// A Round is one scored sample from each side, taken close together.
type Round struct {
	Thinky, Baseline *scoring.Outcome
}

// Rules are the settings of one comparison.
type Rules struct {
	MinSamples int
	MaxSamples int // rounds of one case in one attempt; with ChoiceOnly, 0 for as many as the margin needs
	Margins    workspace.Margins
	SameModel  bool // without a cost, tokens are compared instead
	Untimed    bool // both sides are the built-in model, whose time is only this program's own

	// ChoiceOnly compares tool choice alone. It is for two sides that differ by one
	// change, so a loss of under half the margin is tolerated, and cases that both sides fail are no obstacle.
	ChoiceOnly bool
	// Gain, with ChoiceOnly, asks for proof that Thinky is better, on cases like these and not only on these.
	// Its rounds are fixed beforehand, so MaxSamples, Margins and Bar do not apply.
	Gain bool
	// Bar is how firmly a loss must be ruled out.
	Bar Bar
	// Questions is how many comparisons of this sort the run could make. They share one budget of false failures.
	Questions int
}

// A Bar is how firmly a comparison must rule out a loss before it passes.
type Bar int

// The bars, lowest first.
const (
	Usual    Bar = iota
	Doubted      // other samples have suggested a loss, or no other check stands behind this one
	OnRecord     // an earlier attempt proved a loss
)

// A Metric is one thing that the two sides are compared on.
type Metric string

// The metrics.
const (
	Choice Metric = "choice"
	TTFW   Metric = "ttfw"
	Cost   Metric = "cost"
)

// A Comparison is the verdict on one metric, with its evidence. A nil number is unknown.
type Comparison struct {
	Baseline string          `json:"baseline"` // filled in by the caller
	Set      *string         `json:"set"`      // nil for time and cost, which span all sets
	Metric   Metric          `json:"metric"`
	Verdict  scoring.Verdict `json:"verdict"`
	Reason   string          `json:"reason,omitempty"` // why it failed, or what would decide it

	Unit          string   `json:"unit"` // of the two values: "share", "ms", "usd" or "tokens"
	BaselineValue *float64 `json:"baseline_value"`
	ThinkyValue   *float64 `json:"thinky_value"`

	// Difference is Thinky's value less the baseline's for Choice (higher is
	// better), and their ratio less one for time and cost (lower is better).
	// Low and High bound it; Margin is the loss to rule out, as a positive number.
	Difference *float64 `json:"difference"`
	Low        *float64 `json:"low"`
	High       *float64 `json:"high"`
	Margin     float64  `json:"margin"`

	Cases   int      `json:"cases"`
	Samples int      `json:"samples"`        // on each side
	Lost    []string `json:"lost,omitempty"` // ids of the cases that the baseline wins; for time and cost, only without a pass
}

// A Judgement is the state of one baseline's comparison.
type Judgement struct {
	Comparisons []Comparison // Choice for each set in the order met, then TTFW, then Cost
	Next        []int        // indexes of the cases that need one more round; empty once all is said
}
