package main

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

var month = flag.Bool("month", false, "play the whole month of docs/statistics.md: 25 kinds, 20 changes and 15 nights")

// TestAMonthOnANoisyModel plays harmless changes and quiet nights through the binary, and then each
// sort of harm. The model's luck differs from run to run, so one false alarm is allowed, and mended by a second try.
func TestAMonthOnANoisyModel(t *testing.T) {
	kinds, changes, nights := 6, 4, 2
	if *month {
		kinds, changes, nights = 25, 20, 15
	}
	s, noisy := newSite(t, 0), testspace.NewModel(2027)
	s.Space = testspace.NewNoisy(kinds, s.mock.URL)
	s.model(noisy.Answer)
	alarms, calls := 0, map[string][]int{}
	quiet := func(what, command string) {
		for s.try(command) != 0 {
			if alarms++; alarms > 1 {
				t.Fatalf("%s was not green, for the second time:\n%s", what, s.text(0, "report").stdout)
			}
			command = "gate"
		}
		calls[what] = append(calls[what], len(s.mock.drain()))
	}
	quiet("the first gate", "gate")
	for day := range changes {
		k := s.Kinds[day*7%kinds]
		if day%4 == 3 {
			k.Asks = append(k.Asks, obj{"ask": testspace.ShowMe(k.Name, "notes", 100+day), "must_pick": k.Tools[1].Name})
			quiet("an added ask", "gate")
		} else {
			k.Tools[day%3].Description += " It is quick."
			quiet("a changed description", "gate")
		}
		if day < nights {
			quiet("a quiet night", "confusion")
		}
	}
	t.Logf("%d false alarms; calls: %v", alarms, calls)

	caught := 0
	for i, harm := range []testspace.Quirk{
		{Asks: "the alarm totals", Rate: testspace.At(0.7)},
		{Asks: "the boiler ", Rate: func(usual float64) float64 { return usual - 0.1 }},
		{Asks: "the crane chart for day 3", Rate: testspace.At(0.1)},
		{Asks: "the furnace chart", Taker: "drill_read_totals", Takes: 0.3},
	} {
		tool := s.Kinds[i].Tools[2]
		harmless := tool.Description
		tool.Description += noisy.Mark(harm)
		if s.try("gate") == 1 && slices.Equal(s.run(0, "report").failed(), []string{s.Kinds[i].Name}) {
			caught++
		}
		t.Log(harm.Asks, s.run(0, "report").kind(s.Kinds[i].Name).Reasons)
		tool.Description = harmless
		quiet("an undone change", "gate")
	}
	if caught < 2 { // each is missed in up to one gate in ten
		t.Errorf("%d of 4 harmful changes failed their own kind alone", caught)
	}
	noisy.Drift(testspace.Quirk{Asks: "the engine chart for day 3", Rate: testspace.At(0.1)})
	s.run(1, "confusion").says(fmt.Sprintf("%q", "1 ask does not hold: chart-3"))
	noisy.Drift(testspace.Quirk{})
	quiet("the gate after the drift", "gate")
	t.Logf("%d of 4 harmful changes caught; %d false alarms in all", caught, alarms)
}

// One call at a time keeps the seeded noise in one order. In a few other orders a rival's comparison needs
// more calls than the cap allows, and only --resume carries that on.
func TestGatesUnderACapGetThroughInTheEnd(t *testing.T) {
	s, noisy := newSite(t, 0), testspace.NewModel(7)
	s.Space = testspace.NewNoisy(4, s.mock.URL)
	s.model(noisy.Answer)
	for gates := 1; s.try("gate --max-calls 300 --concurrency 1") != 0; gates++ {
		if gates == 25 {
			t.Fatalf("25 gates of 300 calls have not passed a workspace that takes about 750:\n%s", s.text(0, "report").stdout)
		}
	}
	s.run(0, "versions check")
}
