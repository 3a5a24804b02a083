package deploy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Edits of the starter workspace, on the built-in model.
const (
	addFailingAsk = `echo '  - {id: hopeless, ask: Good evening!, must_pick: database_read_containers}' >> evals/database/asks.yaml`
	addBudget     = `echo 'max_calls: 40' > suites/nightly.yaml`
	// The night fails in these scenes. The gate never plays them, so its passes would stand.
	addHardScenes = `echo 'scenes: [rival-focused, behind-tab, full-list, panel-closed]' > suites/nightly.yaml`
)

// shell runs a program in dir and returns its output and exit code.
func shell(t *testing.T, dir string, env []string, argv ...string) (string, int) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GITHUB_") || strings.HasPrefix(v, "OPENAI_")
	}), env)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// must runs a script that has to succeed. It reads args as $1, $2 and so on.
func must(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	identity := []string{"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@localhost", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@localhost"}
	out, code := shell(t, dir, identity, append([]string{"bash", "-ec", script, "bash"}, args...)...)
	if code != 0 {
		t.Fatalf("exit %d from %s\n%s", code, script, out)
	}
	return out
}

func abs(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

func build(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "thinkyeval")
	must(t, "..", `CGO_ENABLED=0 go build -trimpath -o "$1" ./cmd/thinkyeval`, binary)
	return binary
}
