package mcpserver

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	mcpimport "github.com/thinkyeval/thinkyeval/internal/mcp/import"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	guide       = "A thing holds readings. It has a name. It is kept in a workspace."
	description = "Reads the gauge's level. Use it when the user asks for the level. Do not use it to change a gauge. Returns the level & its <unit>."
)

const platform = `
assistant:
  model: builtin
  posture: You are Thinky.
  core_tools: [{name: read_profile, description: Gives a profile.}]
review_list: {pump_read_level: read, pump_draft_limit: propose, pump_list_parts: read, vault_read_level: read, alarm_read_level: read}
`

const pumpTools = `
  - name: pump_read_level
    title: "1.0"
    model_description: ` + description + `
    effect: read
    load: selected
    input_schema: {type: object, properties: {zone: {type: string}, at: {type: integer, maximum: 18446744073709551615}}, required: [zone]}
    output_schema: {type: object, properties: {unit: {type: string}, level: {type: number}}, required: [level]}
  - {name: pump_draft_limit, model_description: "` + description + `", effect: propose, load: search}
  - {name: pump_list_parts, model_description: "` + description + `", effect: read, output_schema: {type: array}}
`

const pumpAsks = `
results:
  pump_read_level:
    $cases:
      - {args: {zone: north}, result: {level: 9007199254740993}}
      - {args: {zone: south}, error: no such zone}
asks: [{ask: Read the level., must_pick: pump_read_level}]
`

func load(t *testing.T) *workspace.Workspace {
	kind := func(name, rest string) []byte { return fmt.Appendf(nil, "kind: %s\nguide: %s\n%s", name, guide, rest) }
	tools := func(name string) string {
		return fmt.Sprintf("tools: [{name: %s, effect: read, model_description: %q}]", name, description)
	}
	dir := t.TempDir()
	must(t, workspace.WriteFiles(dir, map[string][]byte{
		"thinkyeval.yaml":               []byte(platform),
		"evals/pump/contribution.yaml":  kind("pump", "tools:"+pumpTools),
		"evals/pump/asks.yaml":          []byte(pumpAsks),
		"evals/vault/contribution.yaml": kind("vault", "status: needs-sign-in\n"+tools("vault_read_level")),
		"evals/vault/profile.md":        []byte("The vault's reference."),
		"evals/alarm/contribution.yaml": kind("alarm", tools("alarm_read_unreviewed")),
	}))
	ws, err := workspace.Load(t.Context(), dir)
	must(t, err)
	return ws
}

var must = testkit.Must

func serverOf(ws *workspace.Workspace, core bool) *Server {
	opts := Options{Core: core}
	for _, k := range ws.Kinds {
		opts.Kinds = append(opts.Kinds, k.Name)
	}
	return New(ws, opts)
}

func listen(t *testing.T, s *Server, guest Rights) string {
	accepted, err := tokens.FromEnv([]string{tokens.Variable + "_GUEST=token-of-the-guest"})
	must(t, err)
	server := httptest.NewServer(s.Handler(accepted, map[string]Rights{"guest": guest}))
	t.Cleanup(server.Close)
	return server.URL + Path
}

func visit(t *testing.T, s *Server, guest Rights) (*mcpclient.Client, []mcpclient.Tool) {
	t.Setenv("GUEST", "token-of-the-guest")
	c, err := mcpclient.Connect(t.Context(), "", workspace.Server{URL: listen(t, s, guest), TokenEnv: "GUEST"}, mcpclient.DefaultTimeout)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	listed, err := c.Tools(t.Context())
	must(t, err)
	return c, listed
}

func TestServingAndImportingGivesIdenticalTools(t *testing.T) {
	s, dir := serverOf(load(t), false), t.TempDir()
	_, listed := visit(t, s, Rights{})
	_, err := mcpimport.Import(t.Context(), dir, []mcpimport.Source{{Listing: &mcpclient.Listing{Tools: listed}}}, mcpimport.Options{})
	must(t, err)
	again, err := workspace.Load(t.Context(), dir)
	must(t, err)
	if len(again.Kinds) != 2 || len(s.LeftOut) != 1 || len(again.Kinds[0].Contribution.Tools) != 3 {
		t.Fatalf("imported %d kinds; left out: %q", len(again.Kinds), s.LeftOut)
	}
	anywhere := cmp.Comparer(func(_, _ workspace.Position) bool { return true })
	for _, k := range s.Kinds {
		if diff := cmp.Diff(k.Contribution.Tools, again.Kind(k.Name).Contribution.Tools, anywhere); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCalls(t *testing.T) {
	c, _ := visit(t, serverOf(load(t), true), Rights{})
	for _, call := range []struct {
		tool, args, want string
		failed           bool
	}{
		{"pump_read_level", `{"zone":"north"}`, `{"level":9007199254740993}`, false},
		{"pump_read_level", `{"zone":"south"}`, "no such zone", true},
		{"pump_read_level", `{"zone":"east"}`, `{"level":1}`, false},
		{"pump_read_level", `{"zone":1}`, "do not fit the tool's schema", true},
		{"pump_draft_limit", `null`, `{"ok":true}`, false},
		{"vault_read_level", `{}`, "needs a sign-in", true},
		{"read_profile", `{"kind":"vault"}`, "The vault's reference.", false},
		{"search_tools", `{"query":"draft limit"}`, "pump_draft_limit", false},
	} {
		if text, failed, err := c.Call(t.Context(), call.tool, call.args); err != nil || failed != call.failed || !strings.Contains(text, call.want) {
			t.Errorf("%+v: got %q, %v, %v", call, text, failed, err)
		}
	}
	if posture, err := c.Prompt(t.Context(), PosturePrompt); posture != "You are Thinky." {
		t.Errorf("the posture is %q, %v", posture, err)
	}
}

func TestACallerReachesWhatIsListedAndNothingElse(t *testing.T) {
	s := serverOf(load(t), true)
	for want, rights := range map[string]Rights{
		"read_profile search_tools pump_read_level pump_draft_limit pump_list_parts vault_read_level": {},
		"read_profile search_tools pump_read_level pump_draft_limit pump_list_parts":                  {Kinds: []string{"pump"}},
		"search_tools pump_read_level pump_list_parts vault_read_level":                               {ReadOnly: true},
		"search_tools": {Kinds: []string{"alarm"}, ReadOnly: true},
	} {
		c, listed := visit(t, s, rights)
		var names []string
		for _, tool := range listed {
			names = append(names, tool.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%+v: listed %s", rights, got)
		}
		found, _, _ := c.Call(t.Context(), workspace.SearchTool, `{"query":"the level"}`)
		for _, name := range strings.Fields("read_profile pump_read_level pump_draft_limit vault_read_level alarm_read_unreviewed") {
			text, _, err := c.Call(t.Context(), name, `{"kind":"vault"}`)
			if open := strings.Contains(want, name); (err == nil) != open || !open && strings.Contains(found, name) {
				t.Errorf("%+v: %s gave %v, and a search %s", rights, name, err, found)
			}
			if rights.Kinds != nil && strings.Contains(text, "reference") {
				t.Errorf("%+v: read another kind's profile", rights)
			}
		}
	}
}

func TestHTTPWantsAToken(t *testing.T) {
	url := listen(t, serverOf(load(t), false), Rights{})
	for _, c := range []struct {
		token, origin string
		status        int
	}{{"", "", 401}, {"token-of-nobody", "", 401}, {"token-of-the-guest", "https://other.example", 403}, {"token-of-the-guest", "", 200}} {
		req, err := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		must(t, err)
		req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {c.origin}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		res, err := http.DefaultClient.Do(req)
		must(t, err)
		_ = res.Body.Close()
		if res.StatusCode != c.status {
			t.Errorf("%+v: got %d", c, res.StatusCode)
		}
	}
}

func TestStdioAnswersAllThatWasPipedIn(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"cursor":"99"}}
{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"pump_read_level","arguments":{"zone":"north"}}}
`
	var out strings.Builder
	must(t, serverOf(load(t), false).ServeStdio(t.Context(), strings.NewReader(requests), &out))
	for text, want := range map[string]int{
		"\n": 4, "invalid cursor": 1, `"structuredContent":{"level":9007199254740993}`: 1, "search_tools": 0,
		"outputSchema": 1, // a client of this version would reject the one of type array
	} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q stands %d times, want %d, in:\n%s", text, got, want, &out)
		}
	}
}

func TestAMalformedLineIsAnsweredAndEndsNothing(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for line, want := range map[string]string{
		"hello": "-32700", `{"jsonrpc":"2.0",`: "-32700", ping + ping: "-32700", "\xff": "-32700",
		"{}": "-32600", "null": "-32600", "[]": "-32600", "[1]": "-32600", "[" + ping + "," + ping + "]": "-32600",
		`{"jsonrpc":"1.0","id":1,"method":"ping"}`:             "-32600",
		`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`:           `[{"jsonrpc":"2.0","id":1,"result":{}}]`,
		"\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"ping"} `: `"id":1,"result"`,
	} {
		var out strings.Builder
		must(t, serverOf(load(t), false).ServeStdio(t.Context(), strings.NewReader(line+"\r\n\n"+ping), &out))
		if got := out.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, want) || !strings.Contains(got, `"id":7,"result"`) {
			t.Errorf("%q is answered with:\n%s", line, got)
		}
	}
}

func TestALongListingComesInPages(t *testing.T) {
	ws := &workspace.Workspace{Platform: workspace.Platform{ReviewList: map[string]workspace.Effect{}}}
	var kinds []*workspace.Kind
	for i := range pageTools + 1 {
		name := fmt.Sprintf("kind%04d", i)
		tool := workspace.Tool{Name: name + "_read_level", Description: description, Effect: workspace.Read}
		ws.Platform.ReviewList[tool.Name] = workspace.Read
		kinds = append(kinds, &workspace.Kind{Name: name, Contribution: workspace.Contribution{Kind: name, Guide: guide, Tools: []workspace.Tool{tool}}})
	}
	must(t, ws.Add(kinds...))
	if _, listed := visit(t, serverOf(ws, false), Rights{}); len(listed) != len(kinds) || listed[pageTools].Meta.Kind != "kind1000" {
		t.Errorf("listed %d tools of %d", len(listed), len(kinds))
	}
}
