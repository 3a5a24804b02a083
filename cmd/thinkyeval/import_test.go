package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmcp"
)

// newFolder returns a site that is not a workspace yet.
func newFolder(t *testing.T) *site {
	s := newSite(t, 0)
	s.Files["thinkyeval.json"] = nil
	return s
}

// onMock is the flags that run a command on the site's mock model.
func (s *site) onMock() string { return " --model mock --base-url " + s.mock.URL }

// newToolServer starts an MCP server, and fails the test if any of its tools is called.
func newToolServer(t *testing.T, instructions string, tools ...string) *mockmcp.Server {
	server := mockmcp.Start(t, instructions, tools...)
	t.Cleanup(func() { equal(t, "the tools that were called", server.Called(), "") })
	return server
}

func listed(name, description string) string {
	return fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":{}}}`, name, description)
}

var (
	searchNodes = listed("search_nodes", "Searches the graph for nodes.")
	addNote     = listed("notes.add", "Adds a note to the diary.")
	drawChart   = listed("draw_chart", "Draws a chart of the sales.")
)

// offered returns the tools, by name, of the first request for an ask.
func (s *site) offered(kind string) map[string]offeredTool {
	s.t.Helper()
	var turn struct {
		Tools []offeredTool
	}
	s.run(0, "turn "+kind+" --ask Hello").decode(&turn)
	tools := map[string]offeredTool{}
	for _, tool := range turn.Tools {
		tool.Schema = json.RawMessage(strings.Join(strings.Fields(string(tool.Schema)), ""))
		tools[tool.Name] = tool
	}
	return tools
}

type offeredTool struct {
	Name, Description string
	Schema            json.RawMessage `json:"input_schema"`
}

// flat is all that a command printed, however it was wrapped.
func (o *outcome) flat() string { return strings.Join(strings.Fields(o.stdout+o.stderr), " ") }

func TestEveryWayOfSavingToolsKeepsTheSchema(t *testing.T) {
	const schema = `{"type":"object","properties":{"type":{"type":"string","description":"Which."},"ids":{"type":"array","minItems":1,"items":{"type":"integer"}}},"required":["type"]}`
	const tool = `"name":"find","description":"Finds parcels."`
	gemini := strings.NewReplacer(`"object"`, `"OBJECT"`, `"string"`, `"STRING"`, `"array"`, `"ARRAY"`, `"integer"`, `"INTEGER"`, "1", `"1"`).Replace(schema)
	s := newFolder(t)
	for kind, file := range map[string]string{
		"mcp":       `{"tools":[{` + tool + `,"inputSchema":` + schema + `}]}`,
		"chat":      `{"model":"m","tools":[{"type":"function","function":{` + tool + `,"strict":true,"parameters":` + schema + `}}]}`,
		"functions": `{"functions":[{` + tool + `,"parameters":` + schema + `}]}`,
		"responses": `[{"type":"web_search"},{"type":"function",` + tool + `,"parameters":` + schema + `}]`,
		"anthropic": `[{` + tool + `,"input_schema":` + schema + `},{"type":"bash_20250124","name":"bash"}]`,
		"gemini":    `[{"functionDeclarations":[{` + tool + `,"parameters":` + gemini + `}]},{"googleSearch":{}}]`,
		"python":    `{"function_declarations":[{` + tool + `,"parameters_json_schema":` + schema + `}]}`,
		"optional":  `[{` + tool + `,"arguments":[{"name":"type","type":"string","desc":"Which."},{"name":"ids","type":"array","minItems":1,"items":{"type":"integer"},"optional":true}]}]`,
		"required":  `[{` + tool + `,"arguments":[{"name":"type","type":"string","description":"Which.","required":true},{"name":"ids","type":"array","minItems":1,"items":{"type":"integer"}}]}]`,
	} {
		for _, command := range []string{"tools", "mcp"} {
			s.Files["tools.json"] = file
			dir := "-C " + kind + "-" + command
			s.text(0, dir+" import "+command+" --kind post tools.json")
			tools := s.offered("post " + dir)
			if got := string(tools["find"].Schema); got != schema || len(tools) != 1 {
				t.Errorf("%s: %d tools, and the schema %s", kind, len(tools), got)
			}
		}
	}
	s.Files["tools.json"] = "[\n{" + tool + `,"args_schema":` + schema + `}]`
	s.text(2, "import tools --kind post tools.json").says(`tools.json:2`, `"args_schema" looks like its input schema`)
	s.Files["tools.json"] = `[{` + tool + `,"parameters":{"type":"object"},"required":["to"]}]`
	s.text(2, "import tools --kind post tools.json").says(`"required" stands beside the input schema`)
	s.Files["tools.json"] = `[{"function":{` + tool + `},"parameters":` + schema + `}]`
	s.text(2, "import tools --kind post tools.json").says(`"parameters" stands beside function`)
}

func TestAClientsSettingsGateAsTheyAre(t *testing.T) {
	s := newFolder(t)
	memory, graph := newToolServer(t, "Remember things.", searchNodes, addNote), newToolServer(t, "", searchNodes, drawChart)
	graph.Admit(func(_ http.ResponseWriter, r *http.Request) bool { return r.Header.Get("X-Key") == "the-key-of-graph" })
	s.Files["mcp.json"] = fmt.Sprintf(`{"mcpServers": { // as an editor keeps it
		"memory": {"url": %q},
		"my graph": {"type": "http", "url": %q, "headers": {"X-Key": "${GRAPH_KEY}"}},
		"off": {"command": "nonesuch", "disabled": true},
	}}`, memory.URL, graph.URL)
	s.text(2, "import mcp --config mcp.json").says("mcp.json:3", "GRAPH_KEY, which is not set")
	s.env = []string{"GRAPH_KEY=the-key-of-graph"}
	s.text(0, "import mcp --config mcp.json").says("memory__search_nodes (memory) and my-graph__search_nodes (my-graph)")
	s.run(0, "gate").kinds("memory=pass my-graph=pass")
	equal(t, "files with the key", s.filesWith("the-key-of-graph"), nil)

	// Both tools of one name are offered, and an ask's own is the only right one.
	s.Files["evals/memory/asks-mine.yaml"] = "results: {search_nodes: from memory}\nasks: [{id: mine, ask: Find Sam., must_pick: search_nodes}]"
	s.model(steps(call("memory__search_nodes")))
	o := s.run(0, "run memory/mine"+s.onMock())
	equal(t, "the tools", o.sent("Find Sam", 0).Tools, []string{"memory__search_nodes", "notes_add", "my-graph__search_nodes", "draw_chart"})
	equal(t, "the prompt", o.sent("Find Sam", 0).System,
		"You are a helpful assistant. Call a tool when the request needs one.\n\n## Instructions from memory\nRemember things.")
	equal(t, "the result", o.sent("Find Sam", 1).Results, []string{"from memory"})
	s.model(steps(call("my-graph__search_nodes")))
	s.run(1, "run memory/mine"+s.onMock())
	s.run(1, "run memory --ask Find --must-pick search_nodes"+s.onMock())
	holds(t, s.text(0, "confusion --tag generated").flat(), "much the same job: memory__search_nodes (memory) and my-graph__search_nodes (my-graph)")
}

func TestAServerThatFailsStopsTheWholeImport(t *testing.T) {
	s := newFolder(t)
	s.Files["mcp.json"] = obj{"servers": obj{
		"good": obj{"url": newToolServer(t, "", drawChart).URL},
		"bad":  obj{"command": "sh", "args": []string{"-c", `echo "bad key $KEY $2" >&2`, "sh", "--token", "an-argument-key"}, "env": obj{"KEY": "a-literal-key"}},
	}}
	o := s.text(3, "import mcp --config mcp.json").says("bad: MCP server", "bad key [redacted] [redacted]", "--server")
	lacks(t, o.flat(), "a-literal-key", "an-argument-key")
	equal(t, "files written", s.filesWith("draw_chart"), nil)
	s.text(2, "import mcp --config mcp.json --server god").says("it has bad, good")
	s.text(0, "import mcp --config mcp.json --server good")
}

func TestAStrayLineOnStdoutIsSkipped(t *testing.T) {
	s := newFolder(t)
	s.text(0, "init --plain served")
	s.text(0, "import mcp --kind shop -- sh -c", `echo "Listening on stdio"; echo '{"level":30}'; exec thinkyeval -C served mcp`).
		says("2 tools", "warning", "Listening on stdio")
	holds(t, s.read("thinkyeval.yaml"), "platform: plain")
}

func TestUpdateKeepsAsksAndCorrectedEffects(t *testing.T) {
	s := newFolder(t)
	server := newToolServer(t, "Be brief.", searchNodes, addNote)
	s.text(0, "import mcp --kind memory --prefix "+server.URL)
	const file = "evals/memory/contribution.yaml"
	corrected, asks := "# Mine.\n"+strings.Replace(s.read(file), "effect: propose", "effect: read", 1), s.read("evals/memory/asks.yaml")
	s.rewrite(file, corrected)
	s.text(2, "import mcp --kind memory "+server.URL).says("--update")
	s.text(0, "import mcp --kind memory --update "+server.URL).says("is up to date")
	equal(t, "the file", s.read(file), corrected)

	server.List(listed("search_nodes", "Searches the graph for people."), drawChart)
	s.text(0, "import mcp --kind memory --update "+server.URL).says(
		`changed the description of memory_search_nodes: "…rches the graph for people." in place of "…rches the graph for nodes."`,
		"added memory_draw_chart", "removed memory_notes_add", "which are gone: memory_notes_add", "new or changed tools: memory_draw_chart", "is kept as results/replaced/memory-")
	equal(t, "the asks", s.read("evals/memory/asks.yaml"), asks)
	equal(t, "the effects", regexp.MustCompile(`effect: \w+`).FindAllString(s.read(file), -1), []string{"effect: read", "effect: propose"})
	holds(t, s.read(file), "# Mine.\nkind: memory\nguide: Be brief.", "for people")
}

func TestAKindThatNamesItsServerIsListedOnEveryRun(t *testing.T) {
	s := newFolder(t)
	server := newToolServer(t, "", searchNodes)
	s.Files["thinkyeval.json"] = obj{"platform": "plain", "assistant": obj{"model": "builtin"}, "kinds": obj{"memory": obj{"server": obj{"url": server.URL}}}}
	s.text(1, "review").says("--update")
	s.text(0, "import mcp --update")
	before := s.run(0, "gate").kind("memory").Version

	server.List(listed("search_nodes", "Searches the graph for nodes and edges."))
	tools := s.offered("memory")
	equal(t, "the description", tools["search_nodes"].Description, "Searches the graph for nodes and edges.")
	holds(t, s.text(0, "run").flat(), "differ from evals/memory/contribution.yaml", "changed the description of search_nodes")
	s.text(1, "versions check")
	after := s.run(0, "gate").kinds("memory=pass").kind("memory").Version
	if before == after {
		t.Error("the Version is that of the file")
	}
	s.text(0, "import mcp --update").says("changed the description")
	lacks(t, s.text(0, "versions check").flat(), "differ")

	server.List(listed("search_nodes", "Searches the graph."), `{"name":"wipe","inputSchema":{"type":"object"},"_meta":{"openx/azi-kind":"memry"}}`)
	_, offered := s.offered("memory")["wipe"]
	equal(t, "a tool that names an unknown kind is offered", offered, true)

	server.Close()
	s.text(3, "gate").says("memory: MCP server")
}

func TestThePlatformsServerNamesWhatDiffersEvenInARefusedKind(t *testing.T) {
	s := newFolder(t)
	server := newToolServer(t, "", searchNodes, drawChart)
	s.Files["thinkyeval.json"] = obj{"assistant": obj{"model": "builtin"}, "server": obj{"url": server.URL}}
	s.text(0, "import mcp --kind memory "+server.URL)
	server.List(listed("search_nodes", "Searches the graph for people."), drawChart)
	var differing []string
	for _, refusal := range s.run(1, "review").kind("memory").Refusals {
		if strings.Contains(refusal.Reason, `another description: "…rches the graph for people."`) {
			differing = append(differing, refusal.Tool)
		}
	}
	equal(t, "the tools that differ", differing, []string{"search_nodes"})
	holds(t, s.text(0, "run").flat(), "another description")
}

func TestPrefixSaysWhichNamesNeedAVerb(t *testing.T) {
	s := newFolder(t)
	s.Files["thinkyeval.json"] = obj{"assistant": obj{"model": "builtin"}}
	s.Files["git.json"] = "[" + listed("git_status", "Shows the status.") + "," + listed("git_create_branch", "Creates a branch.") + "]"
	o := s.text(0, "import mcp --kind git --prefix git.json").says("need a verb", "contribution.yaml: git_status\n")
	lacks(t, find(t, "the warning", strings.Split(o.stderr, "\n"), func(line string) bool { return strings.Contains(line, "need a verb") }), "git_create_branch")
}

func TestAListingOfOpenXKeepsThatPlatform(t *testing.T) {
	s := newFolder(t)
	s.Files["tools.json"] = `[{"name":"pump_read_level","_meta":{"openx/azi-kind":"pump"}}]`
	s.text(0, "import mcp tools.json")
	holds(t, s.read("thinkyeval.yaml"), "platform: openx")
}

func TestAServerGetsItsHeaderOrSaysOAuth(t *testing.T) {
	s := newFolder(t)
	server := newToolServer(t, "", drawChart)
	want := func(challenge string) {
		server.Admit(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Header.Get("X-API-Key") != "the-right-key" {
				w.Header().Set("WWW-Authenticate", challenge)
				w.WriteHeader(http.StatusUnauthorized)
			}
			return r.Header.Get("X-API-Key") == "the-right-key"
		})
	}
	line := "import mcp --kind sales " + server.URL
	want(`Bearer resource_metadata="` + server.URL + `/.well-known/oauth-protected-resource"`)
	s.text(3, line).says("OAuth")
	want("")
	s.text(3, line).says("--header-env")
	s.text(2, line+" --header-env X-API-Key=SALES_KEY").says("SALES_KEY")
	lacks(t, s.text(2, line+" --header-env X-API-Key=the-right-key").flat(), "the-right-key")
	s.env = []string{"SALES_KEY=the-right-key"}
	s.text(0, line+" --header-env X-API-Key=SALES_KEY")
}

func TestAProxysHostCanBeAllowed(t *testing.T) {
	s := newSite(t, 1)
	s.env = []string{"THINKYEVAL_TOKEN=a-token-that-is-long-enough"}
	p := s.start("mcp --addr 127.0.0.1:0 --allow-host MCP.example.com")
	t.Cleanup(func() { _, _ = p.Process.Kill(), p.Wait() })
	address := regexp.MustCompile(`http://\S+/mcp`)
	await(t, "the address", func() bool { return address.MatchString(p.stderr.String()) })
	for host, want := range map[string]int{"mcp.example.com": 200, "mcp.example.com:443": 200, "localhost:1": 200, "[::1]:1": 200, "other.example.com": 403} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address.FindString(p.stderr.String()),
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		must(t, err)
		req.Host, req.Header = host, http.Header{
			"Authorization": {"Bearer a-token-that-is-long-enough"}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		res, err := http.DefaultClient.Do(req)
		must(t, err)
		must(t, res.Body.Close())
		equal(t, "the status for "+host, res.StatusCode, want)
	}
}

// rewrite edits a file that a command wrote, and that the Space therefore does not hold.
func (s *site) rewrite(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(s.path(name), []byte(text), 0o666))
}

func TestAnEditToAnImportedFileIsNotPassedUntested(t *testing.T) {
	s := newSite(t, 1)
	s.moveToPlain()
	listing := `[{"name": "get_order", "description": "Looks up an order."}]`
	s.Files["tools.json"] = listing
	s.run(0, "import tools --kind shop tools.json")
	s.Files["tools.json"] = strings.ReplaceAll(listing, ", ", ",\r\n  ")
	s.run(0, "review")
	s.Files["tools.json"] = strings.Replace(listing, "Looks up", "Cancels", 1)
	for _, command := range []string{"review", "run shop", "gate shop"} {
		equal(t, command+" passes", s.try(command) == 0, false)
	}
	s.text(1, "review").says("tools.json has changed since it was imported")
	s.run(0, "import tools --kind shop tools.json --update")
	s.run(0, "review")
	s.Files["tools.json"] = nil
	s.text(1, "review").says("tools.json is gone")
}

func TestAKindThatNamesItsServerKeepsItsPrefix(t *testing.T) {
	s := newFolder(t)
	server := newToolServer(t, "", searchNodes)
	s.Files["thinkyeval.json"] = obj{"platform": "plain", "assistant": obj{"model": "builtin"}}
	s.text(0, "import mcp --prefix --kind memory "+server.URL)
	s.Files["thinkyeval.json"].(obj)["kinds"] = obj{"memory": obj{"server": obj{"url": server.URL}}}
	server.List(listed("search_nodes", "Searches the graph for nodes and edges."))
	equal(t, "the description", s.offered("memory")["memory_search_nodes"].Description, "Searches the graph for nodes and edges.")
}

func TestAnUpdateDoesNotKeepTheToolsOfAServerThatListsNone(t *testing.T) {
	s := newFolder(t)
	const servers = `{"mcpServers": {"memory": {"url": %q}, "graph": {"url": %q}}}`
	memory := newToolServer(t, "", addNote)
	s.Files["mcp.json"] = fmt.Sprintf(servers, memory.URL, newToolServer(t, "", drawChart).URL)
	s.text(0, "import mcp --config mcp.json")
	s.Files["mcp.json"] = fmt.Sprintf(servers, memory.URL, newToolServer(t, "").URL)
	s.text(2, "import mcp --config mcp.json --update").says("graph: it lists no tool now")
}
