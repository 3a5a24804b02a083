package gate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const oldPrompt = "You are the old one."

// metered gives every reply the same time, and makes the baseline's dearer, so that only tool choice can fail a comparison.
type metered struct{ model.Model }

func (m metered) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	reply, err := m.Model.Complete(ctx, req)
	if err == nil {
		reply.Usage, reply.Timing.FirstWord = &model.Usage{Input: 100, Output: 10}, new(time.Second)
		if strings.HasPrefix(req.System, oldPrompt) {
			reply.Usage.Input = 200
		}
	}
	return reply, err
}

func (w *world) meteredGate() *result.Result {
	in := w.input()
	e, _ := in.Find("")
	e.Model = metered{w.model}
	return w.run(gate.Release(in, false))
}

// matchedWorld has three kinds that have passed. The first has matched a baseline that picks just as well, on a set of 20 cases.
// With more, it has a second set of so many.
func matchedWorld(t *testing.T, seed, more int) world {
	w := newWorld(t, 3, uint64(seed))
	const tool = "alarm_read_chart"
	b := &workspace.Baseline{
		Name: "old", Kinds: workspace.Names{"alarm"}, Prompt: oldPrompt, Sets: map[string][]*workspace.Ask{},
		Tools: []workspace.BaselineTool{{Name: tool, InputSchema: workspace.JSON(workspace.EmptySchema), CountsAs: workspace.Names{tool}}},
	}
	for day := 100; day < 120+more; day++ {
		set := map[bool]string{true: "charts", false: "more"}[day < 120]
		b.Sets[set] = append(b.Sets[set], &workspace.Ask{ID: fmt.Sprint(day), Text: testspace.ShowMe("alarm", "chart", day), MustPick: workspace.Picks(tool)})
	}
	w.ws.Baselines = []*workspace.Baseline{b}
	for fresh := w; w.meteredGate().Verdict != scoring.Pass; {
		w = fresh
	}
	return w
}

// Each edit is to a neighbour, and too small to change the baseline's cost. With -worlds it prints the rates for docs/statistics.md.
func TestANeighboursEditAndABaselinesCases(t *testing.T) {
	t.Parallel()
	quirks := map[string]testspace.Quirk{
		"harmless":                    {},
		"takes 30% of half the cases": {Asks: "alarm chart for day 10", Taker: "boiler_read_notes", Takes: 0.3},
		"takes one case":              {Asks: "alarm chart for day 107", Taker: "boiler_read_notes", Takes: 1},
	}
	n, right := max(*worlds, 4), map[string]int{}
	for seed := *first; seed < *first+n; seed++ {
		base := matchedWorld(t, seed, 80*(seed%2))
		for name, q := range quirks {
			w := base
			w.describe(1, 1, q)
			res := w.meteredGate()
			if q.Taker == "" && res.Verdict == scoring.Pass || q.Taker != "" && verdictOf(res, "boiler") == scoring.Fail && verdictOf(res, "alarm") == scoring.Skipped {
				right[name]++
			} else {
				t.Logf("world %d, %s: %s %q", seed, name, res.Verdict, reasons(res))
			}
		}
	}
	for name := range quirks {
		if t.Logf("%s: right in %d of %d", name, right[name], n); right[name] < n-max(1, n/10) {
			t.Errorf("%s misses its target", name)
		}
	}
}
