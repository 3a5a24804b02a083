package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestInitCommand(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		args []string
		exit int
		says string
	}{
		{[]string{"init", "demo"}, 0, "demo run warmquery"},
		{[]string{"init", filepath.Join(dir, "demo")}, 2, "is a workspace already"},
		{[]string{"init", "demo", "--kind", "alarm"}, 0, "alarm_list_entries: read"},
		{[]string{"init", "demo", "--kind", "pump", "--json"}, 0, `"evals/pump/asks.yaml"`},
		{[]string{"init", "demo", "--kind", ""}, 2, "--kind needs a name"},
	} {
		var out strings.Builder
		if exit := Main(append(c.args, "-C", dir), &out, &out); exit != c.exit || !strings.Contains(out.String(), c.says) {
			t.Errorf("%v: exit %d, want %d and %q in:\n%s", c.args, exit, c.exit, c.says, &out)
		}
	}
}
