package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// The first release wrote the results in testdata/format1/workspace, and printed what is in testdata/format1/shown.
// Neither is ever rewritten.
func TestAWorkspaceOfTheFirstReleaseOpensWhole(t *testing.T) {
	s := newFolder(t)
	must(t, os.CopyFS(s.dir, os.DirFS("testdata/format1/workspace")))
	for _, c := range [][2]string{
		{"review", "review --json"}, {"export", "versions export"}, {"versions", "versions list --json"},
		{"runs", "runs list --json"}, {"report", "report --format json"}, {"asks", "run --json"},
	} {
		stored, err := os.ReadFile("testdata/format1/shown/" + c[0] + ".json")
		must(t, err)
		printed := s.text(0, c[1]).stdout
		if c[0] == "export" {
			printed = "[" + strings.ReplaceAll(strings.TrimSpace(printed), "\n", ",") + "]"
		}
		var then, now any
		must(t, json.Unmarshal(stored, &then))
		must(t, json.Unmarshal([]byte(printed), &now))
		keepsAll(t, c[0], then, now)
	}
	s.run(0, "gate").kinds("pump=pass")
}

// keepsAll requires that a JSON value has all that an earlier one had. It may have further keys.
func keepsAll(t *testing.T, path string, then, now any) {
	t.Helper()
	switch then := then.(type) {
	case map[string]any:
		members, _ := now.(map[string]any)
		for key, value := range then {
			keepsAll(t, path+"."+key, value, members[key])
		}
	case []any:
		items, _ := now.([]any)
		equal(t, "the length of "+path, len(items), len(then))
		for i := range min(len(then), len(items)) {
			keepsAll(t, fmt.Sprintf("%s[%d]", path, i), then[i], items[i])
		}
	default:
		equal(t, path, now, then)
	}
}
