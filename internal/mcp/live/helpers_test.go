package live_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/cli"
	"github.com/thinkyeval/thinkyeval/internal/testkit"
	"github.com/thinkyeval/thinkyeval/internal/testkit/mockmcp"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// asBinary, as its first argument, makes the test program be thinkyeval.
const asBinary = "as-thinkyeval"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asBinary {
		os.Exit(cli.Main(os.Args[2:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func binary(t *testing.T) string {
	path, err := os.Executable()
	must(t, err)
	return path
}

var must = testkit.Must

// expect runs thinkyeval, and looks for texts in all that it prints, however that is wrapped.
func expect(t *testing.T, dir, args string, exit int, texts ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary(t), append([]string{asBinary, "-C", dir}, strings.Fields(args)...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "CI=") || strings.HasPrefix(pair, "THINKYEVAL_")
	})
	out, _ := cmd.CombinedOutput()
	flat := strings.Join(strings.Fields(string(out)), " ")
	if cmd.ProcessState.ExitCode() != exit || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(flat, text) }) {
		t.Errorf("%s: exit %d, want %d and %q in:\n%s", args, cmd.ProcessState.ExitCode(), exit, texts, out)
	}
}

const (
	readText  = "Reads the pump's level. Use it when the user asks for the level. Do not use it to change a limit. Returns the level in metres."
	draftText = "Drafts a pressure limit. Use it when the user wants another limit. Do not use it to look at the level. Returns the draft."

	readListed = `{"name":"pump_read_level","title":"Read","description":"` + readText + `",` +
		`"inputSchema":{"type":"object","properties":{"zone":{"type":"string"},"at":{"maximum":9007199254740993}}},"outputSchema":{"type":"object"},` +
		`"annotations":{"readOnlyHint":true},"_meta":{"openx/azi-kind":"pump","openx/azi-effect":"read","openx/azi-load":"open-panel"}}`
	draftListed = `{"name":"pump_draft_limit","description":"` + draftText + `","inputSchema":{"type":"object","properties":{}},` +
		`"annotations":{"readOnlyHint":false,"destructiveHint":false},"_meta":{"openx/azi-effect":"propose","openx/azi-kind":"pump","openx/azi-load":"open-panel"}}`
	asReviewed = readListed + "," + draftListed

	reviewList = "review_list: {pump_read_level: read, pump_draft_limit: propose}\n"
)

const contribution = `
kind: pump
guide: A pump moves water. It has a level and a limit. It is kept in a workspace.
tools:
  - name: pump_read_level
    title: Read
    model_description: ` + readText + `
    input_schema: {type: object, properties: {zone: {type: string}, at: {maximum: 9007199254740993}}}
    output_schema: {type: object}
    effect: read
  - name: pump_draft_limit
    model_description: ` + draftText + `
    effect: propose
`

const asks = `
results: {pump_read_level: {from: results}}
asks:
  - {id: read, ask: "What is the pump's level?", must_pick: pump_read_level}
  - {id: draft, ask: Draft another pressure limit., must_pick: pump_draft_limit}
  - {id: thanks, ask: Thanks., must_not_pick: "*"}
`

// pumpWorkspace writes a workspace of one kind, with the rest of its platform file and further asks.
func pumpWorkspace(t *testing.T, platform string, moreAsks ...string) string {
	dir := t.TempDir()
	must(t, workspace.WriteFiles(dir, map[string][]byte{
		"evals/pump/contribution.yaml": []byte(contribution),
		"evals/pump/asks.yaml":         []byte(asks + strings.Join(moreAsks, "\n")),
	}))
	setPlatform(t, dir, platform)
	return dir
}

func setPlatform(t *testing.T, dir, platform string) {
	must(t, os.WriteFile(filepath.Join(dir, "thinkyeval.yaml"), []byte("assistant: {model: builtin}\n"+platform), 0o666))
}

func newMock(t *testing.T, tools string) *mockmcp.Server {
	m := mockmcp.Start(t, "", tools)
	m.Answer("from the server: pump_read_level")
	return m
}

// serverKey is the line of the platform file that names a mock, with further settings.
func serverKey(m *mockmcp.Server, settings string) string {
	return fmt.Sprintf("server: {url: %q, %s}\n", m.URL, settings)
}
