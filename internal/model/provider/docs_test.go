package provider

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func TestTheReadyEntriesLoad(t *testing.T) {
	page, err := os.ReadFile("../../../docs/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	_, entries, _ := strings.Cut(string(page), "```yaml")
	entries, _, _ = strings.Cut(entries, "```")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "thinkyeval.yaml"), []byte(entries+"assistant: {model: openai}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.Load(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if len(ws.Platform.Models) != strings.Count(entries, "base_url:") {
		t.Errorf("%d entries loaded", len(ws.Platform.Models))
	}
	for _, cfg := range ws.Platform.Models {
		if cfg.APIKeyEnv != "" {
			t.Setenv(cfg.APIKeyEnv, testKey)
		}
		connect(t, cfg)
	}
}
