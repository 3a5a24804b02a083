package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

type askList struct {
	name string
	asks []changes.Ask
}

func askLists(c *changes.Changes) []askList {
	return []askList{
		{"new", c.New}, {"fixed", c.Fixed}, {"still failing", c.StillFailing}, {"within noise", c.Unproven}, {"flaky", c.Flaky},
		{"unchecked", c.Unchecked}, {"added", c.Added}, {"removed", c.Removed},
	}
}

// Changed is what differs between two runs, with at most limit rows for each sort of change.
func Changed(c *changes.Changes, limit int) Section {
	s := Section{
		Title: "Since run " + c.Before, Intro: ChangeTally(c) + ".",
		Table: &Table{Header: []string{"change", "what", "before", "after", "why"}, Layout: "lllll"},
	}
	for _, group := range changeRows(c) {
		kept, omitted := first(group, limit)
		s.Table.Rows, s.Omitted = append(s.Table.Rows, kept...), s.Omitted+omitted
	}
	return s
}

// Since is Changed within a run's report. That lists the flaky asks itself, so only those that failed before are news here.
func Since(c *changes.Changes, limit int) Section { return Changed(news(c), limit) }

func news(c *changes.Changes) *changes.Changes {
	kept := *c
	kept.Flaky = slices.DeleteFunc(slices.Clone(c.Flaky), func(a changes.Ask) bool { return a.Before == nil || a.Before.Verdict != scoring.Fail })
	return &kept
}

func changeRows(c *changes.Changes) [][][]string {
	var groups [][][]string
	for _, list := range askLists(c) {
		groups = append(groups, each(list.asks, func(a changes.Ask) []string {
			why := because(a.Why)
			if list.name == "unchecked" || a.Cause != changes.Edit && list.name != "new" && list.name != "fixed" {
				why = "" // no verdict is known to have moved, so there is nothing to explain
			}
			return []string{list.name, AskName(a.Kind, a.ID), state(a.Before), state(a.After), why}
		}))
	}
	fall := func(f changes.Fall) []string {
		return []string{"pass rate fell", fallen(f), rate(f.Before), rate(f.After), because(f.Why)}
	}
	confusion := func(name, before, after string) func(changes.Confusion) []string {
		return func(x changes.Confusion) []string {
			return []string{name, confused(x), before, after, because(x.Why)}
		}
	}
	flip := func(name string) func(changes.Flip) []string {
		return func(f changes.Flip) []string {
			why := ""
			if f.Unproven {
				why = "within noise"
			}
			return []string{name, f.Name, cmp.Or(Word(f.Before), "-"), Word(f.After), why}
		}
	}
	return append(groups, each(c.Falls, fall),
		each(c.NewConfusions, confusion("new confusion", "-", "confused")),
		each(c.GoneConfusions, confusion("gone confusion", "confused", "-")),
		each(c.Comparisons, flip("comparison")), each(c.Kinds, flip("kind")))
}

// ChangeSummary names the first few of the changes that matter most.
func ChangeSummary(c *changes.Changes) Section {
	const limit = 6
	named := func(asks []changes.Ask) string {
		return words.List(each(asks, func(a changes.Ask) string { return AskName(a.Kind, a.ID) }), limit)
	}
	return Section{Title: "Since run " + c.Before, Intro: ChangeTally(news(c)) + ".", Items: filled(
		Item{"new", named(c.New)}, Item{"pass rate fell", words.List(each(c.Falls, fallen), limit)}, Item{"fixed", named(c.Fixed)},
	)}
}

func fallen(f changes.Fall) string { return cmp.Or(f.Kind, "all kinds together") }

func confused(x changes.Confusion) string {
	return AskName(x.Kind, x.ID) + " by " + cmp.Or(x.TakenBy, x.Taker)
}

func rate(t result.Tally) string {
	return fmt.Sprintf("%s of %d", Share(t.Passed, t.Samples), t.Samples)
}

func state(s *changes.State) string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf("%s %d/%d", Word(s.Verdict), s.Passed, s.Samples)
}

func because(w changes.Why) string {
	switch w.Cause {
	case changes.Drift:
		return "model drift"
	case changes.Scene:
		return "the scene changed"
	}
	return join(": ", string(w.Cause), strings.Join(w.Edited, ", "))
}

// ChangeTally counts the changes, leaving out the zeros.
func ChangeTally(c *changes.Changes) string {
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, words)
		}
	}
	add(len(c.New), words.Counted(len(c.New), "new failure"))
	for _, list := range askLists(c)[1:] {
		add(len(list.asks), fmt.Sprintf("%d %s", len(list.asks), list.name))
	}
	add(len(c.Falls), words.Counted(len(c.Falls), "pass rate")+" fell")
	add(len(c.NewConfusions), words.Counted(len(c.NewConfusions), "new confusion"))
	add(len(c.GoneConfusions), words.Counted(len(c.GoneConfusions), "confusion")+" gone")
	flips := len(c.Kinds) + len(c.Comparisons)
	add(flips, words.Counted(flips, "verdict")+" changed")
	if len(parts) == 0 {
		return "Nothing changed"
	}
	return strings.Join(parts, ", ")
}
