package provider

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func deltaOf(members string) string { return `{"choices":[{"index":0,"delta":{` + members + `}}]}` }

func say(text string) string { return deltaOf(`"content":"` + text + `"`) }

// calls is a whole stream with one chunk for each list of tool-call entries.
func calls(entries ...string) string {
	var events []string
	for _, entry := range entries {
		events = append(events, deltaOf(`"tool_calls":[`+entry+`]`))
	}
	return sse(append(events, stop, done)...)
}

// outcome puts a reply or an error on one line.
func outcome(reply *model.Reply, err error) string {
	if _, fatal := errors.AsType[*model.Fatal](err); fatal {
		return "fatal: " + err.Error()
	} else if err != nil {
		return "error: " + err.Error()
	}
	line := reply.Message.Text
	for _, call := range reply.Message.Calls {
		line += fmt.Sprintf("[%s %s %s]", call.ID, call.Name, call.Args)
	}
	if reply.Cut {
		line += "(cut)"
	}
	if reply.Malformed != "" {
		line += "(malformed: " + reply.Malformed + ")"
	}
	return line
}

func replay(t *testing.T, api, raw string) (*model.Reply, error) {
	t.Helper()
	server := mockmodel.Start(t, always(mockmodel.Reply{Raw: raw}))
	m := connect(t, workspace.Model{BaseURL: server.URL, API: api, Limits: workspace.Limits{Attempts: 1}})
	return m.Complete(t.Context(), ask("Hi"))
}

type fixture struct{ name, raw, want string }

const closingMessage = `{"choices":[{"message":{"content":"a","tool_calls":[{"id":"a","function":{"name":"read","arguments":"{}"}}]},"finish_reason":"stop"}]}`

const cutShort = "error: the stream was cut before the reply ended"

var chatFixtures = []fixture{
	{"CRLF", strings.ReplaceAll(sse(say("a"), say("b"), done), "\n", "\r\n"), "ab"},
	{"CR alone", strings.ReplaceAll(sse(say("a"), say("b"), done), "\n", "\r"), "ab"},
	{"byte order mark", byteOrder + sse(say("a"), done), "a"},
	{"no space, no blank lines, no last line end", "data:" + say("a") + "\ndata:" + stop, "a"},
	{"data over several lines, and empty data", "data:\n\ndata: {\"choices\":\r\ndata: [{\"delta\":{\"content\":\"a\"}}]}\n\n" + sse(done), "a"},
	{"many comments", strings.Repeat(": OPENROUTER PROCESSING\n\n", 400) + "id: 1\nevent: message\n" + sse(say("a"), done), "a"},
	{"a line of 1 MB", sse(`{"pad":"`+strings.Repeat("x", 1<<20)+`"}`, say("a"), done), "a"},
	{"Azure's empty first chunk", sse(`{"choices":[],"prompt_filter_results":[]}`, say("a"), stop, done), "a"},
	{"null error, odd created", sse(`{"error":null,"created":1.5,"choices":[{"delta":{"content":"a"},"finish_reason":""}]}`, done), "a"},
	{"content as parts", sse(deltaOf(`"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"}]`), done), "a"},
	{"refusal", sse(deltaOf(`"content":null,"refusal":"No."`), stop), "No."},
	{"a refusal among the parts", sse(deltaOf(`"content":[{"type":"text","text":"a"},{"type":"refusal","refusal":"b"}]`), done), "ab"},
	{"second choice", sse(say("a"), `{"choices":[{"index":1,"delta":{"content":"b"}}]}`, stop), "a"},
	{"message in place of delta", sse(`{"choices":[{"message":{"content":"a"},"finish_reason":"stop"}]}`), "a"},
	{"nothing to say", sse(stop, done), ""},
	{"length", sse(say("a"), `{"choices":[{"finish_reason":"length"}]}`, done), "a(cut)"},
	{"content filter", sse(`{"choices":[{"finish_reason":"content_filter"}]}`, done), "(cut)"},
	{"cut after the finish reason", sse(say("a"), stop) + `data: {"usage":{"prom`, "a"},

	{"split think tags", sse(say("<th"), say("ink>plan</th"), say(`ink>\n\nYes`), stop), "Yes"},
	{"Magistral's thoughts", sse(say("[THINK]80?[/THINK]Yes"), stop), "Yes"},
	{"the channels of gpt-oss", sse(say("<|channel|>analysis<|message|>80?<|end|><|start|>assistant<|channel|>final<|message|>Yes"), stop), "Yes"},
	{"a native reason behind stop", sse(say("a"), `{"choices":[{"finish_reason":"stop","native_finish_reason":"MAX_TOKENS"}]}`, done), "a(cut)"},
	{"a guardrail", sse(say("a"), `{"choices":[{"finish_reason":"guardrail_intervened"}]}`, done), "a(cut)"},
	{"an unknown finish reason", sse(say("a"), `{"choices":[{"finish_reason":"timeout"}]}`, done), `error: the reply ended for the reason "timeout", so it may not be whole`},
	{"another word for stop", sse(say("a"), `{"choices":[{"finish_reason":"eos_token","native_finish_reason":"1"}]}`, done), "a"},
	{"prefilled think tag", sse(say("plan</think>Yes"), stop), "Yes"},
	{"a closing tag in a sentence", sse(say("It is 7. Thoughts end at </think> here."), stop), "It is 7. Thoughts end at </think> here."},
	{"a closing tag in code", sse(say("Use `</think>`."), stop), "Use `</think>`."},
	{"a closing tag after parsed reasoning", sse(deltaOf(`"reasoning":"hm"`), say("a</think>b"), stop), "a</think>b"},
	{"thinking that never ends", sse(say("<think>plan"), stop), ""},
	{"think tags that are quoted", sse(say("Use <think>x</think> tags"), stop), "Use <think>x</think> tags"},

	{"no index", calls(`{"id":"a","function":{"name":"read","arguments":"{\"q\":"}}`, `{"function":{"arguments":"1}"}}`,
		`{"id":"b","function":{"name":"read","arguments":""}}`), `[a read {"q":1}][b read {}]`},
	{"one index, no IDs", calls(`{"index":0,"function":{"name":"read","arguments":"{\"q\":\"}\"}"}}`,
		`{"index":0,"function":{"name":"read","arguments":"{\"q\":2}"}}`), `[c0001n000 read {"q":"}"}][c0001n001 read {"q":2}]`},
	{"one index, no IDs, no arguments", calls(`{"index":0,"function":{"name":"read"}}`, `{"index":0,"function":{"name":"draft"}}`),
		`[c0001n000 read {}][c0001n001 draft {}]`},
	{"one index, new ID", calls(`{"index":0,"id":"a","function":{"name":"read"}}`, `{"index":0,"id":"b","function":{"name":"read"}}`,
		`{"index":0,"function":{"arguments":"{\"q\":2}"}}`), `[a read {}][b read {"q":2}]`},
	{"one ID for two calls", calls(`{"index":0,"id":"a","function":{"name":"read"}},{"index":1,"id":"a","function":{"name":"draft"}}`),
		`[a read {}][c0001n001 draft {}]`},
	{"a new ID on each fragment", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q\""}}`,
		`{"index":0,"id":"b","function":{"arguments":":1}"}}`), `[a read {"q":1}]`},
	{"from index 1, interleaved, twice in a chunk", calls(
		`{"index":1,"id":"a","function":{"name":"read"}},{"index":1,"function":{"arguments":"{\"q\":"}}`,
		`{"index":2,"id":"b","function":{"name":"draft","arguments":"{\"r\":"}}`,
		`{"index":1,"function":{"arguments":"{\"n\":1}}"}},{"index":2,"function":{"arguments":"2}"}}`), `[a read {"q":{"n":1}}][b draft {"r":2}]`},
	{"repeated name", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{"}}`,
		`{"index":0,"id":"a","function":{"name":"read","arguments":"}"}}`, `{"index":0,"function":{"name":"read"}}`), `[a read {}]`},
	{"split name", calls(`{"index":0,"id":"a","function":{"name":"dr"}}`, `{"index":0,"function":{"name":"aft"}}`), `[a draft {}]`},
	{"opened with an empty object", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{}"}}`,
		`{"index":0,"function":{"arguments":"{\"q\":1}"}}`), `[a read {"q":1}]`},
	{"sent twice", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q\":1}"}}`,
		`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q\":1}"}}`), `[a read {"q":1}]`},
	{"twice in one delta", calls(`{"id":"a","function":{"name":"read","arguments":"{\"q\":1}"}},{"id":"a","function":{"name":"read","arguments":"{\"q\":1}"}}`),
		`[a read {"q":1}][c0001n001 read {"q":1}]`},
	{"all the arguments so far in each chunk", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q"}}`,
		`{"index":0,"function":{"arguments":"{\"q\":\"a"}}`, `{"index":0,"function":{"arguments":"{\"q\":\"ab\"}"}}`,
		`{"index":0,"function":{"name":"draft","arguments":"{"}}`, `{"index":0,"function":{"arguments":"{}"}}`), `[a read {"q":"ab"}][c0001n001 draft {}]`},
	{"a fuller object in each chunk", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q\":\"a\"}"}}`,
		`{"index":0,"id":"a","function":{"arguments":"{\"q\":\"ab\",\"n\":1}"}}`), `[a read {"q":"ab","n":1}]`},
	{"a piece that repeats the one before", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q\":"}}`,
		`{"index":0,"function":{"arguments":"{\"q\":1}"}}`, `{"index":0,"function":{"arguments":"}"}}`), `[a read {"q":{"q":1}}]`},
	{"arguments as an object", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":{"z":1,"a":2}}}`), `[a read {"z":1,"a":2}]`},
	{"broken arguments", calls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"q"}}`), `[a read {"q]`},
	{"function_call", sse(deltaOf(`"function_call":{"name":"read","arguments":"{}"}`), stop), `[c0001n000 read {}]`},
	{"a custom call", calls(`{"index":0,"id":"a","type":"custom","custom":{"name":"read","input":"7"}}`), "(malformed: a tool call is not in the form of a function call)"},
	{"a name outside function", calls(`{"name":"read","arguments":"{}"}`), "(malformed: a tool call is not in the form of a function call)"},
	{"only an ID", calls(`{"id":"a"}`), "(malformed: a tool call has no name)"},
	{"more text in the closing message", sse(say("It"), `{"choices":[{"message":{"content":"It is 4."},"finish_reason":"stop"}]}`), "It is 4."},
	{"an echo of the ask", sse(deltaOf(`"role":"user","content":"Hi"`), deltaOf(`"role":"assistant","content":"a"`), stop), "a"},
	{"a call among the parts", sse(deltaOf(`"content":[{"type":"tool_use","name":"read"}]`), say("a"), stop), "error: " + errLostCall.Error()},
	{"calls only in the closing message", sse(say("a"), closingMessage), "a[a read {}]"},
	{"calls in the closing message too", sse(deltaOf(`"tool_calls":[{"id":"a","function":{"name":"read"}}]`), closingMessage), "a[a read {}]"},
	{"function_call with no call", sse(say("a"), `{"choices":[{"finish_reason":"function_call"}]}`), "error: " + errLostCall.Error()},
	{"no name", calls(`{"index":0,"id":"a","function":{"arguments":"{}"}}`), "(malformed: a tool call has no name)"},
	{"Groq's tool_use_failed", "event: error\n" + sse(`{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`),
		"(malformed: Failed to call a function.)"},
	{"llama.cpp cannot parse the output", sse(`{"error":{"code":500,"message":"Failed to parse input at pos 9: <tool"}}`),
		"(malformed: Failed to parse input at pos 9: <tool)"},
	{"Gemini's malformed call", sse(`{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`),
		"(malformed: the provider could not read the model's tool call)"},

	{"closed after text", sse(say("a")), cutShort},
	{"closed in a line", sse(say("a")) + "data: [DO", cutShort},
	{"closed in a call by a gateway", sse(deltaOf(`"tool_calls":[{"function":{"name":"read","arguments":"{\"q"}}]`), done), cutShort},
	{"only comments", ": ping\n\n", "error: the stream held no reply"},
	{"only reasoning", sse(deltaOf(`"reasoning":"hm"`), done), "error: the stream held no reply"},
	{"garbled event", sse(say("a"), `{"choices":[{"del`, stop), "error: the stream held an event that could not be read"},
	{"calls that are no list", sse(deltaOf(`"tool_calls":{"function":{"name":"read"}}`), stop), "error: " + errGarbled.Reason},
	{"error as text, after a comment", ": hi\n\n" + sse(say("a"), `{"error":"overloaded"}`, done), "error: error in the stream: overloaded"},
	{"error after the finish reason", sse(say("a"), stop, `{"error":{"message":"lost"}}`), "error: error in the stream: lost"},
	{"error in a choice", sse(`{"choices":[{"error":{"message":"lost"},"finish_reason":"stop"}]}`), "error: error in the stream: lost"},
	{"error as the chunk", sse(say("a"), `{"object":"error","message":"lost"}`, done), "error: error in the stream: lost"},
	{"error event of plain text", sse(say("a")) + "event: error\n" + sse("lost", done), "error: error in the stream: lost"},
	{"a bare error", sse(say("a")) + `{"error":{"message":"lost"}}` + "\n\n" + sse(stop, done), "error: error in the stream: lost"},
	{"a stray line, and no finish reason", sse(say("a")) + "upstream died\n\n" + sse(done), cutShort},
	{"error field", sse(say("a")) + "error: {\"message\":\"lost\"}\n\n" + sse(done), "error: error in the stream: lost"},
	{"finish reason error", sse(say("a"), `{"choices":[{"finish_reason":"error"}]}`, done), "error: " + errFailed.Reason},
	{"not streamed", `{"choices":[{"message":{"content":"a"},"finish_reason":"stop"}]}`,
		"error: HTTP 200 with a completion that is not streamed; the server must support stream: true"},
}

const (
	readItem  = `{"type":"function_call","id":"fc_1","call_id":"a","name":"read","arguments":"{\"q\":1}"}`
	textDelta = `{"type":"response.output_text.delta","delta":"a"}`
	completed = `{"type":"response.completed","response":{"status":"completed","error":null,"output":[]}}`
	callAdded = `{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","call_id":"a","name":"read","arguments":""}}`
	argsDelta = `{"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"q\""}`
)

var responsesFixtures = []fixture{
	{"text", sse(`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`, textDelta, completed), "a"},
	{"a streamed call", sse(callAdded, argsDelta, `{"type":"response.output_item.done","output_index":0,"item":`+readItem+`}`, completed), `[a read {"q":1}]`},
	{"no output_index", sse(`{"type":"response.output_item.done","item":`+readItem+`}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"b","name":"draft"}}`, completed), `[a read {"q":1}][b draft {}]`},
	{"all in the last event", sse(`{"type":"response.completed","response":{"output":[` +
		`{"type":"message","content":[{"type":"output_text","text":"a"}]},` + readItem + `]}}`), `a[a read {"q":1}]`},
	{"a message that only the last event has", sse(textDelta, `{"type":"response.completed","response":{"output":[`+
		`{"type":"message","content":[{"type":"output_text","text":"b"}]},{"type":"message","content":[{"type":"output_text","text":"a"}]}]}}`), "a\nb\na"},
	{"text that the last event repeats", sse(textDelta, `{"type":"response.completed","response":{"output":[{"type":"message","content":[{"type":"output_text","text":" a"}]}]}}`), "a"},
	{"incomplete", sse(callAdded, argsDelta, `{"type":"response.incomplete","response":{"status":"incomplete"}}`), `[a read {"q"](cut)`},
	{"failed", sse(textDelta, `{"type":"response.failed","response":{"error":{"code":"server_error","message":"lost"}}}`), "error: error in the stream: lost"},
	{"failed without a word", sse(textDelta, `{"type":"response.failed","response":{}}`), "error: " + errFailed.Reason},
	{"error event", "event: error\n" + sse(`{"type":"error","code":"server_error","message":"lost"}`), "error: error in the stream: lost"},
	{"closed early", sse(textDelta), cutShort},
	{"closed early by a gateway", sse(textDelta, done), cutShort},
}

func TestStreams(t *testing.T) {
	for api, fixtures := range map[string][]fixture{"chat": chatFixtures, "responses": responsesFixtures, "messages": messagesFixtures} {
		for _, f := range fixtures {
			t.Run(api+"/"+f.name, func(t *testing.T) {
				if got := outcome(replay(t, api, f.raw)); got != f.want {
					t.Errorf("got  %s\nwant %s", got, f.want)
				}
			})
		}
	}
}

func TestUsage(t *testing.T) {
	with := func(usage string) string { return `{"choices":[],"usage":{` + usage + `}}` }
	const plain = `"prompt_tokens":35,"completion_tokens":12`
	for name, c := range map[string]struct {
		events []string
		want   *model.Usage
	}{
		"none":              {[]string{`{"usage":null}`}, nil},
		"zeros":             {[]string{with(`"prompt_tokens":0,"completion_tokens":0`)}, nil},
		"half":              {[]string{with(`"prompt_tokens":35`)}, nil},
		"negative":          {[]string{with(`"prompt_tokens":35,"completion_tokens":-1`)}, nil},
		"the last wins":     {[]string{with(`"prompt_tokens":35,"completion_tokens":1`), with(plain), stop}, &model.Usage{Input: 35, Output: 12}},
		"Groq":              {[]string{`{"x_groq":{"usage":{` + plain + `}}}`}, &model.Usage{Input: 35, Output: 12}},
		"thinking in total": {[]string{with(plain + `,"total_tokens":126`)}, &model.Usage{Input: 35, Output: 91}},
		"DeepSeek":          {[]string{with(plain + `,"prompt_cache_hit_tokens":0`)}, &model.Usage{Input: 35, Output: 12, CachedInput: new(0)}},
		"Anthropic's counts through a gateway": {[]string{with(plain + `,"cache_read_input_tokens":900,"cache_creation_input_tokens":100`)},
			&model.Usage{Input: 1035, Output: 12, CachedInput: new(900), CacheWrite: new(100)}},
		"the same, added up by the gateway": {[]string{with(plain + `,"cache_read_input_tokens":20,"cache_creation_input_tokens":10`)},
			&model.Usage{Input: 35, Output: 12, CachedInput: new(20), CacheWrite: new(10)}},
		"llama.cpp":         {[]string{`{"usage":{` + plain + `},"timings":{"cache_n":30}}`}, &model.Usage{Input: 35, Output: 12, CachedInput: new(30)}},
		"cost as an object": {[]string{with(plain + `,"cost":{"total":1},"prompt_tokens_details":null`)}, &model.Usage{Input: 35, Output: 12}},
		"OpenRouter's credits": {[]string{with(plain + `,"cost":0.5,"is_byok":false,"cost_details":{"upstream_inference_cost":0.5}`)},
			&model.Usage{Input: 35, Output: 12, CostUSD: new(0.5)}},
		"OpenRouter with one's own key": {[]string{with(plain + `,"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":0.0033}`)},
			&model.Usage{Input: 35, Output: 12, CostUSD: new(0.0033)}},
		"one's own key, and only the fee": {[]string{with(plain + `,"cost":0,"is_byok":true`)}, &model.Usage{Input: 35, Output: 12}},
		"everything": {
			[]string{with(plain + `,"cost":0.5,"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":10},"completion_tokens_details":{"reasoning_tokens":4}`)},
			&model.Usage{Input: 35, Output: 12, CachedInput: new(20), CacheWrite: new(10), Reasoning: new(4), CostUSD: new(0.5)},
		},
	} {
		reply, err := replay(t, "chat", sse(say("a"), stop)+sse(c.events...)+sse(done))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(c.want, reply.Usage); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFirstWordIsTheFirstVisibleOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, w := io.Pipe()
		go func() {
			defer w.Close()
			for _, event := range []string{
				deltaOf(`"role":"assistant","content":""`), deltaOf(`"reasoning":"hm"`), say("<think>plan"), say(`</think>\n`), say("**"),
				say("Yes"), deltaOf(`"tool_calls":[{"function":{"name":"read"}}]`), stop,
			} {
				fmt.Fprint(w, sse(event))
				time.Sleep(time.Second)
			}
		}()
		reply, err := parse(t, "chat", body)
		if err != nil {
			t.Fatal(err)
		}
		want := model.Timing{FirstToken: new(time.Second), FirstWord: new(5 * time.Second), FirstCall: new(6 * time.Second), Total: 7 * time.Second}
		if diff := cmp.Diff(want, reply.Timing); diff != "" {
			t.Error(diff)
		}
	})
}

// parse reads a stream from memory, as a client would from the wire.
func parse(t *testing.T, api string, body io.Reader) (*model.Reply, error) {
	c := connect(t, workspace.Model{BaseURL: "http://127.0.0.1", API: api, Limits: workspace.Limits{Attempts: 1}}).(*client)
	c.host.transport = canned{body}
	return c.Complete(t.Context(), ask("Hi"))
}

type canned struct{ body io.Reader }

func (c canned) RoundTrip(req *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{})
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(c.body)}, nil
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestLimits(t *testing.T) {
	page := strings.Repeat("x", 1<<16)
	for _, c := range []struct {
		api, repeated string
		want          model.TooLarge
	}{
		{"chat", sse(say(page)), model.ReplyTooLarge},
		{"chat", sse(deltaOf(`"reasoning":"` + page + `"`)), model.ReplyTooLarge},
		{"chat", sse(deltaOf(`"tool_calls":[{"function":{"arguments":"` + page + `"}}]`)), model.ReplyTooLarge},
		{"chat", sse(deltaOf(`"tool_calls":[{"function":{"name":"read","arguments":"{\"q\":1}"}}]`)), model.TooManyCalls},
		{"chat", page, model.EventTooLarge},
		{"chat", "data: " + page + "\n", model.EventTooLarge},
		{"chat", ":" + page + "\n", model.StreamTooLarge},
		{"responses", sse(`{"type":"response.output_text.delta","delta":"` + page + `"}`), model.ReplyTooLarge},
		{"responses", sse(`{"type":"response.output_item.added","item":` + readItem + `}`), model.TooManyCalls},
		{"messages", sse(`{"type":"content_block_start","content_block":{"type":"thinking","thinking":"` + page + `"}}`), model.ReplyTooLarge},
		{"messages", sse(readBlock), model.TooManyCalls},
	} {
		if _, err := parse(t, c.api, &endless{text: c.repeated}); !errors.Is(err, c.want) {
			t.Errorf("%.60s: got %v, want %v", c.repeated, err, c.want)
		}
	}
}

// However a call's arguments are split and wherever the stream is cut, the
// result is the whole reply or an error.
func TestACutStreamIsNeverAShorterReply(t *testing.T) {
	const args = `{"q":"a \"{b}\" {}","n":{"m":{}}}`
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		entries := []string{`{"index":0,"id":"a","function":{"name":"read"}}`}
		for rest := args; rest != ""; {
			n := min(1+random.IntN(5), len(rest))
			entries, rest = append(entries, fmt.Sprintf(`{"function":{"arguments":%q}}`, rest[:n])), rest[n:]
		}
		raw := calls(entries...)
		length := len(raw) - random.IntN(2)*random.IntN(len(raw)-1)
		reply, err := parse(t, "chat", strings.NewReader(raw[:length]))
		if finished := strings.Contains(raw[:length], stop); finished != (err == nil) || finished && outcome(reply, err) != "[a read "+args+"]" {
			t.Fatalf("%q gave %s", raw[:length], outcome(reply, err))
		}
	}
}

func TestArgumentsSentAnewInEachChunkAreReadOnce(t *testing.T) {
	const args = `{"q":"a \"{b}\" {}","n":{"m":{}},"q2":"}"}`
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		entries := []string{`{"index":0,"id":"a","function":{"name":"read"}}`}
		for n := 0; n < len(args); {
			n = min(n+1+random.IntN(9), len(args))
			entries = append(entries, fmt.Sprintf(`{"function":{"arguments":%q}}`, args[:n]))
		}
		if got := outcome(parse(t, "chat", strings.NewReader(calls(entries...)))); got != "[a read "+args+"]" {
			t.Fatalf("%q gave %s", entries, got)
		}
	}
}

func FuzzChat(f *testing.F)      { fuzzStream(f, "chat", chatFixtures) }
func FuzzResponses(f *testing.F) { fuzzStream(f, "responses", responsesFixtures) }
func FuzzMessages(f *testing.F)  { fuzzStream(f, "messages", messagesFixtures) }

// fuzzStream checks that packet boundaries change nothing, and that any reply can be sent back.
func fuzzStream(f *testing.F, api string, seeds []fixture) {
	for _, seed := range seeds {
		f.Add(seed.raw[:min(len(seed.raw), 2000)])
	}
	f.Add(openRouterStep)
	f.Add(reasoningResponse)
	f.Add(liteLLMStep)
	f.Add(thinkingMessage)
	f.Fuzz(func(t *testing.T, raw string) {
		reply, err := parse(t, api, strings.NewReader(raw))
		if bytewise := outcome(parse(t, api, iotest.OneByteReader(strings.NewReader(raw)))); bytewise != outcome(reply, err) {
			t.Fatalf("whole: %s\nbyte by byte: %s", outcome(reply, err), bytewise)
		}
		if err != nil {
			return
		}
		next := ask("Hi")
		next.Messages = append(next.Messages, reply.Message)
		if body := sent(t, workspace.Model{API: api}, next); !isJSON([]byte(body)) {
			t.Fatalf("the next request is %s", body)
		}
	})
}
