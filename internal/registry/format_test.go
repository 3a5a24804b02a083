package registry_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinkyeval/thinkyeval/internal/registry"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// testdata/format1.db stands for what users have stored. It is never rewritten.
func TestAStoredRegistryStillOpens(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.db")
	if err := os.WriteFile(path, testkit.Value(os.ReadFile("testdata/format1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	s := open(t, path, "the stored key")
	tool, due := testkit.Value(s.Tool("crm.get_customer")), testkit.Value(s.Due(time.Now()))
	agent, audit := testkit.Value(s.Agent(admin, "support")), testkit.Value(s.Audit("", registry.Cursor{Limit: 50})).Data
	address, signing, err := s.Receiver(due[0].WebhookID)
	kind := testkit.Value(registry.ActiveKinds(&workspace.Workspace{}, path))[0]
	for what, pair := range map[string][2]any{
		"approval":     {[]any{tool.Number, tool.Status, tool.Effect, tool.Decision.Reason}, []any{1, registry.Active, workspace.Propose, "needed now"}},
		"registration": {[]any{*tool.Auth, *tool.RateLimit, tool.TrustLevel}, []any{registry.Auth{Type: registry.HMAC, SecretName: "crm"}, registry.RateLimit{RequestsPerMinute: 60}, registry.Low}},
		"evaluation":   {[]any{tool.Evaluation.Verdict, tool.Evaluation.Result.Kinds[0].Kind}, []any{scoring.Fail, "crm"}},
		"next version": {[]any{tool.Newest().Status, tool.Newest().EndpointURL}, []any{registry.Pending, "https://crm.invalid/v2"}},
		"assignment":   {testkit.Value(s.Assigned(agent, tool.Name)), tool.Key()},
		"secret":       {testkit.Value(s.SecretFor("crm", testkit.Value(url.Parse(tool.EndpointURL)))), "the stored secret"},
		"webhook":      {[]any{address, signing, err, due[0].Event.Type}, []any{"https://crm.invalid/hook", "the signing key", nil, "tool.unhealthy"}},
		"audit":        {[]any{len(audit), audit[0].Action, audit[0].Actor}, []any{9, "register", "crm"}},
		"kind":         {[]any{kind.Contribution.Status, kind.Asks[0].MustPick[0].Tools[0]}, []any{workspace.Unavailable, "crm_get_customer"}},
	} {
		if diff := cmp.Diff(pair[1], pair[0]); diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
	if next := testkit.Value(s.AddVersion(admin, tool.Name, tool.Registration)); next.Number != 3 {
		t.Errorf("a further version is number %d", next.Number)
	}
}
