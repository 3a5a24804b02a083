package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/registry/api"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmodel"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
)

// serveShop serves a plain workspace of one kind. Its model calls the tool that an ask starts with, or else the one that instead returns.
func serveShop(t *testing.T, instead func(*mockmodel.Request) string) *server {
	t.Parallel()
	model := mockmodel.Start(t, func(r *mockmodel.Request) mockmodel.Reply {
		for _, tool := range []string{instead(r), strings.Fields(r.Ask)[0]} {
			if r.Step == 0 && slices.Contains(r.Tools, tool) {
				return mockmodel.Reply{Calls: []mockmodel.Call{{Name: tool, Args: `{"customerId":"c-17"}`}}}
			}
		}
		return mockmodel.Reply{Text: "Done."}
	})
	dir := t.TempDir()
	write(t, dir, "thinkyeval.yaml", "platform: plain\nassistant: {model: mock}\nmodels: {mock: {model: mock, base_url: '"+model.URL+"'}}")
	write(t, dir, "evals/shop/contribution.yaml", "kind: shop\ntools: [{name: get_order, description: Finds an order., effect: read, input_schema: {type: object}}]")
	write(t, dir, "evals/shop/asks.yaml", "- {ask: get_order please, must_pick: get_order}")
	return serve(t, dir)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
}

// register submits a tool with so many asks that must pick it.
func (s *server) register(as api.Client, name string, asks int) {
	r, list := registrytest.Customer(name, "https://crm.invalid/"), []map[string]string{}
	for i := range asks {
		list = append(list, map[string]string{"ask": fmt.Sprint(strings.ReplaceAll(name, ".", "_"), " for client ", i), "must_pick": name})
	}
	r.Asks = []byte(toJSON(s.t, list))
	s.tools(as, toJSON(s.t, r), "register -", 0, "pending_approval")
}

func (s *server) activate(name, version string) {
	s.tools(s.admin, "", "evaluate "+name, 0, "pass")
	s.tools(s.admin, "", "approve "+name+" --version "+version, 0, "is active")
}

func noOther(*mockmodel.Request) string { return "" }

func TestAnEvaluationCountsOnlyBesideTheAsksThatItMet(t *testing.T) {
	s := serveShop(t, noOther)
	s.register(s.admin, "erp.get_customer", 1)
	s.activate("erp.get_customer", "1")
	s.register(s.admin, "crm.get_customer", 1)
	for _, edit := range []func(){
		func() { write(t, s.dir, "evals/shop/asks-more.yaml", "- {ask: get_order now, must_pick: get_order}") },
		func() { write(t, s.dir, "suites/release.yaml", "min_pass_rate: 0.9") },
		func() {
			s.tools(s.admin, "asks: [{ask: erp_get_customer for client 0, must_pick: erp.get_customer}, {ask: erp_get_customer now, must_pick: erp.get_customer}]", "add-version erp.get_customer -", 0, "version 2")
			s.activate("erp.get_customer", "2")
		},
		func() { write(t, s.dir, "evals/shop/asks-broken.yaml", "- {ask: Hello., must_pik: x}") },
	} {
		s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
		edit()
		s.tools(s.admin, "", "approve crm.get_customer --version 1", 1, "have changed since")
	}
}

func TestAVersionThatDropsItsAsksNeedsAReason(t *testing.T) {
	s := serveShop(t, noOther)
	s.register(s.admin, "crm.get_customer", 1)
	s.activate("crm.get_customer", "1")
	for i, asks := range []string{"null", "[{ask: crm_get_customer now, must_pick: crm.get_customer}]"} {
		s.tools(s.admin, "asks: "+asks, "add-version crm.get_customer -", 0, "pending_approval")
		s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
		s.tools(s.admin, "", fmt.Sprint("approve crm.get_customer --version ", i+2), 1, "demand less")
	}
}

func TestAnAskThatChangesUnderItsIDNeedsAReason(t *testing.T) {
	s := serveShop(t, noOther)
	s.register(s.admin, "crm.get_customer", 0)
	const asks = "asks: {results: {crm.get_customer: {name: Ada}}, asks: [{id: a, ask: crm_get_customer now, must_pick: crm.get_customer, never_says: Ada}]}"
	s.tools(s.admin, asks, "add-version crm.get_customer -", 0, "version 2")
	s.activate("crm.get_customer", "2")
	for i, edit := range [][3]string{{"now", "today", "same words"}, {"name: Ada", "name: Bo", "same results"}} {
		s.tools(s.admin, strings.Replace(asks, edit[0], edit[1], 1), "add-version crm.get_customer -", 0, "pending_approval")
		s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
		s.tools(s.admin, "", fmt.Sprint("approve crm.get_customer --version ", i+3), 1, edit[2])
	}
}

func TestAnEvaluationOnAnotherModelNeedsAReason(t *testing.T) {
	s := serveShop(t, noOther)
	s.register(s.admin, "crm.get_customer", 1)
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.stop()
	s = serve(t, s.dir, "--model", "builtin")
	s.tools(s.admin, "", "approve crm.get_customer --version 1", 1, "have changed since")
}

func TestAToolIsComparedWithTheActiveOnesOfItsKind(t *testing.T) {
	var turns atomic.Int64
	s := serveShop(t, func(r *mockmodel.Request) string {
		if r.Step == 0 && strings.HasPrefix(r.Ask, "crm_get_customer") && slices.Contains(r.Tools, "crm_get_thief") && turns.Add(1)%4 == 0 {
			return "crm_get_thief"
		}
		return ""
	})
	s.register(s.admin, "crm.get_customer", 8)
	s.activate("crm.get_customer", "1")
	s.register(s.plain, "crm.get_thief", 20)
	s.tools(s.plain, "", "evaluate crm.get_thief --json", 1, "with the active versions")
	if text, err := api.Send[json.RawMessage](t.Context(), s.plain, "GET", "/v1/tools/crm.get_thief", nil); err != nil ||
		strings.Contains(string(text), "crm_get_customer for client") || strings.Contains(string(text), "crm-get-customer-for") {
		t.Errorf("the registrant sees another's ask: %v, %s", err, text)
	}
	s.register(s.plain, "crm.get_invoice", 2)
	s.activate("crm.get_invoice", "1")
}

func TestAnAskThatFailsAnywayHidesNoProposal(t *testing.T) {
	s := serveShop(t, func(r *mockmodel.Request) string {
		if strings.HasPrefix(r.Ask, "Policy") {
			return "pay_refund"
		}
		return ""
	})
	write(t, s.dir, "evals/shop/asks-more.yaml", "- {ask: Policy please., says: thirty days}")
	s.register(s.admin, "crm.get_customer", 1)
	s.tools(s.admin, "", "evaluate crm.get_customer", 0, "pass")
	s.register(s.admin, "pay.refund", 0)
	s.tools(s.admin, "", "evaluate pay.refund --json", 1, "apart from what it gets wrong anyway")
}

func TestAnEvaluationThatCanShowNothingIsUndecided(t *testing.T) {
	s := serveShop(t, noOther)
	s.register(s.admin, "crm.get_customer", 0)
	testkit.Must(t, os.Remove(filepath.Join(s.dir, "evals/shop/asks.yaml")))
	s.tools(s.admin, "", "evaluate crm.get_customer --json", 3, "no kind has an ask")
	s.register(s.admin, "erp.get_customer", 1)
	write(t, s.dir, "thinkyeval.yaml", "platform: plain\nassistant: {model: app}\nmodels: {app: {model: app, deployed: true, base_url: 'http://app.invalid'}}")
	s.tools(s.admin, "", "evaluate erp.get_customer --json", 3, "builds its own turns")
}

func TestTheActiveVersionLoadsAsTheCandidateDoes(t *testing.T) {
	t.Parallel()
	s := serve(t, newWorkspace(t))
	s.register(s.admin, "crm.get_customer", 2)
	s.activate("crm.get_customer", "1")
	s.tools(s.admin, "guide: A CRM holds customers. Each has an id. Each has an address.", "add-version crm.get_customer -", 0, "version 2")
	env := []string{"THINKYEVAL_URL=" + s.admin.URL, "THINKYEVAL_TOKEN=" + s.admin.Token}
	if text := run(t, command(s.dir, env, "tools", "evaluate", "crm.get_customer", "--json"), 0); !strings.Contains(text, `"guide"`) || strings.Contains(text, `"load"`) {
		t.Errorf("only the guide was edited: %.2000s", text)
	}
}
