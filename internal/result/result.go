// Package result holds what a run found. A Result is worked out from the run's
// stored samples and stored beside them; every report is a view of it, and
// --json prints it.
package result

import (
	"time"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Format is the version of a Result's JSON.
const Format = 1

// A Result is the whole answer of one run. A nil number is unknown.
type Result struct {
	Format  int             `json:"format"`
	Run     string          `json:"run"`
	Command string          `json:"command"` // run, gate, confusion or compare; reports print it and decide nothing by it
	Subject Subject         `json:"subject"`
	Verdict scoring.Verdict `json:"verdict"`
	Started time.Time       `json:"started"`
	Seconds float64         `json:"seconds"`

	// Answer sums up a comparison of two assistants in one sentence, or says what a run did not judge.
	Answer string `json:"answer,omitempty"`
	// Against names the git ref or the folder that the workspace was compared with, if any.
	Against string `json:"against,omitempty"`

	Model   string `json:"model"`
	Builtin bool   `json:"builtin,omitempty"` // some side ran on the built-in model, which is not a language model
	// Assistant is a digest of the model, posture and core: with a kind's
	// Version and Conditions, it tells an edit from model drift.
	Assistant string `json:"assistant"`
	// Versions has the Version of every kind in the workspace, selected or not.
	Versions map[string]string `json:"versions"`

	Shard       string `json:"shard,omitempty"`   // I/N: the verdicts cover that part alone, and no pass is recorded
	Forced      bool   `json:"forced,omitempty"`  // gate --force
	Stopped     string `json:"stopped,omitempty"` // why the run ended early: a cap, a dead endpoint, an interrupt
	Interrupted bool   `json:"interrupted,omitempty"`
	Resume      string `json:"resume,omitempty"` // the command that carries on

	Calls   int      `json:"calls"`    // model requests sent, retries included
	CostUSD *float64 `json:"cost_usd"` // of the samples that this run took
	Totals  Totals   `json:"totals"`

	Kinds       []Kind                `json:"kinds"`
	Asks        []Ask                 `json:"asks"`
	Cases       []Case                `json:"cases,omitempty"`
	Comparisons []baseline.Comparison `json:"comparisons"`
	Sides       []Side                `json:"sides,omitempty"`
	Confusions  []Confusion           `json:"confusions"`
	Drifts      []Drift               `json:"drifts,omitempty"`
	Coverage    *Coverage             `json:"coverage,omitempty"`
	Waivers     []workspace.Waiver    `json:"waivers,omitempty"`
	Warnings    []workspace.Problem   `json:"warnings,omitempty"`

	// Prompts is stored with the run and shown in the HTML report. It is nil in a Result that has been read back.
	Prompts *Prompts `json:"-"`
}

// A Subject is what a run's verdict sums up.
type Subject string

// The subjects.
const (
	OfKinds       Subject = "kinds"       // whether each kind may ship
	OfAsks        Subject = "asks"        // whether each ask holds, for the author of its kind
	OfComparisons Subject = "comparisons" // whether a variant of the assistant matches today's
)

// LastPass starts the Baseline of a comparison between a kind and its own last pass. The kind's name follows.
const LastPass = "last pass of "

// Totals sum up every sample that the verdicts rest on.
type Totals struct {
	Samples  int            `json:"samples"` // scored
	Reused   int            `json:"reused"`  // of those, taken by an earlier attempt, a resumed run or a shard
	Unscored int            `json:"unscored"`
	Faults   map[string]int `json:"faults,omitempty"` // unscored samples, by fault
	WaitedMs float64        `json:"waited_ms"`        // rate limits and back-off, left out of every time
	Measures
}

// Measures are the times, tokens and cost of a group of samples.
type Measures struct {
	TTFWMs       *Spread `json:"ttfw_ms"`
	FirstTokenMs *Spread `json:"first_token_ms"`
	FirstCallMs  *Spread `json:"first_call_ms"`
	TurnCostUSD  *Spread `json:"turn_cost_usd"`
	CostReported bool    `json:"cost_reported,omitempty"` // the provider named the cost; otherwise it comes from the price

	InputTokens      *int `json:"input_tokens"`
	CachedTokens     *int `json:"cached_tokens"`
	CacheWriteTokens *int `json:"cache_write_tokens"`
	OutputTokens     *int `json:"output_tokens"`
	ReasoningTokens  *int `json:"reasoning_tokens"`
}

// A Spread describes the known values of one measure.
type Spread struct {
	N    int     `json:"n"`
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	// Quantiles are 21 values, from the least to the greatest in steps of 5%.
	Quantiles []float64 `json:"quantiles"`
}

// A Side is the assistant under test or the baseline, over one baseline's cases.
type Side struct {
	Baseline string `json:"baseline"`
	Side     string `json:"side"` // "thinky" or "baseline"
	Model    string `json:"model"`
	Measures
}

// A Kind is the verdict on one kind.
type Kind struct {
	Kind       string          `json:"kind"`
	Version    string          `json:"version"`
	Conditions string          `json:"conditions,omitempty"`
	Verdict    scoring.Verdict `json:"verdict"`
	Why        string          `json:"why,omitempty"`      // why it ran or was skipped, such as "changed: posture"
	Reasons    []string        `json:"reasons,omitempty"`  // why it failed or is undecided
	Narrowed   bool            `json:"narrowed,omitempty"` // only some of its asks were selected
	Baselines  []string        `json:"baselines,omitempty"`
	Ledger     string          `json:"ledger,omitempty"` // "recorded" or "withdrawn", if this run changed its pass

	// Spared counts its asks that were not played, because they had passed as they are.
	Spared int `json:"spared_asks,omitempty"`
	// Unproven marks a failure that rests on Unproven asks alone.
	Unproven bool `json:"unproven,omitempty"`
	// HeldToBaselines is set if a pass takes matching its Baselines, so that having none is worth a note.
	HeldToBaselines bool `json:"held_to_baselines,omitempty"`
	// BeforeGate is set if it was tried ahead of the gate, whatever the review said. ToGate and ReviewList are then all that it lacks.
	BeforeGate bool `json:"before_gate,omitempty"`

	// Floor counts the samples on which the kind's asks were held to min_pass_rate together, if they were.
	Floor *Tally `json:"floor,omitempty"`
	// UnderFloor is set if they failed that test, which they may do though each of them holds.
	UnderFloor bool `json:"under_floor,omitempty"`
	// Edits are the texts that differ from those that the kind was compared with, such as its last pass.
	Edits []Edit `json:"edits,omitempty"`
	// Shifts are the asks, of any kind, that those edits won or lost.
	Shifts []Shift `json:"shifts,omitempty"`
	// Accepted names the losses that --force accepted, a sentence each.
	Accepted []string `json:"accepted,omitempty"`

	Refusals []review.Finding `json:"refusals,omitempty"`
	Advice   []review.Finding `json:"advice,omitempty"` // the review's warnings
	// ToGate is what still stands between the kind and the gate.
	ToGate []string `json:"to_gate,omitempty"`
	// ReviewList holds the lines to add to the platform's review list, such as "alarm_read_state: read".
	ReviewList []string `json:"review_list,omitempty"`
	// Weakened names the asks removed or weakened since the kind last passed, a sentence each.
	Weakened []string `json:"weakened,omitempty"`
	Tools    []Tool   `json:"tools,omitempty"`
}

// A Tool is a contributed tool, and how well its kind's asks cover it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	MustPick    int    `json:"must_pick_asks"`
	NearMisses  int    `json:"near_miss_asks"` // must-not asks that forbid it and share a word with its description
	workspace.Position
}

// An Edit is one text before and after a change. An empty side did not exist.
type Edit struct {
	What   string `json:"what"`           // such as "guide", "posture" or "description"
	Tool   string `json:"tool,omitempty"` // whose text it is, if a tool's
	Before string `json:"before"`
	After  string `json:"after"`
}

// A Shift is an ask that passes more or less often than it did before some edits.
type Shift struct {
	Ask    string `json:"ask"` // KIND/ID
	Won    bool   `json:"won"`
	Now    Tally  `json:"now"`
	Before Tally  `json:"before"`
	// Tools names the edited tools that it must pick, or that were called in their place. If it is empty, any of the edits may be the cause.
	Tools []string `json:"tools,omitempty"`
}

// A Drift is a rise in a kind's time or cost over its earlier nights, though nothing was edited. It fails nobody.
type Drift struct {
	Kind   string          `json:"kind"`
	Metric baseline.Metric `json:"metric"`
	Unit   string          `json:"unit"` // "ms", "usd" or "tokens"
	Before float64         `json:"before"`
	Now    float64         `json:"now"`
}
