package trial

import (
	"math"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// maxFaultTexts bounds the different faults that a Result lists.
const maxFaultTexts = 20

type totals struct {
	result.Totals
	measures Measures
}

func (t *totals) add(o *scoring.Outcome, reused bool) {
	if !o.Scored() {
		t.Unscored++
		if t.Faults == nil {
			t.Faults = map[string]int{}
		}
		if t.Faults[o.Fault] > 0 || len(t.Faults) < maxFaultTexts {
			t.Faults[o.Fault]++
		}
		return
	}
	t.Samples++
	if reused {
		t.Reused++
	}
	t.WaitedMs += o.WaitedMs
	t.measures.Add(o)
}

func (t *totals) result() result.Totals {
	t.Measures = t.measures.Result()
	return t.Totals
}

// Measures gathers the times, tokens and costs of scored samples.
type Measures struct {
	ttfw, firstToken, firstCall []float32
	cost                        []float64
	sums                        result.Measures
}

// Add counts one scored sample.
func (m *Measures) Add(o *scoring.Outcome) {
	note(&m.ttfw, o.TTFWMs)
	note(&m.firstToken, o.FirstTokenMs)
	note(&m.firstCall, o.FirstCallMs)
	note(&m.cost, o.CostUSD)
	if u := o.Usage; u != nil {
		m.sums.CostReported = m.sums.CostReported || u.ReportsCost()
		scoring.AddReported(&m.sums.InputTokens, &u.Input)
		scoring.AddReported(&m.sums.OutputTokens, &u.Output)
		scoring.AddReported(&m.sums.CachedTokens, u.CachedInput)
		scoring.AddReported(&m.sums.CacheWriteTokens, u.CacheWrite)
		scoring.AddReported(&m.sums.ReasoningTokens, u.Reasoning)
	}
}

func note[T float32 | float64](values *[]T, value *float64) {
	if value != nil {
		*values = append(*values, T(*value))
	}
}

// Result describes the samples so far.
func (m *Measures) Result() result.Measures {
	r := m.sums
	r.TTFWMs, r.FirstTokenMs, r.FirstCallMs, r.TurnCostUSD = spread(m.ttfw), spread(m.firstToken), spread(m.firstCall), spread(m.cost)
	return r
}

func spread[T float32 | float64](values []T) *result.Spread {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	s := &result.Spread{N: len(values), P50: Quantile(values, 0.5), P95: Quantile(values, 0.95)}
	for _, v := range values {
		s.Mean += float64(v)
	}
	s.Mean /= float64(len(values))
	for step := range 21 {
		s.Quantiles = append(s.Quantiles, Quantile(values, float64(step)/20))
	}
	return s
}

// Quantile interpolates between sorted values, to the seven digits that a float32 holds.
func Quantile[T float32 | float64](sorted []T, q float64) float64 {
	whole, part := math.Modf(q * float64(len(sorted)-1))
	low, high := float64(sorted[int(whole)]), float64(sorted[min(int(whole)+1, len(sorted)-1)])
	value := low + part*(high-low)
	if value <= 0 {
		return value
	}
	scale := math.Pow10(6 - int(math.Floor(math.Log10(value))))
	return math.Round(value*scale) / scale
}
