package live_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachSortOfDriftFailsAGateThatHadPassed(t *testing.T) {
	m := newMock(t, asReviewed)
	dir := pumpWorkspace(t, reviewList+serverKey(m, ""))
	expect(t, dir, "gate", 0)
	for _, c := range []struct{ from, to, says string }{
		{`pump_read_level`, `pump_read_depth`, "the server does not list it"},
		{`"title":"Read"`, `"title":"Look"`, `another title: "Look" in place of "Read"`},
		{`in metres`, `in feet`, "another description"},
		{`"zone":{"type":"string"}`, `"zone":{"type":"number"}`, `/properties/zone/type is "number" in place of "string"`},
		{`"zone":{"type":"string"},`, ``, "/properties/zone is missing"},
		{`9007199254740993`, `9007199254740992`, "/properties/at/maximum is 9007199254740992"},
		{`"zone":{"type":"string"},"at":{"maximum":9007199254740993}`, `"at":{"maximum":9007199254740993},"zone":{"type":"string"}`, "in another order"},
		{`"outputSchema":{"type":"object"}`, `"outputSchema":{"type":"object","required":[]}`, "another output schema: /required is added"},
		{`"outputSchema":{"type":"object"},`, ``, "another output schema: it gives none"},
		{`"openx/azi-kind":"pump"`, `"openx/azi-kind":"valve"`, `openx/azi-kind as "valve"`},
		{`"openx/azi-kind":"pump",`, ``, "lacks openx/azi-kind"},
		{`"openx/azi-effect":"propose"`, `"openx/azi-effect":"read"`, `openx/azi-effect as "read"`},
		{`"open-panel"`, `"search"`, `openx/azi-load as "search"`},
		{`"_meta":{`, `"_meta":{"ui":{"visibility":["app"]},`, "hides it from the model"},
		{`"annotations":{"readOnlyHint":true},`, ``, "does not mark it read-only"},
		{`"readOnlyHint":false`, `"readOnlyHint":true`, "marks it read-only"},
		{`"destructiveHint":false`, `"destructiveHint":true`, "marks it destructive"},
		{`,"destructiveHint":false`, ``, "gives no destructiveHint"},
		{readListed, readListed + "," + readListed, "more than once"},
		{readListed, readListed + `,{"name":"wipe","_meta":{"openx/azi-kind":"pump"}}`, "does not declare it"},
		{readListed, readListed + `,{"name":"pump_drain_tank"}`, "does not declare it"},
	} {
		m.List(strings.Replace(asReviewed, c.from, c.to, 1))
		expect(t, dir, "gate", 1, "drift", c.says)
	}
	expect(t, dir, "review", 1, "does not declare it")
	expect(t, dir, "versions check", 1)
	expect(t, dir, "confusion", 1, "drift")
	expect(t, dir, "run", 0, "drift")
	m.List(asReviewed)
	expect(t, dir, "gate --json", 0, `"verdict": "skipped"`)

	setPlatform(t, dir, "review_list: {pump_read_level: read}\n"+serverKey(m, ""))
	expect(t, dir, "gate", 1, "the server lists the kind's tools, though the review refuses it")
}

func TestWhatAVersionIgnoresIsNoDrift(t *testing.T) {
	respelt := strings.NewReplacer(
		`9007199254740993`, `9.007199254740993e15`, `in metres.`, `in metres.\r\n`, `"type":"object","properties":{}`, `"properties":{},"type":"object"`,
		`"title":"Read",`, ``, `{"readOnlyHint":true}`, `{"readOnlyHint":true,"title":"Read"}`, `"_meta":{`, `"_meta":{"other":1,`,
	).Replace(asReviewed)
	m := newMock(t, respelt+`,{"name":"read_workspace"},{"name":"valve_read_state","_meta":{"openx/azi-kind":"valve"}}`)
	expect(t, pumpWorkspace(t, reviewList+serverKey(m, "")), "gate", 0, `the kind "valve"`)
}

func TestAServerThatCannotBeReadIsNeverAPass(t *testing.T) {
	m := newMock(t, asReviewed)
	dir := pumpWorkspace(t, reviewList+serverKey(m, ""))
	expect(t, dir, "gate", 0)
	for settings, says := range map[string]string{"search: true": "does not list search_tools", "core_tools: true": "core_tools is set", "token_env: THINKYEVAL_UNSET": "THINKYEVAL_UNSET"} {
		setPlatform(t, dir, reviewList+serverKey(m, settings))
		expect(t, dir, "gate", 2, says)
	}
	setPlatform(t, dir, reviewList+serverKey(m, "posture_prompt: other"))
	expect(t, dir, "gate", 3, `getting the prompt "other"`)

	setPlatform(t, dir, reviewList+serverKey(m, "call_read_tools: true"))
	m.Answer("")
	expect(t, dir, "gate", 3)
	m.List(`{"name":7}`)
	for _, command := range []string{"gate", "review", "run", "confusion", "turn pump/read", "versions check"} {
		expect(t, dir, command, 3, "MCP server: listing tools")
	}
	setPlatform(t, dir, reviewList+fmt.Sprintf("server: {command: [%q, %s, nonesuch]}", binary(t), asBinary))
	expect(t, dir, "gate", 3, "it has exited", `unknown command "nonesuch"`)
}

func TestOnlyToolsReviewedAsReadAreReallyCalled(t *testing.T) {
	for _, c := range []struct{ reviewed, settings, listing, called string }{
		{reviewList, "", asReviewed, ""},
		{reviewList, "call_read_tools: true", asReviewed, "pump_read_level"},
		{reviewList, "call_read_tools: true", strings.ReplaceAll(asReviewed, `Hint":false`, `Hint":true`), "pump_read_level"},
		{reviewList, "call_read_tools: true", strings.ReplaceAll(asReviewed, `Hint":true`, `Hint":false`), ""},
		{"", "call_read_tools: true", asReviewed, ""},
	} {
		m, says := newMock(t, c.listing), "results"
		if c.called != "" {
			says = "from the server"
		}
		dir := pumpWorkspace(t, c.reviewed+serverKey(m, c.settings), `  - {ask: "Read the level.", says: `+says+`}`)
		if expect(t, dir, "run", 0); m.Called() != c.called {
			t.Errorf("%q, %q: called %q, want %q", c.reviewed, c.settings, m.Called(), c.called)
		}
	}
}

const closedPanel = `  - {id: closed, ask: "What is the pump's level?", panels: [], must_pick: pump_read_level}`

func TestPostureCoreAndSearchComeFromTheServer(t *testing.T) {
	m := newMock(t, asReviewed+`,{"name":"search_tools","description":"The live search."},{"name":"read_nodes","description":"A live core tool."}`)
	dir := pumpWorkspace(t, reviewList+serverKey(m, "posture_prompt: posture, core_tools: true, search: true"), closedPanel)
	expect(t, dir, "turn pump/read --json", 0, "You are the live Thinky.", "The live search.", "A live core tool.")
	if expect(t, dir, "gate", 0); m.Called() != "search_tools" {
		t.Errorf("called %q", m.Called())
	}
	m.List(asReviewed + `,{"name":"search_tools","description":"The live search."},{"name":"read_nodes","description":"Reworded."}`)
	expect(t, dir, "versions check", 1, "core tools")
}

func TestOurOwnServerCanPlayThePlatforms(t *testing.T) {
	server := fmt.Sprintf("server: {command: [%q, %s, mcp, --core], search: true, call_read_tools: true}", binary(t), asBinary)
	dir := pumpWorkspace(t, reviewList+server, closedPanel)
	expect(t, dir, "gate", 0)
	expect(t, dir, "mcp --http", 2, "HTTP needs a token")
	expect(t, dir, "mcp --read-only guest", 2, "need --http")
	expect(t, dir, "mcp pomp", 2, "pump")

	m, fresh := newMock(t, asReviewed), t.TempDir()
	expect(t, fresh, "import mcp "+m.URL+" --env KEY", 2, "--env goes with a command")
	expect(t, fresh, "import mcp "+m.URL+" --json", 0, `"protocol": "2025-11-25"`)
	expect(t, fresh, "run pump", 0)
}

func TestAnAsksOwnResultsComeBeforeTheServers(t *testing.T) {
	m := newMock(t, asReviewed)
	outage := `  - {id: outage, ask: "What is the pump's level?", must_pick: pump_read_level, results: {pump_read_level: {$error: down}}}`
	if expect(t, pumpWorkspace(t, reviewList+serverKey(m, "call_read_tools: true"), outage), "run pump/outage", 0); m.Called() != "" {
		t.Errorf("called %q", m.Called())
	}
}

func TestAToolWhoseKindIsInAnotherCaseIsDrift(t *testing.T) {
	extra := strings.NewReplacer("pump_read_level", "empty_tank", `"pump"`, `"Pump"`).Replace(readListed)
	expect(t, pumpWorkspace(t, reviewList+serverKey(newMock(t, asReviewed+","+extra), "")), "review", 1, "does not declare it")
}

func TestAnAskOfAReshapedLiveToolIsHeldToItsFloor(t *testing.T) {
	m := newMock(t, asReviewed)
	platform := reviewList + serverKey(m, "call_read_tools: true")
	says := `  - {id: says, ask: "What is the pump's level?", must_pick: pump_read_level, says: eighty}`
	before, now := pumpWorkspace(t, platform, says), pumpWorkspace(t, platform, says)
	must(t, os.WriteFile(filepath.Join(now, "evals/pump/contribution.yaml"), []byte(strings.ReplaceAll(contribution, "zone", "area")), 0o666))
	m.List(strings.ReplaceAll(asReviewed, "zone", "area"))
	expect(t, now, "compare --against "+before, 1, "1 ask does not hold: says")
}
