package registry_test

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/registry/tokens"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/registrytest"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var admin = tokens.Holder{Name: "admin", Admin: true}

func open(t *testing.T, path, passphrase string) *registry.Store {
	s := testkit.Value(registry.Open(path, passphrase))
	t.Cleanup(func() { s.Close() })
	return s
}

func activate(s *registry.Store, name, guide, asks string) registry.ToolVersion {
	r := registrytest.Customer(name, "https://crm.invalid/")
	if r.Guide = guide; asks != "" {
		r.Asks = []byte(asks)
	}
	testkit.Value(s.Register(admin, r))
	return testkit.Value(s.Approve(admin, name, registry.Approval{Ruling: registry.Ruling{Version: 1, Reason: "a fixture"}}, nil))
}

func TestActiveKinds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "registry.db")
	ws := &workspace.Workspace{}
	if _, err := registry.ActiveKinds(ws, path); err == nil || !strings.Contains(err.Error(), "no registry") {
		t.Errorf("without a file: %v", err)
	}
	s := open(t, path, "")
	activate(s, "crm.list_customers", "First guide.", `[{"id":"a","ask":"Use crm.get_customer?","must_not_pick":["erp.get_order"]}]`)
	sick := activate(s, "crm.get_customer", "Second guide.",
		`{"results":{"crm.get_customer":{"name":"a.b"}},"asks":[{"id":"a","ask":"Who?","must_pick":{"any":["crm.get_customer"]}}]}`)
	activate(s, "erp.get_order", "", "")
	activate(s, "hr_get_person", "", `[{"ask":"Who?","must_pick":"hr.get_persen"}]`)
	testkit.Value(s.Register(admin, registrytest.Customer("pending.get_thing", "https://crm.invalid/")))
	testkit.Value(s.AddVersion(admin, "erp.get_order", registrytest.Customer("erp.get_order", "https://crm.invalid/")))
	if err := s.SetHealth(sick, registry.Unhealthy, "down"); err != nil {
		t.Fatal(err)
	}

	kinds := testkit.Value(registry.ActiveKinds(ws, path))
	if len(kinds) != 3 || len(ws.Kinds) != 0 || ws.Add(kinds...) != nil {
		t.Fatalf("%d kinds, and %d in the workspace", len(kinds), len(ws.Kinds))
	}
	crm, erp, hr := kinds[0], kinds[1], kinds[2]
	if c := crm.Contribution; !crm.External || c.Status != workspace.Unavailable || c.Guide != "Second guide." || c.Tools[0].Name != "crm_get_customer" {
		t.Errorf("crm is %+v", c)
	}
	get, list := crm.Asks[0], crm.Asks[1]
	if get.MustPick[0].Tools[0] != "crm_get_customer" || string(get.Results["crm_get_customer"][0].Value) != `{"name":"a.b"}` {
		t.Errorf("the first ask is %+v", get)
	}
	if list.ID == get.ID || list.Text != "Use crm.get_customer?" || list.MustNotPick[0] != "erp_get_order" || list.Results != nil {
		t.Errorf("the second ask is %+v", list)
	}
	if c := erp.Contribution; c.Status != workspace.Ready || len(c.Tools) != 1 || c.Tools[0].Effect != workspace.Propose {
		t.Errorf("erp is %+v", c)
	}
	if !hr.Broken() || !strings.Contains(hr.Unreadable[0].Message, `closest is "hr_get_person"`) {
		t.Errorf("hr's faults are %v", hr.Unreadable)
	}
	if _, err := registry.ActiveKinds(ws, path); err == nil || !strings.Contains(err.Error(), "workspace's own") {
		t.Errorf("with a clash: %v", err)
	}

	staged := &workspace.Workspace{}
	sick.Description = "A candidate."
	kind := staged.Kind(testkit.Value(s.Stage(staged, sick, &registry.Evaluation{})))
	if c := kind.Contribution; len(staged.Kinds) != 3 || c.Status != workspace.Ready || len(c.Tools) != 2 || c.Tools[0].Description != "A candidate." {
		t.Errorf("staged, crm is %+v", c)
	}
}

func TestASecretResolvesOnlyForItsHostAndKey(t *testing.T) {
	t.Setenv("crm", "from-the-environment")
	path := filepath.Join(t.TempDir(), "registry.db")
	s := open(t, path, "one")
	for host, value := range map[string]string{"CRM.invalid": "any-port", "crm.invalid:8443": "one-port", "erp.invalid:443": "tls", "[2001:db8::1]": "six"} {
		testkit.Value(s.BindSecret(admin, registry.NewSecret{Name: "crm", Host: host, Value: value}))
	}
	for address, want := range map[string]string{
		"https://Crm.Invalid:1/x": "any-port", "https://crm.invalid:8443": "one-port", "https://erp.invalid": "tls", "https://[2001:db8::1]:9": "six",
		"http://erp.invalid": "", "https://crm.invalid.evil.invalid": "", "https://sub.crm.invalid": "", "https://evil.invalid/crm.invalid": "",
	} {
		if got, err := s.SecretFor("crm", testkit.Value(url.Parse(address))); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gets %q, %v; want %q", address, got, err, want)
		}
	}
	if _, err := open(t, path, "two").SecretFor("crm", testkit.Value(url.Parse("https://crm.invalid"))); err == nil || !strings.Contains(err.Error(), "tools secrets rekey") {
		t.Errorf("under another key: %v", err)
	}
	if strings.Contains(string(testkit.Value(os.ReadFile(path+"-wal"))), "any-port") {
		t.Error("the log on disk holds a secret")
	}
}

func TestDeliveriesKeepTheirOrderAndGiveUpAfterThreeDays(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "registry.db"), "")
	v := activate(s, "crm.get_customer", "", "")
	testkit.Value(s.AddWebhook(admin, registry.NewWebhook{URL: "https://crm.invalid/hook", Secret: "hush"}))
	testkit.Value(s.AddWebhook(tokens.Holder{Name: "stranger"}, registry.NewWebhook{URL: "https://stranger.invalid/hook", Secret: "hush"}))
	for _, health := range []registry.Health{registry.Healthy, registry.Unhealthy, registry.Unhealthy, registry.Healthy} {
		if err := s.SetHealth(v, health, ""); err != nil {
			t.Fatal(err)
		}
	}
	start := time.Unix(1e9, 0)
	for now := start; now.Sub(start) < 100*time.Hour; now = now.Add(time.Minute) {
		switch due := testkit.Value(s.Due(now)); {
		case len(due) > 1:
			t.Fatalf("due at once: %+v", due)
		case len(due) == 0:
		case due[0].Event.Type == "tool.unhealthy":
			if err := s.Attempted(due[0], now, errors.New("down")); err != nil {
				t.Fatal(err)
			}
		default:
			if hours := now.Sub(start).Hours(); hours < 70 || hours > 74 {
				t.Errorf("the second event fell due after %.0f hours", hours)
			}
			return
		}
	}
	t.Error("the second event never fell due")
}
