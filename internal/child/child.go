// Package child starts the commands that the platform file names: hooks, stdio
// servers and adapters. They get no shell, and no variable that could hold a key.
package child

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/secret"
)

// Command prepares argv to run in dir, with the variables that programs need to
// start and those named in env. The Tail keeps the end of its stderr.
func Command(ctx context.Context, dir string, argv, env []string) (*exec.Cmd, *Tail) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{}
	harmless := []string{
		"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR",
		"SYSTEMROOT", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
	}
	for _, name := range slices.Concat(harmless, env) {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.WaitDelay = time.Second // a grandchild may hold the pipes open
	tail := &Tail{}
	for _, name := range env {
		tail.secrets.Add(os.Getenv(name))
	}
	cmd.Stderr = tail
	return cmd, tail
}

const tailBytes = 1000

// A Tail is the end of what a command wrote to stderr.
type Tail struct {
	mu      sync.Mutex
	text    []byte
	secrets secret.Set
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	// Keep more than is shown, so that a secret is whole when it is replaced.
	t.text = t.text[max(0, len(t.text)-16*tailBytes):]
	return len(p), nil
}

// String returns the text, with the values of the named variables hidden.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.secrets.Hide(string(t.text))
	return strings.TrimSpace(strings.ToValidUTF8(text[max(0, len(text)-tailBytes):], ""))
}
