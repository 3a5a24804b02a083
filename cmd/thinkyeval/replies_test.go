package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

func events(all ...string) reply {
	var stream strings.Builder
	for _, data := range all {
		fmt.Fprintf(&stream, "event: %s\ndata: %s\n\n", strings.Split(data, `"`)[3], data)
	}
	return reply{Raw: stream.String()}
}

// response is a whole reply of the Responses API, with these items.
func response(items ...string) reply {
	return events(`{"type":"response.completed","response":{"status":"completed","output":[` + strings.Join(items, ",") + `]}}`)
}

// message is a whole reply of the Messages API, with these blocks.
func message(blocks ...string) reply {
	all := []string{`{"type":"message_start","message":{"content":[]}}`}
	for i, block := range blocks {
		all = append(all, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, block))
	}
	return events(append(all, `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`)...)
}

// deltas is a whole chat completion, with these deltas.
func deltas(all ...string) reply {
	var stream strings.Builder
	for _, delta := range all {
		fmt.Fprintf(&stream, `data: {"choices":[{"delta":%s}]}`+"\n\n", delta)
	}
	return reply{Raw: stream.String() + `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"}
}

func TestEveryPartOfAReplyIsScoredForWhatItIs(t *testing.T) {
	t.Parallel()
	said := func(text, more string) string {
		return `{"type":"message","content":[{"type":"output_text","text":"` + text + `"}]` + more + `}`
	}
	block := func(text string) string { return `{"type":"text","text":"` + text + `"}` }
	const (
		ran, ranBlock = `{"type":"mcp_call","name":"alarm_read_chart","arguments":"{}","output":"ok"}`, `{"type":"mcp_tool_use","id":"a","name":"alarm_read_chart","input":{}}`
		executed      = `{"executed_tools":[{"index":0,"name":"alarm_read_chart","arguments":"{}"}]}`
		looked        = `{"type":"mcp_call","name":"read_docs","arguments":"{}","output":"ok"}`
		commentary    = `,"phase":"commentary"`
	)
	forbid, eighty := obj{"must_not_pick": "*"}, obj{"must_pick": "alarm_read_chart", "says": "eighty"}
	for name, c := range map[string]struct {
		api   string
		keys  obj
		reply reply
		exit  int
	}{
		"a forbidden MCP call":  {"responses", forbid, response(ran, said("Done.", "")), 1},
		"a forbidden MCP block": {"messages", forbid, message(ranBlock, block("Done.")), 1},
		"a tool that Groq ran": {"chat", forbid, reply{Raw: `data: {"choices":[{"delta":{"content":"Done.",` +
			`"executed_tools":[{"index":0,"type":"mcp","name":"alarm_read_chart"}]},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"}, 1},
		"a call cut off before its arguments": {"chat", obj{"must_pick": "alarm_read_chart", "first_call": true}, reply{Raw: `data: {"choices":[{"delta":` +
			`{"tool_calls":[{"function":{"name":"alarm_read_chart"}}]},"finish_reason":"length"}]}` + "\n\ndata: [DONE]\n\n"}, 1},
		"words before a tool that Groq ran":    {"chat", eighty, deltas(`{"content":"Is it eighty?"}`, executed, `{"content":"No."}`), 1},
		"two tools that ran under one index":   {"chat", obj{"must_pick": "alarm_read_chart", "must_not_pick": "alarm_read_notes"}, deltas(executed, strings.Replace(executed, "chart", "notes", 1), `{"content":"Done."}`), 1},
		"a tool that ran, and then its output": {"chat", obj{"must_pick": "alarm_read_chart", "exactly": true}, deltas(executed, strings.Replace(executed, `"index":0`, `"index":0,"output":"1"`, 1), `{"content":"Done."}`), 0},
		"a phrase before a lone closing tag":   {"chat", obj{"says": "eighty"}, deltas(`{"content":"Maybe eighty. </think> I do not know."}`), 1},
		"a phrase before a second closing tag": {"chat", obj{"says": "eighty"}, deltas(`{"content":"<think>Hm.</think>Eighty?\n</think>I do not know."}`), 1},
		"a closing tag in a block of code":     {"chat", obj{}, deltas(`{"content":"A zebra.\n` + "```" + `\n</think>\n` + "```" + `\nDone."}`), 1},
		"words after it":                       {"chat", eighty, deltas(`{"content":"Wait."}`, executed, `{"content":"Eighty."}`), 0},
		"words on both sides of it":            {"chat", obj{"must_pick": "alarm_read_chart"}, deltas(`{"content":"A zebra"}`, executed, `{"content":"And so on."}`), 1},
		"a tool's own message":                 {"chat", eighty, deltas(`{"role":"tool","name":"alarm_read_chart","content":"eighty"}`, `{"content":"Done."}`), 1},
		"a forbidden tool's message":           {"chat", forbid, deltas(`{"role":"tool","name":"alarm_read_chart","content":"1"}`, `{"content":"Done."}`), 1},
		"a nameless tool's message":            {"chat", forbid, deltas(`{"role":"tool","tool_call_id":"a","content":"1"}`, `{"content":"Done."}`), 1},
		"a built-in tool":                      {"responses", obj{"no_tools": true}, response(`{"type":"web_search_call"}`, said("Done.", "")), 1},
		"an undeclared tool":                   {"responses", forbid, response(`{"type":"mcp_call","name":"alarm_delete_all"}`, said("Done.", "")), 1},
		"a tool of the service":                {"responses", forbid, response(`{"type":"mcp_call","name":"recall"}`, said("Done.", "")), 1},
		"one that is allowed":                  {"responses", obj{"must_not_pick": "*", "allow": "recall"}, response(`{"type":"mcp_call","name":"recall"}`, said("Done.", "")), 0},
		"a change made twice": {"responses", obj{"must_pick": "alarm_read_notes"}, response(
			`{"type":"mcp_call","name":"alarm_read_notes","arguments":"{\"limit\":\"x\"}","output":"ok"}`,
			`{"type":"mcp_call","name":"alarm_read_notes","arguments":"{}","output":"ok"}`, said("Done.", "")), 1},
		"a wanted MCP call":             {"responses", eighty, response(ran, said("Eighty.", "")), 0},
		"a first call that came second": {"responses", obj{"must_pick": "alarm_read_chart", "first_call": true}, response(looked, ran, said("Done.", "")), 1},
		"one after an allowed call":     {"responses", obj{"must_pick": "alarm_read_chart", "first_call": true, "allow": "read_docs"}, response(looked, ran, said("Done.", "")), 0},
		"one that came first":           {"responses", obj{"must_pick": "alarm_read_chart", "first_call": true}, response(ran, looked, said("Done.", "")), 0},
		"a phrase in a comment":         {"responses", eighty, response(ran, said("Done. <!-- eighty -->", "")), 1},
		"a wanted MCP block":            {"messages", eighty, message(ranBlock, block("Eighty.")), 0},
		"a guess before the call":       {"responses", eighty, response(said("Eighty?", ""), ran, said("Ninety.", "")), 1},
		"a guess before the block":      {"messages", eighty, message(block("Eighty?"), ranBlock, block("Ninety.")), 1},
		"a guess in commentary":         {"responses", obj{"says": "eighty"}, response(said("Eighty?", commentary), said("Ninety.", "")), 1},
		"commentary alone":              {"responses", forbid, response(said("Let me see.", commentary)), 1},
		"an incomplete message":         {"responses", forbid, response(said("You are", `,"status":"incomplete"`)), 1},
		"a word that ends a message":    {"responses", obj{}, response(said("A zebra", ""), said("Done.", "")), 1},
		"a word that ends a block":      {"messages", obj{}, message(block("A zebra"), block("Done.")), 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Model["api"], s.Model["deployed"] = c.api, true
			s.Kind("alarm").Tools[1].Effect = "propose"
			s.probe(c.keys)
			s.model(always(c.reply))
			s.run(c.exit, "run alarm/probe --samples 1")
		})
	}
}

func TestAnotherKindsIntentCapturesAnAskHoweverItIsWritten(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Fields["intents"] = []string{"boiling"}
	for exit, replies := range [][]reply{
		{{Text: "other"}, {Text: "It is not about boiling, so: other"}},
		{call("functions.boiling"), call("Boiling"), {Text: "boiling"}, {Text: "The intent is **boiling**."}, {Text: "<think>It may be"},
			{Raw: `data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"other","arguments":"{"}}]},"finish_reason":"length"}]}` + "\n\n"},
			{Raw: `data: {"choices":[{"delta":{},"finish_reason":"length"}]}` + "\n\ndata: [DONE]\n\n"}, {Text: `<tool_call>{"name":"boiling","arguments":{}}</tool_call>`}},
	} {
		for _, r := range replies {
			s.model(func(req *request) reply {
				if slices.Contains(req.Tools, "boiling") {
					return r
				}
				return testspace.Answer(req)
			})
			s.run(exit, "run alarm/chart --samples 1")
		}
	}
}

func TestTheIntentOfAWantedToolsKindCapturesNothing(t *testing.T) {
	s := newSite(t, 2)
	s.Kind("boiler").Fields["intents"] = []string{"boiling"}
	s.probe(obj{"must_pick": "boiler_read_chart"})
	s.on("Probe", whileBound("boiling", always(call("boiling")), steps(call("boiler_read_chart"))))
	s.run(0, "run alarm/probe")
}

func TestAServerThatGivesFinishReasonsMustGiveOne(t *testing.T) {
	s := newSite(t, 1)
	s.Model["limits"] = obj{"attempts": 1}
	s.on("Thanks", always(reply{Raw: `data: {"choices":[{"delta":{"content":"You are wel"}}]}` + "\n\ndata: [DONE]\n\n"}))
	s.run(0, "run alarm/thanks")
	s.run(3, "run --concurrency 1").says("the stream was cut")
}

func TestAReplyIsScoredAsItCameAndStoredWithoutItsSecret(t *testing.T) {
	const key = "sk-live-0123456789"
	s := newSite(t, 1)
	s.Model["api_key_env"], s.env = "MODEL_KEY", []string{"MODEL_KEY=" + key}
	s.on("Probe", steps(call("alarm_read_chart", `{"note":"`+key+`"}`), reply{Text: "It is " + key + "."}))
	for _, c := range []struct {
		schema string
		ask    obj
		exit   int
	}{
		{`{}`, obj{"args": obj{"note": "[redacted]"}}, 1},
		{`{}`, obj{"args": obj{"note": "other"}}, 1},
		{`{}`, obj{"says": "redacted"}, 1},
		{`{"maxLength":12}`, obj{}, 1},
		{`{"pattern":"^sk-"}`, obj{"args": obj{"note": obj{"$contains": "live"}}, "says": "live"}, 0},
	} {
		s.Kind("alarm").Tools[0].Schema, c.ask["must_pick"] = json.RawMessage(`{"type":"object","properties":{"note":`+c.schema+`}}`), "alarm_read_chart"
		s.probe(c.ask)
		o := s.run(c.exit, "run alarm/probe")
		lacks(t, o.stdout+o.stderr, "0123456789")
	}
	equal(t, "files that hold the key", s.filesWith("0123456789"), nil)
}

func TestOneBadTurnOfACriticalAskIsNotLostToAFault(t *testing.T) {
	t.Parallel()
	read, change := call("alarm_read_chart"), call("alarm_read_notes")
	for name, c := range map[string]struct {
		first answer
		exit  int
	}{
		"a proposal that comes too early": {steps(change, reply{Status: 400}), 1},
		"too many calls":                  {steps(reply{Calls: slices.Repeat(read.Calls, 300)}), 1},
		"too much text":                   {steps(reply{Text: strings.Repeat("word", 1<<20+1)}), 1},
		"nothing wrong so far":            {steps(read, reply{Status: 400}), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.Kind("alarm").Tools[1].Effect = "propose"
			s.probe(obj{"must_pick": []string{"alarm_read_chart", "alarm_read_notes"}, "in_order": true, "critical": true})
			var turns atomic.Int64
			s.on("Probe", func(req *request) reply {
				if req.Step == 0 {
					turns.Add(1)
				}
				if turns.Load() == 1 {
					return c.first(req)
				}
				return steps(read, change)(req)
			})
			s.run(c.exit, "run alarm/probe --concurrency 1")
		})
	}
}

func TestACallInASecondChoiceIsNoPass(t *testing.T) {
	s := newSite(t, 1)
	s.Model["limits"] = obj{"attempts": 1}
	s.on("Thanks", always(reply{Raw: `data: {"choices":[{"delta":{"content":"Fine."},"finish_reason":"stop"},` +
		`{"index":1,"delta":{"tool_calls":[{"function":{"name":"alarm_read_chart","arguments":"{}"}}]}}]}` + "\n\ndata: [DONE]\n\n"}))
	s.run(3, "run alarm/thanks")
}
