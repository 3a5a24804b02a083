package history

import (
	"math"

	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// Measures describe the first samples of some asks. Samples that follow up a miss are left out, since they would bias the pass rate.
type Measures struct {
	PassRate   *Rate    `json:"pass_rate"`
	TTFWMs     *float64 `json:"ttfw_ms"` // a geometric mean
	TurnUSD    *float64 `json:"turn_usd"`
	TurnTokens *float64 `json:"turn_tokens"`
}

// A Rate is the mean pass rate of some asks, with its 95% interval. Every ask counts
// alike, since one that fails is played in no further scene and so has fewer samples.
type Rate struct {
	Value   float64 `json:"value"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Samples int     `json:"samples"`
}

// A sum gathers the first samples of kinds and runs.
type sum struct {
	asks, samples      int
	rates, inverses    float64 // of each ask's pass rate, and of one over its samples
	logMs, usd, tokens total
}

// A total is the sum of n values.
type total struct{ n, sum float64 }

func totalOf(m versions.Moments) total {
	n := float64(max(m.N, 0))
	return total{n, n * float64(m.Mean)}
}

func (t total) plus(more total) total { return total{t.n + more.n, t.sum + more.sum} }

func (t total) mean() *float64 {
	if t.n == 0 {
		return nil
	}
	return new(t.sum / t.n)
}

func sumOf(k *played) sum {
	s := sum{logMs: totalOf(k.LogMs), usd: totalOf(k.USD), tokens: totalOf(k.Tokens)}
	k.eachAsk(func(_ int, t scoring.Tally) {
		s.asks, s.samples, s.rates, s.inverses = s.asks+1, s.samples+t.Samples, s.rates+t.Rate(), s.inverses+1/float64(t.Samples)
	})
	return s
}

func (s *sum) add(more sum) {
	s.asks, s.samples, s.rates, s.inverses = s.asks+more.asks, s.samples+more.samples, s.rates+more.rates, s.inverses+more.inverses
	s.logMs, s.usd, s.tokens = s.logMs.plus(more.logMs), s.usd.plus(more.usd), s.tokens.plus(more.tokens)
}

func (s *sum) measures() Measures {
	m := Measures{TurnUSD: s.usd.mean(), TurnTokens: s.tokens.mean()}
	if logMs := s.logMs.mean(); logMs != nil {
		m.TTFWMs = new(millis(*logMs))
	}
	if asks := float64(s.asks); asks > 0 {
		m.PassRate = &Rate{Value: s.rates / asks, Samples: s.samples}
		m.PassRate.Low, m.PassRate.High = wilson(m.PassRate.Value, asks*asks/s.inverses) // the effective sample size of a mean of rates
	}
	return m
}

// millis undoes the logarithm in which times are kept. The result is capped, so that a damaged summary cannot give infinity.
func millis(logMs float64) float64 { return max(math.Exp(min(logMs, 30))-versions.MatchMs, 0) }

// wilson returns Wilson's 95% interval for a share of n samples, which is sound even if all or none passed.
func wilson(share, n float64) (low, high float64) {
	const z = 1.96
	middle, half := share+z*z/(2*n), z*math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	return min(max((middle-half)/(1+z*z/n), 0), share), max(min((middle+half)/(1+z*z/n), 1), share)
}
