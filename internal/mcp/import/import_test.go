package mcpimport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const ordinary = `[
 {"name":"getSum","description":"Adds two numbers. See also list-primes, or echo.","annotations":{"title":"Sum","readOnlyHint":true}},
 {"name":"list-primes","description":"Lists the primes below a bound.","annotations":{"readOnlyHint":true}},
 {"name":"echo"},
 {"name":"draw/view","_meta":{"ui":{"visibility":["app"]}}}]`

const platform = `[
 {"name":"read_workspace"},
 {"name":"pump_read_level","_meta":{"openx/azi-kind":"pump","openx/azi-effect":"read","openx/azi-load":"selected"}},
 {"name":"alarm_draft_rule","_meta":{"openx/azi-kind":"alarm","openx/azi-effect":"propose","openx/azi-load":"open-panel"}}]`

func importText(t *testing.T, dir, text string, opts Options) (*Imported, error) {
	listing, err := mcpclient.ParseSaved("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Import(t.Context(), dir, []Source{{Listing: listing}}, opts)
}

// mustRun loads what was imported, and checks that its asks hold.
func mustRun(t *testing.T, dir string) *workspace.Workspace {
	ws, err := workspace.Load(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	res, err := evaluate.Do(t.Context(), ws, evaluate.Request{Command: evaluate.Run, Model: workspace.Builtin}, evaluate.Options{Concurrency: 2})
	if err != nil || res.Verdict != scoring.Pass || len(ws.Platform.ReviewList) > 0 {
		t.Fatalf("the run gave %+v, %v", res, err)
	}
	return ws
}

func TestImportedKindsRunAtOnce(t *testing.T) {
	for _, c := range []struct {
		listing     string
		opts        Options
		want, warns string
	}{
		{ordinary, Options{Kind: "calc"}, "calc: getSum read open-panel, list-primes read open-panel, echo propose open-panel,", "not visible to the model: draw/view"},
		{ordinary, Options{Kind: "calc", Only: []string{"e*", "d*"}}, "calc: echo propose open-panel,", "taken to change things"},
		{ordinary, Options{Kind: "My-Calc", Prefix: true}, "My-Calc: my_calc_get_sum read open-panel, my_calc_list_primes read open-panel, my_calc_echo propose open-panel,", ""},
		{platform, Options{}, "alarm: alarm_draft_rule propose open-panel,pump: pump_read_level read selected,", "name no kind"},
		{platform, Options{Kind: "pump", Prefix: true}, "pump: pump_read_level read selected,", "readOnlyHint contradicts"},
	} {
		dir, got := t.TempDir(), ""
		imported, err := importText(t, dir, c.listing, c.opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range mustRun(t, dir).Kinds {
			got += k.Name + ":"
			for _, tool := range k.Contribution.Tools {
				got += fmt.Sprintf(" %s %s %s,", tool.Name, tool.Effect, tool.Load)
			}
		}
		if got != c.want || !strings.Contains(strings.Join(imported.Warnings, "\n"), c.warns) {
			t.Errorf("%+v: got %s with the warnings %q", c.opts, got, imported.Warnings)
		}
	}
}

func TestARefusedImportWritesNothing(t *testing.T) {
	for _, c := range []struct {
		listing string
		opts    Options
		want    string
	}{
		{`[]`, Options{Kind: "k"}, "no tool"},
		{ordinary, Options{}, "--kind NAME"},
		{ordinary, Options{Kind: "k", Only: []string{"e*", "x*"}}, `"x*" matches no listed tool`},
		{ordinary, Options{Kind: "k", Only: []string{"["}}, "not a valid glob"},
		{platform, Options{Kind: "k", Only: []string{"pump*"}}, `none names "k"`},
		{`[{"name":"a"},{"name":"a"}]`, Options{Kind: "k"}, "more than once"},
		{`[{"name":"a-b"},{"name":"a_b"}]`, Options{Kind: "k", Prefix: true}, "would give both"},
		{`[{"name":"search_tools","_meta":{"openx/azi-kind":"k"}}]`, Options{Kind: "k"}, "own search"},
		{`[{"name":"a"},{"name":"b","_meta":{"openx/azi-kind":"../b"}}]`, Options{Kind: "k"}, "cannot be a kind's name"},
		{`[{"name":"a"},{"name":"b","_meta":{"openx/azi-kind":"K"}}]`, Options{Kind: "k"}, "differ only in case"},
		{`[{"name":"a","_meta":{"openx/azi-load":"always"}}]`, Options{Kind: "k"}, "expected open-panel"},
	} {
		dir := t.TempDir()
		_, err := importText(t, dir, c.listing, c.opts)
		if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), c.want) || len(entries) > 0 {
			t.Errorf("want %q, got %v and %v", c.want, err, entries)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	dir := t.TempDir()
	if _, err := importText(t, dir, ordinary, Options{Kind: "pump"}); err != nil {
		t.Fatal(err)
	}
	if _, err := importText(t, dir, platform, Options{}); err == nil || !strings.Contains(err.Error(), `already a kind called "pump"`) {
		t.Errorf("got %v", err)
	}
	if ws := mustRun(t, dir); len(ws.Kinds) != 1 || ws.Kinds[0].Contribution.Tools[0].Title != "Sum" {
		t.Errorf("the workspace has changed: %+v", ws.Kinds)
	}
}

func TestPublicListings(t *testing.T) {
	for name, want := range map[string]int{"filesystem": 12, "github": 116} {
		text, err := os.ReadFile(filepath.Join("../../../../shared/data/mcp", name+".json"))
		if err != nil {
			t.Skip("the public data is not beside the repository")
		}
		dir := t.TempDir()
		if _, err := importText(t, dir, string(text), Options{Kind: name}); err != nil {
			t.Fatal(err)
		}
		if tools := mustRun(t, dir).Kinds[0].Contribution.Tools; len(tools) != want || tools[0].Load != workspace.LoadOpenPanel {
			t.Errorf("%s: %d tools, which load by %s", name, len(tools), tools[0].Load)
		}
	}
}
