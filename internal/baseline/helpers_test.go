package baseline_test

import (
	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func defaults() baseline.Rules {
	release := workspace.DefaultRelease()
	return baseline.Rules{MinSamples: release.MinSamples, MaxSamples: release.MaxSamples, Margins: release.Margins}
}

// A source gives round n of case i, counted from 0 over all attempts.
type source func(i, n int) baseline.Round

// drive samples as a gate does, until nothing more is wanted.
func drive(cases []baseline.Case, rules baseline.Rules, round source) baseline.Judgement {
	for {
		j := baseline.Judge(cases, rules)
		if len(j.Next) == 0 {
			return j
		}
		for _, i := range j.Next {
			cases[i].Rounds = append(cases[i].Rounds, round(i, len(cases[i].Rounds)))
		}
	}
}

func overall(j baseline.Judgement) scoring.Verdict {
	verdict := scoring.Pass
	for _, c := range j.Comparisons {
		verdict = scoring.Worst(verdict, c.Verdict)
	}
	return verdict
}

func rounds(cases []baseline.Case) int {
	n := 0
	for _, c := range cases {
		n += len(c.Rounds)
	}
	return n
}
