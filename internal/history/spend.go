package history

import (
	"maps"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// A Day is what the nights and the gates of one day spent, on every kind and model.
type Day struct {
	Date   time.Time         `json:"date"` // its start, in UTC
	Nights versions.Spending `json:"nights"`
	Gates  versions.Spending `json:"gates"`
}

// MonthDays is how many days count as a month.
const MonthDays = 30

// A Month is what nights and gates spent in the last MonthDays days, today included.
type Month struct {
	// Days is less than MonthDays if the ledger began to record spending later than that.
	Days   int               `json:"days"`
	Nights versions.Spending `json:"nights"`
	Gates  versions.Spending `json:"gates"`
	// USD is the cost of a month: that of these days, scaled up if they are fewer.
	// It is nil if there was no run, if a run had no price, or before a week has passed.
	USD *float64 `json:"usd"`
}

func (p *past) days() []Day {
	gates := map[time.Time]versions.Day{}
	for i := range p.spending {
		if date, err := time.Parse(time.DateOnly, p.spending[i].Conditions); err == nil {
			gates[date] = gates[date].Union(versions.Read[versions.Day](&p.spending[i]))
		}
	}
	byDate := map[time.Time]Day{}
	for date, spent := range gates {
		byDate[date] = Day{Date: date, Gates: spent.Total()}
	}
	for _, r := range p.paidNights {
		date := r.At.Truncate(day)
		byDate[date] = Day{date, byDate[date].Nights.Plus(r.Spend.Spending()), byDate[date].Gates}
	}
	return append([]Day{}, slices.SortedFunc(maps.Values(byDate), func(a, b Day) int { return a.Date.Compare(b.Date) })...)
}

func monthOf(days []Day, now time.Time) Month {
	var m Month
	for _, d := range days {
		age := max(int(now.Truncate(day).Sub(d.Date)/day), 0)
		if m.Days = max(m.Days, min(age+1, MonthDays)); age < MonthDays {
			m.Nights, m.Gates = m.Nights.Plus(d.Nights), m.Gates.Plus(d.Gates)
		}
	}
	if all := m.Nights.Plus(m.Gates); all.Runs > 0 && all.Unpriced == 0 && m.Days >= 7 {
		m.USD = new(all.USD * MonthDays / float64(m.Days))
	}
	return m
}
