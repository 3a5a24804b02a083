package traces

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func newShop(t testing.TB) string {
	dir := t.TempDir()
	must(t, workspace.WriteFiles(dir, map[string][]byte{
		"thinkyeval.yaml": []byte("platform: plain\nassistant: {model: builtin, posture: Help.}"),
		"evals/shop/contribution.yaml": []byte(`{kind: shop, tools: [
			{name: get_order, description: Gets., effect: read, input_schema: {type: object, properties: {id: {type: integer}}}}, {name: refund, description: Refunds.}]}`),
		"evals/notes/contribution.yaml": []byte(`{kind: notes, tools: [
			{name: read_note, description: Reads., output_schema: {type: object, properties: {content: {type: string}}, required: [content]}}]}`),
	}))
	return dir
}

var must = testkit.Must

// load requires that every kind can be read.
func load(t testing.TB, dir string) *workspace.Workspace {
	t.Helper()
	ws, err := workspace.Load(t.Context(), dir)
	must(t, err)
	for _, k := range ws.Kinds {
		must(t, k.RequireReadable())
	}
	return ws
}

func importLines(t testing.TB, dir string, opts Options, lines ...string) (*Result, error) {
	return Import(load(t, dir), []File{{"log", []byte(strings.Join(lines, "\n"))}}, opts)
}

// logged returns a chat in which each three texts are a call's tool, arguments and result.
func logged(ask string, calls ...string) string {
	messages := []map[string]any{{"role": "user", "content": ask}}
	for i := 0; i < len(calls); i += 3 {
		messages = append(messages,
			map[string]any{"role": "assistant", "tool_calls": []any{map[string]any{"id": "c", "function": map[string]string{"name": calls[i], "arguments": calls[i+1]}}}},
			map[string]any{"role": "tool", "tool_call_id": "c", "content": calls[i+2]})
	}
	line, _ := json.Marshal(map[string]any{"messages": append(messages, map[string]any{"role": "assistant", "content": "Done."})})
	return string(line)
}

// asks returns a kind's asks as JSON, without their ids and tags.
func asks(t testing.TB, dir, kind string) string {
	var lines []string
	for _, a := range load(t, dir).Kind(kind).Asks {
		a.ID, a.Tags = "", nil
		line, _ := json.Marshal(a)
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

func samples(t testing.TB) map[string]string {
	names, _ := filepath.Glob("testdata/*.json*")
	all := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		must(t, err)
		all[name] = string(data)
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

func TestEveryFormatGivesTheSameAskAndOnlyOnce(t *testing.T) {
	const want = `{"ask":"Where is order 7?","must_pick":[["get_order"]],"history":[{"user":"Hello","assistant":"Hi."}],"results":{"get_order":[{"result":{"status":"shipped"}}]}}`
	for name, text := range samples(t) {
		dir := newShop(t)
		for round := range 2 {
			res, err := importLines(t, dir, Options{}, text)
			must(t, err)
			if got := asks(t, dir, "shop"); got != want || len(res.Skipped) > 0 || res.Known != round {
				t.Errorf("%s, import %d: %+v gave\n%s", name, round+1, res, got)
			}
		}
	}
}

func TestWhatAnAskKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		lines      []string
		kind, want string
	}{
		"the usual choice": {[]string{logged("Order 7?", "refund", "{}", "x"), logged("order 7", "get_order", "{}", "x"), logged("ORDER 7!", "get_order", "{}", "x")},
			"shop", `{"ask":"order 7","must_pick":[["get_order"]],"results":{"get_order":[{"result":"x"}]}}`},
		"one of two near-duplicates": {[]string{logged("Where is order 7?", "get_order", "{}", ""), logged("where's my order 12 please", "get_order", "{}", "y")},
			"shop", `{"ask":"Where is order 7?","must_pick":[["get_order"]],"results":{"get_order":[{"result":""}]}}`},
		"two messages that a sign parts": {[]string{logged("Order 7 is > 9 days old", "get_order", "{}", "x"), logged("Order 7 is < 9 days old", "refund", "{}", "x")}, "shop",
			`{"ask":"Order 7 is \u003e 9 days old","must_pick":[["get_order"]],"results":{"get_order":[{"result":"x"}]}}` + "\n" + `{"ask":"Order 7 is \u003c 9 days old","must_pick":[["refund"]],"results":{"refund":[{"result":"x"}]}}`},
		"a call beside a failed one": {[]string{`{"messages":[{"role":"user","content":"Two"},{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"refund"}},{"id":"b","function":{"name":"refund"}}]},` +
			`{"role":"tool","tool_call_id":"a","content":{"error":"no"}},{"role":"tool","tool_call_id":"b","content":"ok"}]}`}, "shop", `{"ask":"Two","must_pick":[["refund"],["refund"]],"results":{"refund":[{"result":"ok"}]}}`},
		"a result for each call": {[]string{logged("Both", "get_order", `{"id":1}`, "a", "get_order", `{"id":2}`, "b")},
			"shop", `{"ask":"Both","must_pick":[["get_order"]],"results":{"get_order":[{"args":{"$literal":{"id":1}},"result":"a"},{"result":"b"}]}}`},
		"no result of a call that the schema refuses": {[]string{logged("Again", "get_order", `{"id":"x"}`, "bad id", "get_order", `{"id":2}`, "b")},
			"shop", `{"ask":"Again","must_pick":[["get_order"]],"results":{"get_order":[{"result":"b"}]}}`},
		"a result that looks like a key of ours": {[]string{logged("Odd", "refund", "{", `{"$error":"no"}`)},
			"shop", `{"ask":"Odd","must_pick":[["refund"]],"results":{"refund":[{"result":{"$error":"no"}}]}}`},
		"text in the declared object": {[]string{logged("Note: #1", "read_note", "{}", "milk", "refund", "{}", "ok")},
			"notes", `{"ask":"Note: #1","must_pick":[["read_note"],["refund"]],"results":{"read_note":[{"result":{"content":"milk"}}],"refund":[{"result":"ok"}]}}`},
		"no result that cannot fit": {[]string{logged("Note", "read_note", "{}", "[1]")}, "notes", `{"ask":"Note","must_pick":[["read_note"]]}`},
		"a chat without a call":     {[]string{logged("Thanks")}, "notes", `{"ask":"Thanks","no_tools":true}`},
	} {
		dir := newShop(t)
		res, err := importLines(t, dir, Options{}, c.lines...)
		if err == nil && len(res.Skipped) > 0 && strings.Contains(res.Skipped[0].Why, "--kind") {
			ws := load(t, dir)
			_, err = Import(ws, []File{{"log", []byte(c.lines[0])}}, Options{Kind: ws.Kind(c.kind)})
		}
		if got := asks(t, dir, c.kind); err != nil || got != c.want {
			t.Errorf("%s: %v, %+v gave\n%s", name, err, res, got)
		}
	}
}

func TestWhatCannotBeUsedIsNamed(t *testing.T) {
	const user = `{"role":"user","content":"Hi"}`
	for line, why := range map[string]string{
		logged("Go", "../../x", "{}", ""):                                                                             `calls "../../x"`,
		`{"request":{"messages":[` + user + `]},"response":{"error":"busy"}}`:                                         "ends before",
		`{"messages":[{"role":"user","content":[{"type":"image_url"}]}]}`:                                             "other than text",
		`{"messages":[{"role":"assistant","content":"Hi"}]}`:                                                          "no message from the user",
		`{"messages":[` + user + `,{"role":"bot","content":"Hi"}]}`:                                                   "a role other than",
		`{"request":{"input":"Yes","previous_response_id":"r1"},"response":{}}`:                                       "previous_response_id",
		`{"messages":[` + user + `,{"role":"assistant","content":[{"toolUse":{"name":"refund"}},{"text":"Done."}]}]}`: "a form that cannot be read",
		`{"level":"info"}`: "neither",
	} {
		res, err := importLines(t, newShop(t), Options{}, logged("Fine", "refund", "{}", ""), line)
		if err != nil || len(res.Skipped) != 1 || !strings.Contains(res.Skipped[0].Why, why) || res.Skipped[0].First.Line != 2 || res.Files[0].Asks != 1 {
			t.Errorf("%s: got %+v, %v", line, res, err)
		}
	}
	for text, why := range map[string]string{"": "holds no traces", logged("Fine", "refund", "{}", "") + "\n{\"messages\": [": "log:2: not valid JSON", `{"resourceSpans":[]}`: "capture"} {
		dir := newShop(t)
		if _, err := importLines(t, dir, Options{}, text); err == nil || !strings.Contains(err.Error(), why) || asks(t, dir, "shop") != "" {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestACorrectionIsNeverLostOrUndone(t *testing.T) {
	dir, bad, other := newShop(t), logged("Where is order 7?", "refund", "{}", "ok"), logged("Where is order 8?", "get_order", "{}", "ok")
	fix := Options{MustPick: []string{"get_order"}, MustNotPick: []string{"refund"}}
	if _, err := importLines(t, dir, fix, bad, other); err == nil || !strings.Contains(err.Error(), "--match") {
		t.Errorf("two asks: got %v", err)
	}
	fix.Match = "ORDER 7"
	for _, opts := range []Options{fix, fix, {}} {
		_, err := importLines(t, dir, opts, bad, other)
		must(t, err)
	}
	if got := asks(t, dir, "shop"); strings.Count(got, "order 7") != 1 || !strings.Contains(got, `7?","must_pick":[["get_order"]],"must_not_pick":["refund"]`) {
		t.Errorf("got %s", got)
	}
	if _, err := importLines(t, dir, Options{MustPick: []string{"refund"}}, other); err == nil || !strings.Contains(err.Error(), "asks-traces-2.yaml:3: this ask is here already") {
		t.Errorf("a second label: got %v", err)
	}
}

func TestRedaction(t *testing.T) {
	for text, want := range map[string]string{
		"Mail Ada.O'Neil+x@corp.co.uk, or ada.o'neil+x@corp.co.uk, not bo@b.de.": "Mail user1@example.com, or user1@example.com, not user2@example.com.",
		"+44 20 7946 0958, (212) 867-5309, 020 7946 0958, 2128675309":            "+55 55 5555 5001, (555) 555-5002, 555 5555 5003, 5555555004",
		"06.12.34.56.78 or 212.867.5309 or 867-5309":                             "55.55.55.50.01 or 555.555.5002 or 555-5003",
		"Use sk-" + "abcdefghijkl and AKIA" + "ABCDEFGHIJKLMNOP":                 "Use REDACTED-1 and REDACTED-2",
		"Bearer abcdefghijklmnop, password: hunter2, my token is a1b2c3":         "Bearer REDACTED-1, password: REDACTED-2, my token is REDACTED-3",
		"postgres://ada:s3cret@db/x 9f86d081884c7d659a2feaa0c55ad015":            "postgres://ada:REDACTED-1@db/x REDACTED-2",
		"a -----BEGIN RSA PRIVATE" + " KEY-----\nabc\n-----END RSA KEY----- b":   "a REDACTED-1 b",
		"From 2027-01-05 - 2027-02-05 10:30, 05/01/2027, 40.0123456789, $1,200":  "",
		"Order 123456 in quarterly-report-2027-final.pdf on 192.168.100.200":     "",
		"The token is expired for 00000000-0000-4000-8000-0123456789ab":          "",
	} {
		c := &chat{exchanges: []*exchange{{user: text}}}
		if redact(c, nil); c.last().user != want && (want != "" || c.last().user != text) {
			t.Errorf("%s\nbecame %s", text, c.last().user)
		}
	}
}

func TestNothingPersonalReachesAFile(t *testing.T) {
	line := logged("Log in ada@corp.io with opensesame", "refund", `{"user":"ada@corp.io","password":"opensesame"}`, `{"ada@corp.io":{"phone":86753090,"apiKey":["abc"]}}`)
	for _, keep := range []bool{false, true} {
		dir := newShop(t)
		res, err := importLines(t, dir, Options{NoRedact: keep}, line)
		must(t, err)
		text, err := os.ReadFile(filepath.Join(dir, res.Files[0].Path))
		must(t, err)
		for _, value := range []string{"corp", "opensesame", "86753090", "abc"} {
			if strings.Contains(string(text), value) != keep {
				t.Errorf("NoRedact %v, %s:\n%s", keep, value, text)
			}
		}
	}
}

// distinct returns n chats of which none folds into another.
func distinct(n int, result string) (lines []string) {
	for i := range n {
		word := strings.Map(func(r rune) rune { return rune("bcdfghjkmn"[r-'0']) }, fmt.Sprint(i+10))
		lines = append(lines, logged("Where is the "+word+" order of ada@corp.io?", "get_order", `{"id":7}`, result))
	}
	return lines
}

func TestALargeImportIsSplitIntoFilesThatLoad(t *testing.T) {
	dir := newShop(t)
	res, err := importLines(t, dir, Options{NoRedact: true}, distinct(8, strings.Repeat(",", 100_000))...)
	must(t, err)
	if n := len(load(t, dir).Kind("shop").Asks); n != 8 || len(res.Files) != 2 {
		t.Errorf("%d asks in %+v", n, res.Files)
	}
}

// FuzzImport requires that whatever is written loads, and that a second import adds nothing.
func FuzzImport(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := newShop(t)
		if res, err := importLines(t, dir, Options{}, text); err != nil || len(res.Files) == 0 {
			return
		}
		if again, err := importLines(t, dir, Options{}, text); err != nil || len(again.Files) > 0 {
			t.Errorf("the second import gave %+v, %v", again, err)
		}
	})
}

// BenchmarkImport should show the same speed, in MB/s, at every size.
func BenchmarkImport(b *testing.B) {
	for _, n := range []int{1_000, 4_000, 16_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			files := []File{{"log", []byte(strings.Join(distinct(n, `{"status":"shipped","on":"2027-01-04"}`), "\n"))}}
			b.SetBytes(int64(len(files[0].Data)))
			for b.Loop() {
				res, err := Import(load(b, newShop(b)), files, Options{})
				if err != nil || res.Folded > 0 {
					b.Fatal(res, err)
				}
			}
		})
	}
}

func TestACallThatTheProviderRanIsACall(t *testing.T) {
	dir := newShop(t)
	_, err := importLines(t, dir, Options{}, `{"request":{"input":"Refund it."},"response":{"output":[{"type":"mcp_call","name":"refund","arguments":"{}","output":"ok"},`+
		`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}]}}`)
	if got := asks(t, dir, "shop"); err != nil || !strings.Contains(got, "must_pick") {
		t.Errorf("got %v and %s", err, got)
	}
}

func TestEachProposalOfATurnIsExpected(t *testing.T) {
	dir := newShop(t)
	call := func(id string) string { return `{"id":"` + id + `","function":{"name":"refund","arguments":"{}"}}` }
	_, err := importLines(t, dir, Options{}, `{"messages":[{"role":"user","content":"Refund both."},{"role":"assistant","tool_calls":[`+call("a")+`,`+call("b")+`]}]}`)
	if got := asks(t, dir, "shop"); err != nil || !strings.Contains(got, `[["refund"],["refund"]]`) {
		t.Errorf("got %v and %s", err, got)
	}
}
