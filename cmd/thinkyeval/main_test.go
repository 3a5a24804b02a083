// These tests treat thinkyeval as its users do: they write files, run the
// command, and read its exit code, its output and what it sent to the model.
package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH under each name, so that go test's
// cache, coverage and race detector all see the code under test.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // a default: most tests spend their time waiting
	testscript.Main(m, map[string]func(){"thinkyeval": main, "test-hook": hookMain, "test-adapter": adapterMain})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", raceOptions)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace},
	})
}

// exits is the script command "exits CODE ARG...", which runs thinkyeval.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("thinkyeval", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit %s, want %s", got, args[0])
	}
}

// replace is the script command "replace FILE OLD NEW", which edits the first match. In NEW, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("no %q in %s", args[1], args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+strings.ReplaceAll(args[2], `\n`, "\n")+after), 0o644))
}

// Without this, every process sleeps a second before it ends.
const raceOptions = "atexit_sleep_ms=0"

// cleanEnv holds only what a program needs to start: no CI, GITHUB_* or OPENAI_*.
func cleanEnv() []string {
	env := []string{"GORACE=" + raceOptions}
	for _, name := range []string{"PATH", "TMPDIR", "TEMP", "SYSTEMROOT", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
