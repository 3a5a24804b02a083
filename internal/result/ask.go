package result

import (
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// An Ask is the verdict on one ask, over all the scenes that it ran in.
type Ask struct {
	Kind    string          `json:"kind"`
	ID      string          `json:"id"`
	Text    string          `json:"ask"`
	Digest  string          `json:"digest"` // changes when the ask is edited
	Tags    []string        `json:"tags,omitempty"`
	Wants   string          `json:"wants"` // what it expects, in a few words
	Verdict scoring.Verdict `json:"verdict"`
	workspace.Position

	// Trial finds the samples of its first scene, which is its own unless another
	// was asked for. Scene is that scene in words, and Rerun a shell command that plays it again.
	Trial string `json:"trial,omitempty"`
	Scene string `json:"scene,omitempty"`
	Rerun string `json:"rerun,omitempty"`
	// Harder lists the harder scenes that the Tally includes, in order of name.
	Harder []workspace.Harder `json:"harder,omitempty"`

	Tally
	Flaky   bool     `json:"flaky,omitempty"` // it both passed and failed in one scene
	TTFWMs  *float64 `json:"ttfw_ms"`         // median
	CostUSD *float64 `json:"cost_usd"`        // mean per turn

	// History counts the samples that the ledger holds of it from before this run, if there are any.
	History *Tally `json:"history,omitempty"`
	// Waived is the reason of the waiver that accepts its failure. Its Verdict then counts for nothing.
	Waived string `json:"waived,omitempty"`
	// Unproven marks a failure that only the majority at the limit of samples decided, so that it may be noise.
	Unproven bool `json:"unproven,omitempty"`

	// MustPick lists every tool that would meet it; empty for a must-not ask.
	MustPick []string `json:"must_pick,omitempty"`
	// Picked counts scored samples by the tool that they are filed under in a
	// confusion matrix: the taker, else the wanted tool, else the first
	// contributed tool called, else NoTool.
	Picked []Picked `json:"picked,omitempty"`
	// Failures has an entry for each scene in which a sample failed or none was scored.
	Failures []Failure `json:"failures,omitempty"`
}

// NoTool stands in Picked for a turn that called no contributed tool.
const NoTool = ""

// Picked is how many samples of an ask picked one tool.
type Picked struct {
	Kind    string `json:"kind"`
	Tool    string `json:"tool"`
	Samples int    `json:"samples"`
}

// A Tally counts samples.
type Tally = scoring.Tally

// A Failure is what went wrong in one trial.
type Failure struct {
	Trial   string          `json:"trial"`           // finds its samples in the run
	Scene   string          `json:"scene"`           // in words
	Rerun   string          `json:"rerun,omitempty"` // a shell command that plays it again
	Verdict scoring.Verdict `json:"verdict"`
	Tally

	// The rest describe the commonest way that it failed. Cause is empty, and
	// Reason is the fault, if no sample was scored as failed.
	Cause   scoring.Cause `json:"cause,omitempty"`
	Reason  string        `json:"reason"`
	Called  []string      `json:"called,omitempty"`
	Wanted  *Description  `json:"wanted,omitempty"`  // the tool that it should have picked
	Instead *Description  `json:"instead,omitempty"` // the tool whose call failed the sample, if it took the wanted tool's place or was forbidden

	LastWords   string   `json:"last_words,omitempty"`   // the end of what the model last said
	SharedWords []string `json:"shared_words,omitempty"` // as in a Confusion
}

// A Description is a tool as the model read it, and where that is written.
type Description struct {
	Tool string `json:"tool"`
	Text string `json:"text"`
	workspace.Position
}

// A Case is how both sides did on one of a baseline's cases.
type Case struct {
	Baseline string `json:"baseline"`
	Set      string `json:"set"`
	ID       string `json:"id"`
	Text     string `json:"ask"`
	Wants    string `json:"wants"`
	Scene    string `json:"scene,omitempty"` // in words
	workspace.Position

	// Trial and OtherTrial find each side's samples in the run.
	Trial      string `json:"trial,omitempty"`
	OtherTrial string `json:"other_trial,omitempty"`

	Thinky Tally `json:"thinky"`
	Other  Tally `json:"other"` // the baseline's side
	// Lost is set if the baseline passed more samples. Failure is that of the assistant under test, if a sample of it failed.
	Lost    bool     `json:"lost,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// A Confusion is an ask that passes less often beside another kind than without it.
type Confusion struct {
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	Text    string `json:"ask"`
	TakenBy string `json:"taken_by"`         // the tool or intent that took it; empty if the other kind only distracts
	Taker   string `json:"taker"`            // the other kind
	Blamed  string `json:"blamed,omitempty"` // the kind that fails for it; empty in run, or if waived
	Waived  string `json:"waived,omitempty"` // the waiver's reason

	Trial string `json:"trial"`
	Scene string `json:"scene"` // the smallest scene that shows it, in words
	Tally
	// Without counts the ask's samples in the same scene without the other kind, and Control finds
	// them in the run. Both are absent if no comparison was made, as in an author's run.
	Without *Tally `json:"without,omitempty"`
	Control string `json:"control,omitempty"`
	ByEdit  bool   `json:"by_edit,omitempty"` // those samples have the other kind too, as it last passed

	Wanted      *Description `json:"wanted,omitempty"`
	Instead     *Description `json:"instead,omitempty"`
	LastWords   string       `json:"last_words,omitempty"`
	SharedWords []string     `json:"shared_words,omitempty"` // in both descriptions and few others; in lower case
	Reproduce   string       `json:"reproduce"`              // a shell command
}

// Coverage says how many pairs of an ask and a rival kind were tried.
type Coverage struct {
	Owed   int `json:"owed"`
	Tested int `json:"tested"`
	Scenes int `json:"scenes"` // screening turns that this took
	// AllPairs is set if every pair was owed, and not only those with a kind that changed.
	AllPairs bool `json:"all_pairs,omitempty"`
	// BudgetSpent is set if a night ended because it had spent its suite's budget. That alone is no fault.
	BudgetSpent bool `json:"budget_spent,omitempty"`
	// Untested names the refused kinds, whose pairs are neither owed nor tested.
	Untested []string `json:"untested,omitempty"`
}
