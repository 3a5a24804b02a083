package mcpimport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const contributionFile = "evals/shop/contribution.yaml"

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(t, err)
	return string(text)
}

func update(t *testing.T, dir, listing string) Kind {
	t.Helper()
	imported, err := importText(t, dir, listing, Options{Kind: "shop", Update: true})
	testkit.Must(t, err)
	return imported.Kinds[0]
}

func TestAnUpdateLosesNothingThatAPersonWrote(t *testing.T) {
	const edited = `# opening

kind: shop
# above the tools
tools:
  # above find
  - name: find # beside the name
    # above the description
    description: >- # beside the block
      My own wording.
    InputSchema:
      type: object
      properties:
        id: {type: integer} # beside a property
      required:
        - id # beside an item
    effect: read # beside the effect
  - {name: refund, effect: propose} # beside a tool
  - name: gone # of a tool that goes
# closing
`
	dir := t.TempDir()
	update(t, dir, `[{"name":"find"}]`)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, contributionFile), []byte(strings.ReplaceAll(edited, "\n", "\r\n")), 0o666))
	const listing = `[{"name":"refund"},{"name":"find","description":"Finds.\n\nFast.","inputSchema":{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}}]`
	first := update(t, dir, listing)
	got := readFile(t, dir, contributionFile)
	for line := range strings.Lines(edited) {
		if _, comment, found := strings.Cut(line, "# "); found && strings.Count(got, comment) != 1 && !strings.Contains(line, "gone") {
			t.Errorf("the comment %q is not there once:\n%s", comment, got)
		}
	}
	if !strings.Contains(got, "# above find\n  - name: find # beside the name\n") || !strings.Contains(got, "Fast.") {
		t.Errorf("got\n%s", got)
	}
	second := update(t, dir, `[{"name":"find"}]`)
	if kept := readFile(t, dir, first.Copy); strings.ReplaceAll(kept, "\r", "") != edited || readFile(t, dir, second.Copy) != got {
		t.Errorf("the copies %s and %s differ from what was replaced", first.Copy, second.Copy)
	}
}

func TestAnEffectOfReadGivesWayWhenTheHintDoes(t *testing.T) {
	listing := func(hint, description string) string {
		return fmt.Sprintf(`[{"name":"find","description":%q,"annotations":{"readOnlyHint":%s}}]`, description, hint)
	}
	for hints, want := range map[[2]string]workspace.Effect{
		{"true", "true"}: workspace.Read, {"null", "null"}: workspace.Read, {"false", "false"}: workspace.Read,
		{"false", "null"}: workspace.Read, {"null", "true"}: workspace.Read,
		{"true", "null"}: workspace.Propose, {"true", "false"}: workspace.Propose, {"null", "false"}: workspace.Propose,
	} {
		dir := t.TempDir()
		update(t, dir, listing(hints[0], "Finds."))
		corrected := strings.Replace(readFile(t, dir, contributionFile), "effect: propose", "effect: read", 1)
		testkit.Must(t, os.WriteFile(filepath.Join(dir, contributionFile), []byte(corrected), 0o666))
		update(t, dir, listing(hints[1], "Finds more."))
		if got := readFile(t, dir, contributionFile); !strings.Contains(got, "effect: "+string(want)) {
			t.Errorf("the hint went from %s to %s: want %s, got\n%s", hints[0], hints[1], want, got)
		}
	}
}

func TestABrokenSchemaIsNamedAtImport(t *testing.T) {
	imported, err := importText(t, t.TempDir(), `[{"name":"find","inputSchema":{"type":"Object."}}]`, Options{Kind: "shop"})
	if err != nil || !strings.Contains(strings.Join(imported.Warnings, "\n"), "the review refuses the schema of find: ") {
		t.Errorf("got %+v, %v", imported, err)
	}
}
