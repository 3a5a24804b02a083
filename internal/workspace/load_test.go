package workspace

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/thinkyeval/thinkyeval/internal/testkit"
)

// changes are files to lay over the plant workspace.
type changes map[string]string

// gone as a file's content leaves the file out.
const gone = "\x00gone"

const (
	asksPath         = "evals/warmquery/asks.yaml"
	contributionPath = "evals/warmquery/contribution.yaml"
	baselinePath     = "suites/baselines/query-assistant.yaml"
)

var must = testkit.Must

func equal[T any](t *testing.T, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func plantFiles(t testing.TB) changes {
	archive, err := txtar.ParseFile("testdata/plant.txtar")
	must(t, err)
	files := changes{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func plant(t testing.TB, over changes) (dir string) {
	t.Helper()
	all, files := plantFiles(t), map[string][]byte{}
	maps.Copy(all, over)
	for name, content := range all {
		if content != gone {
			files[name] = []byte(content)
		}
	}
	dir = t.TempDir()
	must(t, WriteFiles(dir, files))
	return dir
}

func load(t testing.TB, dir string) *Workspace {
	t.Helper()
	w, err := Load(t.Context(), dir)
	must(t, err)
	return w
}

func lines(problems []Problem) string {
	if len(problems) == 0 {
		return ""
	}
	return join(problems).Error()
}

func TestLoadGivesTypedValues(t *testing.T) {
	w := load(t, plant(t, changes{"evals/README.md": "Packs.", "evals/.cache/x": "x"}))
	equal(t, len(w.Kinds), 2)
	equal(t, lines(w.Warnings), "")
	equal(t, w.Platform.Assistant.Posture, "You are Thinky.")
	equal(t, w.Platform.Assistant.CoreTools[1].Returns, ReturnsProfile)
	equal(t, w.Release.Margins, Margins{Choice: 0.1, TTFW: 0.15, Cost: 0.10})
	equal(t, w.Nightly.MaxSamples, 6)
	equal(t, w.Baselines[0].Prompt, "You are the warm query assistant.")
	equal(t, w.Baselines[0].Sets["reading"][0].At.String(), baselinePath+":7")
	equal(t, w.Kind("database").Contribution.Tools[0].Description, "Lists containers.")

	k := w.Kind("warmquery")
	equal(t, lines(k.Unreadable), "")
	equal(t, k.Profile, "The long reference.")
	equal(t, k.Contribution.Guide, "A warm query is a saved query.")
	equal(t, k.Contribution.GuideAt.Line, 2)
	equal(t, k.Contribution.Status, Ready)
	equal(t, k.Contribution.Tools[1], Tool{
		At:            Position{File: contributionPath, Line: 13},
		DescriptionAt: Position{File: contributionPath, Line: 14},
		Name:          "warmquery_draft_query", Description: "Drafts a query.",
		InputSchema: k.Contribution.Tools[1].InputSchema, Effect: Propose, Load: LoadSearch,
	})
	equal(t, string(w.Kind("database").Contribution.Tools[0].InputSchema), EmptySchema)
	equal(t, string(k.Asks[0].Args), `{"warmQueryLookup":"hot-pumps","asOf":"2027-01-04"}`)
	equal(t, k.Asks[2].MustPick, []Pick{{Tools: Names{"warmquery_draft_query"}}, {Tools: Names{"warmquery_read_query", SearchTool}}})
	equal(t, k.Asks[3].Says, []Phrase{{"sign in", "sign-in"}, {"query"}})
	equal(t, k.Results, Results{
		"warmquery_read_query":  {{Value: JSON(`{"query":"Pumps | where Temp > 80"}`)}},
		"warmquery_draft_query": {{Args: JSON(`{"limit":{"$min":100}}`), Error: "Too many rows."}, {Value: JSON(`{"drafted":true}`)}},
		"read_workspace":        {{Error: "Offline."}},
	})
}

func TestMissingWorkspace(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "nowhere")} {
		if _, err := Load(t.Context(), dir); !errors.Is(err, ErrNoWorkspace) || !strings.Contains(err.Error(), "thinkyeval init") {
			t.Errorf("Load(%s) = %v", dir, err)
		}
	}
}

func TestLinksStayInside(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private.md")
	must(t, os.WriteFile(outside, []byte("private"), 0o600))
	dir := plant(t, changes{"evals/warmquery/profile.md": gone})
	if err := os.Symlink(outside, filepath.Join(dir, "evals/warmquery/profile.md")); err != nil {
		t.Skip(err)
	}
	must(t, os.Symlink(filepath.Dir(outside), filepath.Join(dir, "evals/linked")))
	w := load(t, dir)
	equal(t, lines(w.Kind("warmquery").Unreadable), "evals/warmquery/profile.md: leads outside the workspace")
	equal(t, lines(w.Kind("linked").Unreadable), "evals/linked: leads outside the workspace")
}
