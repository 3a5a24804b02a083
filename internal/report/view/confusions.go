package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// Confused has a card for each pair of tools of which one takes the other's asks, the commonest first.
func (v View) Confused() Section {
	type pair struct {
		wanted, takenBy string
		waived          bool
	}
	at := map[pair]int{}
	var groups [][]result.Confusion
	for _, c := range v.Confusions {
		p := pair{wantedBy(c), c.TakenBy, c.Waived != ""}
		if _, ok := at[p]; !ok {
			at[p], groups = len(groups), append(groups, nil)
		}
		groups[at[p]] = append(groups[at[p]], c)
	}
	slices.SortStableFunc(groups, func(a, b []result.Confusion) int {
		return cmp.Or(min(len(a[0].Waived), 1)-min(len(b[0].Waived), 1), len(b)-len(a))
	})
	s := Section{Title: "Confusions"}
	groups, s.Omitted = first(groups, v.MaxCards)
	for _, group := range groups {
		s.Cards = append(s.Cards, ConfusionCard(group))
	}
	if s.Omitted > 0 {
		s.Intro = "Taken by " + Names(v.takers(), v.MaxRows) + "."
	}
	return s
}

// takers names each tool that took an ask, with how many it took.
func (v View) takers() []string {
	var tools []string
	took := map[string]int{}
	for _, c := range v.Confusions {
		if took[c.TakenBy]++; took[c.TakenBy] == 1 {
			tools = append(tools, c.TakenBy)
		}
	}
	slices.SortStableFunc(tools, func(a, b string) int { return took[b] - took[a] })
	for i, tool := range tools {
		tools[i] = fmt.Sprintf("%s (%s)", tool, Count(took[tool], "ask"))
	}
	return tools
}

func wantedBy(c result.Confusion) string {
	if c.Wanted == nil {
		return c.Kind
	}
	return c.Wanted.Tool
}

// tellingWords narrows the words that two descriptions share to those of the ask, if there are any:
// the rest are mostly the wording that all descriptions have.
func tellingWords(c result.Confusion) []string {
	asked := words.Terms(c.Text)
	telling := slices.DeleteFunc(slices.Clone(c.SharedWords), func(word string) bool {
		return !slices.ContainsFunc(words.Terms(word), func(term string) bool { return slices.Contains(asked, term) })
	})
	if len(telling) == 0 {
		return c.SharedWords
	}
	return telling
}

// ConfusionCard shows the confusions of one pair of tools, the first of them in full.
func ConfusionCard(group []result.Confusion) Card {
	c := group[0]
	card := Card{
		Verdict: scoring.Fail,
		Title:   fmt.Sprintf("%s takes %s from %s", c.TakenBy, Count(len(group), "ask"), wantedBy(c)),
		Fields: []Item{
			{"ask", fmt.Sprintf("%s (%s, %s)", terminal.Clip(c.Text, 300), AskName(c.Kind, c.ID), Passed(c.Tally))},
			{"scene", c.Scene},
		},
		Wanted: c.Wanted, Instead: c.Instead, Shared: tellingWords(c), Command: c.Reproduce, Trial: c.Trial,
	}
	var others []string
	for _, o := range group[1:] {
		others = append(others, AskName(o.Kind, o.ID))
	}
	if len(others) > 0 {
		card.Fields = append(card.Fields, Item{"also", Names(others, 6)})
	}
	switch {
	case c.Waived != "":
		card.Verdict, card.Fields = "", append(card.Fields, Item{"waived", c.Waived})
	case c.Blamed != "":
		card.Fields = append(card.Fields, Item{"blame", c.Blamed + " fails for it"})
	}
	return card
}
