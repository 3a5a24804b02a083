package baseline

import (
	"fmt"
	"math"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// How many standard errors a verdict takes. A false failure has a chance at
// every look at every comparison, so it is held to the stricter figure. A false
// pass needs the one comparison that has the loss to miss it by the whole
// distance to the margin as well. docs/statistics.md has the resulting rates.
const (
	zPass = 1.28
	zFail = 3.1
)

// bounds say how much worse Thinky is than the baseline, in the metric's unit.
type bounds struct {
	loss        float64 // the estimate; negative for a gain
	least, most float64
	tolerance   float64 // a loss proven to be larger fails
	margin      float64 // a loss that may be larger does not pass
}

func (b bounds) verdict() scoring.Verdict {
	switch {
	case b.least > b.tolerance:
		return scoring.Fail
	case b.most <= b.margin:
		return scoring.Pass
	}
	return scoring.Undecided
}

// moreRounds is about how many more rounds of each case would bring a verdict,
// if the estimate stayed where it is. Bounds narrow with the root of the rounds.
func (b bounds) moreRounds(rounds float64) float64 {
	growth := math.Inf(1)
	if b.loss < b.margin {
		growth = square((b.most - b.loss) / (b.margin - b.loss))
	}
	if b.loss > b.tolerance {
		growth = min(growth, square((b.loss-b.least)/(b.loss-b.tolerance)))
	}
	return max(math.Ceil(rounds*(growth-1)), 1)
}

// advice says what would decide a comparison whose bounds are too wide.
func (b bounds) advice(e estimate, setting string) string {
	const hopeless = 1000
	more := b.moreRounds(float64(e.samples) / float64(e.cases))
	if more > hopeless {
		return "more rounds are unlikely to decide it: widen " + setting
	}
	return fmt.Sprintf("about %s of each case should decide it: run again, raise max_samples, add cases or widen %s",
		count(int(more), "more round"), setting)
}

func (f *finding) undecided(format string, args ...any) {
	f.Verdict, f.Reason = scoring.Undecided, fmt.Sprintf(format, args...)
}

func (f *finding) fail(format string, args ...any) {
	f.Verdict, f.Reason = scoring.Fail, fmt.Sprintf(format, args...)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func ids(cases []*tally) []string {
	var all []string
	for _, t := range cases {
		all = append(all, t.ID)
	}
	return all
}

// some names the first few cases, for a sentence.
func some(cases []*tally) string {
	const shown = 5
	names := strings.Join(ids(cases[:min(len(cases), shown)]), ", ")
	if len(cases) > shown {
		names += fmt.Sprintf(" and %d more", len(cases)-shown)
	}
	return names
}
