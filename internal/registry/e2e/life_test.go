package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	crmSecret     = "the-crm-secret"
	webhookSecret = "whsec_dGhlLXdlYmhvb2stc2lnbmluZy1rZXk="
	call          = `invoke support crm.get_customer {"customerId":"c-17"}`
	asks          = `[{"id":"who","ask":"Look up the customer c-17 in the CRM.","must_pick":"crm.get_customer"},
		{"ask":"Thanks, that's all.","must_not_pick":"crm.get_customer"}]`
)

func TestLifeOfATool(t *testing.T) {
	t.Parallel()
	first := registrytest.Start(t, registrytest.Says(`{"name":"Ada"}`))
	second := registrytest.Start(t, registrytest.Says(`{"name":"Ada Lovelace"}`))
	receiver := registrytest.Start(t, registrytest.Says(""))
	s := serve(t, newWorkspace(t), "--allow-private", "--health-every", "20ms")
	r := registrytest.Customer("crm.get_customer", first.URL)
	r.Auth, r.Asks = &registry.Auth{Type: registry.Bearer, SecretName: "crm"}, []byte(asks)

	s.tools(s.plain, toJSON(t, r), "register -", 0, "crm.get_customer version 1 is pending_approval (tool_")
	s.tools(s.plain, webhookSecret+"\n", "webhooks add "+receiver.URL+" crm.get_customer", 0, "added hook_")
	s.tools(s.plain, "", "evaluate crm.get_customer", 0, "pass 2/2")
	s.tools(s.admin, crmSecret+"\r\n", "secrets bind crm 127.0.0.1", 0, "bound crm to 127.0.0.1")
	s.tools(s.admin, "", "agents add support --trust standard", 0, "calls with the token default")
	s.tools(s.admin, "", "assign support crm.get_customer", 1, "is pending_approval, not active")
	s.tools(s.plain, "", "approve crm.get_customer --version 1", 1, "only an admin")
	if n := len(first.Received("GET")) + len(first.Received("POST")); n > 0 {
		t.Fatalf("%d requests reached the endpoint before its approval", n)
	}

	s.tools(s.admin, "", "approve crm.get_customer --version 1 --effect read", 0, "is active, with the effect read")
	s.tools(s.plain, "", call, 1, "is not assigned")
	s.tools(s.admin, "", "assign support crm.get_customer", 0, "version 1")
	s.tools(s.plain, "", call, 0, `{"name":"Ada"}`)
	if got := first.Received("POST")[0]; got.Header.Get("Authorization") != "Bearer "+crmSecret || string(got.Body) != `{"customerId":"c-17"}` {
		t.Errorf("the endpoint was sent %v %s", got.Header, got.Body)
	}
	if out := run(t, command(s.dir, nil, "gate", "crm", "--registry", "--model", "builtin"), 0); !strings.Contains(out, "2/2") {
		t.Errorf("the gate did not replay the tool's asks:\n%s", out)
	}

	s.tools(s.plain, "endpoint_url: "+second.URL, "add-version crm.get_customer -", 0, "version 2 is pending_approval")
	s.tools(s.admin, "", "list --status pending_approval", 0, "crm.get_customer 1 active healthy 2 default")
	s.tools(s.admin, "", "show crm.get_customer", 0, "endpoint_url "+second.URL)
	s.tools(s.admin, "", "approve crm.get_customer --version 2 --effect propose --reason moved", 0, "propose")
	s.tools(s.plain, "", call, 0, `{"name":"Ada"}`)
	s.tools(s.admin, "", "migrate support crm.get_customer --version 2", 0, "version 2")
	s.tools(s.plain, "", call, 0, `{"name":"Ada Lovelace"}`)

	first.Down.Store(true) // nobody is on it any more, so it raises no alarm
	second.Down.Store(true)
	registrytest.Await(t, "the outage's webhook", func() bool { return len(receiver.Received("POST")) == 1 })
	s.tools(s.plain, "", call, 1, "is unhealthy")
	if n := len(second.Received("POST")); n != 1 {
		t.Errorf("the endpoint has had %d calls; the one during its outage should not have been sent", n)
	}
	wantKind(t, s.dir, workspace.Unavailable)

	second.Down.Store(false)
	registrytest.Await(t, "the recovery's webhook", func() bool { return len(receiver.Received("POST")) == 2 })
	s.tools(s.plain, "", call, 0, `{"name":"Ada Lovelace"}`)
	s.tools(s.admin, "", "audit crm.get_customer", 0, "admin approve crm.get_customer@1 read; its evaluation passed")
	s.stop()
	wantKind(t, s.dir, workspace.Ready)
	if got := events(t, receiver.Received("POST")); !slices.Equal(got, []string{"tool.unhealthy 2", "tool.healthy 2"}) {
		t.Errorf("the webhooks were %q", got)
	}
	wantNoSecrets(t, s)
}

func wantKind(t *testing.T, dir string, status workspace.Status) {
	t.Helper()
	kinds, err := registry.ActiveKinds(&workspace.Workspace{}, registry.DefaultPath(dir))
	if err != nil || len(kinds) != 1 {
		t.Fatalf("the active kinds are %v, %v", kinds, err)
	}
	if c := kinds[0].Contribution; c.Status != status || c.Tools[0].Effect != workspace.Propose {
		t.Errorf("the kind is %s with the effect %s; want %s and propose", c.Status, c.Tools[0].Effect, status)
	}
}

// events verifies webhooks as a receiver would, and returns each one's type and version.
func events(t *testing.T, webhooks []registrytest.Received) (got []string) {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(webhookSecret)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range webhooks {
		var e registry.Event
		if err := verifier.Verify(w.Body, w.Header); err != nil || json.Unmarshal(w.Body, &e) != nil {
			t.Fatalf("the webhook %s does not verify: %v", w.Body, err)
		}
		got = append(got, e.Type+" "+toJSON(t, e.Data.Version))
	}
	return got
}

func wantNoSecrets(t *testing.T, s *server) {
	t.Helper()
	look := func(where string, text []byte) {
		for _, secret := range []string{crmSecret, webhookSecret, adminToken, plainToken} {
			if bytes.Contains(text, []byte(secret)) {
				t.Errorf("%s holds %s", where, secret)
			}
		}
	}
	look("the log", s.log.Bytes())
	err := filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		look(path, text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestServeNeedsAnAdminTokenAndNoWorkspace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	out := run(t, command(dir, []string{"THINKYEVAL_TOKEN=x"}, "serve", "--addr", "127.0.0.1:0"), 2)
	if !strings.Contains(out, "THINKYEVAL_ADMIN_TOKEN is not set") {
		t.Errorf("without a token it says %q", out)
	}
	s := serve(t, dir, "--db", "elsewhere.db")
	s.post("/v1/tools", registrytest.Customer("crm.get_customer", "https://crm.invalid/"))
	s.tools(s.admin, "", "evaluate crm.get_customer", 3, "thinkyeval.yaml")
	s.tools(s.admin, "", "show crm.get_custom", 2, "there is no tool")
	if _, err := os.Stat(filepath.Join(dir, "elsewhere.db")); err != nil {
		t.Error(err)
	}
}

// The commands that the tests above do not reach.
func TestListingAndRemoving(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--allow-private")
	endpoint := registrytest.Start(t, registrytest.Says("{}"))
	r := registrytest.Customer("crm.get_customer", endpoint.URL)
	r.DisplayName = "Get\x1b[2J a customer"
	s.post("/v1/tools", r)
	s.post("/v1/tools/crm.get_customer/approve", unevaluated)
	s.post("/v1/webhooks", registry.NewWebhook{URL: endpoint.URL, Secret: webhookSecret})
	hook := get[registry.Page[registry.Webhook]](s, "/v1/webhooks").Data[0].ID
	for _, step := range [][2]string{
		{"show crm.get_customer", `Get\x1b[2J a customer`},
		{"agents add ../a?b --trust low", "trust level low"},
		{"agents change ../a?b --trust elevated", "trust level elevated"},
		{"agents list", "../a?b elevated default"},
		{"assign ../a?b crm.get_customer", "version 1"},
		{"revoke crm.get_customer --version 1", "is revoked"},
		{"assignments ../a?b", "crm.get_customer 1 revoked standard"},
		{"unassign ../a?b crm.get_customer", "removed"},
		{"agents remove ../a?b", "removed"},
		{"agents list --json", `"data": []`},
		{"secrets bind crm crm.invalid", "bound"},
		{"secrets list", "crm crm.invalid"},
		{"secrets remove crm --host crm.invalid", "removed"},
		{"secrets list", "none"},
		{"webhooks list", hook},
		{"webhooks remove " + hook, "removed"},
		{"audit", "delete_webhook"},
	} {
		s.tools(s.admin, crmSecret, step[0], 0, step[1])
	}
}
