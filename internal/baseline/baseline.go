// Package baseline decides whether Thinky matches or beats a baseline, and
// which cases need another sample. Everything in it is a pure function.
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
	MaxSamples int // rounds of one case in one attempt
	Margins    workspace.Margins
	SameModel  bool // without a cost, tokens are compared instead
	Untimed    bool // both sides are the built-in model, whose time is only this program's own
}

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
