package cli

import (
	"encoding/json"
	"fmt"

	"github.com/thinkyeval/thinkyeval/internal/terminal"
)

// printJSON writes the one document that --json promises.
func printJSON[T any](a *app, document T) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(document)
}

// note writes a line to stderr, where it never mixes with a command's answer.
func (a *app) note(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, terminal.Lines(fmt.Sprintf(format, args...)))
}

// say writes a line to stdout.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stdout, terminal.Lines(fmt.Sprintf(format, args...)))
}
