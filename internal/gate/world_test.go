package gate_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/model"

	"github.com/thinkyeval/thinkyeval/internal/gate"
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/trial"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A world is a workspace, its history and a noisy model, all in memory. Every run
// goes through the real plan, engine, runner and scoring. A copy of a world is a branch of it.
type world struct {
	ws      workspace.Workspace
	events  []versions.Event
	history versions.History
	model   *testspace.Noisy
	other   model.Model // plays in its place, if set
	runs    int
}

var spaces sync.Map // of each number of kinds

func newWorld(t testing.TB, kinds int, seed uint64) world {
	t.Helper()
	ws, ok := spaces.Load(kinds)
	if !ok {
		dir := t.TempDir()
		must(t, testspace.NewNoisy(kinds, "http://model.invalid").Write(dir))
		loaded, err := workspace.Load(t.Context(), dir)
		must(t, err)
		ws, _ = spaces.LoadOrStore(kinds, loaded)
	}
	return world{ws: *ws.(*workspace.Workspace), model: testspace.NewModel(seed)}
}

var must = testkit.Must

// edit changes a copy of the i-th kind, and leaves other branches as they are.
func (w *world) edit(i int, change func(*workspace.Kind)) {
	k := *w.ws.Kinds[i]
	k.Contribution.Tools, k.Asks = slices.Clone(k.Contribution.Tools), slices.Clone(k.Asks)
	for n, ask := range k.Asks {
		k.Asks[n] = new(*ask)
	}
	change(&k)
	k.Version = k.Contribution.Version()
	w.ws.Kinds = slices.Clone(w.ws.Kinds)
	w.ws.Kinds[i] = &k
}

// describe adds a sentence with a quirk to the description of one of the i-th kind's tools.
func (w *world) describe(i, tool int, q testspace.Quirk) {
	w.edit(i, func(k *workspace.Kind) { k.Contribution.Tools[tool].Description += w.model.Mark(q) })
}

// rename gives one of the i-th kind's tools another name, in its asks and on the review list too.
func (w *world) rename(i, tool int) {
	w.edit(i, func(k *workspace.Kind) {
		t := &k.Contribution.Tools[tool]
		for n, ask := range k.Asks {
			k.Asks[n] = workspace.Renaming{t.Name: t.Name + testspace.Renamed}.Renamed(ask)
		}
		t.Name += testspace.Renamed
		w.ws.Platform.ReviewList = maps.Clone(w.ws.Platform.ReviewList)
		w.ws.Platform.ReviewList[t.Name] = t.Effect
	})
}

func (w *world) price(input float64) {
	m := w.ws.Platform.Models["main"]
	m.Price = &workspace.Price{Input: input, Output: input}
	w.ws.Platform.Models = map[string]workspace.Model{"main": m}
}

func (w *world) input() gate.Input {
	e := &endpoint.Endpoint{Name: "main", Config: w.ws.Platform.Models["main"], Model: cmp.Or[model.Model](w.other, w.model)}
	return gate.Input{Workspace: &w.ws, Model: "main", Find: func(string) (*endpoint.Endpoint, error) { return e, nil }, History: w.history}
}

func (w *world) gate() *result.Result { return w.run(gate.Release(w.input(), false)) }

func (w *world) night() *result.Result { return w.run(gate.Night(w.input(), gate.Nightly{})) }

func (w *world) run(p *gate.Plan, err error) *result.Result {
	if err != nil {
		panic(err)
	}
	id, r := w.nextRun(), runner.New(runner.Options{Concurrency: 1})
	d := p.Decide(id, trial.Engine{Sampler: trial.NewSampler(r, nil, id), Concurrency: 1}.Do(context.Background(), p.Work), nil)
	w.record(d.Events)
	res := d.Describe(func(...string) string { return "" })
	res.Calls, _ = r.Spent()
	return res
}

func (w *world) nextRun() string {
	w.runs++
	return fmt.Sprint("run-", w.runs)
}

func (w *world) record(events []versions.Event) {
	for i := range events {
		events[i].At = time.Unix(int64(w.runs), int64(i))
	}
	w.events, w.history = slices.Concat(w.events, events), w.history.With(events...)
}

func verdictOf(res *result.Result, kind string) scoring.Verdict {
	return res.Kinds[slices.IndexFunc(res.Kinds, func(k result.Kind) bool { return k.Kind == kind })].Verdict
}

// forced gates one kind with --force until it passes.
func (w *world) forced(kind string) {
	for verdict := scoring.Fail; verdict != scoring.Pass; {
		in := w.input()
		in.Select = []string{kind}
		verdict = w.run(gate.Release(in, true)).Verdict
	}
}

// forget makes a kind a newcomer: the history is built anew, with the other kinds' events alone and none of their meetings with it.
func (w *world) forget(kind string) {
	events := slices.DeleteFunc(slices.Clone(w.events), func(e versions.Event) bool { return e.Kind == kind })
	w.events, w.history = events, versions.History{}.With(events...)
	w.describe(slices.IndexFunc(w.ws.Kinds, func(k *workspace.Kind) bool { return k.Name == kind }), 0, testspace.Quirk{})
}
