package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// confirmed reports whether a confusion was followed up. One that was only seen says no more than its ask's failure does.
func confirmed(c result.Confusion) bool { return c.Without != nil || c.Blamed != "" || c.Waived != "" }

// ConfusionsByAsk groups the confusions by AskName.
func (v View) ConfusionsByAsk() map[string][]result.Confusion {
	byAsk := map[string][]result.Confusion{}
	for _, c := range v.Confusions {
		name := AskName(c.Kind, c.ID)
		byAsk[name] = append(byAsk[name], c)
	}
	return byAsk
}

// Confused has a card for each wanted tool and what confuses its asks, the commonest first.
func (v View) Confused() Section {
	type pair struct {
		wanted, rival string
		waived        bool
	}
	at := map[pair]int{}
	var groups [][]result.Confusion
	for _, c := range v.Confusions {
		if !confirmed(c) {
			continue
		}
		p := pair{wantedBy(c), rival(c), c.Waived != ""}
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
		s.Cards = append(s.Cards, confusionCard(group, v.positionOf(group[0])))
	}
	if s.Omitted > 0 {
		s.Intro = "Confused by " + words.List(v.rivals(), v.MaxRows) + "."
	}
	return s
}

func (v View) positionOf(c result.Confusion) workspace.Position {
	for i := range v.Asks {
		if a := &v.Asks[i]; a.ID == c.ID && a.Kind == c.Kind {
			return a.Position
		}
	}
	return workspace.Position{}
}

// control says how the other kind stood in the samples that a confusion is held against.
func control(c result.Confusion) string {
	if c.ByEdit {
		return "before editing"
	}
	return "without"
}

// rival is the tool that took the ask, or else the kind that only distracts from it.
func rival(c result.Confusion) string { return cmp.Or(c.TakenBy, c.Taker) }

// rivals names each rival, with how many asks it confuses.
func (v View) rivals() []string {
	var names []string
	asks := map[string]int{}
	for _, c := range v.Confusions {
		if asks[rival(c)]++; asks[rival(c)] == 1 {
			names = append(names, rival(c))
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return asks[b] - asks[a] })
	return each(names, func(name string) string { return fmt.Sprintf("%s (%s)", name, words.Counted(asks[name], "ask")) })
}

func wantedBy(c result.Confusion) string {
	if c.Wanted == nil {
		return c.Kind
	}
	return c.Wanted.Tool
}

// tellingWords narrows the words that two descriptions share to those of the ask, if there are any.
func tellingWords(ask string, shared []string) []string {
	if len(shared) == 0 {
		return nil
	}
	asked := words.Terms(ask)
	telling := slices.DeleteFunc(slices.Clone(shared), func(word string) bool {
		return !slices.ContainsFunc(words.Terms(word), func(term string) bool { return slices.Contains(asked, term) })
	})
	if len(telling) == 0 {
		return shared
	}
	return telling
}

// Fall gives a confusion's evidence: how often the ask passes beside the other kind, and without it.
func Fall(c result.Confusion) string {
	words := fmt.Sprintf("passes %d of %d beside %s", c.Passed, c.Samples, c.Taker)
	if c.Without != nil {
		words += fmt.Sprintf(" and %d of %d %s", c.Without.Passed, c.Without.Samples, control(c))
	}
	return words
}

// confusionCard shows confusions that have one wanted tool and one rival, the first of them in full.
func confusionCard(group []result.Confusion, written workspace.Position) Card {
	c := group[0]
	others := each(group[1:], func(o result.Confusion) string { return AskName(o.Kind, o.ID) })
	card := Card{
		Verdict: scoring.Fail,
		Title:   fmt.Sprintf("%s takes %s from %s", c.TakenBy, words.Counted(len(group), "ask"), wantedBy(c)),
		Fields: filled(
			Item{"ask", fmt.Sprintf("%s (%s)", terminal.Clip(c.Text, 300), join(", ", AskName(c.Kind, c.ID), written.String()))},
			Item{"scene", c.Scene}, Item{"result", Fall(c)}, Item{"said", quoted(c.LastWords)}, Item{"also", words.List(others, 6)},
		),
		Wanted: c.Wanted, Instead: c.Instead, Shared: tellingWords(c.Text, c.SharedWords), Command: c.Reproduce,
		Sources: []Source{{Trial: c.Trial}},
	}
	if c.TakenBy == "" {
		card.Title = fmt.Sprintf("%s distracts from %s of %s", c.Taker, words.Counted(len(group), "ask"), wantedBy(c))
	}
	if c.Without != nil {
		card.Sources = []Source{{"beside " + c.Taker, c.Trial, c.Tally}, {control(c) + " " + c.Taker, c.Control, *c.Without}}
	}
	switch {
	case c.Waived != "":
		card.Verdict, card.Fields = Waived, append(card.Fields, Item{"waived", c.Waived})
	case c.Blamed != "":
		card.Fields = append(card.Fields, Item{"blame", c.Blamed + " fails for it"})
	}
	return card
}
