package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/thinkyeval/thinkyeval/internal/result"
)

// SideTable has a row of times and token use for each side.
func SideTable(sides []result.Side) *Table {
	t := &Table{Header: []string{"p50 / p95", "first word", "first token", "first call", "input cached"}, Layout: "lrrrr"}
	for _, s := range sides {
		t.Rows = append(t.Rows, []string{SideName(s), times(s.TTFWMs), times(s.FirstTokenMs), times(s.FirstCallMs), cached(s.Measures)})
	}
	return t
}

func times(s *result.Spread) string {
	if s == nil {
		return unknown
	}
	return Millis(&s.P50) + " / " + Millis(&s.P95)
}

func cached(m result.Measures) string {
	if m.CachedTokens == nil || m.InputTokens == nil {
		return "not reported"
	}
	return Share(*m.CachedTokens, *m.InputTokens)
}

// Usage sums up the whole run's samples, times, tokens and cost.
func (v View) Usage() Section {
	t := v.Totals
	s := Section{Title: "Time and cost"}
	if t.Samples+t.Unscored == 0 {
		return s
	}
	s.Items = []Item{{"samples", v.sampleCounts()}}
	if t.Samples > 0 {
		s.Items = append(s.Items,
			Item{"p50 / p95", fmt.Sprintf("first word %s, token %s, call %s", times(t.TTFWMs), times(t.FirstTokenMs), times(t.FirstCallMs))},
			Item{"tokens", tokens(t.Measures)}, Item{"cost", v.cost()})
	}
	if t.WaitedMs > 0 {
		s.Items = append(s.Items, Item{"waited", Elapsed(t.WaitedMs/1000) + " on rate limits and back-off, which no time above includes"})
	}
	return s
}

func (v View) sampleCounts() string {
	t := v.Totals
	text := fmt.Sprintf("%d scored", t.Samples)
	if t.Reused > 0 {
		text += fmt.Sprintf(" (%d reused)", t.Reused)
	}
	if t.Unscored > 0 {
		var faults []string
		for _, fault := range slices.Sorted(maps.Keys(t.Faults)) {
			faults = append(faults, fmt.Sprintf("%s ×%d", fault, t.Faults[fault]))
		}
		text += join(": ", fmt.Sprintf(", %d unscored", t.Unscored), Names(faults, 5))
	}
	return text + "; " + Count(v.Calls, "model call")
}

func tokens(m result.Measures) string {
	var parts []string
	add := func(n *int, what string) {
		if n != nil {
			parts = append(parts, humanize.Comma(int64(*n))+" "+what)
		}
	}
	add(m.InputTokens, "in (cached: "+cached(m)+")")
	add(m.CacheWriteTokens, "written to the cache")
	add(m.OutputTokens, "out")
	add(m.ReasoningTokens, "of them reasoning")
	if len(parts) == 0 {
		return "not reported"
	}
	return strings.Join(parts, ", ")
}

func (v View) cost() string {
	turn := v.Totals.TurnCostUSD
	if turn == nil {
		return "unknown: it takes a price for the model, and usage from the provider"
	}
	source := "from the model's price"
	if v.Totals.CostReported {
		source = "as the provider reported it"
	}
	return fmt.Sprintf("%s for this run, %s a turn, %s", Dollars(v.CostUSD), Dollars(&turn.Mean), source)
}
