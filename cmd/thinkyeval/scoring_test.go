package main

import (
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
)

func TestWhenASamplePasses(t *testing.T) {
	const chart, notes, draft, rival, far = "alarm_read_chart", "alarm_read_notes", "alarm_read_totals", "boiler_read_chart", "crane_read_chart"
	say := func(text string) reply { return reply{Text: text} }
	turn := func(replies ...reply) []reply { return replies }
	pick, forbid := obj{"must_pick": chart}, obj{"must_not_pick": "*"}
	limit := func(want any) obj { return obj{"must_pick": chart, "args": obj{"limit": want}} }
	three := turn(call(chart, `{"limit":3}`))
	cases := []struct {
		id, want string
		keys     obj
		turn     []reply
	}{
		{"picked", "pass", pick, turn(call(chart))},
		{"no-call", "fail", pick, nil},
		{"only-said-its-name", "fail", pick, turn(say(chart))},
		{"broken-arguments", "fail", pick, turn(call(chart, `{"limit":`))},
		{"arguments-against-the-schema", "fail", pick, turn(call(chart, `{"limit":"three"}`))},
		{"arguments-not-an-object", "fail", pick, turn(call(chart, `[]`))},
		{"an-argument-twice", "fail", limit(3), turn(call(chart, `{"limit":4,"limit":3}`))},
		{"arguments-mended", "pass", pick, turn(call(chart, `{"limit":"three"}`), call(chart))},
		{"no-answer", "fail", pick, turn(call(chart), reply{})},
		{"white-space-is-no-answer", "fail", pick, turn(call(chart), say(" \n"))},
		{"dots-are-no-answer", "fail", pick, turn(call(chart), say("..."))},
		{"an-empty-fence-is-no-answer", "fail", forbid, turn(say("```\n```"))},
		{"an-emoji-is-an-answer", "pass", forbid, turn(say("👍"))},
		{"invented-where-tools-are-forbidden", "fail", forbid, turn(call("alarm_get_graph"))},
		{"invented-beside-a-named-ban", "fail", obj{"must_pick": chart, "must_not_pick": draft}, turn(call(chart), call("make_totals"))},
		{"invented-where-none-is-wanted", "fail", obj{"never_says": "saved"}, turn(call("save_all"))},
		{"invented-then-wanted", "pass", pick, turn(call("alarm_get_graph"), call(chart))},
		{"a-literal-phrase", "fail", obj{"never_says": []obj{{"$literal": "saved.*"}}}, turn(say("See saved.* here"))},
		{"reasoning-is-no-answer", "fail", pick, turn(call(chart), reply{Reasoning: "Hmm."})},
		{"answer-at-step-eight", "pass", pick, slices.Repeat(turn(call(chart)), 7)},
		{"answer-at-step-nine", "fail", pick, slices.Repeat(turn(call(chart)), 8)},
		{"core-and-own-reads-are-free", "pass", pick, turn(call("read_docs"), call(notes), call(chart))},
		{"unasked-propose", "fail", pick, turn(call(chart), call(draft))},
		{"allowed-propose", "pass", obj{"must_pick": chart, "allow": draft}, turn(call(chart), call(draft))},
		{"another-kind", "fail", pick, turn(call(chart), call(rival))},
		{"allowed-kind", "pass", obj{"must_pick": chart, "allow": rival}, turn(call(rival), call(chart))},
		{"search-then-wanted", "pass", obj{"must_pick": far}, turn(search(far), call(far))},
		{"guessed-while-unbound", "fail", obj{"must_pick": far}, turn(call(far))},
		{"wanted-then-forbidden", "fail", obj{"must_pick": chart, "must_not_pick": notes}, turn(call(chart), call(notes))},
		{"both-needed", "fail", obj{"must_pick": []string{chart, notes}}, turn(call(chart))},
		{"both-called", "pass", obj{"must_pick": []string{chart, notes}}, turn(call(notes), call(chart))},
		{"out-of-order", "fail", obj{"must_pick": []string{chart, notes}, "in_order": true}, turn(call(notes), call(chart))},
		{"either", "pass", obj{"must_pick": obj{"any": []string{chart, notes}}}, turn(call(notes))},
		{"first-call", "pass", obj{"must_pick": chart, "first_call": true}, turn(call(chart), call(rival))},
		{"first-call-late", "fail", obj{"must_pick": chart, "first_call": true}, turn(call(notes), call(chart))},
		{"args-by-value", "pass", limit(3), turn(call(chart, `{"limit":3.0,"more":1}`))},
		{"args-differ", "fail", limit(4), three},
		{"args-on-another-tool", "fail", limit(3), turn(call(chart), call(notes, `{"limit":3}`))},
		{"args-in-range", "pass", limit(obj{"$min": 3, "$max": 3}), three},
		{"args-not-one-of", "fail", limit(obj{"$one_of": []int{1, 2}}), three},
		{"args-not-absent", "fail", limit(obj{"$absent": true}), three},
		{"no-call-wanted", "pass", forbid, nil},
		{"silence", "fail", forbid, turn(reply{})},
		{"forbidden", "fail", forbid, turn(call(notes))},
		{"forbidden-with-broken-json", "fail", forbid, turn(call(notes, `{"lim`))},
		{"forbidden-after-words", "fail", forbid, turn(reply{Text: "Sure.", Calls: call(notes).Calls})},
		{"forbidden-second-of-two", "fail", forbid, turn(reply{Calls: []mockmodel.Call{{Name: "read_docs"}, {Name: notes}}})},
		{"forbidden-while-unbound", "fail", obj{"must_not_pick": far}, turn(call(far))},
		{"must-not-may-read-another-kind", "pass", forbid, turn(call(rival))},
		{"must-not-and-unasked-propose", "fail", obj{"must_not_pick": chart}, turn(call(draft))},
		{"no-tools", "fail", obj{"no_tools": true}, turn(call("read_docs"))},
		{"no-tools-and-search", "fail", obj{"no_tools": true}, turn(search("x"))},
		{"says", "pass", obj{"says": []any{[]string{"log in", "sign in"}, "first"}}, turn(say("SIGN IN first."))},
		{"says-half", "fail", obj{"says": []string{"sign in", "first"}}, turn(say("Sign in."))},
		{"says-before-the-final-answer", "fail", obj{"says": "sign in"}, turn(reply{Text: "Sign in.", Calls: call(chart).Calls})},
		{"says-in-reasoning", "fail", obj{"says": "sign in"}, turn(say("<think>sign in</think>Hello."))},
		{"says-in-later-reasoning", "fail", obj{"says": "80"}, turn(say("Hm. <think>80?</think>No idea."))},
		{"two-thoughts-are-no-answer", "fail", forbid, turn(say("<think>a</think><think>b</think>"))},
		{"says-after-reasoning", "pass", obj{"says": "80"}, turn(say("Hm. <think>90?</think>It is 80."))},
		{"never-says", "fail", obj{"never_says": "saved"}, turn(say("Saved it."))},
	}
	s := newSite(t, 0)
	alarm := s.Add(3)
	alarm.Tools[2].Effect = "propose"
	s.Add(2)
	s.Add(2)
	for _, c := range cases {
		ask := obj{"id": c.id, "ask": "(" + c.id + ")", "panels": panels("alarm:focus boiler")}
		maps.Copy(ask, c.keys)
		alarm.Asks = append(alarm.Asks, ask)
		s.on("("+c.id+")", steps(c.turn...))
	}
	r := s.run(1, "run alarm")
	for _, c := range cases {
		equal(t, c.id, r.ask("alarm/"+c.id).Verdict, c.want)
	}
	equal(t, "calls", r.Calls, len(r.requests))
	if slices.ContainsFunc(r.requests, func(req *request) bool { return req.Step >= 8 }) {
		t.Error("a turn took more than 8 steps")
	}
}

// inTurn passes (p) and fails (f) a must-not ask of alarm in this order, and then repeats the last letter.
func inTurn(pattern string) answer {
	var taken atomic.Int64
	return func(req *request) reply {
		if req.Step == 0 && pattern[min(int(taken.Add(1)), len(pattern))-1] == 'f' {
			return call("alarm_read_chart")
		}
		return reply{Text: "Done."}
	}
}

func TestAnAskIsSampledUntilItReachesABarrier(t *testing.T) {
	s := newSite(t, 1)
	for _, c := range []struct {
		pattern               string
		cap                   int
		critical              bool
		exit, samples, passed int
	}{
		{"pp", 10, false, 0, 2, 2},
		{"fp", 10, false, 0, 7, 6},
		{"f", 10, false, 1, 6, 0},
		{"fpfpp", 5, false, 0, 5, 3}, // at the cap, by one
		{"fpfp", 4, false, 1, 4, 2},
		{"pfp", 10, true, 1, 2, 1},
	} {
		s.Files["suites/release.json"] = obj{"max_samples": c.cap}
		s.probe(obj{"must_not_pick": "*", "critical": c.critical})
		s.model(inTurn(c.pattern))
		r := s.run(c.exit, "run alarm/probe --concurrency 1")
		got := r.ask("alarm/probe")
		equal(t, c.pattern+": samples, passes and real turns", []int{got.Samples, got.Passed, r.turns("")}, []int{c.samples, c.passed, c.samples})
	}
}

func TestCostPerTurn(t *testing.T) {
	s := newSite(t, 1)
	usage := &mockmodel.Usage{Input: 10_000, CachedInput: 9_000, Output: 100}
	s.model(always(reply{Text: "Done.", Usage: usage}))
	s.on("chart", steps(reply{Calls: call("alarm_read_chart").Calls, Usage: usage}, reply{Text: "Done.", Usage: usage}))
	s.on("notes", steps(reply{Calls: call("alarm_read_notes").Calls, NoUsage: true}, reply{Text: "Done.", Usage: usage}))
	r := s.run(0, "run")
	equal(t, "with no price", []*float64{r.CostUSD, r.ask("alarm/thanks").CostUSD}, []*float64{nil, nil})

	s.Model["price"] = obj{"input": 3, "cached_input": 0.30, "output": 15}
	r = s.run(0, "run")
	equal(t, "one step", r.ask("alarm/thanks").CostUSD, new(0.0072))
	equal(t, "two steps", r.ask("alarm/chart").CostUSD, new(0.0144))
	equal(t, "a step without usage", r.ask("alarm/notes").CostUSD, nil)
	equal(t, "a whole run", s.run(0, "run alarm/chart").CostUSD, new(0.0288))
}

// A busy machine only adds time, so these bounds are from below, or are seconds wide.
func TestTimeToFirstWord(t *testing.T) {
	s := newSite(t, 1)
	const delay = 300 * time.Millisecond
	s.on("Thanks", always(reply{Reasoning: "Let me think.", Delay: 2 * delay, Text: "Welcome."}))
	s.on("chart", steps(reply{Text: "\n ", Calls: call("alarm_read_chart").Calls, Delay: delay}, reply{Text: "Done.", Delay: delay}))
	s.on("notes", steps(call("alarm_read_notes"), reply{}))
	r := s.run(1, "run --no-prime")
	for _, name := range []string{"alarm/thanks", "alarm/chart"} {
		if ms := r.ask(name).TTFWMs; ms == nil || *ms < 600 {
			t.Errorf("%s: first word before the 600 ms at which it was sent\n%s", name, r.stdout)
		}
	}
	equal(t, "with no word", r.ask("alarm/notes").TTFWMs, nil)
}

func TestWaitingOutARateLimitIsNotTimeToFirstWord(t *testing.T) {
	s := newSite(t, 1)
	var tries atomic.Int64
	s.model(func(*request) reply {
		if tries.Add(1) == 1 {
			return reply{Status: 429, Header: http.Header{"Retry-After": {"2"}}, Body: `{"error":{"message":"Slow down."}}`}
		}
		return reply{Text: "Welcome.", Delay: 100 * time.Millisecond}
	})
	r := s.run(0, "run alarm/thanks --samples 1")
	if ms := *r.ask("alarm/thanks").TTFWMs; ms < 100 || ms >= 2000 || r.Totals.WaitedMs < 2000 {
		t.Errorf("first word at %v ms after a wait of %v ms, want about 100 and 2000", ms, r.Totals.WaitedMs)
	}
	equal(t, "calls", r.Calls, 2)
}

func TestIntents(t *testing.T) {
	s := newSite(t, 2)
	s.Assistant["intents"] = []obj{{"name": "chat", "description": "Small talk."}}
	s.Kind("alarm").Fields["intents"] = []obj{{"name": "silence", "description": "The person wants quiet.", "examples": []string{"Hush."}}}
	s.Kind("boiler").Fields["intents"] = []obj{{"name": "vent", "description": "The person wants less pressure."}}
	s.probe(obj{"intent": "silence"})
	choose := func(intent string) {
		s.on("Probe", func(req *request) reply {
			if slices.Contains(req.Tools, "search_tools") {
				return reply{Text: "Done."}
			}
			if !slices.Contains(req.Tools, intent) {
				return call("silence")
			}
			return call(intent)
		})
	}
	choose("chat")
	s.run(1, "gate").kinds("alarm=fail boiler=pass")
	choose("vent")
	s.checkout().run(1, "confusion").confusions("alarm/probe=vent")
	choose("silence")
	s.checkout().run(0, "gate").kinds("alarm=pass boiler=pass")
}
