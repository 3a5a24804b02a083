package trial

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/plan"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// Findings are what the engine found. They blame nobody.
type Findings struct {
	// Scenes holds a Finding for each ask of each batch that was begun, in the batch's order.
	// It is nil for an ask that the run did not reach, or that had already failed by its own fault.
	Scenes      map[*Batch][]*Finding
	Kinds       map[*Examination]*Examined
	Comparisons map[*Comparison]*Compared

	Begun       int  // how many of the Screens were begun
	BudgetSpent bool // optional screens were left out for want of budget
}

// A Finding is how one ask did in one scene.
type Finding struct {
	Ask    *Ask
	Series *Series
	// Floor is the verdict of the ask's floor in this scene. Unproven marks a failure that only the limit of samples decided.
	Floor    scoring.Verdict
	Unproven bool

	// Own is set for a failure that no rival explains. Before is the verdict of the same floor on the
	// assistant that last passed, if that was played: a failure there too means that the model has drifted.
	Own    bool
	Before scoring.Verdict

	Harms []*Harm
	// Stuck says why the floor or a follow-up is undecided, and Doubted names the rivals that it was about.
	Stuck   string
	Doubted []string
	Cut     bool // the run stopped in the middle of it
}

// A Harm is a proven fall in the pass rate of some asks beside some rivals. Each of the asks has its own Harm.
type Harm struct {
	Rivals        []string     // more than one only if none of them does the harm alone
	Taker         string       // the kind that took most of the misses of all the asks, if any did
	Staging       plan.Staging // shows it again
	With, Without *Series
	ByEdit        bool                // Without has the rivals too, as they were before their edits
	Worsens       bool                // the ask fails without the rivals too, and both series excuse what it gets wrong there
	Proof         baseline.Comparison // over all the asks that were tested together
}

// Lost reports whether this ask, among those that were tested together, passed less often beside the rivals.
func (h *Harm) Lost() bool { return h.With.Tally().Passed < h.Without.Tally().Passed }

// TakenBy names the rival's tool or intent that took the most samples, or is empty if it only distracts.
func (h *Harm) TakenBy() string {
	if o := h.With.CommonestFailure(); o != nil && slices.Contains(h.Rivals, o.Taker) {
		return o.TakenBy
	}
	return ""
}

// Examined is what was found of a kind as a whole.
type Examined struct {
	// Floor is the verdict on its asks together, on the samples in Tally. It is empty if there was none to give.
	Floor  scoring.Verdict
	Tally  scoring.Tally
	Before scoring.Verdict // as in a Finding
	// Apart is the verdict of a failed Floor once the changes of the kinds in Together are taken back, if that was played.
	Apart scoring.Verdict
	// Changes holds a comparison with the last pass for each Watch that was not spared.
	Changes []*Compared
	// Failed is set if the kind has failed as a whole. Its asks are then not screened, since it must change first.
	Failed bool
	// Stuck says why the floor or a Watch is undecided, if no comparison says so.
	Stuck string
}

// Lost reports whether a comparison has proved the kind worse than its last pass.
func (x *Examined) Lost() bool {
	return slices.ContainsFunc(x.Changes, func(c *Compared) bool { return c.Verdict() == scoring.Fail })
}

// Compared is the outcome of a Comparison.
type Compared struct {
	*Comparison
	partial  bool // as in openWatch
	Verdicts []baseline.Comparison
	Series   [][2]*Series // of each case; nil for one that could not be played
	Rounds   [][]baseline.Round
	Afresh   bool                       // the Restaged cases failed their screen, so their Earlier samples were set aside
	Screens  map[*Case]*scoring.Outcome // otherwise, the first sample of each one's screen
}

// Verdict is the worst of the Verdicts.
func (c *Compared) Verdict() scoring.Verdict {
	worst := scoring.Pass
	for _, v := range c.Verdicts {
		worst = scoring.Worst(worst, v.Verdict)
	}
	return worst
}

// MainTaker names the kind that took more than half of one side's misses, or is empty.
func (c *Compared) MainTaker(side int) string {
	misses, taken := 0, map[string]int{}
	for _, pair := range c.Series {
		if pair[side] == nil {
			continue
		}
		misses += pair[side].Tally().Failed()
		for _, o := range pair[side].Outcomes {
			taken[o.Taker]++
		}
	}
	for name, n := range taken {
		if name != "" && 2*n > misses {
			return name
		}
	}
	return ""
}

// Usual is the share of samples that the cases passed in earlier runs.
func (c *Compared) Usual() (usual float64) {
	for _, cs := range c.Cases {
		usual += cs.Ask.Usual / float64(len(c.Cases))
	}
	return usual
}

// Drifted reports whether the second side, in a comparison of one set that passed, did worse than usual by more than the margin.
func (c *Compared) Drifted() bool {
	return c.Usual()-*c.Verdicts[0].BaselineValue > c.Verdicts[0].Margin
}

// Stuck returns a series of the comparison that could be sampled no further, or nil.
func (c *Compared) Stuck() *Series {
	for _, pair := range c.Series {
		if i := slices.IndexFunc(pair[:], func(s *Series) bool { return s != nil && s.Stuck != "" }); i >= 0 {
			return pair[i]
		}
	}
	return nil
}

// A Series is the samples of one trial that were taken for one question.
type Series struct {
	Key      string
	Trial    *runner.Trial      // nil once a screen has passed cleanly, to save memory
	Outcomes []*scoring.Outcome // scored, in order
	Unscored int
	Stuck    string // why no further sample can be had
	Cut      bool   // that is because the run has stopped

	knownSamples *knownSamples
}

// Tally counts the samples.
func (s *Series) Tally() scoring.Tally {
	t := scoring.Count(s.Outcomes)
	t.Unscored = s.Unscored
	return t
}

// Searched reports whether any of its samples reached beyond the scene.
func (s *Series) Searched() bool {
	return slices.ContainsFunc(s.Outcomes, func(o *scoring.Outcome) bool { return o.Searched })
}

// CommonestFailure returns a failed outcome of the sort that the series has most of, or nil.
func (s *Series) CommonestFailure() *scoring.Outcome {
	type sort struct {
		cause   scoring.Cause
		takenBy string
	}
	counts, most := map[sort]int{}, 0
	var commonest *scoring.Outcome
	for _, o := range s.Outcomes {
		key := sort{o.Cause, o.TakenBy}
		if !o.Passed && !o.Earlier { // the ledger does not keep how a sample failed
			counts[key]++
		}
		if !o.Passed && (commonest == nil || counts[key] > most) {
			commonest, most = o, counts[key]
		}
	}
	return commonest
}

// takers names the kinds that took a sample of any of the series, in order.
func takers(series ...*Series) []string {
	var names []string
	for _, s := range series {
		for _, o := range s.Outcomes {
			if o.Taker != "" {
				names = append(names, o.Taker)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
