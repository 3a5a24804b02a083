package gate_test

import (
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var (
	worlds = flag.Int("worlds", 0, "simulate this many worlds for the table in docs/statistics.md")
	first  = flag.Int("first", 0, "the seed of the first of those worlds")
	rows   = flag.String("rows", "", "simulate only the rows whose names match this pattern")
)

const kinds = 25

// A scenario is one row of the table. It starts from a world in which every kind has just passed its first gate.
type scenario struct {
	name  string
	times float64 // how often it is played in one world, each time on another kind; a long one is played in some worlds only
	// play changes the i-th kind, and reports whether the run then did what it should.
	play  func(w *world, i int) (right bool, res *result.Result)
	least float64 // the share of worlds in which it must
	calls float64 // the most that it may take on average; 0 for no bound
}

func green(res *result.Result) (bool, *result.Result) { return res.Verdict == scoring.Pass, res }

// fails runs the gate, and reports whether the i-th kind fails it, and no other does.
func (w *world) fails(i int) (bool, *result.Result) {
	res := w.gate()
	return !slices.ContainsFunc(res.Kinds, func(k result.Kind) bool { return (k.Verdict == scoring.Fail) != (k.Kind == w.name(i)) }), res
}

func (w *world) name(i int) string { return w.ws.Kinds[i].Name }

// asksOf is the text that the asks of the i-th kind hold, or with a noun those of one of its tools.
func (w *world) asksOf(i int, noun string) string { return "the " + w.name(i) + " " + noun }

func lessTen(usual float64) float64 { return usual - 0.10 }

// steady has some asks pass 98% of the time, and lets the history learn that in a gate.
func (w *world) steady(i, tool int, asks string) {
	w.describe(i, tool, testspace.Quirk{Asks: asks, Rate: testspace.At(0.98)})
	w.forced(w.name(i))
}

var scenarios = []scenario{
	{"One description changes, harmlessly: green", 1, func(w *world, i int) (bool, *result.Result) {
		w.describe(i, i%3, testspace.Quirk{})
		return green(w.gate())
	}, 0.95, 3000},
	{"The posture changes, harmlessly: green", 0.25, func(w *world, _ int) (bool, *result.Result) {
		w.ws.Platform.Assistant.Posture += " Be kind."
		return green(w.gate())
	}, 0.95, 0},
	{"A quiet night: green", 1, func(w *world, _ int) (bool, *result.Result) { return green(w.night()) }, 0.95, 0},
	{"A changed tool with two asks falls from 98% to 70%: fails", 1, toolFalls(2, "totals"), 0.90, 0},
	{"A changed tool with eight asks does so: fails", 1, toolFalls(0, "chart"), 0.90, 0},
	{"A new guide takes a tool with two asks from 98% to 70%: fails", 1, func(w *world, i int) (bool, *result.Result) {
		w.steady(i, 2, w.asksOf(i, "totals"))
		w.edit(i, func(k *workspace.Kind) {
			k.Contribution.Guide += w.model.Mark(testspace.Quirk{Asks: w.asksOf(i, "totals"), Rate: testspace.At(0.7)})
		})
		return w.fails(i)
	}, 0.90, 0},
	{"A new Version costs its kind 10 points: fails", 1, func(w *world, i int) (bool, *result.Result) {
		w.edit(i, func(k *workspace.Kind) {
			k.Contribution.Guide += w.model.Mark(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: lessTen})
		})
		return w.fails(i)
	}, 0.95, 0},
	{"A new posture costs one kind 10 points: fails", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.ws.Platform.Assistant.Posture += w.model.Mark(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: lessTen})
		res := w.gate()
		return verdictOf(res, w.name(i)) == scoring.Fail, res
	}, 0.95, 0},
	{"A change drops one ask to 10%: fails", 1, func(w *world, i int) (bool, *result.Result) {
		w.describe(i, 0, testspace.Quirk{Asks: w.asksOf(i, "chart for day 3"), Rate: testspace.At(0.1)})
		return w.fails(i)
	}, 0.95, 0},
	{"A new kind's asks all pass 70%: fails", 1, func(w *world, i int) (bool, *result.Result) {
		w.model.Drift(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: testspace.At(0.7)})
		w.forget(w.name(i))
		return w.fails(i)
	}, 0.95, 0},
	{"A changed kind takes 30% of another tool's eight asks: it fails, and the victim does not", 1, func(w *world, i int) (bool, *result.Result) {
		w.describe(i, 1, testspace.Quirk{Asks: w.asksOf((i+7)%kinds, "chart"), Taker: w.name(i) + "_read_notes", Takes: 0.3})
		return w.fails(i)
	}, 0.85, 0},
	{"The same, but it only distracts from those asks", 1, func(w *world, i int) (bool, *result.Result) {
		w.describe(i, 1, testspace.Quirk{Asks: w.asksOf((i+7)%kinds, "chart"), Rate: func(usual float64) float64 { return 0.7 * usual }})
		return w.fails(i)
	}, 0.85, 0},
	{"Two changed kinds take one ask, and one hides the other: both fail", 0.5, func(w *world, i int) (bool, *result.Result) {
		for _, thief := range []int{i, (i + 1) % kinds} {
			w.describe(thief, 1, testspace.Quirk{Asks: w.asksOf((i+7)%kinds, "chart for day 3"), Taker: w.name(thief) + "_read_notes", Takes: 1})
		}
		res := w.gate()
		return verdictOf(res, w.name(i)) == scoring.Fail && verdictOf(res, w.name((i+1)%kinds)) == scoring.Fail, res
	}, 0.95, 0},
	{"An unchanged kind drifts to 70%, and another changes: the first fails", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.model.Drift(testspace.Quirk{Asks: w.asksOf(i, ""), Rate: testspace.At(0.7)})
		w.describe((i+7)%kinds, 0, testspace.Quirk{})
		return w.fails(i)
	}, 0.80, 0},
	{"Eight asks at 98% have a floor of 90%, and another kind changes harmlessly: green", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.edit(i, func(k *workspace.Kind) {
			for _, ask := range k.Asks {
				if ask.Wants(k.Name + "_read_chart") {
					ask.MinPassRate = 0.9
				}
			}
		})
		w.steady(i, 0, w.asksOf(i, "chart"))
		w.describe((i+1)%kinds, 0, testspace.Quirk{})
		return green(w.gate())
	}, 0.95, 0},
	{"A theft fails the gate, and is undone: green", 1, func(w *world, i int) (bool, *result.Result) {
		before := w.ws
		w.describe(i, 1, testspace.Quirk{Asks: w.asksOf((i+7)%kinds, "chart"), Taker: w.name(i) + "_read_notes", Takes: 0.8})
		w.gate()
		w.ws = before
		return green(w.gate())
	}, 0.95, 0},
	{"A changed kind takes 80% of an ask, and that is waived: green", 1, func(w *world, i int) (bool, *result.Result) {
		victim, taker := (i+7)%kinds, w.name(i)+"_read_notes"
		w.ws.Release.Waive = []workspace.Waiver{{Ask: w.name(victim) + "/chart-3", TakenBy: taker}}
		w.describe(i, 1, testspace.Quirk{Asks: w.asksOf(victim, "chart for day 3"), Taker: taker, Takes: 0.8})
		return green(w.gate())
	}, 0.95, 0},
	{"A tool is renamed, harmlessly: green", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.rename(i, i%3)
		return green(w.gate())
	}, 0.95, 0},
	{"A renamed tool with two asks falls from 98% to 70%: fails", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.steady(i, 2, w.asksOf(i, "totals"))
		w.describe(i, 2, testspace.Quirk{Asks: w.asksOf(i, "totals"), Rate: testspace.At(0.7)})
		w.rename(i, 2)
		return w.fails(i)
	}, 0.90, 0},
	{"One ask drifts to 20%: that night is red", 0.5, func(w *world, i int) (bool, *result.Result) {
		w.model.Drift(testspace.Quirk{Asks: w.asksOf(i, "chart for day 3"), Rate: testspace.At(0.2)})
		res := w.night()
		return verdictOf(res, w.name(i)) == scoring.Fail, res
	}, 0.95, 0},
	{"An ask at 30% has failed once: ten more gates, with edits to tags, prices and wording, are all red", 1, fishes, 0.98, 0},
	{"A tag, an id, a price and a margin change, and an ask is deleted: green with no call", 1, func(w *world, i int) (bool, *result.Result) {
		w.edit(i, func(k *workspace.Kind) {
			k.Asks[0].Tags, k.Asks[1].ID = workspace.Names{"smoke"}, "renamed"
			k.Asks = slices.Delete(k.Asks, 2, 3)
		})
		w.price(15)
		w.ws.Release.Margins.Choice = 0.04
		res := w.gate()
		return res.Verdict == scoring.Pass && res.Calls == 0, res
	}, 1, 0},
	{"One ask is added: green", 5, func(w *world, i int) (bool, *result.Result) {
		w.edit(i, func(k *workspace.Kind) {
			k.Asks = append(k.Asks, &workspace.Ask{ID: "new", Text: testspace.ShowMe(k.Name, "notes", 99), MustPick: workspace.Picks(k.Name + "_read_notes")})
		})
		return green(w.gate())
	}, 0.95, 40},
}

func toolFalls(tool int, noun string) func(*world, int) (bool, *result.Result) {
	return func(w *world, i int) (bool, *result.Result) {
		w.steady(i, tool, w.asksOf(i, noun))
		w.describe(i, tool, testspace.Quirk{Asks: w.asksOf(i, noun), Rate: testspace.At(0.7)})
		return w.fails(i)
	}
}

// fishes has a weak ask fail, and then tries ten times to get its kind through.
func fishes(w *world, i int) (right bool, res *result.Result) {
	w.model.Drift(testspace.Quirk{Asks: w.asksOf(i, "chart for day 99"), Rate: testspace.At(0.3)})
	w.edit(i, func(k *workspace.Kind) {
		k.Asks = append(k.Asks, &workspace.Ask{ID: "weak", Text: testspace.ShowMe(k.Name, "chart", 99), MustPick: workspace.Picks(k.Name + "_read_chart")})
	})
	for before := *w; w.gate().Verdict != scoring.Fail; {
		*w = before
	}
	for attempt := range 10 {
		w.edit(i, func(k *workspace.Kind) {
			switch weak := k.Asks[len(k.Asks)-1]; attempt % 4 {
			case 0:
				k.Asks[0].Tags = workspace.Names{fmt.Sprint("tag", attempt)}
			case 1:
				w.price(float64(attempt))
			case 2: // as with an id that is derived from the text
				weak.Text, weak.ID = weak.Text+" Please.", weak.ID+"-please"
			default:
				k.Contribution.Tools[0].Description += " It is quick."
			}
		})
		if res = w.gate(); res.Verdict == scoring.Pass {
			return false, res
		}
	}
	return true, res
}

// A row sums up one scenario over many worlds.
type row struct{ worlds, right, calls, mostCalls, screens float64 }

type table struct {
	mu    sync.Mutex
	names []string
	rows  map[string]*row
}

func (t *table) add(name string, right bool, res *result.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows[name] == nil {
		t.names, t.rows[name] = append(t.names, name), &row{}
	}
	r := t.rows[name]
	r.worlds, r.calls, r.screens = r.worlds+1, r.calls+float64(res.Calls), r.screens+float64(res.Coverage.Scenes)
	if r.mostCalls = max(r.mostCalls, float64(res.Calls)); right {
		r.right++
	}
}

const firstGate = "The first gate of 25 kinds: green"

// simulate plays the scenarios that match a pattern in so many worlds.
func simulate(t *testing.T, from, n int, pattern string) *table {
	found := &table{rows: map[string]*row{}}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := from; seed < from+n; seed++ {
		base := newWorld(t, kinds, uint64(seed))
		group.Go(func() error {
			right, res := green(base.gate())
			for found.add(firstGate, right, res); !right; {
				right, _ = green(base.gate())
			}
			for _, s := range scenarios {
				for n := int(float64(seed) * s.times); n < int(float64(seed+1)*s.times) && regexp.MustCompile(pattern).MatchString(s.name); n++ {
					w := base
					right, res := s.play(&w, n%kinds)
					if !right {
						t.Logf("world %d: %s: %s %v", seed, s.name, res.Verdict, reasons(res))
					}
					found.add(s.name, right, res)
					w.model.Drift(testspace.Quirk{})
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	return found
}

func reasons(res *result.Result) (all []string) {
	for _, k := range res.Kinds {
		all = append(all, k.Reasons...)
	}
	return all
}

// callsOfAScreen is what one screening turn takes in this noise: two calls for a must-pick ask that passes, one for a must-not ask, and at times a free one.
const callsOfAScreen = 0.8*(1+0.962+0.038/3) + 0.2*1.038 + 0.15

// So few worlds cannot show a rate, so this allows one wrong verdict and one costly follow-up in each row. TestTable measures the rates.
func TestTheTargetsInAFewWorlds(t *testing.T) {
	t.Parallel()
	found := simulate(t, 0, 4, "")
	for _, s := range append([]scenario{{name: firstGate}}, scenarios...) {
		r := found.rows[s.name]
		if r.right < r.worlds-1 || s.least == 1 && r.right < r.worlds || s.calls > 0 && (r.calls-r.mostCalls)/(r.worlds-1) > 1.5*s.calls {
			t.Errorf("%s: right in %v of %v worlds, with %.0f calls on average", s.name, r.right, r.worlds, r.calls/r.worlds)
		}
		if ratio := r.calls / r.screens / callsOfAScreen; strings.HasPrefix(s.name, "A quiet night") && ratio > 1.3 {
			t.Errorf("a quiet night takes %.2f times the calls of its screens", ratio)
		}
	}
}

func TestAChangeOnAPerfectModel(t *testing.T) {
	t.Parallel()
	w := newWorld(t, kinds, 0)
	w.model.Perfect = true
	w.gate()
	w.describe(3, 0, testspace.Quirk{})
	res := w.gate()
	if t.Log(res.Calls, "calls"); res.Verdict != scoring.Pass || res.Calls > 1700 {
		t.Errorf("%s after %d calls", res.Verdict, res.Calls)
	}
}

// simulateAlone changes the one kind of a workspace. It has no screens, so its history is the shortest that there can be.
func simulateAlone(t *testing.T, found *table, seed uint64) {
	base := newWorld(t, 1, seed)
	base.forced("alarm")
	harmless, harmful := base, base
	harmless.describe(0, 0, testspace.Quirk{})
	right, res := green(harmless.gate())
	found.add("A kind that is alone changes, harmlessly: green", right, res)
	harmful.describe(0, 0, testspace.Quirk{Rate: lessTen})
	right, res = harmful.fails(0)
	found.add("A kind that is alone loses 10 points: fails", right, res)
	quiet, drifted := base, base
	right, res = green(quiet.night())
	found.add("A kind that is alone has a quiet night: green", right, res)
	drifted.model.Drift(testspace.Quirk{Rate: testspace.At(0.75)})
	res = drifted.night()
	found.add("A kind that is alone drifts to 75%: that night is red", res.Verdict == scoring.Fail, res)
}

func TestTable(t *testing.T) {
	if *worlds == 0 {
		t.Skip("give -worlds to print the table")
	}
	found := &table{rows: map[string]*row{}}
	if slices.ContainsFunc(scenarios, func(s scenario) bool { return regexp.MustCompile(*rows).MatchString(s.name) }) {
		found = simulate(t, *first, *worlds, *rows)
	}
	const largeNight = "A quiet night of 100 kinds, with no history: green"
	for seed := *first; seed < *first+*worlds/4 && regexp.MustCompile(*rows).MatchString(largeNight); seed++ {
		w := newWorld(t, 100, uint64(seed))
		right, res := green(w.night())
		found.add(largeNight, right, res)
	}
	for seed := *first; seed < *first+*worlds && regexp.MustCompile(*rows).MatchString("A kind that is alone"); seed++ {
		simulateAlone(t, found, uint64(seed))
	}
	fmt.Println("| What happens, and what should follow | It did | Of | Mean calls |\n|---|---|---|---|")
	for _, name := range found.names {
		r := found.rows[name]
		calls := fmt.Sprintf("%.0f", r.calls/r.worlds)
		if strings.HasPrefix(name, "A quiet night") {
			calls += fmt.Sprintf(", or %.2f times its screens", r.calls/r.screens/callsOfAScreen)
		}
		fmt.Printf("| %s | %.1f%% | %v | %s |\n", name, 100*r.right/r.worlds, r.worlds, calls)
	}
	for _, s := range scenarios {
		if r := found.rows[s.name]; r != nil && (r.right < s.least*r.worlds || s.calls > 0 && r.calls > s.calls*r.worlds) {
			t.Errorf("%s misses its target", s.name)
		}
	}
}
