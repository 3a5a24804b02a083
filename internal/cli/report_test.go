package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/result"
	"github.com/thinkyeval/thinkyeval/internal/runs"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// storeFailedGates returns a workspace with n stored runs.
func storeFailedGates(t *testing.T, n int) string {
	t.Helper()
	dir := t.TempDir()
	for range n {
		run, err := runs.At(dir).Create(runs.Info{Command: "gate"})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(run.Finish(&result.Result{Run: run.ID, Command: "gate", Verdict: scoring.Fail}), run.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestReportAndRunsCommands(t *testing.T) {
	dir := storeFailedGates(t, 3)
	ledger := filepath.Join(dir, "results", "versions.db")
	if err := os.WriteFile(ledger, []byte("passes"), 0o666); err != nil {
		t.Fatal(err)
	}
	page := filepath.Join(dir, "new", "report.HTML")
	for _, c := range []struct {
		args []string
		exit int
		says string
	}{
		{[]string{"report"}, 0, "FAIL gate"},
		{[]string{"report", "--json"}, 0, `"verdict": "fail"`},
		{[]string{"report", "--format", "junit"}, 0, "<failure"},
		{[]string{"report", "-o", page}, 0, ""},
		{[]string{"report", "--format", "pdf"}, 2, "the formats are text, html"},
		{[]string{"report", "--json", "--format", "csv"}, 2, "--json means --format json"},
		{[]string{"report", "-o", ledger}, 2, "does not say which format"},
		{[]string{"report", "--format", "csv", "-o", dir}, 2, "writing " + dir},
		{[]string{"report", "1999"}, 2, "no stored run"},
		{[]string{"runs", "list"}, 0, "FAIL"},
		{[]string{"runs", "prune"}, 2, "say which runs"},
		{[]string{"runs", "prune", "--keep", "-1"}, 2, "0 or more"},
		{[]string{"runs", "prune", "--older-than", "30"}, 2, "such as 30d"},
		{[]string{"runs", "prune", "--older-than", "30d"}, 0, "Deleted 0 runs"},
		{[]string{"runs", "prune", "--keep", "0", "--dry-run"}, 0, "Would delete 3 runs"},
		{[]string{"runs", "prune", "--keep", "1"}, 0, "Deleted 2 runs"},
		{[]string{"runs", "prune", "--keep", "0", "--json"}, 0, `"kept": 0`},
		{[]string{"runs", "list", "--json"}, 0, `"runs": []`},
		{[]string{"report"}, 2, "no stored run"},
	} {
		var out strings.Builder
		if exit := Main(append([]string{"-C", dir}, c.args...), &out, &out); exit != c.exit || !strings.Contains(out.String(), c.says) {
			t.Errorf("%v: exit %d, want %d and %q:\n%s", c.args, exit, c.exit, c.says, &out)
		}
	}
	for path, start := range map[string]string{ledger: "passes", page: "<!doctype html>"} {
		if content, err := os.ReadFile(path); err != nil || !strings.HasPrefix(string(content), start) {
			t.Errorf("%s does not start with %q: %v", path, start, err)
		}
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	for _, fault := range []error{nil, errors.New("disk full")} {
		err := replaceFile(path, func(f *os.File) error {
			_, _ = f.WriteString(map[bool]string{true: "whole", false: "ha"}[fault == nil])
			return fault
		})
		content, _ := os.ReadFile(path)
		files, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, fault) || string(content) != "whole" || len(files) != 1 {
			t.Errorf("err = %v, content = %q, files = %v", err, content, files)
		}
	}
}

func TestPrunable(t *testing.T) {
	now := time.Now()
	run := func(id string, age time.Duration, verdict scoring.Verdict) runs.Info {
		return runs.Info{ID: id, Started: now.Add(-age), Verdict: verdict}
	}
	// a was killed long ago, and d may still be running.
	stored := []runs.Info{run("a", 50*day, ""), run("b", 40*day, scoring.Pass), run("c", 2*day, scoring.Fail), run("d", time.Hour, "")}
	for _, c := range []struct {
		keep int
		age  time.Duration
		want string
	}{{0, 0, "abc"}, {1, 0, "ab"}, {0, 30 * day, "ab"}, {2, 30 * day, "a"}, {1, 45 * day, "a"}, {9, 0, ""}} {
		got := ""
		for _, r := range prunable(stored, c.keep, c.age, now) {
			got += r.ID
		}
		if got != c.want {
			t.Errorf("keep %d, older than %v: pruned %q, want %q", c.keep, c.age, got, c.want)
		}
	}
}
