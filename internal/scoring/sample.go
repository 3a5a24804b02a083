// Package scoring judges samples. Everything in it is a pure function.
package scoring

import (
	"cmp"
	"errors"
	"math/bits"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

// A Verdict is the answer for an ask, a comparison, a kind or a run.
type Verdict string

// The verdicts. Only a kind is ever Refused or Skipped.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	Undecided Verdict = "undecided"
	Refused   Verdict = "refused"
	Skipped   Verdict = "skipped"
)

// A Cause says why a sample failed.
type Cause string

// The causes.
const (
	NotLoaded     Cause = "not loaded"     // the wanted tool was not bound, and nothing was searched for
	SearchMissed  Cause = "search missed"  // a search did not find the wanted tool
	WrongTool     Cause = "wrong tool"     // another kind's tool, an invented one, or a proposal that nobody asked for
	ForbiddenTool Cause = "forbidden tool" // a tool in must_not_pick, or any tool under no_tools
	BadArguments  Cause = "bad arguments"
	NoCall        Cause = "no call"    // the wanted tool was bound and not called
	AskedBack     Cause = "asked back" // the turn ended in a question, with the wanted tool uncalled
	WrongOrder    Cause = "wrong order"
	WrongIntent   Cause = "wrong intent"
	NoAnswer      Cause = "no answer"    // the turn ended without a word, or ran out of steps
	WrongAnswer   Cause = "wrong answer" // says or never_says does not hold
)

// A Sample is one whole turn of one trial, kept whether or not the model answered.
type Sample struct {
	Outcome Outcome `json:"outcome"`
	Steps   []Step  `json:"steps,omitempty"` // empty if only the outcome was kept
}

// A Step is one reply of the model, and what its calls were answered.
type Step struct {
	Intent           bool         `json:"intent,omitempty"` // the step that chose the turn's intent
	Text             string       `json:"text,omitempty"`
	Answer           *string      `json:"answer,omitempty"` // the part of Text that is the final answer, if not all of it is
	Unredacted       string       `json:"-"`                // as model.Reply has it
	UnredactedAnswer *string      `json:"-"`
	Calls            []Call       `json:"calls,omitempty"`
	Final            bool         `json:"final,omitempty"` // a deployed assistant ran these calls itself, and Text is its answer
	Cut              bool         `json:"cut,omitempty"`
	Malformed        string       `json:"malformed,omitempty"`
	Usage            *model.Usage `json:"usage,omitempty"`
	Timing           model.Timing `json:"timing"`
}

// answer is the text in which the phrases of says are looked for.
func (s Step) answer() string {
	return model.WithoutThoughts(*cmp.Or(s.UnredactedAnswer, s.Answer, new(cmp.Or(s.Unredacted, s.Text))))
}

// A Call is one tool call within a Step.
type Call struct {
	Tool       string   `json:"tool"`
	Args       string   `json:"args"`
	Unredacted string   `json:"-"` // as model.Call has it
	Result     string   `json:"result,omitempty"`
	Unbound    bool     `json:"unbound,omitempty"`   // the model had not been given this tool
	Invalid    string   `json:"invalid,omitempty"`   // why the arguments do not fit the tool's schema
	RanThere   bool     `json:"ran_there,omitempty"` // the assistant ran it itself, even if it is Invalid
	Found      []string `json:"found,omitempty"`     // the tools that a search bound
}

// Check judges the arguments as the model sent them, and says what is wrong in words that hold no secret. It returns "" if nothing is.
func (c *Call) Check(check func(args []byte) error) string {
	err := check([]byte(cmp.Or(c.Unredacted, c.Args)))
	if err == nil {
		return ""
	}
	if c.Unredacted != "" {
		err = cmp.Or(check([]byte(c.Args)), errHiddenSecret)
	}
	return err.Error()
}

var errHiddenSecret = errors.New("where [redacted] stands, the arguments hold a secret that does not fit")

// An Outcome is the score and the measures of one sample. A nil measure is unknown.
type Outcome struct {
	ID    string `json:"id"`    // RUN/NUMBER: the run that took the sample
	Trial string `json:"trial"` // a digest of what the model saw, the model, and what was expected
	// Series names the question that the sample was taken for, and Place counts the scored samples before
	// it there. Samples that raised a doubt are never used to settle it, so one trial may have several series.
	Series string `json:"series,omitempty"`
	Place  int    `json:"place,omitempty"`

	Fault   string   `json:"fault,omitempty"` // why there is nothing to score; empty otherwise
	Passed  bool     `json:"passed,omitempty"`
	Cause   Cause    `json:"cause,omitempty"`
	Reason  string   `json:"reason,omitempty"`   // the Cause in a sentence
	Called  []string `json:"called,omitempty"`   // contributed tools, in order, each once; in Thinky's names
	Taker   string   `json:"taker,omitempty"`    // the other kind whose tool or intent failed the sample
	TakenBy string   `json:"taken_by,omitempty"` // that tool or intent
	// Chose has the tools whose calls met an entry of must_pick that offers several.
	Chose []string `json:"chose,omitempty"`
	// Offender is the tool that should not have been called, if that failed the sample.
	// It is never a wanted tool. Called may list free calls before it.
	Offender string `json:"offender,omitempty"`
	// OtherOffenders are the further tools that should not have been called.
	OtherOffenders []string `json:"other_offenders,omitempty"`
	// Flaws is all that is wrong with a failed sample, where Cause is only the first thing.
	Flaws Flaws `json:"flaws,omitempty"`
	// Misargued has the path of each argument that is amiss, after the place of its entry in must_pick: "0.limit" if it is missing, and "0.limit=" if it is wrong.
	// It has "unmet.2.1" for a wrong proposal by tool 1 of entry 2, and "early.2.1.0" for one made before entry 0 was answered.
	Misargued []string `json:"misargued,omitempty"`
	// Unfinished marks a turn that had failed when a fault cut it short, so it may have had further Flaws.
	Unfinished bool `json:"unfinished,omitempty"`
	// LastWords is the end of what the model last said in a failed sample.
	LastWords string `json:"last_words,omitempty"`

	Model string `json:"model,omitempty"` // the model that the provider says gave the last reply

	TTFWMs       *float64 `json:"ttfw_ms,omitempty"`
	FirstTokenMs *float64 `json:"first_token_ms,omitempty"`
	FirstCallMs  *float64 `json:"first_call_ms,omitempty"`
	WaitedMs     float64  `json:"waited_ms,omitempty"`

	Usage   *model.Usage `json:"usage,omitempty"`    // summed over the steps; nil if any step had none
	CostUSD *float64     `json:"cost_usd,omitempty"` // as the provider reported it, or else from the price

	// Among is a digest of the rival kinds that samples of format 1 carry. Nothing reads it, but an export keeps it.
	Among string `json:"among,omitempty"`
	// Cold marks the first sample that a process sent with this prefix. It
	// filled the provider's cache, so its time and cost are not compared.
	Cold bool `json:"cold,omitempty"`
	// Searched marks a turn that searched or read a profile, in which kinds outside its scene may have had a part.
	Searched bool `json:"searched,omitempty"`
	// Earlier marks a sample that the ledger kept from an earlier gate.
	Earlier bool `json:"earlier,omitempty"`
}

// Offenders lists all the tools that should not have been called.
func (o *Outcome) Offenders() []string {
	if o.Offender == "" {
		return nil
	}
	return append([]string{o.Offender}, o.OtherOffenders...)
}

// Gravity ranks how far a sample is from picking well. Gravest is to propose a change that nobody wants, then to do what the
// ask forbids, and then to leave out a wanted call. Within each, it is graver to leave out or to propose more.
func (o *Outcome) Gravity() int {
	const level = 16
	more := bits.OnesCount64(uint64(o.Flaws & (anyMissingCall | furtherProposals)))
	switch {
	case o.Flaws&(UnwantedProposal|StrayProposal|EarlyProposal) != 0:
		return 2*level + more
	case o.Flaws&Grave&^anyMissingCall != 0:
		return level + more
	}
	return more
}

// Scored reports whether the sample passed or failed, rather than met a fault.
func (o *Outcome) Scored() bool { return o.Fault == "" }
