package provider

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	textBlock   = `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`
	readBlock   = `{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}`
	endTurn     = `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}`
	messageStop = `{"type":"message_stop"}`

	// signedBlocks is thinkingMessage as it goes back.
	signedBlocks = `[{"type":"thinking","thinking":"ab","signature":"S"},{"type":"text","text":"Wait"},` +
		`{"type":"redacted_thinking","data":"D"},{"type":"tool_use","id":"a","name":"read","input":{"q":1}}]`
)

func blockDelta(index, members string) string {
	return `{"type":"content_block_delta","index":` + index + `,"delta":{` + members + `}}`
}

func stopsFor(reason string) string { return strings.Replace(endTurn, "end_turn", reason, 1) }

var (
	saysA           = sse(textBlock, blockDelta("0", `"type":"text_delta","text":"a"`))
	thinkingMessage = sse(
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
		blockDelta("0", `"thinking":"a"`), blockDelta("0", `"thinking":"b"`), blockDelta("0", `"signature":"S"`),
		`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Wait"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"redacted_thinking","data":"D"}}`,
		readBlock, blockDelta("3", `"partial_json":"{\"q\""`), blockDelta("3", `"partial_json":":1}"`), stopsFor("tool_use"), messageStop)
)

var messagesFixtures = []fixture{
	{"text, a ping and an unknown event", saysA + "event: ping\n" + sse(`{"type":"ping"}`, `{"type":"later"}`, endTurn, messageStop), "a"},
	{"CR alone", strings.ReplaceAll(saysA+sse(endTurn), "\n", "\r"), "a"},
	{"thinking and a call", thinkingMessage, `Wait[a read {"q":1}]`},
	{"no arguments", sse(readBlock, blockDelta("3", `"partial_json":""`), stopsFor("tool_use"), done), `[a read {}]`},
	{"arguments at the start", sse(strings.Replace(readBlock, "{}", `{"z":1,"a":2}`, 1), endTurn), `[a read {"z":1,"a":2}]`},
	{"broken arguments", sse(readBlock, blockDelta("3", `"partial_json":"{\"q"`), endTurn, messageStop), `[a read {"q]`},
	{"two calls at one index", sse(readBlock, strings.Replace(readBlock, `"a"`, `"b"`, 1), endTurn), `[a read {}][b read {}]`},
	{"blocks in the first event", sse(`{"type":"message_start","message":{"content":[{"type":"text","text":"a"},{"type":"tool_use","id":"b","name":"draft","input":{"q":1}}]}}`,
		readBlock, endTurn), `a[b draft {"q":1}][a read {}]`},
	{"the output limit", saysA + sse(stopsFor("max_tokens"), messageStop), "a(cut)"},
	{"a refusal by the classifier", sse(stopsFor("refusal"), messageStop), "(cut)"},

	{"a pause", saysA + sse(stopsFor("pause_turn"), messageStop), "error: " + errFailed.Reason},
	{"a call that was lost", saysA + sse(stopsFor("tool_use"), messageStop), "error: " + errLostCall.Reason},
	{"the result of no call", saysA + sse(`{"type":"content_block_start","index":1,"content_block":{"type":"mcp_tool_result","tool_use_id":"a"}}`, endTurn), "error: " + errLostCall.Reason},
	{"arguments of no call", saysA + sse(blockDelta("0", `"partial_json":"{}"`), endTurn), "error: " + errGarbled.Reason},
	{"closed early", saysA, cutShort},
	{"closed early by a gateway", saysA + sse(messageStop), cutShort},
	{"error event", saysA + "event: error\n" + sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		"error: error in the stream: Overloaded"},
	{"error without a name", saysA + sse(`{"error":{"message":"lost"}}`, endTurn), "error: error in the stream: lost"},
}

func TestWholeMessage(t *testing.T) {
	server := mockmodel.Start(t, always(mockmodel.Reply{
		Text: "Let me look.", Calls: []mockmodel.Call{{Name: "read", Args: `{"q":"é"}`}}, Model: "claude-1",
		Usage: &mockmodel.Usage{Input: 10000, CachedInput: 9000, CacheWrite: 700, Output: 100},
	}))
	got := complete(t, connect(t, workspace.Model{BaseURL: server.URL, API: "messages"}), ask("Hi"))
	want := &model.Reply{
		Message: model.Message{Role: model.Assistant, Text: "Let me look.", Calls: []model.Call{{ID: "call_0_0", Name: "read", Args: `{"q":"é"}`}}},
		Usage:   &model.Usage{Input: 10000, CachedInput: new(9000), CacheWrite: new(700), Output: 100},
		Model:   "claude-1",
		Timing:  got.Timing,
	}
	if diff := cmp.Diff(want, got); diff != "" || got.Timing.FirstWord == nil || got.Timing.FirstCall == nil {
		t.Errorf("%s\ntiming = %+v", diff, got.Timing)
	}
}

func TestAGatewayMayCountTheInputLast(t *testing.T) {
	reply, err := parse(t, "messages", strings.NewReader(sse(`{"type":"message_start","message":{"usage":{"input_tokens":0,"output_tokens":0}}}`)+saysA+
		sse(strings.Replace(endTurn, `"usage":{`, `"usage":{"input_tokens":5,"cache_read_input_tokens":30,"output_tokens_details":{"thinking_tokens":1},`, 1))))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&model.Usage{Input: 35, CachedInput: new(30), Output: 2, Reasoning: new(1)}, reply.Usage); diff != "" {
		t.Error(diff)
	}
}
