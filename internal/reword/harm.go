package reword

import (
	"context"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	// screenSamples is the fewest samples that screen one set of asks. A wording that fails most of them passes the screen less than once in 100.
	screenSamples = 6
	// criticalSamples screen a critical ask, which may fail none.
	criticalSamples = 20
	// harmMargin is the fall in a set that must be ruled out once it has missed twice. It is the gate's margin for a rival.
	harmMargin = 0.15
)

// A Harm is the answer to whether a wording makes some asks pass less often.
type Harm struct {
	// Verdict is Fail for a proven fall, Pass if there is none, and Undecided if the samples are too close to call.
	Verdict scoring.Verdict
	// Reason names the asks and gives their pass rates. It is empty for a Pass.
	Reason string
}

// Alone returns the case as a set by itself, so that no gain in other asks can outweigh its loss.
func (c Case) Alone() Case {
	c.alone = true
	return c
}

// set names the asks that are judged together with this one.
func (c Case) set() string {
	if c.excuse.Flaws != 0 {
		return "the samples of " + c.kind.Name + "/" + c.ID + " that have no new flaw"
	}
	if c.Critical {
		return "the samples of the critical ask " + c.kind.Name + "/" + c.ID
	}
	if c.alone {
		return "the samples of " + c.kind.Name + "/" + c.ID
	}
	if c.NeedsNoCall() {
		return "the must-not asks of " + c.kind.Name
	}
	if !slices.ContainsFunc(c.kind.Contribution.Tools, func(t workspace.Tool) bool { return c.Wants(t.Name) }) {
		return "the asks of " + c.kind.Name + " for " + c.Set
	}
	return "the asks for " + c.Set
}

// screenRounds returns how many clean samples of each case pass its screen.
func screenRounds(cases []Case) func(Case) int {
	sizes := map[string]int{}
	for _, c := range cases {
		sizes[c.set()]++
	}
	return func(c Case) int {
		if c.Critical {
			return criticalSamples
		}
		return (screenSamples-1)/sizes[c.set()] + 1
	}
}

// Harm tests whether the cases do worse with one wording than with another. It screens them
// with the first, and makes the paired test for each set that misses twice, or misses a critical ask.
// An ask that fails with both wordings is then tested for a new way of failing.
func (b *Bench) Harm(ctx context.Context, with, before *trial.Side, cases []Case) (Harm, error) {
	rounds := screenRounds(cases)
	findings, err := b.screen(ctx, with, cases, func(c Case) scoring.Walk {
		n := rounds(c) // after one miss, an ask takes four more samples
		return scoring.Walk{Floor: 0.5, Clean: n, Up: float64(n + 2), Down: 2, Max: n + 4}
	})
	if err != nil {
		return Harm{}, err
	}
	misses, critical := map[string]int{}, map[*trial.Ask]bool{}
	for i, f := range findings {
		misses[cases[i].set()] += f.Series.Tally().Failed()
		critical[f.Ask] = f.Ask.Critical && f.Series.Tally().Failed() > 0
	}
	doubted, _ := Partition(cases, func(c Case) bool { return misses[c.set()] > 1 || critical[c.Ask] })
	if len(doubted) == 0 {
		return Harm{Verdict: scoring.Pass}, nil
	}
	rules := baseline.Rules{ChoiceOnly: true, MinSamples: 2, Margins: workspace.Margins{Choice: harmMargin}, Bar: baseline.Doubted, Questions: len(misses)}
	var unsure Harm
	for len(doubted) > 0 { // one set at a time, since the first proven fall settles it
		worst := slices.MaxFunc(doubted, func(a, b Case) int { return misses[a.set()] - misses[b.set()] }).set()
		var set []Case
		set, doubted = Partition(doubted, func(c Case) bool { return c.set() == worst })
		compared, err := b.Compare(ctx, &trial.Comparison{Name: "harm", Sides: [2]*trial.Side{with, before}, Rules: rules}, set, Case.set)
		if err != nil {
			return Harm{}, err
		}
		switch harm := harmOf(compared.Verdicts[0]); harm.Verdict {
		case scoring.Fail:
			return harm, nil
		case scoring.Undecided:
			unsure = harm
		}
		for i, c := range set {
			now, earlier := compared.Series[i][0], compared.Series[i][1]
			if usual := scoring.UsualExcuse(earlier.Outcomes); c.excuse.Flaws == 0 && earlier.Tally().Rate() <= workspace.AskFloor && usual.Worsened(now.Outcomes, earlier.Outcomes) {
				c.excuse = usual
				doubted = append(doubted, c)
			}
		}
	}
	unsure.Verdict = scoring.Worst(unsure.Verdict, scoring.Pass)
	return unsure, nil
}

func harmOf(c baseline.Comparison) Harm {
	reason := fmt.Sprintf("%s go from %.0f%% to %.0f%%", *c.Set, 100**c.BaselineValue, 100**c.ThinkyValue)
	if len(c.Lost) > 0 && len(c.Lost) < c.Cases {
		reason += " (" + words.Some(c.Lost) + ")"
	}
	return Harm{c.Verdict, reason}
}
