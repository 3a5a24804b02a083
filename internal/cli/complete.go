package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// completeKinds offers the folders under evals/. It does not load the
// workspace, since pressing Tab must not run a hook.
func (a *app) completeKinds(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	entries, _ := os.ReadDir(filepath.Join(a.dir, "evals")) // without it there is nothing to offer
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
