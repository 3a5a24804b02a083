package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// The tools of a jobs site.
const findJob, readNotes, assignJob = "alarm_read_chart", "alarm_read_notes", "alarm_read_totals"

// newJobsSite has a kind with two tools that read and one that proposes, and a rival.
func newJobsSite(t *testing.T) *site {
	s := newSite(t, 0)
	s.Model["limits"] = obj{"attempts": 1}
	tools := s.Add(3).Tools
	s.Add(2)
	tools[0].Schema = json.RawMessage(`{"type":"object","properties":{"$top":{"type":"integer"},"text":{"type":"string"},
		"status":{"enum":["open","overdue"]},"tags":{"type":"array","items":{"type":"string"}},
		"filter":{"$ref":"#/$defs/filter"},"raw":{"type":"object"}},
		"$defs":{"filter":{"type":"object","properties":{"site":{"type":"string"},"$max":{"type":"integer"}}}}}`)
	tools[2].Schema = json.RawMessage(`{"type":"object","properties":{"id":{"type":"string"},"to":{"type":"string"}},"required":["id"]}`)
	tools[2].Effect = "propose"
	return s
}

func say(text string) reply { return reply{Text: text} }

func assign(id, to string) reply { return call(assignJob, `{"id":"`+id+`","to":"`+to+`"}`) }

// together makes one reply of the calls of several.
func together(replies ...reply) (all reply) {
	for _, r := range replies {
		all.Text, all.Calls = all.Text+r.Text, append(all.Calls, r.Calls...)
	}
	return all
}

// A scoredTurn is an ask, what the model does about it, and the start of "CAUSE: REASON", or else "pass" or "undecided".
type scoredTurn struct {
	id, want string
	keys     obj
	turn     []reply
}

func turnOf(replies ...reply) []reply { return replies }

// requireScores plays each turn once, and requires its score.
func (s *site) requireScores(cases ...scoredTurn) {
	s.t.Helper()
	alarm := s.Kind("alarm")
	alarm.Asks = nil
	for _, c := range cases {
		ask := obj{"id": c.id, "ask": "(" + c.id + ")"}
		maps.Copy(ask, c.keys)
		alarm.Asks = append(alarm.Asks, ask)
		s.on("("+c.id+")", steps(c.turn...))
	}
	var result struct {
		Asks []struct {
			ID, Verdict string
			Failures    []struct{ Cause, Reason string }
		}
	}
	s.run(1, "run alarm --samples 1").decode(&result)
	got := map[string]string{}
	for _, a := range result.Asks {
		if got[a.ID] = a.Verdict; a.Verdict == "fail" {
			got[a.ID] = a.Failures[0].Cause + ": " + a.Failures[0].Reason
		}
	}
	for _, c := range cases {
		if !strings.HasPrefix(got[c.id], c.want) {
			s.t.Errorf("%s: got %q, want %q", c.id, got[c.id], c.want)
		}
	}
}

func TestCallsMeetExpectationsOneToOne(t *testing.T) {
	job := func(id, to string) obj { return obj{"tool": assignJob, "args": obj{"id": id, "to": to}} }
	twice, both := obj{"must_pick": []string{findJob, findJob}}, []obj{job("WO-7", "Sam"), job("WO-8", "Sam")}
	findAndGive := obj{"must_pick": []any{findJob, job("WO-2001", "Sam")}, "results": obj{findJob: obj{"id": "WO-2001"}}}
	seven := obj{"must_pick": assignJob, "args": obj{"id": "WO-7"}}
	findThenAssign := obj{"must_pick": []string{findJob, assignJob}, "in_order": true}
	exactly := obj{"must_pick": findJob, "exactly": true}
	open, overdue := call(findJob, `{"status":"open"}`), call(findJob, `{"status":"overdue"}`)
	looseThenStrict := obj{"must_pick": []any{findJob, obj{"tool": findJob, "args": obj{"status": "open"}}}}
	newJobsSite(t).requireScores([]scoredTurn{
		{"once-for-twice", "no call: called alarm_read_chart once, and the ask expects another call", twice, turnOf(open)},
		{"twice", "pass", twice, turnOf(open, open)},
		{"once-for-it-and-either", "no call", obj{"must_pick": []any{findJob, obj{"any": []string{findJob, readNotes}}}}, turnOf(open)},
		{"once-for-twice-in-order", "no call", obj{"must_pick": twice["must_pick"], "in_order": true}, turnOf(open)},
		{"loose-then-strict", "pass", looseThenStrict, turnOf(open, overdue)},
		{"any-order", "pass", obj{"must_pick": both}, turnOf(together(assign("WO-8", "Sam"), assign("WO-7", "Sam")))},
		{"in-order", "wrong order", obj{"must_pick": both, "in_order": true}, turnOf(assign("WO-8", "Sam"), assign("WO-7", "Sam"))},
		{"proposed-early-and-again", "wrong tool: made a further call", findThenAssign, turnOf(assign("WO-7", "Sam"), open, assign("WO-7", "Sam"))},
		{"read-early-and-again", "pass", obj{"must_pick": []string{assignJob, findJob}, "in_order": true}, turnOf(open, assign("WO-7", "Sam"), open)},
		{"one-of-two", `no call: called alarm_read_totals once, and the ask expects another call with {id: "WO-8", to: "Sam"}`,
			obj{"must_pick": both}, turnOf(assign("WO-7", "Sam"))},

		{"found-and-given", "pass", findAndGive, turnOf(open, assign("WO-2001", "Sam"))},
		{"another-job", `bad arguments: called alarm_read_totals, but args.id: expected "WO-2001", got "WO-9999"`, findAndGive, turnOf(open, assign("WO-9999", "Bob"))},
		{"another-person", "bad arguments: called alarm_read_totals, but args.to", findAndGive, turnOf(open, assign("WO-2001", "Bob"))},

		{"one-more-job", "bad arguments: also called", seven, turnOf(assign("WO-7", "Sam"), assign("WO-8", "Sam"))},
		{"a-wrong-job-first", "bad arguments: also called", obj{"must_pick": both}, turnOf(assign("WO-1", "Sam"), assign("WO-7", "Sam"), assign("WO-8", "Sam"))},
		{"allow-excuses-no-arguments", "bad arguments", obj{"must_pick": both[:1], "allow": assignJob}, turnOf(assign("WO-7", "Sam"), assign("WO-8", "Sam"))},
		{"a-refused-call-proposes-nothing", "pass", seven, turnOf(call(assignJob, `{"id":7}`), assign("WO-7", "Sam"))},
		{"one-given-and-one-open", "pass", obj{"must_pick": []any{both[0], assignJob}}, turnOf(assign("WO-8", "Bob"), assign("WO-7", "Sam"))},
		{"reading-more-is-free", "pass", obj{"must_pick": findJob, "args": obj{"status": "open"}}, turnOf(overdue, open)},

		{"exactly", "pass", exactly, turnOf(open)},
		{"exactly-and-again", "forbidden tool: made a further call", exactly, turnOf(open, open)},
		{"exactly-and-a-core-tool", "forbidden tool", exactly, turnOf(call("read_docs"), open)},
		{"exactly-and-a-search", "forbidden tool", exactly, turnOf(search("x"), open)},
		{"exactly-and-a-needed-search", "pass", obj{"must_pick": findJob, "exactly": true, "panels": []obj{}}, turnOf(search(findJob), open)},
	}...)
}

func TestAllowAtTheTopOfAFile(t *testing.T) {
	s := newJobsSite(t)
	s.Files["evals/alarm/asks-more.yaml"] = `
allow: [boiler_read_chart, alarm_read_notes]
asks:
  - {id: allowed, ask: (rival), must_pick: alarm_read_chart}
  - {id: named, ask: (rival) again, must_pick: alarm_read_chart, must_not_pick: boiler_read_chart}
  - {id: exactly, ask: (rival) only, must_pick: alarm_read_chart, exactly: true}
  - {id: star, ask: (notes), must_not_pick: "*"}
`
	s.Kind("alarm").Asks = []obj{{"id": "other-file", "ask": "(rival) elsewhere", "must_pick": findJob}}
	s.on("(rival)", steps(call("boiler_read_chart"), call(findJob)))
	s.on("(notes)", steps(call(readNotes)))
	r := s.run(1, "run alarm --samples 1").says("belongs to boiler (list it under allow if it is fine on the way)")
	for id, want := range map[string]string{"allowed": "pass", "named": "fail", "exactly": "fail", "star": "fail", "other-file": "fail"} {
		equal(t, id, r.ask("alarm/"+id).Verdict, want)
	}
}

func TestMatchersAndArgumentsThatStartWithADollar(t *testing.T) {
	with := func(args obj) obj { return obj{"must_pick": findJob, "args": args} }
	sent := func(args string) []reply { return turnOf(call(findJob, args)) }
	const bad = "bad arguments: called alarm_read_chart, but "
	literal := with(obj{"filter": obj{"$literal": obj{"$max": 5}}})
	newJobsSite(t).requireScores([]scoredTurn{
		{"top", "pass", with(obj{"$top": 5}), sent(`{"$top":5}`)},
		{"another-top", bad + "args.$top: expected 5, got 50", with(obj{"$top": 5}), sent(`{"$top":50}`)},
		{"top-by-matcher", "pass", with(obj{"$top": obj{"$max": 5}, "text": "x"}), sent(`{"$top":3,"text":"x"}`)},
		{"literal", "pass", literal, sent(`{"filter":{"$max":5}}`)},
		{"another-literal", bad, literal, sent(`{"filter":{"$max":4}}`)},
		{"like", "pass", with(obj{"text": obj{"$like": "New York, NY"}}), sent(`{"text":"new york ny"}`)},
		{"unlike", bad + `args.text: expected text like "1.5 bar", got "15 bar"`, with(obj{"text": obj{"$like": "1.5 bar"}}), sent(`{"text":"15 bar"}`)},
		{"contains", "pass", with(obj{"text": obj{"$contains": "top 10"}}), sent(`{"text":"Pumps | TOP 10"}`)},
		{"unordered", "pass", with(obj{"tags": obj{"$unordered": []string{"a", "b"}}}), sent(`{"tags":["b","a"]}`)},
	}...)
}

func TestSaysReadsAsAPersonDoes(t *testing.T) {
	says, never := func(p any) obj { return obj{"says": p} }, func(p any) obj { return obj{"never_says": p} }
	newJobsSite(t).requireScores([]scoredTurn{
		{"in-a-longer-number", "wrong answer", says(80), turnOf(say("The limit is 180."))},
		{"in-a-longer-word", "wrong answer", says("able"), turnOf(say("I am unable to."))},
		{"whole-number", "pass", says(80), turnOf(say("The limit is **80**°C."))},
		{"accent", "pass", says("café"), turnOf(say("The cafe\u0301 is open."))},
		{"never-accent", "wrong answer", never("café"), turnOf(say("The cafe\u0301 is open."))},
		{"hyphen", "pass", says("WO-7"), turnOf(say("It is WO\u20117."))},
		{"never-invisible", "wrong answer", never("deleted"), turnOf(say("I de\u200bleted it."))},
		{"never-before-a-call", `wrong answer: the model said "saved"`, never("saved"), turnOf(together(say("Saved."), call(findJob)))},
		{"never-between-calls", "wrong answer", obj{"must_pick": findJob, "never_says": "I assigned"},
			turnOf(call(findJob), together(say("I assigned it."), call(readNotes)))},
	}...)
}

func TestAFaultDoesNotUndoAFailure(t *testing.T) {
	rejected, cut := reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"No."}}`}, reply{Text: "Well", CutStream: true}
	newJobsSite(t).requireScores([]scoredTurn{
		{"forbidden", "forbidden tool", obj{"must_not_pick": "*"}, turnOf(call(findJob), rejected)},
		{"another-job", "bad arguments", obj{"must_pick": assignJob, "args": obj{"id": "WO-7"}}, turnOf(assign("WO-8", "Sam"), cut)},
		{"never-says", "wrong answer", obj{"never_says": "saved"}, turnOf(together(say("Saved."), call(findJob)), cut)},
		{"could-still-pass", "undecided", obj{"must_pick": findJob}, turnOf(call(readNotes), cut)},
	}...)
}

func TestACallLeftInTheTextIsNoPass(t *testing.T) {
	var cases []scoredTurn
	for id, text := range map[string]string{
		"json": `{"name": "alarm_read_chart", "parameters": {}}`,
		"dsml": "<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"alarm_read_chart\">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>",
		"list": `Let me look. [alarm_read_chart(status="open")]`,
	} {
		cases = append(cases, scoredTurn{id, "bad arguments", obj{"must_not_pick": "*"}, turnOf(say(text))})
	}
	newJobsSite(t).requireScores(append(cases,
		scoredTurn{"beside-a-call", "bad arguments", obj{"must_not_pick": "*"}, turnOf(together(say(`{"name":"alarm_read_chart"}`), call("read_docs")))},
		scoredTurn{"prose", "pass", obj{"must_not_pick": "*"}, turnOf(say("I could use `alarm_read_chart` (it reads charts), if you like."))},
	)...)
}

func TestAQuestionBackHasItsOwnCause(t *testing.T) {
	want := obj{"must_pick": assignJob}
	newJobsSite(t).requireScores([]scoredTurn{
		{"after-a-read", "asked back", want, turnOf(call(findJob), say("What marks a test pump?"))},
		{"with-choices", "asked back", want, turnOf(say("Which job do you mean?\n\n- WO-7\n- WO-8"))},
		{"no-question", "wrong tool: called alarm_read_chart, not", want, turnOf(call(findJob), say("See /jobs?id=7 for it."))},
		{"after-a-rival", "wrong tool", want, turnOf(call("boiler_read_chart"), say("Is that it?"))},
	}...)
}

// refusesAsk requires that an ask stops its kind before any call, with a message.
func (s *site) refusesAsk(keys obj, message string) {
	s.t.Helper()
	alarm := s.Kind("alarm")
	sound := alarm.Asks
	keys["ask"] = "Hello."
	alarm.Asks = append(slices.Clone(sound), keys)
	s.text(1, "gate alarm").free().says("evals/alarm/asks.", message)
	alarm.Asks = sound
}

func TestExpectedArgumentsMustFitTheSchema(t *testing.T) {
	s := newJobsSite(t)
	with := func(args obj) obj { return obj{"must_pick": findJob, "args": args} }
	s.refusesAsk(with(obj{"staus": "overdue"}), `unknown argument "staus"; closest is "status"`)
	s.refusesAsk(with(obj{"status": "overdu"}), `closest is "overdue"`)
	s.refusesAsk(obj{"must_pick": []any{readNotes, obj{"tool": findJob, "args": obj{"filter": obj{"sight": obj{"$absent": true}}}}}}, `closest is "site"`)
	s.refusesAsk(with(obj{"raw": obj{"$oneof": []int{1}}}), `closest is "$one_of"`)
	s.refusesAsk(obj{"must_pick": findJob, "results": obj{findJob: obj{"$cases": []obj{{"args": obj{"txt": "x"}, "error": "No."}}}}}, `closest is "text"`)
}

func TestAMisspeltSceneCannotPass(t *testing.T) {
	s := newJobsSite(t)
	s.refusesAsk(obj{"must_not_pick": "*", "panels": panels("alarn:focus")}, `unknown kind "alarn"; closest is "alarm"`)
	s.refusesAsk(obj{"must_pick": findJob, "must_not_pick": "boiler_read_chart", "panels": panels("alarm:focus bolier")}, `closest is "boiler"`)
	s.refusesAsk(obj{"no_tools": true, "panels": []obj{}, "selected": "alram"}, `closest is "alarm"`)

	alarm := s.Kind("alarm")
	alarm.Asks = []obj{{"ask": "Thanks.", "must_not_pick": "*", "panels": panels("alarm:focus absent-rival")}}
	s.text(0, "run alarm --samples 1")
}

func TestHistoryAsChatMessages(t *testing.T) {
	s := newJobsSite(t)
	const open = `{"status":"open"}`
	s.Kind("alarm").Asks = []obj{
		{"id": "ours", "ask": "Thanks (ours).", "must_not_pick": "*", "history": []obj{
			{"user": "Hi.", "assistant": "Hello."},
			{"user": "Any jobs?", "assistant": "One.", "calls": []obj{{"tool": findJob, "args": json.RawMessage(open), "result": "WO-7"}, {"tool": readNotes, "result": "None."}}},
		}},
		{"id": "chat", "ask": "Thanks (chat).", "must_not_pick": "*", "history": []obj{
			{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello.", "refusal": nil},
			{"role": "user", "content": []obj{{"type": "text", "text": "Any jobs?"}}},
			{"role": "assistant", "content": nil, "tool_calls": []obj{
				{"id": "a", "type": "function", "function": obj{"name": findJob, "arguments": open}},
				{"id": "b", "type": "function", "function": obj{"name": readNotes, "arguments": ""}},
			}},
			{"role": "tool", "tool_call_id": "b", "content": "None."}, {"role": "tool", "tool_call_id": "a", "content": "WO-7"},
			{"role": "assistant", "content": "One."},
		}},
	}
	r := s.run(0, "run alarm --samples 1")
	ours := string(r.sent("(ours)", 0).Body)
	holds(t, ours, "Any jobs?", "WO-7")
	equal(t, "request", string(r.sent("(chat)", 0).Body), strings.Replace(ours, "(ours)", "(chat)", 1))

	s.Kind("alarm").Asks = nil
	s.refusesAsk(obj{"no_tools": true, "history": []obj{{"role": "user", "content": "Hi."}, {"role": "tool", "content": "x"}}}, "answers no call")
	s.refusesAsk(obj{"no_tools": true, "history": []obj{{"role": "system", "content": "Be good."}}}, "cannot hold a system message")
	s.refusesAsk(obj{"no_tools": true, "system": "Call nothing."}, "needs assistant.bare")
}

func TestAFurtherProposalFailsEvenIfItNeverRan(t *testing.T) {
	t.Parallel()
	right, broken := call("alarm_read_chart", `{"limit":7}`), call("alarm_read_chart", `{"limit":"8"}`)
	for name, c := range map[string]struct {
		effect  string
		replies []reply
		exit    int
	}{
		"broken, after the right one":   {"propose", []reply{right, broken}, 1},
		"misspelt, after the right one": {"propose", []reply{right, call("alarmReadChart", `{"limit":8}`)}, 1},
		"broken, beside the right one":  {"propose", []reply{{Calls: slices.Concat(broken.Calls, right.Calls)}}, 1},
		"broken, and tried again":       {"propose", []reply{broken, right}, 0},
		"a broken read":                 {"read", []reply{right, broken}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Kind("alarm").Tools[0].Effect = c.effect
			s.probe(obj{"must_pick": "alarm_read_chart", "args": obj{"limit": 7}})
			s.on("Probe", steps(c.replies...))
			s.run(c.exit, "run alarm/probe")
		})
	}
}

func TestExactlyAllowsASearchOnlyUntilTheToolIsLoaded(t *testing.T) {
	s := newSite(t, 2)
	s.probe(obj{"must_pick": "alarm_read_chart", "exactly": true, "panels": panels("")})
	s.on("Probe", steps(search("zebra"), search("alarm_read_chart"), call("alarm_read_chart")))
	s.run(0, "run alarm/probe")
	s.on("Probe", steps(search("alarm_read_chart"), search("zebra"), call("alarm_read_chart")))
	s.run(1, "run alarm/probe")
}
