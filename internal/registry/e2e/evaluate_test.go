package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
)

func TestAFailedEvaluationStandsInTheWayOfApproval(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	r := registrytest.Customer("rival.read_query", "https://rival.invalid/")
	r.Asks = []byte(`[{"ask":"Sing me something.","must_pick":"rival.read_query"}]`)
	s.post("/v1/tools", r)
	s.tools(s.admin, "", "evaluate rival.read_query --json", 1, `"verdict": "fail"`)
	s.tools(s.admin, "", "approve rival.read_query --version 1", 1, "reason: is required")
	s.tools(s.admin, "", "reject rival.read_query --version 1 --reason confusing", 0, "is rejected")

	s.post("/v1/tools", registrytest.Customer("warmquery.read_customer", "https://rival.invalid/"))
	s.tools(s.admin, "", "evaluate warmquery.read_customer", 1, "refused")
	s.tools(s.admin, "", "approve warmquery.read_customer --version 1 --reason anyway", 1, "one of the workspace's own")
	s.tools(s.admin, "", "remove warmquery.read_customer", 0, "removed")

	for _, name := range []string{"warmquery_read.query", "search.tools"} {
		s.post("/v1/tools", registrytest.Customer(name, "https://rival.invalid/"))
		s.tools(s.admin, "", "evaluate "+name, 1, "refused")
		s.tools(s.admin, "", "approve "+name+" --version 1 --reason anyway", 1, "one of the workspace's own tools")
	}
}

func TestSubmittingAgainDoesNotShedAFailure(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	r := registrytest.Customer("crm.get_customer", "https://crm.invalid/")
	r.Asks = []byte(`[{"ask":"Sing me something.","must_pick":"crm.get_customer"}]`)
	s.post("/v1/tools", r)
	s.tools(s.admin, "", "evaluate crm.get_customer", 1, "fail")

	s.tools(s.admin, "display_name: Fetch a customer", "add-version crm.get_customer -", 0, "version 2")
	s.tools(s.admin, "", "approve crm.get_customer --version 2", 1, "reason: is required to approve version 2, since it was not evaluated")

	s.tools(s.admin, `{"asks":`+asks+`}`, "add-version crm.get_customer -", 0, "version 3")
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.tools(s.admin, "", "approve crm.get_customer --version 3", 1, "version 1 failed with the same description")

	reworded := toJSON(t, map[string]string{"description": r.Description + " It needs the customer's id."})
	s.tools(s.admin, reworded, "add-version crm.get_customer -", 0, "version 4")
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.tools(s.admin, "", "approve crm.get_customer --version 4", 0, "is active")
}

func TestAnEffectIsNeverLoweredOrRaisedUnseen(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	s.post("/v1/tools", registrytest.Customer("crm.get_customer", "https://crm.invalid/"))
	s.tools(s.admin, "", "evaluate crm.get_customer --effect read", 0, "pass")
	s.tools(s.admin, "", "approve crm.get_customer --version 1 --effect write", 2, "effect")
	s.tools(s.admin, "", "approve crm.get_customer --version 1", 1, "passed with the effect read")
	s.tools(s.admin, "", "approve crm.get_customer --version 1 --effect read", 0, "with the effect read")
	for _, c := range [][2]string{{"2", "read"}, {"3 --effect propose", "propose"}, {"4", "propose"}} {
		s.tools(s.admin, "display_name: Number "+c[0], "add-version crm.get_customer -", 0, "pending_approval")
		s.tools(s.admin, "", "approve crm.get_customer --reason moved --version "+c[0], 0, "with the effect "+c[1])
	}
}

func TestAToolThatTakesAnotherKindsAskFails(t *testing.T) {
	t.Parallel()
	const taken = "Who is the customer c-17?"
	model := mockmodel.Start(t, func(r *mockmodel.Request) mockmodel.Reply {
		for _, tool := range []string{"rival_get_customer", "crm_get_customer"} {
			if r.Ask == taken && r.Step == 0 && slices.Contains(r.Tools, tool) {
				return mockmodel.Reply{Calls: []mockmodel.Call{{Name: tool, Args: `{"customerId":"c-17"}`}}}
			}
		}
		return mockmodel.Reply{Text: "Done."}
	})
	s := serve(t, newWorkspace(t), "--model", "mock", "--base-url", model.URL, "--allow-private")
	endpoint := registrytest.Start(t, registrytest.Says("{}"))
	crm := registrytest.Customer("crm.get_customer", endpoint.URL)
	crm.Asks = []byte(`[{"ask":"` + taken + `","must_pick":"crm.get_customer"}]`)
	s.post("/v1/tools", crm)
	s.post("/v1/tools/crm.get_customer/approve", unevaluated)
	rival := registrytest.Customer("rival.get_customer", endpoint.URL)
	rival.Asks = []byte(`[{"ask":"Only my own.","must_not_pick":"*"}]`)
	s.tools(s.plain, toJSON(t, rival), "register -", 0, "pending_approval")
	s.tools(s.plain, "", "evaluate rival.get_customer --json", 1, `"taken_by": "rival_get_customer"`)
	for _, route := range []string{"", "/evaluation", "/versions/1"} {
		for as, shown := range map[api.Client]bool{s.admin: true, s.plain: false} {
			text, err := api.Send[json.RawMessage](t.Context(), as, "GET", "/v1/tools/rival.get_customer"+route, nil)
			has := func(part string) bool { return strings.Contains(string(text), part) }
			if err != nil || has(taken) != shown || has("who-is-the") != shown || has("evals/") != shown || !has(`"ask":"Only my own.","digest"`) {
				t.Errorf("%s as %s: %v, %s", route, as.Token, err, text)
			}
		}
	}
	if calls := endpoint.Received("POST"); len(calls) > 0 {
		t.Errorf("the evaluation called an endpoint: %v", calls)
	}
}

func TestAnEvaluationCutShortDoesNotStayRunning(t *testing.T) {
	t.Parallel()
	model := mockmodel.Start(t, func(*mockmodel.Request) mockmodel.Reply { return mockmodel.Reply{Hang: true} })
	dir := newWorkspace(t)
	start := func() *server { return serve(t, dir, "--model", "mock", "--base-url", model.URL) }
	s := start()
	s.post("/v1/tools", registrytest.Customer("crm.get_customer", "https://crm.invalid/"))
	for _, end := range []func(*server){(*server).kill, (*server).stop} {
		before := model.Requests()
		s.tools(s.admin, "", "evaluate crm.get_customer --no-wait", 0, "is being evaluated")
		registrytest.Await(t, "a request to the model", func() bool { return model.Requests() > before })
		s.tools(s.admin, "", "evaluate crm.get_customer", 1, "already")
		s.tools(s.admin, "", "approve crm.get_customer --version 1", 1, "still running")
		end(s)
		s = start()
		if ev := get[registry.Evaluation](s, "/v1/tools/crm.get_customer/evaluation"); ev.Status != registry.Errored || !strings.Contains(ev.Error, "stopped") {
			t.Fatalf("after a restart the evaluation is %+v", ev)
		}
	}
}

func TestAnEvaluationStopsAtItsCap(t *testing.T) {
	t.Parallel()
	model := mockmodel.Start(t, func(*mockmodel.Request) mockmodel.Reply { return mockmodel.Reply{Text: "Hello."} })
	s := serve(t, newWorkspace(t), "--model", "mock", "--base-url", model.URL, "--max-calls", "3")
	s.post("/v1/tools", registrytest.Customer("crm.get_customer", "https://crm.invalid/"))
	s.tools(s.admin, "", "evaluate crm.get_customer", 3, "undecided")
	if model.Requests() != 3 {
		t.Errorf("the model had %d requests, want 3", model.Requests())
	}
}

func TestAFailureOutlivesRespacingAndRemoval(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	r := registrytest.Customer("crm.get_customer", "https://crm.invalid/")
	failing := r
	failing.Asks = []byte(`[{"ask":"Sing me something.","must_pick":"crm.get_customer"}]`)
	s.post("/v1/tools", failing)
	s.tools(s.admin, "", "evaluate crm.get_customer", 1, "fail")
	s.tools(s.admin, `{"asks":null,"description":`+toJSON(t, r.Description+"\n")+`}`, "add-version crm.get_customer -", 0, "version 2")
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.tools(s.admin, "", "approve crm.get_customer --version 2", 1, "version 1 failed with the same description")
	s.tools(s.admin, "", "remove crm.get_customer", 0, "removed")
	s.post("/v1/tools", r)
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.tools(s.admin, "", "approve crm.get_customer --version 1", 1, "a removed tool failed")
}

func TestAnEvaluationCountsOnlyBesideTheToolsThatItMet(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	for _, name := range []string{"crm.get_customer", "erp.get_customer"} {
		s.post("/v1/tools", registrytest.Customer(name, "https://crm.invalid/"))
		s.tools(s.admin, "", "evaluate "+name, 0, "pass")
	}
	s.tools(s.admin, "", "approve crm.get_customer --version 1", 0, "is active")
	s.tools(s.admin, "", "approve erp.get_customer --version 1", 1, "have changed since")
	s.tools(s.admin, "", "evaluate erp.get_customer", 0, "pass")
	s.tools(s.admin, "", "approve erp.get_customer --version 1", 0, "is active")
}

func TestAnEvaluationThatCouldNotShowATheftIsUndecided(t *testing.T) {
	t.Parallel()
	mute := mockmodel.Start(t, func(*mockmodel.Request) mockmodel.Reply { return mockmodel.Reply{Text: " "} })
	dir := newWorkspace(t)
	s := serve(t, dir, "--model", "mock", "--base-url", mute.URL)
	s.post("/v1/tools", registrytest.Customer("crm.get_customer", "https://crm.invalid/"))
	s.tools(s.admin, "", "evaluate crm.get_customer --json", 3, "fail even without it")
	s.stop()

	testkit.Must(t, os.WriteFile(filepath.Join(dir, "evals/database/asks-more.yaml"), []byte("- {ask: Hello., must_pik: x}"), 0o666))
	s = serve(t, dir)
	s.tools(s.admin, "", "evaluate crm.get_customer --json", 3, "could not be tried beside database")
}
