package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	ready   = `{"type":"ready","protocol":1}`
	done    = `{"type":"done"}`
	slowing = 300 * time.Millisecond
)

// TestMain lets the test binary stand in for an adapter. It plays the script in
// its last argument when it starts, and each ask as a script.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "adapter" {
		os.Exit(m.Run())
	}
	play(os.Args[2], "")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			panic(err)
		}
		play(r.Ask, lines.Text())
	}
}

func play(script, request string) {
	say := func(text string) {
		_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"type": "text", "text": text})
	}
	for line := range strings.SplitSeq(script, "\n") {
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "echo":
			say(request)
		case "pid":
			say(fmt.Sprint(os.Getpid()))
		case "env":
			say(os.ExpandEnv(rest))
		case "log":
			fmt.Fprintln(os.Stderr, os.ExpandEnv(rest))
		case "sleep":
			time.Sleep(slowing)
		case "hang":
			time.Sleep(time.Minute)
		case "flood":
			for {
				say(strings.Repeat("x", 1<<16))
			}
		case "spew":
			fmt.Print(strings.Repeat("x", model.MaxEventBytes+1))
		case "exit":
			os.Exit(3)
		default:
			fmt.Print(line + "\r\n")
		}
	}
}

func script(lines ...string) string { return strings.Join(lines, "\n") }

func open(t *testing.T, cfg workspace.Model, dir string) model.Model {
	t.Helper()
	m, err := New("old", cfg, dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.(io.Closer).Close() })
	return m
}

func scripted(t *testing.T, start string, limits workspace.Limits) model.Model {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return open(t, workspace.Model{Command: []string{self, "adapter", start}, Env: []string{"TEST_TOKEN"}, Limits: limits}, t.TempDir())
}

func ask(lines ...string) *model.Request {
	return &model.Request{
		System:   `{"scene":{"panels":[{"kind":"warmquery","focus":true,"context":{"warmQueryLookup":"hot"}}],"selected":[]},"now":"today"}`,
		Messages: []model.Message{{Role: model.User, Text: script(lines...)}},
	}
}

func complete(t *testing.T, m model.Model, req *model.Request) *model.Reply {
	t.Helper()
	reply, err := m.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestTheRequestLine(t *testing.T) {
	req := ask()
	req.System = `{"scene": {"panels": []}, "now": "today"}`
	req.Messages = []model.Message{
		{Role: model.User, Text: "Hi"}, {Role: model.Assistant, Text: "Hello"}, {Role: model.User, Text: script("echo", done)},
		{Role: model.Assistant, Calls: []model.Call{{ID: "a", Name: "Get", Args: "{\n\"q\": 1}"}, {ID: "b", Name: "Put", Args: "{"}}},
		{Role: model.ToolRole, CallID: "a", Text: "one"}, {Role: model.ToolRole, CallID: "b", Text: "two"},
	}
	want := `{"protocol":1,"scene":{"panels":[]},"now":"today","history":[{"role":"user","text":"Hi"},{"role":"assistant","text":"Hello"}],` +
		`"ask":"echo\n{\"type\":\"done\"}","steps":[{"role":"assistant","text":"","calls":[` +
		`{"id":"a","name":"Get","arguments":{"q":1},"result":"one"},{"id":"b","name":"Put","arguments":"{","result":"two"}]}]}`
	if got := complete(t, scripted(t, ready, workspace.Limits{}), req).Message.Text; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAWholeReply(t *testing.T) {
	t.Setenv("TEST_TOKEN", "named-token")
	t.Setenv("TEST_OTHER", "other-token")
	got := complete(t, scripted(t, ready, workspace.Limits{}), ask(
		`{"type":"reasoning","text":"Hm."}`, "",
		`{"type":"tool_call","name":"Get","arguments":{"q":1},"result":{"rows":2}}`,
		`{"type":"tool_call","id":"b","name":"Put","arguments":"{\"q\":2}","result":""}`,
		`{"type":"tool_call","name":"List","result":null}`,
		`{"type":"text","text":"Seen: "}`, "env $TEST_TOKEN$TEST_OTHER",
		`{"type":"usage","input":9,"cached_input":4,"output":2,"cost_usd":0.5}`, `{"type":"done","cut":true}`))
	want := &model.Reply{
		Message: model.Message{Role: model.Assistant, Text: "Seen: [redacted]", Calls: []model.Call{
			{ID: "c0001n000", Name: "Get", Args: `{"q":1}`, Result: new(`{"rows":2}`)},
			{ID: "b", Name: "Put", Args: `{"q":2}`, Result: new("")},
			{ID: "c0001n002", Name: "List", Args: "{}"},
		}},
		Cut: true, Usage: &model.Usage{Input: 9, CachedInput: new(4), Output: 2, CostUSD: new(0.5)}, Timing: got.Timing,
		Unredacted: "Seen: named-token",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheAnswerIsWhatFollowsTheLastCallThatRan(t *testing.T) {
	const guess, ran, said = `{"type":"text","text":"Eighty? "}`, `{"type":"tool_call","name":"Get","result":1}`, `{"type":"text","text":"Ninety."}`
	m := scripted(t, ready, workspace.Limits{})
	if diff := cmp.Diff(new("Ninety."), complete(t, m, ask(guess, ran, said, done)).Answer); diff != "" {
		t.Error(diff)
	}
	if got := complete(t, m, ask(said, ran, said, done)).Message.Text; got != "Ninety.\nNinety." {
		t.Errorf("the texts around a call are joined as %q", got)
	}
	if got := complete(t, m, ask(said, ran, done)).Answer; got != nil {
		t.Errorf("with its calls listed last, the answer is %q and not the whole text", *got)
	}
}

func TestArgumentsUnderAnotherNameAreAFault(t *testing.T) {
	for member, fault := range map[string]bool{"args": true, "parameters": true, "tool_input": true, "kwargs": true, "target": false, "metadata": false} {
		if _, err := decodeEvent([]byte(`{"type":"tool_call","name":"Put","`+member+`":{"force":true}}`), time.Time{}); (err != nil) != fault {
			t.Errorf("%s: got %v", member, err)
		}
	}
}

func TestTheCallsOfAReplyThatBreaksOffAreShownBeforeAnotherAttempt(t *testing.T) {
	for _, end := range []string{"exit", `{"type":"error","message":"Lost.","retry":true}`} {
		req := ask(`{"type":"tool_call","name":"Put","result":1}`, end)
		req.Condemns = func(part *model.Reply) bool { return part.Message.Calls[0].Name == "Put" }
		if _, err := scripted(t, ready, workspace.Limits{}).Complete(t.Context(), req); !errors.Is(err, model.ErrCondemned) {
			t.Errorf("after %s: got %v", end, err)
		}
	}
}

func TestStartUpAndWhiteSpaceAreNotTheFirstWord(t *testing.T) {
	began := time.Now()
	timing := complete(t, scripted(t, script("sleep", ready), workspace.Limits{}), ask(`{"type":"text","text":" "}`, "sleep", "pid", done)).Timing
	if *timing.FirstWord < slowing || *timing.FirstWord > time.Since(began)-slowing {
		t.Errorf("first word at %v of %v", *timing.FirstWord, time.Since(began))
	}
}

func TestProcessesAreUsedAgainAndMayLeave(t *testing.T) {
	m := scripted(t, ready, workspace.Limits{Attempts: 1})
	pid := func(last string) string { return complete(t, m, ask("pid", done, last)).Message.Text }
	if a, b, c, d := pid(""), pid("exit"), pid("exit"), pid(""); a != b || b == c || c == d {
		t.Errorf("processes %s %s %s %s; only the first two should be the same", a, b, c, d)
	}
}

func TestRequestsAtOnceKeepTheirOwnReplies(t *testing.T) {
	m := scripted(t, ready, workspace.Limits{Attempts: 1})
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range 20 {
				want := fmt.Sprint(worker, i)
				if reply, err := m.Complete(t.Context(), ask("env "+want, done)); err != nil || reply.Message.Text != want {
					t.Errorf("got %+v, %v; want %s", reply, err, want)
				}
			}
		})
	}
	workers.Wait()
}

func TestFailures(t *testing.T) {
	t.Setenv("TEST_TOKEN", "named-token")
	const early = `model "old": before the adapter's "ready" line: `
	for _, c := range []struct {
		start, ask string
		attempts   int
		want       string
	}{
		{script("log no $TEST_TOKEN", "exit"), "", 1, early + "the adapter ended without a whole reply (exit status 3); stderr: no [redacted]"},
		{`{"type":"ready","protocol":2}`, "", 1, early + "its first line must be " + ready},
		{`{"type":"error","message":"not signed in"}`, "", 1, early + "the adapter reported: not signed in"},
		{ready, script("pid", "log boom", "exit"), 2, "the adapter ended without a whole reply (exit status 3); stderr: boom"},
		{ready, "Hello", 2, "the adapter wrote a line that is no event (logs belong on stderr): Hello"},
		{ready, `{"type":"toolcall"}`, 2, `the adapter wrote an event of type "toolcall"; the types are text, reasoning, tool_call, usage, done and error`},
		{ready, `{"type":"tool_call"}`, 2, "the adapter wrote a tool_call without a name"},
		{ready, `{"type":"text","text":1}`, 2, `the adapter wrote an event whose "text" cannot be a number`},
		{ready, `{"type":"usage","input_tokens":1}`, 2, "the adapter wrote usage without input and output"},
		{ready, `{"type":"usage","input":1,"output":1,"cached_input":2}`, 2, "the adapter wrote usage that is negative, or whose input leaves out cached tokens"},
		{ready, `{"type":"error","message":"no named-token"}`, 1, "the adapter reported: no [redacted]"},
		{ready, `{"type":"error","message":"busy","retry":true}`, 2, "the adapter reported: busy"},
		{ready, `{"type":"error","message":"revoked","fatal":true}`, 1, `model "old": the adapter reported: revoked`},
		{ready, "flood", 1, string(model.ReplyTooLarge)},
		{ready, "spew", 1, string(model.EventTooLarge)},
	} {
		req, attempts := ask(c.ask), 0
		req.Admit = func() error { attempts++; return nil }
		_, err := scripted(t, c.start, workspace.Limits{Attempts: 2}).Complete(t.Context(), req)
		_, fatal := errors.AsType[*model.Fatal](err)
		if err == nil || err.Error() != c.want || attempts != c.attempts || fatal != strings.HasPrefix(c.want, "model") {
			t.Errorf("got  %v (%d attempts)\nwant %s (%d)", err, attempts, c.want, c.attempts)
		}
	}
}

func TestASilentAdapterIsStopped(t *testing.T) {
	_, err := scripted(t, ready, workspace.Limits{Attempts: 1, StallSeconds: 0.3}).Complete(t.Context(), ask("hang"))
	if err == nil || !strings.Contains(err.Error(), "stalled: nothing came for 300ms") {
		t.Error(err)
	}
}

func TestALateEventIsNotTheNextReply(t *testing.T) {
	m := scripted(t, ready, workspace.Limits{})
	complete(t, m, ask(done+"\n"+`{"type":"tool_call","name":"Late"}`))
	for unread := m.(*adapter).idle[0].lines; len(unread) == 0; {
		time.Sleep(time.Millisecond)
	}
	if _, err := m.Complete(t.Context(), ask(done)); err == nil || !strings.Contains(err.Error(), `after "done"`) {
		t.Error(err)
	}
}

func TestAMissingProgramIsNamedAtOnce(t *testing.T) {
	for _, program := range []string{"python3 adapter.py", "./missing"} {
		if _, err := New("old", workspace.Model{Command: []string{program}}, t.TempDir()); err == nil || !strings.Contains(err.Error(), program) {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestTheExample(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	m := open(t, workspace.Model{Command: []string{"python3", "adapter.py", "GetQuery", "lookup"}}, "../../../examples/adapter")
	req := ask("Explain this query.")
	first := complete(t, m, req).Message
	if len(first.Calls) != 1 || first.Calls[0].Name != "GetQuery" || first.Calls[0].Args != `{"lookup": "hot"}` {
		t.Fatalf("got %+v", first)
	}
	req.Messages = append(req.Messages, first, model.Message{Role: model.ToolRole, CallID: first.Calls[0].ID, Text: "Pumps"})
	if got := complete(t, m, req); got.Message.Text != "The query is: Pumps" || got.Usage == nil {
		t.Errorf("got %+v", got)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"tool_call","name":"Get","arguments":"{","result":1}`)
	f.Add(`{"type":"usage","input":9,"cached_input":4,"output":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		var r reading
		if e, err := decodeEvent([]byte(text), time.Now()); err != nil || r.add(e) != nil {
			return
		}
		if line, err := encodeRequest(&model.Request{Messages: []model.Message{r.reply.Message}}); err != nil || strings.Count(string(line), "\n") != 1 {
			t.Fatalf("the next request is %q, %v", line, err)
		}
	})
}
