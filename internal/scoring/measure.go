package scoring

import (
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// Measure fills in the times, tokens and cost of a turn. The price may be nil.
func (o *Outcome) Measure(steps []Step, price *workspace.Price) {
	var elapsed time.Duration
	for _, step := range steps {
		t := step.Timing
		if !step.Intent { // it takes time, but the user sees nothing of it
			mark(&o.FirstTokenMs, elapsed, t.FirstToken)
			mark(&o.FirstCallMs, elapsed, t.FirstCall)
			mark(&o.TTFWMs, elapsed, t.FirstWord)
		}
		elapsed += t.Total
		o.WaitedMs += milliseconds(t.Waited)
	}
	o.Usage, o.CostUSD = spend(steps, price)
}

// mark keeps the first time that something happened.
func mark(first **float64, elapsed time.Duration, within *time.Duration) {
	if *first == nil && within != nil {
		*first = new(milliseconds(elapsed + *within))
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// spend adds up the steps. One unknown makes the sum unknown.
func spend(steps []Step, price *workspace.Price) (*model.Usage, *float64) {
	if len(steps) == 0 {
		return nil, nil
	}
	sum, cost := &model.Usage{CostUSD: new(0.0)}, new(0.0)
	for _, step := range steps {
		u := step.Usage
		if u == nil {
			return nil, nil
		}
		sum.Input += u.Input
		sum.Output += u.Output
		AddReported(&sum.CachedInput, u.CachedInput)
		AddReported(&sum.CacheWrite, u.CacheWrite)
		AddReported(&sum.Reasoning, u.Reasoning)
		AddKnown(&sum.CostUSD, u.CostUSD)
		AddKnown(&cost, Cost(u, price))
	}
	return sum, cost
}

// AddReported adds a count to a sum that stays nil until some count is reported.
func AddReported(sum **int, count *int) {
	if count != nil {
		*sum = new(orElse(*sum, 0) + *count)
	}
}

// AddKnown adds a value to a sum that becomes nil, for good, once some value is unknown.
func AddKnown(sum **float64, value *float64) {
	if *sum == nil || value == nil {
		*sum = nil
		return
	}
	**sum += *value
}

// Cost is what one request cost in US dollars: the provider's own figure if it
// gave one, or else the tokens at the price. It is nil if neither is known.
func Cost(u *model.Usage, price *workspace.Price) *float64 {
	switch {
	case u == nil:
		return nil
	case u.ReportsCost():
		return u.CostUSD
	case price == nil:
		return nil
	}
	cached := min(orElse(u.CachedInput, 0), u.Input)
	written := min(orElse(u.CacheWrite, 0), u.Input-cached)
	perMillion := float64(u.Input-cached-written)*price.Input +
		float64(cached)*orElse(price.CachedInput, price.Input) +
		float64(written)*orElse(price.CacheWrite, price.Input) +
		float64(u.Output)*price.Output
	return new(perMillion / 1e6)
}

func orElse[T int | float64](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}
