package history

import (
	"math"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// A Comparison sets the latest nights against those of a month before, or against the first in a shorter history.
type Comparison struct {
	// Before and Now are nil if there are too few nights.
	Before *Span `json:"before"`
	Now    *Span `json:"now"`

	PassRate   Trend `json:"pass_rate"`
	TTFWMs     Trend `json:"ttfw_ms"`
	TurnUSD    Trend `json:"turn_usd"`
	TurnTokens Trend `json:"turn_tokens"`
}

// A Span is some nights in a row.
type Span struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Nights int       `json:"nights"`
}

// A Trend is one measure in both spans, over only the asks or kinds that both have.
type Trend struct {
	Verdict Verdict  `json:"verdict"`
	Before  *float64 `json:"before"`
	Now     *float64 `json:"now"`
	// Noise is the largest difference that would not count.
	Noise *float64 `json:"noise"`
}

// A Verdict says which way a measure has gone.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "no clear change"
	Unknown Verdict = "unknown"
)

const (
	// LeastNights is how many nights each span needs, to show how nights differ by themselves.
	LeastNights = 3
	spanNights  = 7
	// leastShare is the smallest relative change in time or cost that is reported, however certain a smaller one is.
	leastShare = 0.05
)

// spans picks the latest nights, and as many that end four weeks before the last.
func spans(nights []*run) (before, now []*run) {
	if len(nights) < 2*LeastNights {
		return nil, nil
	}
	last, size := nights[len(nights)-1].At, min(spanNights, len(nights)/2)
	for size > LeastNights && last.Sub(nights[len(nights)-size].At) > 14*day {
		size--
	}
	old := slices.IndexFunc(nights, func(r *run) bool { return last.Sub(r.At) < 28*day-day/2 }) // a night may end some hours early or late
	end := min(max(old, size), len(nights)-size)
	return nights[end-size : end], nights[len(nights)-size:]
}

// A metric is one measure, as it is compared.
type metric struct {
	trend func(*Comparison) *Trend
	// moments is nil for the pass rate, which is paired by ask and is better if higher. The others are paired by kind.
	moments func(*played) versions.Moments
	show    func(mean float64) float64
	least   func(before float64) float64 // the difference that never counts
}

var metrics = []metric{
	{func(c *Comparison) *Trend { return &c.PassRate }, nil, same, func(float64) float64 { return 0 }},
	{func(c *Comparison) *Trend { return &c.TTFWMs }, func(k *played) versions.Moments { return k.LogMs }, millis,
		func(ms float64) float64 { return max(leastShare*ms, versions.MatchMs) }},
	{func(c *Comparison) *Trend { return &c.TurnUSD }, func(k *played) versions.Moments { return k.USD }, same, smallShare},
	{func(c *Comparison) *Trend { return &c.TurnTokens }, func(k *played) versions.Moments { return k.Tokens }, same, smallShare},
}

func same(x float64) float64       { return x }
func smallShare(x float64) float64 { return leastShare * x }

// compare judges some kinds together. The more comparisons are made at once, the larger a difference must be to count.
func compare(nights []*run, kinds []string, questions int) Comparison {
	var c Comparison
	before, now := spans(nights)
	if now != nil {
		c.Before, c.Now = spanOf(before), spanOf(now)
	}
	for _, m := range metrics {
		*m.trend(&c) = m.judge(m.pairs([2][]*run{before, now}, kinds), baseline.Z(2*questions))
	}
	return c
}

func spanOf(nights []*run) *Span { return &Span{nights[0].At, nights[len(nights)-1].At, len(nights)} }

// A reading is one ask or kind on one night.
type reading struct {
	night             int // its place in the span
	n, mean, variance float64
}

// A pair is the readings of one ask or kind in the two spans.
type pair [2][]reading

// pairs returns what both spans have. An ask is known by what it says, so adding,
// removing or rewording asks cannot pass for a change in the assistant.
func (m metric) pairs(spans [2][]*run, kinds []string) []*pair {
	var pairs []*pair
	for _, name := range kinds {
		byDigest := map[string]*pair{}
		add := func(digest string, side int, r reading) {
			if byDigest[digest] == nil {
				byDigest[digest] = new(pair)
				pairs = append(pairs, byDigest[digest])
			}
			byDigest[digest][side] = append(byDigest[digest][side], r)
		}
		for side, span := range spans {
			for night, r := range span {
				switch k := r.kinds[name]; {
				case k == nil:
				case m.moments != nil:
					if x := m.moments(k); x.N > 0 {
						add("", side, reading{night, float64(x.N), float64(x.Mean), float64(x.SD) * float64(x.SD)})
					}
				case len(k.roster.Digests) > 0:
					k.eachAsk(func(place int, t scoring.Tally) {
						add(k.roster.Digests[place], side, reading{night, float64(t.Samples), t.Rate(), t.Rate() * (1 - t.Rate())})
					})
				}
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool { return p[0] == nil || p[1] == nil })
}

// describe returns the pair's mean in each span, the variance that sampling alone gives their difference, and its samples.
func (p *pair) describe() (means [2]float64, variance, samples float64) {
	var squares, inverses float64
	for side, readings := range p {
		nights := float64(len(readings))
		for _, r := range readings {
			means[side] += r.mean / nights
			squares += (r.variance + r.mean*r.mean) / nights / 2
			inverses += 1 / r.n / nights / nights
			samples += r.n
		}
	}
	mean := (means[0] + means[1]) / 2
	return means, max(squares-mean*mean, 0) * inverses, samples
}

// judge calls a difference real only if it passes two tests: against the noise of sampling, and against how much
// the nights of one span differ (Student's t). The second is needed because a provider has good and bad nights.
func (m metric) judge(pairs []*pair, z float64) Trend {
	var means [2]float64
	var weights, sampling float64
	var offsets [2][spanNights]total // each night's deviation from the means of its span
	for _, p := range pairs {
		mean, variance, weight := p.describe()
		if m.moments == nil {
			weight = 1
		}
		weights, sampling = weights+weight, sampling+weight*weight*variance
		for side, readings := range p {
			means[side] += weight * mean[side]
			for _, r := range readings {
				offsets[side][r.night] = offsets[side][r.night].plus(total{weight, weight * (r.mean - mean[side])})
			}
		}
	}
	var nights [2]float64
	var squares float64
	for side := range offsets {
		for _, offset := range offsets[side] {
			if d := offset.mean(); d != nil {
				nights[side], squares = nights[side]+1, squares+*d**d
			}
		}
	}
	if min(nights[0], nights[1]) < LeastNights {
		return Trend{Verdict: Unknown}
	}
	freedom := nights[0] + nights[1] - 2
	noise := max(z*math.Sqrt(sampling)/weights, student(z, freedom)*math.Sqrt(squares/freedom*(1/nights[0]+1/nights[1])))
	return m.trendOf(means[0]/weights, means[1]/weights, noise)
}

func (m metric) trendOf(before, now, noise float64) Trend {
	t := Trend{Verdict: Unclear, Before: new(m.show(before)), Now: new(m.show(now))}
	t.Noise = new(max(math.Abs(m.show(before+math.Copysign(noise, now-before))-*t.Before), m.least(*t.Before)))
	const rounding = 1e-9
	if rise := *t.Now - *t.Before; math.Abs(rise) > *t.Noise+rounding {
		if t.Verdict = Worse; (rise > 0) == (m.moments == nil) {
			t.Verdict = Better
		}
	}
	return t
}

// student approximates the quantile of Student's t that is as rare as z is under the normal curve.
func student(z, freedom float64) float64 {
	return math.Sqrt(freedom * math.Expm1(z*z*(freedom-1.5)/((freedom-1)*(freedom-1))))
}
