package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// AskTable has a row for each ask of a pack author's run, if they all fit.
func (v View) AskTable() Section {
	if v.Command != "run" || len(v.Asks) > v.MaxRows {
		return Section{}
	}
	t := Table{Header: []string{"id", "verdict", "passed", "ask"}, Layout: "lvrl"}
	room := terminal.Columns - 24 // less the indent and the two narrow columns
	for _, a := range v.Asks {
		room = min(room, terminal.Columns-24-len(AskName(a.Kind, a.ID)))
	}
	for _, a := range v.Asks {
		passed := fmt.Sprintf("%d/%d", a.Passed, a.Samples)
		t.Rows = append(t.Rows, []string{AskName(a.Kind, a.ID), Word(a.Verdict), passed, terminal.Clip(a.Text, max(room, 30))})
	}
	return v.table("Asks", t)
}

// Flaky names the asks that both passed and failed in one scene.
func (v View) Flaky() Section {
	var items []Item
	for _, a := range v.Asks {
		if a.Flaky {
			items = append(items, Item{AskName(a.Kind, a.ID), join("; ", Passed(a.Tally), Cause(Worst(a)))})
		}
	}
	return v.list("Flaky asks", items)
}

// Undecided says why each undecided ask is so, once for each reason.
func (v View) Undecided() Section {
	var reasons []string
	asks := map[string][]string{}
	for _, a := range v.Asks {
		if a.Verdict == scoring.Undecided {
			reason := cmp.Or(Cause(Worst(a)), v.Stopped, "too few samples")
			if asks[reason] == nil {
				reasons = append(reasons, reason)
			}
			asks[reason] = append(asks[reason], AskName(a.Kind, a.ID))
		}
	}
	var items []Item
	for _, reason := range reasons {
		items = append(items, Item{Count(len(asks[reason]), "ask"), fmt.Sprintf("%s (%s)", reason, Names(asks[reason], 4))})
	}
	return v.list("Undecided", items)
}

// Worst returns the failure that best explains an ask's verdict, or an empty one.
func Worst(a result.Ask) result.Failure {
	if len(a.Failures) == 0 {
		return result.Failure{}
	}
	return slices.MinFunc(a.Failures, worse)
}

// Cause says why a trial failed, or which fault it met.
func Cause(f result.Failure) string { return join(": ", string(f.Cause), f.Reason) }

// AskCards has a card for each scene in which an ask failed, the worst first, or else one for the ask alone.
func AskCards(a result.Ask, limit int) []Card {
	failures := slices.SortedStableFunc(slices.Values(a.Failures), worse)
	if len(failures) == 0 {
		return []Card{askCard(a, result.Failure{})}
	}
	failures, _ = first(failures, limit)
	return each(failures, func(f result.Failure) Card { return askCard(a, f) })
}

func worse(a, b result.Failure) int { return Rank(a.Verdict) - Rank(b.Verdict) }

func askCard(a result.Ask, f result.Failure) Card {
	c, where := failureCard(a.Text, a.Wants, f), a.Position
	c.Verdict, c.Title, c.Aside = a.Verdict, AskName(a.Kind, a.ID), join(", ", Passed(a.Tally), where.String())
	if len(a.Failures) > 0 && f.Tally != a.Tally {
		c.Aside = join(", ", Passed(f.Tally)+" in this scene", where.String())
	}
	return c
}

// CaseCard shows how both sides did on a baseline's case.
func CaseCard(x result.Case) Card {
	c := failureCard(x.Text, x.Wants, *cmp.Or(x.Failure, &result.Failure{}))
	c.Title = strings.Join([]string{x.Baseline, x.Set, x.ID}, "/")
	c.Aside = fmt.Sprintf("Thinky %d/%d, baseline %d/%d", x.Thinky.Passed, x.Thinky.Samples, x.Other.Passed, x.Other.Samples)
	return c
}

func failureCard(ask, wants string, f result.Failure) Card {
	called := strings.Join(f.Called, ", ")
	if called == "" && f.Cause != "" {
		called = "no contributed tool"
	}
	fields := []Item{{"ask", ask}, {"scene", f.Scene}, {"wants", wants}, {"called", called}, {"cause", Cause(f)}}
	return Card{
		Fields: slices.DeleteFunc(fields, func(i Item) bool { return i.Text == "" }),
		Wanted: f.Wanted, Instead: f.Instead, Trial: f.Trial,
	}
}

// Failures has a card for each failed ask that Confused does not explain in full.
func (v View) Failures() Section {
	confused := map[string]bool{}
	for _, c := range v.Confusions {
		confused[c.Kind+"/"+c.ID+"/"+c.TakenBy] = v.Command != "run"
	}
	s := Section{Title: "Failures"}
	for _, failing := range v.failedByTurns() {
		a := *failing
		failed := len(a.Failures)
		a.Failures = slices.DeleteFunc(slices.Clone(a.Failures), func(f result.Failure) bool {
			return f.Verdict != scoring.Fail || f.Instead != nil && confused[a.Kind+"/"+a.ID+"/"+f.Instead.Tool]
		})
		switch {
		case failed > 0 && len(a.Failures) == 0:
		case len(s.Cards) == v.MaxCards:
			s.Omitted++
		default:
			c := askCard(a, Worst(a))
			if others := len(a.Failures) - 1; others > 0 {
				c.Fields = append(c.Fields, Item{"also", "fails in " + Count(others, "other scene")})
			}
			s.Cards = append(s.Cards, c)
		}
	}
	return s
}

// failedByTurns lists every kind's first failed ask, then every kind's second, so that one kind cannot fill the room for cards.
func (v View) failedByTurns() []*result.Ask {
	var failed []*result.Ask
	seen, place := map[string]int{}, map[*result.Ask]int{}
	for i := range v.Asks {
		if a := &v.Asks[i]; a.Verdict == scoring.Fail {
			failed, place[a] = append(failed, a), seen[a.Kind]
			seen[a.Kind]++
		}
	}
	if len(failed) > v.MaxCards {
		slices.SortStableFunc(failed, func(a, b *result.Ask) int { return place[a] - place[b] })
	}
	return failed
}

// LostCases has a card for each case that the baseline wins in a set that did not pass.
func (v View) LostCases() Section {
	passed := map[[2]string]bool{}
	for _, c := range v.Comparisons {
		if c.Set != nil {
			passed[[2]string{c.Baseline, *c.Set}] = c.Verdict == scoring.Pass
		}
	}
	var cards []Card
	for _, c := range v.Cases {
		if c.Lost && !passed[[2]string{c.Baseline, c.Set}] {
			cards = append(cards, CaseCard(c))
		}
	}
	v.MaxCards = (v.MaxCards + 1) / 2
	return v.cards("Cases that the baseline wins", cards)
}
