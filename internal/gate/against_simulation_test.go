package gate_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// against compares the world with an earlier copy of its workspace.
func (w *world) against(ref workspace.Workspace) *result.Result {
	return w.run(gate.Against(w.input(), gate.Ref{Name: "HEAD", Workspace: &ref}))
}

// An edit is one row of the table for compare in docs/statistics.md. It is made to the i-th kind of a world.
type edit struct {
	name    string
	before  func(w *world, i int) // what the ref has too; may be nil
	make    func(w *world, i int)
	harmful bool    // the i-th kind must fail, and no other; otherwise the run must pass
	least   float64 // the share of worlds in which it must
	every   int     // it is played in one world of so many, since it takes long
}

func asksAt(tool int, noun string, rate float64) func(*world, int) {
	return func(w *world, i int) {
		w.describe(i, tool, testspace.Quirk{Asks: w.asksOf(i, noun), Rate: testspace.At(rate)})
	}
}

func reword(w *world, i int) { w.describe(i, i%3, testspace.Quirk{}) }

var edits = []edit{
	{"One description changes, harmlessly", nil, reword, false, 0.95, 1},
	{"The same, where two asks pass 40% on both sides", asksAt(2, "totals", 0.4), reword, false, 0.95, 1},
	{"The posture changes, harmlessly", nil, func(w *world, _ int) { w.ws.Platform.Assistant.Posture += " Be kind." }, false, 0.95, 10},
	{"A tool with two asks falls from 98% to 70%", asksAt(2, "totals", 0.98), asksAt(2, "totals", 0.7), true, 0.90, 1},
	{"A new guide costs its kind 10 points", nil, func(w *world, i int) {
		w.edit(i, func(k *workspace.Kind) {
			k.Contribution.Guide += w.model.Mark(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: lessTen})
		})
	}, true, 0.95, 1},
	{"A new posture costs one kind 10 points", nil, func(w *world, i int) {
		w.ws.Platform.Assistant.Posture += w.model.Mark(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: lessTen})
	}, true, 0.95, 10},
	{"One ask falls to 10%", nil, asksAt(0, "chart for day 3", 0.1), true, 0.95, 1},
	{"A changed kind takes 30% of the eight asks of another's tool", nil, func(w *world, i int) {
		w.describe(i, 1, testspace.Quirk{Asks: w.asksOf((i+7)%len(w.ws.Kinds), "chart"), Taker: w.name(i) + "_read_notes", Takes: 0.3})
	}, true, 0.85, 1},
}

// try makes the edit in a new world, and reports whether the comparison then did what it should.
func (e edit) try(t *testing.T, platform workspace.PlatformName, kinds, seed int) (bool, *result.Result) {
	w, i := newWorld(t, kinds, uint64(seed)), seed%kinds
	if w.ws.Platform.Name = platform; e.before != nil {
		e.before(&w, i)
	}
	ref := w.ws
	e.make(&w, i)
	res := w.against(ref)
	if !e.harmful {
		return green(res)
	}
	return !slices.ContainsFunc(res.Kinds, func(k result.Kind) bool { return (k.Verdict == scoring.Fail) != (k.Kind == w.name(i)) }), res
}

var platforms = []workspace.PlatformName{workspace.OpenX, workspace.Plain}

// So few worlds cannot show a rate, so this allows one wrong verdict in each row. TestAgainstTable measures the rates.
func TestEditsAgainstARefInAFewWorlds(t *testing.T) {
	t.Parallel()
	for _, e := range edits {
		var wrong []string
		for seed := range 4 {
			if right, res := e.try(t, platforms[seed%2], 6, seed); !right {
				wrong = append(wrong, res.Answer)
			}
		}
		if len(wrong) > 1 {
			t.Errorf("%s: %q", e.name, wrong)
		}
	}
}

func TestAgainstTable(t *testing.T) {
	if *worlds == 0 {
		t.Skip("give -worlds to print the table")
	}
	for _, e := range edits {
		if !regexp.MustCompile(*rows).MatchString(e.name) {
			continue
		}
		line, n := "| "+e.name, max(*worlds/e.every, 1)
		for _, platform := range platforms {
			rights, calls := 0, 0
			for seed := *first; seed < *first+n; seed++ {
				right, res := e.try(t, platform, kinds, seed)
				if calls += res.Calls; right {
					rights++
				} else {
					t.Logf("%s, on %s with seed %d: %s %q", e.name, platform, seed, res.Verdict, res.Kinds[seed%kinds].Reasons)
				}
			}
			line += fmt.Sprintf(" | %d of %d | %d", rights, n, calls/n)
			if float64(rights) < e.least*float64(n) {
				t.Errorf("%s misses its target on %s", e.name, platform)
			}
		}
		fmt.Println(line, "|")
	}
}
