// Package strength finds out whether a kind's asks would notice harm. It spoils each
// description in a few ways and sees whether any ask falls, as mutation testing does for code.
package strength

import (
	"context"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const command = "strength"

// A Report says which spoils the asks noticed. Its Verdict is the worst of its tools'.
type Report struct {
	reword.Subject
	Verdict scoring.Verdict `json:"verdict"`
	Tools   []Tool          `json:"tools"`
	reword.Spent
}

// A Tool passes if it has an ask that must pick it, and some spoil of its description is noticed.
type Tool struct {
	Tool    string          `json:"tool"`
	Verdict scoring.Verdict `json:"verdict"`
	Asks    int             `json:"asks"` // that must pick it
	Spoils  []Spoiled       `json:"spoils"`
}

// Spoiled is what came of one spoil.
type Spoiled struct {
	Spoil   string  `json:"spoil"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`  // which asks fell, or why that is undecided
	Missing string  `json:"missing,omitempty"` // the sort of ask that would notice it
}

// An Outcome says whether a spoil was noticed.
type Outcome string

// The outcomes.
const (
	Noticed   Outcome = "noticed"
	Unnoticed Outcome = "unnoticed"
	Undecided Outcome = "undecided"
)

// Run tries every spoil of each of these tools of the Bench's kind.
func Run(ctx context.Context, b *reword.Bench, tools []workspace.Tool) *Report {
	r := &Report{Subject: b.Subject(command), Verdict: scoring.Pass}
	s := newSpoiler(b)
	for _, tool := range tools {
		own, _ := asksOf(b, tool)
		t := Tool{Tool: tool.Name, Asks: len(own)}
		for _, spoil := range s.spoils(tool) {
			t.Spoils = append(t.Spoils, try(ctx, b, spoil))
		}
		t.Verdict = t.decide()
		r.Tools, r.Verdict = append(r.Tools, t), scoring.Worst(r.Verdict, t.Verdict)
	}
	if r.Spent = b.Spent(); r.Stopped != "" {
		r.Verdict = scoring.Worst(r.Verdict, scoring.Undecided)
	}
	return r
}

func try(ctx context.Context, b *reword.Bench, s spoil) Spoiled {
	switch harm, err := b.Harm(ctx, b.With(s.tools...), b.Today, s.asks); {
	case err != nil:
		return Spoiled{Spoil: s.name, Outcome: Undecided, Reason: err.Error()}
	case harm.Verdict == scoring.Undecided:
		return Spoiled{Spoil: s.name, Outcome: Undecided, Reason: harm.Reason + ", which is too close to call"}
	case harm.Verdict == scoring.Fail:
		return Spoiled{Spoil: s.name, Outcome: Noticed, Reason: harm.Reason}
	}
	return Spoiled{Spoil: s.name, Outcome: Unnoticed, Missing: s.missing}
}

func (t Tool) decide() scoring.Verdict {
	has := func(o Outcome) bool {
		return slices.ContainsFunc(t.Spoils, func(s Spoiled) bool { return s.Outcome == o })
	}
	switch {
	case t.Asks > 0 && has(Noticed):
		return scoring.Pass
	case t.Asks > 0 && has(Undecided):
		return scoring.Undecided
	}
	return scoring.Fail
}

// Plan says what Run would take if no spoil were noticed. It calls no model.
func Plan(b *reword.Bench, tools []workspace.Tool) *reword.Forecast {
	f, s := b.NewForecast(command), newSpoiler(b)
	for _, tool := range tools {
		spoils := s.spoils(tool)
		for _, spoil := range spoils {
			b.ExpectHarm(f, spoil.asks)
		}
		own, others := asksOf(b, tool)
		f.AddTool(reword.ToolForecast{Tool: tool.Name, Plan: fmt.Sprintf("try %s on its %s and the kind's %d others",
			words.Count(len(spoils), "spoil", "spoils"), words.Count(len(own), "ask", "asks"), len(others))})
	}
	return f
}

// asksOf returns the kind's asks that must pick a tool with no other to choose from, and then its others.
func asksOf(b *reword.Bench, tool workspace.Tool) (own, others []reword.Case) {
	return reword.Partition(b.Own, func(c reword.Case) bool {
		return slices.ContainsFunc(c.MustPick, func(pick workspace.Pick) bool { return slices.Equal(pick.Tools, []string{tool.Name}) })
	})
}
