package report_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/baseline"
	"github.com/thinkyeval/thinkyeval/internal/changes"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/report"
	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func render(t testing.TB, format string, in report.Input) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, format, in); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func spread(median float64) *result.Spread {
	s := &result.Spread{N: 80, Mean: median, P50: median, P95: median * 1.45}
	for i := range 21 {
		s.Quantiles = append(s.Quantiles, median*(0.5+float64(i)/20))
	}
	return s
}

func measures(ms, usd float64) result.Measures {
	return result.Measures{
		TTFWMs: spread(ms), FirstTokenMs: spread(ms / 2), FirstCallMs: spread(ms * 0.6), TurnCostUSD: spread(usd),
		InputTokens: new(200000), OutputTokens: new(9000),
	}
}

func passing(kind, id, text, tool string) result.Ask {
	return result.Ask{
		Kind: kind, ID: id, Text: text, Digest: id, Wants: tool, Verdict: scoring.Pass, Tally: result.Tally{Samples: 4, Passed: 4},
		Position: workspace.Position{File: "evals/" + kind + "/asks.yaml", Line: 7}, TTFWMs: new(410.0),
		Trial: "ok-" + kind + id, Scene: kind + " focused", Rerun: "thinkyeval run " + kind + "/" + id,
		MustPick: []string{tool}, Picked: []result.Picked{{Kind: kind, Tool: tool, Samples: 4}},
	}
}

const greedy = "Reads a query and the state of its last run. Use it whenever the user asks why. Returns the query's text and its rows."

func described(kind, tool, text string) *result.Description {
	return &result.Description{Tool: tool, Text: text, Position: workspace.Position{File: "evals/" + kind + "/contribution.yaml", Line: 12}}
}

// steal makes an ask fail by another kind's tool, and returns the confusion.
func steal(a *result.Ask, taker, tool string) result.Confusion {
	f := result.Failure{
		Trial: "trial-" + a.Kind + a.ID, Scene: a.Kind + " focused, " + taker + " in view", Verdict: scoring.Fail,
		Tally: result.Tally{Samples: 3}, Cause: scoring.WrongTool, Reason: "called " + tool, Called: []string{tool},
		Wanted:  described(a.Kind, a.Wants, "Reads the state of an alarm. Use it to say why an alarm fired. Not for editing it."),
		Instead: described(taker, tool, greedy),
	}
	a.Verdict, a.Samples, a.Failures = scoring.Fail, a.Samples+3, []result.Failure{f}
	a.Picked = append(a.Picked, result.Picked{Kind: taker, Tool: tool, Samples: 3})
	return result.Confusion{
		Kind: a.Kind, ID: a.ID, Text: a.Text, TakenBy: tool, Taker: taker, Blamed: taker, Trial: f.Trial, Scene: f.Scene,
		Tally: result.Tally{Samples: 40, Passed: 12}, Without: &result.Tally{Samples: 40, Passed: 39}, Control: "ok-control", LastWords: "It ran at nine.",
		Wanted: f.Wanted, Instead: f.Instead, SharedWords: []string{"reads", "state", "why"},
		Reproduce: "thinkyeval run " + a.Kind + "/" + a.ID + " --with " + taker,
	}
}

func compared(set string, metric baseline.Metric, unit string, verdict scoring.Verdict, n [6]float64) baseline.Comparison {
	c := baseline.Comparison{
		Baseline: "query-assistant", Metric: metric, Verdict: verdict, Unit: unit, Cases: 20, Samples: 80,
		BaselineValue: &n[0], ThinkyValue: &n[1], Difference: &n[2], Low: &n[3], High: &n[4], Margin: n[5],
	}
	if set != "" {
		c.Set = &set
	}
	return c
}

// gate is a failed gate with one of everything.
func gate() *result.Result {
	r := &result.Result{
		Format: result.Format, Run: "20270104-090000-000abcde", Command: "gate", Subject: result.OfKinds, Verdict: scoring.Fail, Model: "main", Assistant: "a1",
		Started: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), Seconds: 41.2, Calls: 700, CostUSD: new(0.42),
		Totals:   result.Totals{Samples: 340, Unscored: 3, Faults: map[string]int{"timeout": 3}, WaitedMs: 2500, Measures: measures(430, 0.0012)},
		Versions: map[string]string{"alarm": "a1b2c3d4e5f6", "warmquery": "123456789abc"},
		Kinds: []result.Kind{
			{Kind: "alarm", Version: "a1b2c3d4e5f6", Verdict: scoring.Skipped, Why: "already passed"},
			{Kind: "database", Version: "0f9e8d7c6b5a", Verdict: scoring.Undecided, Why: "new", Reasons: []string{"1 ask is undecided"}},
			{
				Kind: "map", Version: "77aa77aa77aa", Verdict: scoring.Pass, Why: "changed: posture", Ledger: "recorded", HeldToBaselines: true,
				Floor: &result.Tally{Samples: 40, Passed: 38}, Accepted: []string{"choice in map_find_asset fell 20 points"},
				Tools: []result.Tool{{Name: "map_find_asset", Description: "Gives an asset's coordinates."}},
			},
			{Kind: "notes", Version: "5c5c5c5c5c5c", Verdict: scoring.Refused, Refusals: []review.Finding{{
				Rule: "thin-description", Tool: "notes_read", Reason: "it does not say when not to use it",
				Position: workspace.Position{File: "evals/notes/contribution.yaml", Line: 5},
			}}},
			{
				Kind: "warmquery", Version: "123456789abc", Verdict: scoring.Fail, Why: "new Version", Baselines: []string{"query-assistant"},
				Reasons: []string{"takes alarm/why-hot", "1 ask does not hold: ninety", "loses to query-assistant in drafting"}, Weakened: []string{"thanks was removed"},
				HeldToBaselines: true, Edits: []result.Edit{{
					What: "description", Tool: "warmquery_read_query", Before: strings.Replace(greedy, "whenever the user asks why", "to explain one", 1), After: greedy,
				}},
			},
		},
		Coverage: &result.Coverage{Owed: 24, Tested: 24, Scenes: 8, Untested: []string{"notes"}},
		Waivers: []workspace.Waiver{
			{Ask: "map/where", TakenBy: "database_read_rows", Reason: "either answers it"}, {Ask: "map/route", Reason: "routing is not built yet"},
		},
		Drifts: []result.Drift{{Kind: "map", Metric: baseline.TTFW, Unit: "ms", Before: 400, Now: 620}},
	}
	addAsks(r)
	addBaseline(r)
	return r
}

func addAsks(r *result.Result) {
	r.Asks = []result.Ask{
		passing("alarm", "why-hot", "Why is pump 4 hot?", "alarm_read_state"),
		passing("database", "rows", "How many rows are there?", "database_read_rows"),
		passing("map", "where", "Where is pump 4?", "map_find_asset"),
		passing("warmquery", "explain", "What does this query do?", "warmquery_read_query"),
		passing("warmquery", "ninety", "Make it ninety instead.", "warmquery_draft_query"),
		passing("map", "route", "How do I get to pump 4?", "map_find_asset"),
	}
	r.Confusions = []result.Confusion{steal(&r.Asks[0], "warmquery", "warmquery_read_query")}

	rows, flaky, ninety := &r.Asks[1], &r.Asks[3], &r.Asks[4]
	rows.Verdict, rows.Tally, rows.Picked, rows.TTFWMs = scoring.Undecided, result.Tally{Unscored: 3}, nil, nil
	rows.Failures = []result.Failure{{Trial: rows.Trial, Scene: "database focused", Verdict: scoring.Undecided, Tally: rows.Tally, Reason: "timeout"}}
	noCall := result.Failure{Trial: "mixed", Scene: "warmquery focused", Cause: scoring.NoCall, Reason: "it answered without the tool"}
	flaky.Flaky, flaky.Samples, flaky.Picked = true, 5, append(flaky.Picked, result.Picked{Samples: 1})
	noCall.Verdict, noCall.Tally = scoring.Pass, flaky.Tally
	flaky.Trial, flaky.Failures, flaky.History = noCall.Trial, []result.Failure{noCall}, &result.Tally{Samples: 35, Passed: 26}
	noCall.Trial, noCall.Tally, noCall.Verdict = "no-call", result.Tally{Samples: 2}, scoring.Fail
	route := &r.Asks[5]
	route.Verdict, route.Tally, route.Picked, route.Waived = scoring.Fail, noCall.Tally, nil, r.Waivers[1].Reason
	route.Trial, route.Failures = noCall.Trial, []result.Failure{noCall}
	ninety.Verdict, ninety.Tally, ninety.Picked = scoring.Fail, result.Tally{Samples: 2}, []result.Picked{{Samples: 2}}
	ninety.Trial, noCall.Rerun, noCall.LastWords = noCall.Trial, ninety.Rerun, "Ninety it is."
	noCall.Wanted = described("warmquery", "warmquery_draft_query", "Drafts a query. Use it for a new one. Not for reading.")
	ninety.Failures = []result.Failure{noCall}
}

func addBaseline(r *result.Result) {
	r.Comparisons = []baseline.Comparison{
		compared("reading", baseline.Choice, "share", scoring.Pass, [6]float64{0.92, 0.94, 0.02, -0.03, 0.07, 0.05}),
		compared("drafting", baseline.Choice, "share", scoring.Fail, [6]float64{0.85, 0.66, -0.19, -0.28, -0.10, 0.05}),
		compared("", baseline.TTFW, "ms", scoring.Pass, [6]float64{520, 430, -0.173, -0.24, -0.10, 0.15}),
		{Baseline: "query-assistant", Metric: baseline.Cost, Verdict: scoring.Undecided, Unit: "usd", Margin: 0.1, Reason: "give the model a price"},
	}
	r.Comparisons[1].Reason, r.Comparisons[1].Lost = "the assistant is worse", []string{"d7"}
	r.Sides = []result.Side{
		{Baseline: "query-assistant", Side: "thinky", Model: "main", Measures: measures(430, 0.0012)},
		{Baseline: "query-assistant", Side: "baseline", Model: "old", Measures: measures(520, 0.0011)},
	}
	r.Sides[0].CachedTokens = new(150000)
	r.Cases = []result.Case{{
		Baseline: "query-assistant", Set: "drafting", ID: "d7", Text: "Only the hot ones.", Wants: "warmquery_draft_query",
		Thinky: result.Tally{Samples: 4}, Other: result.Tally{Samples: 4, Passed: 4}, Lost: true, Failure: &r.Asks[4].Failures[0],
		Trial: "no-call", OtherTrial: "ok-baseline",
	}}
	for i, passed := range [][2]int{{0, 0}, {4, 1}, {4, 4}} {
		r.Cases = append(r.Cases, result.Case{
			Baseline: "query-assistant", Set: "drafting", ID: fmt.Sprint("d", i), Text: "Add a column.", Wants: "warmquery_draft_query",
			Thinky: result.Tally{Samples: 4, Passed: passed[0]}, Other: result.Tally{Samples: 4, Passed: passed[1]},
		})
	}
}

// night is a confusion run in which each of the first five kinds takes every stride-th ask of some others.
func night(kinds, asks, stride int) *result.Result {
	r := &result.Result{
		Run: "night", Command: "confusion", Subject: result.OfKinds, Verdict: scoring.Fail, Model: "main", Calls: kinds * asks, Coverage: &result.Coverage{AllPairs: true},
	}
	for k := range kinds {
		kind := fmt.Sprintf("kind%03d", k)
		r.Kinds = append(r.Kinds, result.Kind{Kind: kind, Version: "v1", Verdict: scoring.Pass})
		for i := range asks {
			a := passing(kind, fmt.Sprint("ask", i), fmt.Sprintf("What is reading %d of %s?", i, kind), kind+"_read")
			if n := len(r.Asks); k >= 5 && n%stride == 0 {
				thief := &r.Kinds[n/stride%5]
				thief.Verdict = scoring.Fail
				r.Confusions = append(r.Confusions, steal(&a, thief.Kind, thief.Kind+"_read"))
			}
			r.Asks = append(r.Asks, a)
		}
	}
	return r
}

// stored stands for a run's file. Trials whose names start with "ok" have one passed sample,
// "mixed" has a failed and a passed one, and any other has one failed sample that ends in the reply.
type stored struct {
	reply string
	read  int
}

func replies(text string) *stored { return &stored{reply: text} }

func (s *stored) EachTrial(trials []string, use func(string, []scoring.Sample) bool) error {
	for _, trial := range trials {
		if !use(trial, s.samples(trial)) {
			break
		}
	}
	return nil
}

func (s *stored) samples(trial string) []scoring.Sample {
	s.read++
	turn := func(o scoring.Outcome, tool, args, text string) scoring.Sample {
		o.TTFWMs = new(388.0)
		return scoring.Sample{Outcome: o, Steps: []scoring.Step{{Calls: []scoring.Call{{Tool: tool, Args: args, Result: `{"ok":true}`}}}, {Text: text}}}
	}
	passed := turn(scoring.Outcome{Passed: true}, "map_find_asset", `{"zone":"east"}`, "There.")
	failed := turn(scoring.Outcome{Reason: "called warmquery_read_query"}, "warmquery_read_query", `{"warmQueryLookup":"hot-pumps"}`, s.reply)
	switch {
	case strings.HasPrefix(trial, "ok"):
		return []scoring.Sample{passed}
	case trial == "mixed":
		return []scoring.Sample{failed, passed}
	}
	return []scoring.Sample{failed}
}

func (s *stored) Prompts() (*result.Prompts, error) {
	p := result.NewPrompts()
	scene := p.AddScene("Be brief.\n\n## Open panels", []*model.Tool{model.NewTool("map_find_asset", "Finds an asset.", []byte(`{"type":"object"}`))}, nil)
	p.AddTrial("ok-mapwhere", scene, []model.Message{{Role: model.User, Text: "Hello."}, {Role: model.Assistant, Text: "Hi."}})
	return p, nil
}

// earlierGate is the run before gate, in which alarm/why-hot held.
func earlierGate() *result.Result {
	before := gate()
	before.Run, before.Confusions = "20270103-090000-000fghij", nil
	before.Asks[0] = passing("alarm", "why-hot", "Why is pump 4 hot?", "alarm_read_state")
	before.Versions["warmquery"] = "older"
	return before
}

// gateInput is gate with its transcripts, and what changed since earlierGate.
func gateInput() report.Input {
	return report.Input{Result: gate(), Changes: changes.Between(earlierGate(), gate()), Stored: replies("The query lists pumps above 80 degrees.")}
}
