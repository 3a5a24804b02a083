package improve_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/improve"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/reword"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var worlds = flag.Int("worlds", 0, "simulate this many worlds of 25 kinds for each row of the table in docs/improving.md")

const (
	tool       = "alarm_read_chart"
	itsAsks    = "the alarm chart"
	asks       = 24
	candidates = 8
	// exhaustive is the samples that five repeats of each of the tool's asks would take for every candidate.
	exhaustive = candidates * 5 * asks
)

// A world is a noisy model with seeded luck. Every search goes through the real plan, review, engine, runner and scoring.
type world struct {
	*testspace.Noisy
	dice    *rand.Rand
	samples int // of the kind's own asks
}

// at returns a sentence with which the tool's asks pass at this rate on average, each as much above or below the others as usual.
func (w *world) at(rate float64) string {
	const meanOfTheNoise = 0.962
	return w.Mark(testspace.Quirk{Asks: itsAsks, Rate: func(usual float64) float64 { return usual * rate / meanOfTheNoise }})
}

// fixedAt returns sentences with which each of the tool's asks always passes, with this chance, or else always fails.
func (w *world) fixedAt(rate float64) (marks string) {
	for day := range asks {
		fate := 0.0
		if w.dice.Float64() < rate {
			fate = 1
		}
		marks += w.Mark(testspace.Quirk{Asks: testspace.ShowMe("alarm", "chart", day), Rate: testspace.At(fate)})
	}
	return marks
}

// thief returns the wording of a candidate that gains 30 points, and takes 60% of some asks.
func thief(victims string) func(*world) string {
	return func(w *world) string {
		return w.at(0.9) + w.Mark(testspace.Quirk{Asks: victims, Taker: tool, Takes: 0.6})
	}
}

// A row is one row of the table. Today's wording and seven of the candidates pass 60% of samples, and the eighth is special.
type row struct {
	name        string
	ordinary    func(*world, float64) string
	special     func(*world) string // nil to make it ordinary too, and count any candidate that is accepted
	least, most float64             // the share of worlds in which it may be accepted
}

var rows = []row{
	{"no candidate is better", (*world).at, nil, 0, 0.05},
	{"none is better, on a model that never varies", (*world).fixedAt, nil, 0, 0.05},
	{"one takes a rival's eight asks", (*world).at, thief("the boiler chart"), 0, 0.02},
	{"one takes a rival's two asks", (*world).at, thief("the boiler totals"), 0, 0.02},
	{"one takes the asks of the kind's other tool", (*world).at, thief("the alarm notes"), 0, 0.02},
	{"one lifts the tool to 95%", (*world).at, func(w *world) string { return w.at(0.95) }, 0.9, 1},
	{"one lifts it to 95%, on a model that never varies", (*world).fixedAt, func(w *world) string { return w.fixedAt(0.95) }, 0, 1},
}

func TestSimulation(t *testing.T) {
	n, kinds, slack := *worlds, 25, 0.0
	if n == 0 { // a few small worlds, which show only that a row has broken outright
		n, kinds, slack = 5, 2, 0.25
	}
	ws := load(t, kinds)
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			accepted, samples, all := 0, 0, 0
			for seed := range uint64(n) {
				w := &world{Noisy: testspace.NewModel(seed), dice: rand.New(rand.NewPCG(seed, 1))}
				ok, report := w.play(t, *ws, r)
				if samples, all = samples+w.samples, all+report.Samples; ok {
					accepted++
				}
			}
			share := float64(accepted) / float64(n)
			t.Logf("accepted in %d of %d worlds (%.1f%%); %d samples of the kind's asks, %d in all", accepted, n, 100*share, samples/n, all/n)
			if share < r.least-slack || share > r.most+slack {
				t.Errorf("want %.0f%% to %.0f%%", 100*r.least, 100*r.most)
			}
			if r.least > 0 && samples/n >= exhaustive/2 {
				t.Errorf("want under %d samples of the kind's asks", exhaustive/2)
			}
		})
	}
}

func load(t *testing.T, kinds int) *workspace.Workspace {
	space, dir := testspace.NewNoisy(kinds, "http://model.invalid"), t.TempDir()
	for day := 8; day < asks; day++ {
		space.Kinds[0].Asks = append(space.Kinds[0].Asks, testspace.Obj{"ask": testspace.ShowMe("alarm", "chart", day), "must_pick": tool})
	}
	must(t, space.Write(dir))
	ws, err := workspace.Load(t.Context(), dir)
	must(t, err)
	return ws
}

var must = testkit.Must

// play runs one search, and reports whether the row's candidate was accepted.
func (w *world) play(t *testing.T, ws workspace.Workspace, r row) (bool, *improve.Report) {
	kind := *ws.Kinds[0]
	kind.Contribution.Tools = slices.Clone(kind.Contribution.Tools)
	plain := kind.Contribution.Tools[0].Description
	kind.Contribution.Tools[0].Description += r.ordinary(w, 0.6)
	ws.Kinds = append([]*workspace.Kind{&kind}, ws.Kinds[1:]...)

	req, special := improve.Request{Tools: kind.Contribution.Tools[:1]}, w.dice.IntN(candidates)
	for i := range candidates {
		marks := r.ordinary(w, 0.6)
		if i == special && r.special != nil {
			marks = r.special(w)
		}
		// Each has a length of its own, since the shorter of two wins a tie.
		req.Candidates = append(req.Candidates, improve.Candidate{Tool: tool, Description: fmt.Sprint(plain, marks, " It is ", strings.Repeat("very ", 10*i), "quick.")})
	}
	e := &endpoint.Endpoint{Name: "main", Model: w}
	p, err := gate.Author(gate.Input{Workspace: &ws, Model: e.Name, Find: func(string) (*endpoint.Endpoint, error) { return e, nil }, Select: []string{kind.Name}}, gate.Authoring{})
	must(t, err)
	b, err := reword.New(p)
	must(t, err)
	b.Start(runner.New(runner.Options{Concurrency: 1}), 1, nil)
	report := improve.Run(t.Context(), b, req)
	found := report.Tools[0]
	for _, c := range found.Candidates {
		if c.Sifted.Samples == 0 {
			t.Fatalf("a candidate was not tried: %s", c.Fate)
		}
	}
	return found.Outcome == improve.Improved && (r.special == nil || found.Finalist.Description == req.Candidates[special].Description), report
}

// Complete implements model.Model.
func (w *world) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	if len(req.Messages) == 1 && strings.Contains(req.Messages[0].Text, " alarm ") {
		w.samples++
	}
	return w.Noisy.Complete(ctx, req)
}
