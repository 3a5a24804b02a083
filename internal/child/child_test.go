package child

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestACommandGetsOnlyTheVariablesNamed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-unnamed")
	t.Setenv("PACK_TOKEN", "named-secret")
	cmd, tail := Command(t.Context(), ".", []string{"hook"}, []string{"PACK_TOKEN"})
	if !slices.Contains(cmd.Env, "PACK_TOKEN=named-secret") || strings.Contains(strings.Join(cmd.Env, " "), "sk-unnamed") {
		t.Errorf("environment: %q", cmd.Env)
	}
	_, _ = fmt.Fprint(cmd.Stderr, strings.Repeat("noise ", 10000), "bad token named-")
	_, _ = fmt.Fprint(cmd.Stderr, "secret\n")
	if got := tail.String(); !strings.HasSuffix(got, "bad token [redacted]") || len(got) > tailBytes {
		t.Errorf("the tail has %d bytes and ends in %q", len(got), got[len(got)-30:])
	}
}
