//go:build unix

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func testBench(t *testing.T) *bench {
	b := &bench{helpers: t.TempDir(), scratch: t.TempDir(), mock: startMock()}
	t.Cleanup(b.mock.Close)
	if out, err := exec.Command("go", "build", "-o", b.helpers, "./floor", "./launch").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return b
}

func TestATimeCountsOnlyWithTheRightRequestsAndExit(t *testing.T) {
	b := testBench(t)
	if err := writeJSON(b.file("prefix.json"), map[string]bool{"stream": true}); err != nil {
		t.Fatal(err)
	}
	seven := b.floorProgram(b.scratch, 7, false)
	for want, p := range map[string]program{
		"sent 7 requests, not 8": {dir: seven.dir, argv: seven.argv, requests: 8},
		"exit status 3":          {argv: []string{"sh", "-c", "exit 3"}},
		"exit status 1":          {argv: []string{"sh", "-c", "exit 1"}, undecided: true},
	} {
		if _, err := b.measure(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if s, err := b.measure(seven); err != nil || s.bytes != 7*15 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestPeakMemoryLeavesOutTheHarness(t *testing.T) {
	held := strings.Repeat("x", 400e6)
	s, err := testBench(t).measure(program{argv: []string{"true"}})
	if err != nil || s.MB <= 0 || s.MB > float64(strings.Count(held, "x"))/2e6 {
		t.Errorf("got %v MB, %v", s.MB, err)
	}
}

func TestMockPicksTheAskedTool(t *testing.T) {
	message, finish := reply([]byte(`{"content":"Show me the boiler notes for day 3."}`))
	if !strings.Contains(message, `"name":"boiler_read_notes"`) || finish != `"tool_calls"` {
		t.Errorf("got %s, %s", message, finish)
	}
}

func TestQuantile(t *testing.T) {
	for q, want := range map[float64]float64{0: 1, 0.5: 3, 0.75: 5, 1: 8} {
		if got := quantile([]float64{8, 1, 4, 2}, q); got != want {
			t.Errorf("quantile %v is %v, want %v", q, got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		line
		want string
	}{
		{line{}.atLeast(30, 30, "x"), "met"},
		{line{}.atLeast(29.99, 30, "x"), "**missed**"},
		{line{}.atMost(3.01, 3, "x"), "**missed**"},
		{faster("", samples{{Seconds: 1}}, "", nil, 40), "not judged"},
	} {
		if got := c.cells()[5]; got != c.want {
			t.Errorf("%+v is %s, want %s", c.line, got, c.want)
		}
	}
}
