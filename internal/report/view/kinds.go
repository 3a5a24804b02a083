package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

const shortVersion = 8

// KindTable has a row for each kind, the worst first.
func (v View) KindTable() Section {
	held, replayed := map[string]int{}, map[string]int{}
	for _, a := range v.Asks {
		if Standing(a) != Waived {
			replayed[a.Kind]++
		}
		if a.Verdict == scoring.Pass {
			held[a.Kind]++
		}
	}
	blame := v.blameNotes()
	t := Table{Header: []string{"kind", "Version", "verdict", "asks held", "notes"}, Layout: "llvrl"}
	for _, k := range v.worstKinds() {
		asks := "-"
		if replayed[k.Kind] > 0 {
			asks = fmt.Sprintf("%d/%d", held[k.Kind], replayed[k.Kind])
		}
		version := cmp.Or(k.Version[:min(len(k.Version), shortVersion)], "-")
		t.Rows = append(t.Rows, []string{k.Kind, version, Word(k.Verdict), asks, join("; ", blame[k.Kind], KindNotes(k))})
	}
	if len(t.Rows) <= v.MaxRows {
		return v.table("Kinds", t)
	}
	// There is no room for all, so spend none on those that need no attention.
	t.Rows = slices.DeleteFunc(t.Rows, func(row []string) bool { return row[2] == Word(scoring.Pass) || row[2] == Word(scoring.Skipped) })
	s := v.table("Kinds", t)
	s.Intro, s.Omitted = verdictCounts("kind", kindsByVerdict(v.Result), false)+".", len(v.Kinds)-len(s.Table.Rows)
	return s
}

func (v View) worstKinds() []result.Kind {
	return slices.SortedStableFunc(slices.Values(v.Kinds), func(a, b result.Kind) int { return Rank(a.Verdict) - Rank(b.Verdict) })
}

// blameNotes explains, by kind, why a kind may pass though its asks fail, or fail though they hold.
func (v View) blameNotes() map[string]string {
	notes := map[string]string{}
	note := func(format string, roles func(result.Confusion) (kind, other string)) {
		asks, others := map[string][]string{}, map[string][]string{}
		for _, c := range v.Confusions {
			if c.Blamed != "" && c.Blamed != c.Kind {
				kind, other := roles(c)
				asks[kind], others[kind] = append(asks[kind], AskName(c.Kind, c.ID)), append(others[kind], other)
			}
		}
		for kind := range asks {
			notes[kind] = join("; ", notes[kind], fmt.Sprintf(format, words.Counted(len(distinct(asks[kind])), "ask"), words.List(distinct(others[kind]), 3)))
		}
	}
	note("blamed for %s of %s", func(c result.Confusion) (string, string) { return c.Blamed, c.Kind })
	note("the blame for %s is on %s", func(c result.Confusion) (string, string) { return c.Kind, c.Blamed })
	return notes
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// KindNotes says why a kind ran, what it was held to, and what became of its pass.
func KindNotes(k result.Kind) string {
	notes := []string{k.Why}
	switch {
	case k.Verdict == scoring.Refused:
	case len(ownRefusals(k)) > 0:
		notes = append(notes, "the review refuses it")
	case len(k.Refusals) > 0:
		notes = append(notes, "not on the review list yet")
	case !k.HeldToBaselines:
	case len(k.Baselines) == 0:
		notes = append(notes, "no baseline")
	case k.Verdict != scoring.Skipped && !k.Narrowed:
		notes = append(notes, "against "+words.List(k.Baselines, 3))
	}
	if k.Spared > 0 {
		notes = append(notes, words.Count(k.Spared, "ask passed before and was not played", "asks passed before and were not played"))
	}
	var unasked []string
	for _, t := range k.Tools {
		if t.MustPick == 0 && k.Verdict == scoring.Pass && !k.BeforeGate && !k.Narrowed { // otherwise another section names it
			unasked = append(unasked, t.Name)
		}
	}
	if len(unasked) > 0 {
		notes = append(notes, "no ask for "+words.List(unasked, 3))
	}
	if k.Ledger != "" {
		notes = append(notes, "pass "+k.Ledger)
	}
	if f := k.Floor; f != nil && f.Failed() > 0 {
		notes = append(notes, fmt.Sprintf("held asks pass %s of %s", Share(f.Passed, f.Samples), words.Counted(f.Samples, "sample")))
	}
	return join("; ", notes...)
}

// KindReasons says why a kind did not pass, a sentence each.
func KindReasons(k result.Kind) []string {
	var reasons []string
	if k.Verdict == scoring.Refused {
		reasons = findings("", k.Refusals)
	}
	return append(reasons, k.Reasons...)
}

// Reasons says why each kind that did not pass did not.
func (v View) Reasons() Section {
	var items []Item
	for _, k := range v.worstKinds() {
		items = append(items, v.about(k.Kind, KindReasons(k))...)
		if weakest := each(v.weakest(k), func(a result.Ask) string { return AskName(a.Kind, a.ID) }); len(weakest) > 0 {
			items = append(items, Item{k.Kind, "weakest asks: " + strings.Join(weakest, ", ")})
		}
	}
	return v.list("Why", items)
}

// about labels sentences with their kind. It leaves room for other kinds' sentences.
func (v View) about(kind string, sentences []string) []Item {
	kept, rest := first(sentences, max(v.MaxRows/4, 1))
	var items []Item
	for _, text := range kept {
		items = append(items, Item{kind, text})
	}
	if rest > 0 {
		items = append(items, Item{kind, words.More(rest)})
	}
	return items
}

// Weakened lists the asks removed or weakened since their kind last passed.
func (v View) Weakened() Section {
	var items []Item
	for _, k := range v.Kinds {
		items = append(items, v.about(k.Kind, k.Weakened)...)
	}
	return v.list("Asks removed or weakened since "+cmp.Or(v.Result.Against, "the last pass"), items)
}

// Accepted lists the losses that a forced gate accepted.
func (v View) Accepted() Section {
	var items []Item
	for _, k := range v.Kinds {
		items = append(items, v.about(k.Kind, k.Accepted)...)
	}
	return v.list("Losses accepted with --force", items)
}

// ToGate tells a pack author what stands between each kind and the gate.
func (v View) ToGate() Section {
	var items []Item
	var ready, lines []string
	for _, k := range v.Kinds {
		if !k.BeforeGate {
			continue
		}
		if k.Narrowed {
			k.ToGate = append(slices.Clip(k.ToGate), "try all its asks: thinkyeval run "+k.Kind)
		}
		if len(k.ToGate)+len(k.ReviewList)+len(k.Refusals) == 0 && k.Verdict == scoring.Pass {
			ready = append(ready, k.Kind)
		}
		items = append(items, v.about(k.Kind, slices.Concat(k.ToGate, gaps(k)))...)
		lines = append(lines, k.ReviewList...)
	}
	s := v.list("Before the gate", items)
	if len(ready) > 0 {
		s.Intro = "Ready for thinkyeval gate: " + words.List(ready, 8) + "."
	}
	if lines, rest := first(lines, v.MaxRows); len(lines) > 0 {
		s.Code = []string{"# for the platform to add to thinkyeval.yaml", "review_list:"}
		for _, line := range lines {
			s.Code = append(s.Code, "  "+line)
		}
		s.Omitted += rest
	}
	return s
}

// gaps names the tools that the kind's asks leave untried, unless ToGate has named them.
func gaps(k result.Kind) []string {
	var unpicked, unmissed, sentences []string
	for _, t := range k.Tools {
		said := func(s string) bool { return strings.Contains(s, t.Name) && strings.Contains(s, "must") }
		if t.MustPick == 0 && !slices.ContainsFunc(k.ToGate, said) {
			unpicked = append(unpicked, t.Name)
		}
		if t.NearMisses == 0 {
			unmissed = append(unmissed, t.Name)
		}
	}
	if len(unpicked) > 0 {
		sentences = append(sentences, "no must-pick ask for "+words.List(unpicked, 10))
	}
	if len(unmissed) > 0 {
		sentences = append(sentences, "advice: add a near miss (a must-not ask in the tool's own words) for "+words.List(unmissed, 4))
	}
	return sentences
}
