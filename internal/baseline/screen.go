package baseline

import "github.com/thinkyeval/thinkyeval/internal/scoring"

// LooksWorse reports whether some rounds, too few for a verdict, put Thinky's time or cost past half its margin, or clearly past a match.
// The sides need not have been sampled together, so this is only a reason to compare them.
func LooksWorse(cases []Case, rules Rules) bool {
	tallies := make([]*tally, len(cases))
	for i := range cases {
		tallies[i] = &tally{Case: &cases[i]}
		for tallies[i].hasUnread() {
			tallies[i].read()
		}
	}
	past := func(f finding, match float64) bool {
		return f.Verdict == scoring.Fail || f.Difference != nil && *f.Difference > f.Margin/2 && *f.ThinkyValue-*f.BaselineValue > match
	}
	return past(weighTime(tallies, rules), matchMs) || past(weighCost(tallies, rules), 0)
}
