package gate

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// DriftNights is how many earlier nights a night's time and cost are held against.
const DriftNights = 7

// leastForDrift is how many samples of a kind a night needs to show a drift.
const leastForDrift = 20

// drifts lists the kinds whose time or cost has risen over their earlier nights by more than the margin, and beyond noise.
func (p *Plan) drifts(tonight versions.Summary) []result.Drift {
	var drifts []result.Drift
	for _, k := range p.Kinds {
		now := tonight.Kinds[k.Name]
		rise := func(of func(versions.KindSummary) versions.Moments) (before, after float64, beyondNoise bool) {
			var earlier []versions.Moments
			for _, night := range p.night.Earlier {
				if was := night.Kinds[k.Name]; was.Basis == now.Basis && of(was).N >= leastForDrift {
					earlier = append(earlier, of(was))
				}
			}
			return risen(earlier, of(now), len(tonight.Kinds))
		}
		before, after, beyondNoise := rise(func(s versions.KindSummary) versions.Moments { return s.LogMs })
		if before, after = math.Exp(before)-versions.MatchMs, math.Exp(after)-versions.MatchMs; beyondNoise && after-before > max(p.rules.Margins.TTFW*before, versions.MatchMs) {
			drifts = append(drifts, result.Drift{Kind: k.Name, Metric: baseline.TTFW, Unit: "ms", Before: before, Now: after})
		}
		unit, cost := "usd", func(s versions.KindSummary) versions.Moments { return s.USD }
		if now.USD.N == 0 {
			unit, cost = "tokens", func(s versions.KindSummary) versions.Moments { return s.Tokens }
		}
		if before, after, beyondNoise := rise(cost); beyondNoise && after-before > p.rules.Margins.Cost*before {
			drifts = append(drifts, result.Drift{Kind: k.Name, Metric: baseline.Cost, Unit: unit, Before: before, Now: after})
		}
	}
	return drifts
}

// risen compares tonight with the median earlier night. The noise is that of both nights' samples, plus how far the
// earlier nights lie from the median, since a provider's load differs from night to night.
func risen(earlier []versions.Moments, now versions.Moments, kinds int) (before, after float64, beyondNoise bool) {
	if len(earlier) == 0 || now.N < leastForDrift {
		return 0, 0, false
	}
	slices.SortFunc(earlier, func(a, b versions.Moments) int { return cmp.Compare(a.Mean, b.Mean) })
	median := earlier[(len(earlier)-1)/2]
	distances := make([]float64, len(earlier))
	for i, m := range earlier {
		distances[i] = math.Abs(float64(m.Mean - median.Mean))
	}
	slices.Sort(distances)
	between := 1.48 * distances[(len(distances)-1)/2] // the standard deviation that a median distance implies
	within := float64(now.SD*now.SD)/float64(now.N) + float64(median.SD*median.SD)/float64(median.N)
	before, after = float64(median.Mean), float64(now.Mean)
	return before, after, after-before > baseline.Z(2*kinds)*math.Sqrt(within+between*between)
}
