package view

import (
	"fmt"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/changes"
)

type askList struct {
	name string
	asks []changes.Ask
}

func askLists(c *changes.Changes) []askList {
	return []askList{
		{"new", c.New}, {"fixed", c.Fixed}, {"still failing", c.StillFailing}, {"flaky", c.Flaky},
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
	confusion := func(name, before, after string) func(changes.Confusion) []string {
		return func(x changes.Confusion) []string {
			return []string{name, AskName(x.Kind, x.ID) + " by " + x.TakenBy, before, after, because(x.Why)}
		}
	}
	flip := func(name string) func(changes.Flip) []string {
		return func(f changes.Flip) []string { return []string{name, f.Name, Word(f.Before), Word(f.After), ""} }
	}
	return append(groups,
		each(c.NewConfusions, confusion("new confusion", "-", "taken")),
		each(c.GoneConfusions, confusion("gone confusion", "taken", "-")),
		each(c.Comparisons, flip("comparison")), each(c.Kinds, flip("kind")))
}

func state(s *changes.State) string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf("%s %d/%d", Word(s.Verdict), s.Passed, s.Samples)
}

func because(w changes.Why) string {
	if w.Cause == changes.Drift {
		return "model drift"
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
	add(len(c.New), Count(len(c.New), "new failure"))
	for _, list := range askLists(c)[1:] {
		add(len(list.asks), fmt.Sprintf("%d %s", len(list.asks), list.name))
	}
	add(len(c.NewConfusions), Count(len(c.NewConfusions), "new confusion"))
	add(len(c.GoneConfusions), Count(len(c.GoneConfusions), "confusion")+" gone")
	flips := len(c.Kinds) + len(c.Comparisons)
	add(flips, Count(flips, "verdict")+" changed")
	if len(parts) == 0 {
		return "Nothing changed"
	}
	return strings.Join(parts, ", ")
}
