package cli

import (
	"io"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// readInput reads a file, or stdin for "-".
func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" {
		return document.Read(stdin)
	}
	return document.ReadFile(path)
}
