package review

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// Annotate writes a kind's findings as GitHub Actions workflow commands, which
// a pull request shows beside the lines that they concern. dir is the workspace's folder.
func Annotate(w io.Writer, dir string, kind string, refusals, warnings []Finding) {
	for _, f := range refusals {
		annotate(w, "error", dir, kind, f)
	}
	for _, f := range warnings {
		annotate(w, "warning", dir, kind, f)
	}
}

func annotate(w io.Writer, level, dir, kind string, f Finding) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var place string
	if f.File != "" {
		place = "file=" + property.Replace(terminal.Lines(inRepository(filepath.Join(dir, f.File)))) + ","
		if f.Line > 0 {
			place += fmt.Sprintf("line=%d,", f.Line)
		}
	}
	title := terminal.Line(kind + " " + f.Rule + " " + f.Tool)
	text := terminal.Lines(strings.TrimSpace(f.Reason + "\n" + f.Fix))
	_, _ = fmt.Fprintf(w, "::%s %stitle=%s::%s\n", level, place, property.Replace(title), message.Replace(text))
}

// inRepository makes path relative to the checkout, from which GitHub counts whatever the step's directory.
func inRepository(path string) string {
	absolute, err := filepath.Abs(path)
	if root := os.Getenv("GITHUB_WORKSPACE"); err == nil && root != "" {
		if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return filepath.ToSlash(path)
}
