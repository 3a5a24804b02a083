package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

// editOneTool returns a git repository whose one commit is the site's workspace, and in whose files one description differs.
func (s *site) editOneTool() (string, error) {
	space := withAsks(testspace.New(len(s.space.Kinds), s.mock.baseURL()), s.asks/len(s.space.Kinds))
	dir, err := s.write(space)
	if err != nil {
		return "", err
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = dir, s.environment()
		if out, err := git.CombinedOutput(); err != nil {
			return "", fmt.Errorf("git: %w\n%s", err, out)
		}
	}
	space.Kinds[0].Tools[0].Description += " It is quick."
	return dir, space.Write(dir)
}

func (s *site) against() (sample, error) {
	dir, err := s.edited()
	if err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(dir, anyCount, "compare", "--against", "HEAD", "--concurrency", concurrency(false)))
}

// importTraces imports as many conversations as the site has asks, each with one call, into a new copy of its workspace.
func (s *site) importTraces() (sample, error) {
	const trace = `{"messages":[{"role":"user","content":"What does the %s say of week %d?"},` +
		`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":%q,"arguments":"{}"}}]},` +
		`{"role":"tool","tool_call_id":"c","content":"All is well."},{"role":"assistant","content":"It says that all is well."}]}` + "\n"
	dir, err := s.write(s.space)
	if err != nil {
		return sample{}, err
	}
	var log bytes.Buffer
	for _, k := range s.space.Kinds {
		for i := range k.Asks {
			fmt.Fprintf(&log, trace, k.Name, i, k.Tools[i%len(k.Tools)].Name)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "traces.jsonl"), log.Bytes(), 0o666); err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(dir, 0, "import", "traces", "traces.jsonl"))
}

// A plain workspace offers all its tools in every request, so only its asks grow with the site.
const (
	plainKinds, plainToolsPerKind = 20, 6
	plainAsksPerSiteKind          = 20
)

// plainGate measures the first gate of a plain workspace.
func (s *site) plainGate() (sample, error) {
	space := testspace.New(0, s.mock.baseURL())
	space.Platform["platform"], space.Platform["review_list"] = "plain", nil
	delete(space.Assistant, "core_tools")
	for range plainKinds {
		space.Add(plainToolsPerKind).Fields = nil
	}
	asks := max(plainAsksPerSiteKind*len(s.space.Kinds)/plainKinds, plainToolsPerKind+1)
	dir, err := s.write(withAsks(space, asks))
	if err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(dir, anyCount, "gate", "--concurrency", concurrency(false)))
}
