package api

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const nowhere = "https://crm.invalid/"

func TestEveryRouteDoesWhatTheDocumentSays(t *testing.T) {
	f := start(t)
	f.want("", "GET /healthz", "", 200)
	f.want("crm", "GET /openapi.json", "", 200, `"openapi":"3.1.0"`)
	f.ready(registrytest.Start(t, registrytest.Says(`{"name":"Ada"}`)).URL, `"rate_limit":{"requests_per_minute":9}`)
	f.call(200, `"version":1,"result":{"name":"Ada"}`)
	f.want("crm", "POST "+tool+"/versions", `{"display_name":"Second","rate_limit":null}`, 201, `"version":2`, `"pending_approval"`)
	f.want("crm", "POST "+tool+"/versions", `{"display_name":"Third"}`, 201, `"version":3`)
	f.evaluate("crm", scoring.Pass)
	f.want("admin", "POST "+tool+"/reject", `{"version":3,"reason":"No."}`, 200, `"rejected"`)
	f.want("admin", "POST "+tool+"/approve", `{"version":2,"effect":"propose","reason":"a fixture"}`, 200, `"propose"`)
	f.want("crm", "GET /v1/tools", "", 200, `"display_name":"Second","status":"active","version":2`)
	f.want("crm", "GET "+idPath(f.want("crm", "GET "+tool, "", 200))+"/versions", "", 200, `"Third"`)
	f.want("crm", "GET "+tool+"/versions/1", "", 200, `"requests_per_minute":9`)
	if second := f.want("crm", "GET "+tool+"/versions/2", "", 200, "Looks up"); strings.Contains(second, "rate_limit") {
		t.Errorf("null did not clear a field: %s", second)
	}

	f.want("default", "GET /v1/agents", "", 200, `"support"`)
	f.want("default", "GET /v1/agents/support", "", 200)
	f.want("admin", "POST "+tool+"/revoke", `{"version":1}`, 200, `"revoked"`)
	f.want("default", "GET /v1/agents/support/assignments", "", 200, `"version":1,"status":"revoked"`)
	f.call(403, "revoked")
	f.want("admin", "POST /v1/agents/support/assignments", `{"tool_id":"crm.get_customer"}`, 409, "migrate it")
	f.want("admin", "POST /v1/agents/support/assignments/crm.get_customer/migrate", `{"version":3}`, 409, "rejected")
	f.want("admin", "POST /v1/agents/support/assignments/crm.get_customer/migrate", `{"version":2}`, 200)
	f.call(200, `"version":2`)
	f.want("admin", "PATCH /v1/agents/support", `{"trust_level":"low"}`, 200)
	f.call(403, field("trust_level"))
	f.want("admin", "DELETE /v1/agents/support/assignments/crm.get_customer", "", 204)
	f.call(403, "not assigned")
	f.want("admin", "DELETE /v1/agents/support", "", 204)
	f.call(404, "no agent")

	f.want("admin", "POST /v1/secrets", `{"name":"crm","host":"crm.invalid","value":"hush"}`, 201)
	f.want("admin", "POST /v1/rekey", `{"old_key":"unused"}`, 200, `"rekeyed":0`)
	f.want("admin", "GET /v1/secrets", "", 200, `"crm.invalid"`)
	f.want("admin", "DELETE /v1/secrets/crm?host=erp.invalid", "", 404)
	f.want("admin", "DELETE /v1/secrets/crm", "", 204)
	f.want("admin", "GET /v1/secrets", "", 200, `"data":[]`)
	hook := "/v1/webhooks/" + idOf(f.want("crm", "POST /v1/webhooks", `{"url":"https://crm.invalid/","secret":"hush"}`, 201))
	f.want("crm", "GET /v1/webhooks", "", 200, "hook_")
	f.want("crm", "GET "+hook+"/deliveries", "", 200)
	f.want("crm", "DELETE "+hook, "", 204)
	f.want("admin", "DELETE "+tool, "", 409, "revoke it first")
	f.want("admin", "POST "+tool+"/revoke", `{"version":2}`, 200)
	f.want("admin", "DELETE "+tool, "", 204)
	f.want("erp", "POST /v1/tools", registration(nowhere, ""), 201, `"id":"tool_`, `"status":"pending_approval"`)
	if audit := f.want("admin", "GET /v1/audit", "", 200, `"version":3,"reason":"No."`, "bind_secret"); strings.Contains(audit, "hush") {
		t.Errorf("the audit log holds a secret: %s", audit)
	}

	for _, rt := range new(server).routes() {
		if !f.succeeded[rt.pattern] {
			t.Errorf("%s is not documented, or not tried here", rt.pattern)
		}
	}
	if len(f.succeeded) != len(f.operations()) {
		t.Errorf("%d operations are documented, and %d answer", len(f.operations()), len(f.succeeded))
	}
}

func idPath(answer string) string { return "/v1/tools/" + idOf(answer) }

func TestEveryRouteButLivenessNeedsAToken(t *testing.T) {
	f := start(t)
	for pattern, op := range f.operations() {
		line := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "1")
		if line != "GET /healthz" {
			f.want("", line, "", 401)
			f.want("wrong", line, "", 401)
		}
		if status, _ := f.send("crm", line, ""); (status == 403) != strings.Contains(op.Description, "admin") {
			t.Errorf("%s answers a registrant with %d, and is documented as %q", line, status, op.Description)
		}
	}
	f.want("", "GET /elsewhere", "", 401)
	f.want("crm", "GET /elsewhere", "", 404)
	if f.want("crm", "PUT "+tool+"/versions/1", "", 405); f.header.Get("Allow") != "GET" {
		t.Errorf("Allow is %q", f.header.Get("Allow"))
	}
}

func TestARegistrantCannotTouchAnothersThings(t *testing.T) {
	f := start(t)
	f.ready(nowhere, "")
	hook := "/v1/webhooks/" + idOf(f.want("crm", "POST /v1/webhooks", `{"url":"https://crm.invalid/","secret":"hush"}`, 201))
	for line, body := range map[string]string{
		"POST " + tool + "/versions": `{"guide":"Mine."}`, "POST " + tool + "/evaluate": "", "GET " + tool + "/evaluation": "",
		"POST " + tool + "/invoke": `{"agent_id":"support"}`, "GET /v1/agents/support/assignments": "",
		"POST /v1/webhooks": `{"url":"https://erp.invalid/","secret":"hush","tool_id":"crm.get_customer"}`,
		"DELETE " + hook:    "", "GET " + hook + "/deliveries": "",
	} {
		f.want("erp", line, body, 403)
	}
	for _, path := range []string{tool, tool + "/versions", tool + "/versions/1", "/v1/tools", "/v1/webhooks"} {
		if answer := f.want("erp", "GET "+path, "", 200); strings.Contains(answer, "crm.invalid") {
			t.Errorf("%s shows another's URL: %s", path, answer)
		}
	}
	f.want("erp", "GET /v1/agents", "", 200, `"data":[]`)
	f.want("admin", "POST /v1/agents", `{"name":"ERP","trust_level":"low"}`, 201, `"token_name":"erp"`)
}

func TestBadRegistrationsNameTheirField(t *testing.T) {
	f := start(t)
	for changes, name := range map[string]string{
		`"name":null`: "name", `"name":"crm get"`: "name", `"name":"crm..get"`: "name", `"name":"crm.get\n"`: "name", `"name":7`: "name",
		`"display_name":" "`: "display_name", `"description":null`: "description", `"summary":"x"`: "summary",
		`"parameter_schema":null`: "parameter_schema", `"parameter_schema":"{}"`: "parameter_schema",
		`"parameter_schema":{"type":"objekt"}`:                                              "parameter_schema",
		`"return_schema":{"$ref":"https://crm.invalid/schema.json"}`:                        "return_schema",
		`"return_schema":{"title":"` + strings.Repeat("x", 64<<10) + `"}`:                   "return_schema",
		`"return_schema":` + strings.Repeat(`{"not":`, 64) + "{}" + strings.Repeat("}", 64): "return_schema",
		`"endpoint_url":"crm.invalid"`:                                                      "endpoint_url", `"endpoint_url":"ftp://crm.invalid"`: "endpoint_url",
		`"endpoint_url":"https://me:hush@crm.invalid"`: "endpoint_url", `"health_url":"/up"`: "health_url",
		`"auth_config":{"type":"basic","secret_name":"x"}`: "auth_config.type", `"auth_config":{"type":"hmac"}`: "auth_config.secret_name",
		`"auth_config":{"type":"hmac","secret":"hush"}`: "auth_config.secret", `"auth_config":"hush"`: "auth_config",
		`"parameter_schema":{"type":"string"}`: "parameter_schema",
		`"trust_level":"high"`:                 "trust_level", `"rate_limit":{"requests_per_minute":0}`: "rate_limit.requests_per_minute",
		`"rate_limit":{"requests_per_minute":1.5}`: "rate_limit.requests_per_minute",
		`"asks":[{"ask":"Who?"}]`:                  "asks", `"asks":"Who?"`: "asks",
		`"asks":{"results":{"crm.get_customer":{}},"asks":[{"ask":"Who?","no_tools":true}]}`: "asks",
	} {
		if answer := f.want("crm", "POST /v1/tools", registration(nowhere, changes), 400, field(name)); strings.Contains(answer, "hush") {
			t.Errorf("an error repeats a secret: %s", answer)
		}
	}
	for body, says := range map[string]string{
		"": field("name"), "{": "not valid JSON", "[]": "JSON object", "{} {}": "not valid JSON", `{"name":"a","name":"b"}`: "given twice",
		`{"Name":"a"}`: `closest is \"name\"`,
	} {
		f.want("crm", "POST /v1/tools", body, 400, says)
	}
	f.want("crm", "POST /v1/tools", strings.Repeat(" ", maxBody+1), 413, "1 MiB")
	f.want("crm", "GET /v1/tools", "", 200, `"data":[]`)

	if status, answer := f.send("crm", "POST /v1/tools", "\uFEFF"+registration(nowhere, `"asks":[]`)+"\r\n"); status != 201 {
		t.Fatalf("a body as Notepad saves it: %s", answer)
	}
	for _, name := range []string{"crm.get_customer", "crm.get.customer", "CRM_get_customer"} {
		f.want("erp", "POST /v1/tools", registration(nowhere, fmt.Sprintf(`"name":%q`, name)), 409, field("name"))
	}
}

func TestVersionsSubmittedAtOnceKeepEachOthersChanges(t *testing.T) {
	f := start(t)
	f.ready("https://crm.invalid/", "")
	for round := range 5 {
		var changes []string
		var clients sync.WaitGroup
		for _, field := range []string{"display_name", "description", "guide"} {
			change := fmt.Sprintf(`%q:"round %d"`, field, round)
			changes = append(changes, change)
			clients.Go(func() {
				if _, err := Send[Receipt](t.Context(), Client{f.url, "crm"}, "POST", tool+"/versions", workspace.JSON("{"+change+"}")); err != nil {
					t.Error(err)
				}
			})
		}
		clients.Wait()
		f.want("crm", fmt.Sprintf("GET %s/versions/%d", tool, 4+3*round), "", 200, changes...)
	}
	http.DefaultClient.CloseIdleConnections() // one that was opened and never used would hold up the shutdown
}

func TestOtherBadRequestsNameTheirField(t *testing.T) {
	f := start(t)
	f.ready(nowhere, "")
	for _, c := range []struct {
		line, body string
		status     int
		field      string
	}{
		{"POST " + tool + "/approve", ``, 400, "version"},
		{"POST " + tool + "/approve", `{"version":"1"}`, 400, "version"},
		{"POST " + tool + "/approve", `{"version":2}`, 404, "version"},
		{"POST " + tool + "/approve", `{"version":1}`, 409, "version"},
		{"POST " + tool + "/reject", `{"version":1}`, 409, "version"},
		{"POST " + tool + "/evaluate", `{"effect":"write"}`, 400, "effect"},
		{"POST " + tool + "/versions", `{"name":"crm.get_other"}`, 400, "name"},
		{"POST " + tool + "/versions", `{"description":null}`, 400, "description"},
		{"POST " + tool + "/versions", `{"status":"active"}`, 400, "status"},
		{"POST " + tool + "/invoke", `{}`, 400, "agent_id"},
		{"POST " + tool + "/invoke", `{"agent_id":"support"}`, 400, "arguments"},
		{"POST " + tool + "/invoke", `{"agent_id":"support","arguments":{"customerId":1,"customerId":"c"}}`, 400, "arguments.customerId"},
		{"GET " + tool + "/versions/x", "", 400, "version"},
		{"GET /v1/tools?limit=1001", "", 400, "limit"},
		{"GET /v1/tools?cursor=x", "", 400, "cursor"},
		{"GET /v1/tools?status=pending", "", 400, "status"},
		{"POST /v1/agents", `{"name":"a"}`, 400, "trust_level"},
		{"POST /v1/agents", `{"name":"support","trust_level":"low"}`, 409, "name"},
		{"PATCH /v1/agents/support", `{"token_name":"nobody"}`, 400, "token_name"},
		{"POST /v1/secrets", `{"name":"a","host":"https://crm.invalid","value":"x"}`, 400, "host"},
		{"POST /v1/secrets", `{"name":"a","host":"crm.invalid","value":"x\r\nHost: y"}`, 400, "value"},
		{"POST /v1/webhooks", `{"url":"https://crm.invalid","secret":"whsec_!"}`, 400, "secret"},
	} {
		f.want("admin", c.line, c.body, c.status, field(c.field))
	}
}

func TestPagesNeitherRepeatNorSkip(t *testing.T) {
	f := start(t)
	for i := range 5 {
		f.want("crm", "POST /v1/tools", registration(nowhere, fmt.Sprintf(`"name":"crm.get_n%d"`, i)), 201)
	}
	f.want("crm", "GET /v1/tools?limit=2", "", 200, "get_n0", "get_n1", `"next_cursor":"2"`)
	f.want("admin", "DELETE /v1/tools/crm.get_n0", "", 204)
	if last := f.want("crm", "GET /v1/tools?limit=3&cursor=2", "", 200, "get_n2", "get_n4"); strings.Contains(last, "next_cursor") || strings.Contains(last, "get_n1") {
		t.Errorf("the last page is %s", last)
	}
}

func TestEvaluatingAgainCannotFishForAPass(t *testing.T) {
	f := start(t)
	f.want("crm", "POST /v1/tools", registration(nowhere, ""), 201)
	f.want("crm", "GET "+tool+"/evaluation", "", 404)
	for _, verdict := range []scoring.Verdict{scoring.Undecided, scoring.Refused, scoring.Fail, scoring.Pass, scoring.Pass} {
		f.evaluate("crm", verdict)
		f.want("admin", "POST "+tool+"/approve", `{"version":1,"reason":" "}`, 409, field("reason"))
	}
	f.want("crm", "POST "+tool+"/evaluate", "", 403, "5 times")
	f.evaluate("admin", scoring.Pass)
	f.want("admin", "POST "+tool+"/approve", `{"version":1,"reason":"The pack was at fault."}`, 200)
	f.want("admin", "GET /v1/audit?tool=crm.get_customer", "", 200, `"reason":"The pack was at fault.","detail":"its evaluation passed only after`)
}

func FuzzDecode(f *testing.F) {
	f.Add(registration(nowhere, `"auth_config":{"type":[]}`))
	f.Add(`{"rate_limit":{"requests_per_minute":1e99},"x":1}`)
	f.Fuzz(func(t *testing.T, body string) {
		err := decode([]byte(body), new(registry.Registration))
		if refusal, ok := errors.AsType[*registry.Error](err); err != nil && (!ok || refusal.Code != registry.Invalid) {
			t.Errorf("%q is blamed on the server: %v", body, err)
		}
	})
}
