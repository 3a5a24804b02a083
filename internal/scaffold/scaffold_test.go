package scaffold

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/model"
	"github.com/thinkyeval/thinkyeval/internal/model/builtin"
	"github.com/thinkyeval/thinkyeval/internal/review"
	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

var must = testkit.Must

func TestEveryFileLoadsAndFitsTheSchemaThatItNames(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	written, err := Init(dir, Options{Kind: "work-order"})
	must(t, err)
	w, err := workspace.Load(t.Context(), dir)
	must(t, err)
	if len(w.Warnings) > 0 || slices.ContainsFunc(w.Kinds, (*workspace.Kind).Broken) || w.Kind("work-order").Contribution.Tools[0].Name != written.Tool {
		t.Errorf("warnings %v in kinds %v", w.Warnings, w.Kinds)
	}
	for _, name := range written.Files {
		if filepath.Ext(name) != ".yaml" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		modeline, _, _ := strings.Cut(string(text), "\n")
		_, relative, _ := strings.Cut(modeline, "$schema=")
		source, err := os.ReadFile(filepath.Join(dir, name, "..", relative))
		must(t, err)
		tree, err := document.Parse(name, text)
		must(t, err)
		s := schema.New(source)
		if err := s.Check(tree.AppendJSON(nil)); err != nil && tree.Shape != document.Null {
			t.Errorf("%s: %v", name, err)
		}
		if s.Check([]byte(`{"misspelt": 1}`)) == nil {
			t.Errorf("%s lets an unknown key through: %v", relative, s.Err())
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for _, c := range []struct{ there, kind, want string }{
		{"posture.md", "", "posture.md: file already exists"},
		{"thinkyeval.json", "", "is a workspace already"},
		{"evals/alarm/asks.csv", "alarm", "a kind called alarm already"},
		{"notes.txt", "warmquery", "a kind called warmquery already"},
		{"notes.txt", "../up", "cannot start a tool's name"},
		{"notes.txt", strings.Repeat("a", 52), "up to 51"},
	} {
		dir := t.TempDir()
		must(t, workspace.WriteFiles(dir, map[string][]byte{c.there: []byte("mine")}))
		_, err := Init(dir, Options{Kind: c.kind})
		entries, _ := os.ReadDir(dir)
		kept, _ := os.ReadFile(filepath.Join(dir, c.there))
		if err == nil || !strings.Contains(err.Error(), c.want) || len(entries) != 1 || string(kept) != "mine" {
			t.Errorf("beside %s: error %v, entries %v, content %q", c.there, err, entries, kept)
		}
	}
}

func TestAKindIsAddedToARepositoryWithItsOwnIgnoreFile(t *testing.T) {
	dir := t.TempDir()
	must(t, workspace.WriteFiles(dir, map[string][]byte{".gitignore": []byte("node_modules\n")}))
	first, err := Init(dir, Options{Kind: ""})
	must(t, err)
	second, err := Init(dir, Options{Kind: "alarm"})
	must(t, err)
	if !slices.Contains(first.Files, "results/.gitignore") || !slices.Equal(second.Files, []string{"evals/alarm/asks.yaml", "evals/alarm/contribution.yaml"}) {
		t.Errorf("wrote %v, then %v", first.Files, second.Files)
	}
}

func TestANewKindLacksOnlyItsReview(t *testing.T) {
	for _, name := range []string{"alarm", "work-order", "query", "log", "s3"} {
		dir := t.TempDir()
		written, err := Init(dir, Options{Kind: name})
		must(t, err)
		w, err := workspace.Load(t.Context(), dir)
		must(t, err)
		reviews := review.All(w)
		r := reviews[slices.IndexFunc(reviews, func(r review.Review) bool { return r.Kind == name })]
		if len(r.Refusals) != 1 || r.Refusals[0].Rule != review.NotReviewed || len(r.Warnings) > 0 {
			t.Errorf("%+v", r)
		}
		for _, ask := range w.Kind(name).Asks {
			if picked := firstPick(t, w, ask.Text); (picked == written.Tool) != (len(ask.MustPick) > 0) {
				t.Errorf("%q picks %q", ask.Text, picked)
			}
		}
	}
}

// firstPick returns the tool that the built-in model calls when every tool is bound.
func firstPick(t *testing.T, w *workspace.Workspace, ask string) string {
	request := &model.Request{Messages: []model.Message{{Role: model.User, Text: ask}}}
	for _, tool := range w.Platform.Assistant.CoreTools {
		request.Tools = append(request.Tools, model.NewTool(tool.Name, tool.Description, tool.InputSchema))
	}
	for _, k := range w.Kinds {
		for _, tool := range k.Contribution.Tools {
			request.Tools = append(request.Tools, model.NewTool(tool.Name, tool.Description, tool.InputSchema))
		}
	}
	reply, err := builtin.New().Complete(t.Context(), request)
	must(t, err)
	if len(reply.Message.Calls) == 0 {
		return ""
	}
	return reply.Message.Calls[0].Name
}
