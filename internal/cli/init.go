package cli

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinkyeval/thinkyeval/internal/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	var kind string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a working workspace, or add a kind to one",
		Long: `init writes the shipped workspace: a platform file, three kinds, their baselines, and JSON Schemas
for your editor. With --kind it adds a kind that runs at once, and writes the workspace too if
there is none. It never overwrites a file.`,
		Example: `  thinkyeval init demo
  thinkyeval -C demo init --kind alarm`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if kind == "" && cmd.Flags().Changed("kind") {
				return errors.New("--kind needs a name")
			}
			written, err := scaffold.Init(a.initDir(args), kind)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a, written)
			}
			a.sayNextSteps(written)
			return nil
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "", "add a kind called `NAME`")
	return cmd
}

// initDir reads a relative DIR from the folder that -C names.
func (a *app) initDir(args []string) string {
	if len(args) == 1 && filepath.IsAbs(args[0]) {
		return args[0]
	}
	return filepath.Join(append([]string{a.dir}, args...)...)
}

func (a *app) sayNextSteps(w *scaffold.Written) {
	command := "thinkyeval"
	if strings.ContainsAny(w.Dir, " '&;()") {
		command += " -C " + strconv.Quote(filepath.ToSlash(w.Dir))
	} else if w.Dir != "." {
		command += " -C " + w.Dir
	}
	if w.Workspace {
		a.say("Wrote a workspace in %s. It runs on the built-in model, which needs no key and is not a language model.", strconv.Quote(filepath.ToSlash(w.Dir)))
	}
	if w.Kind == "" {
		a.say("\nNext:\n  %s run warmquery        try one kind's asks\n  %[1]s gate                 decide whether every kind may ship\n"+
			"  %[1]s init --kind NAME     add a kind of your own", command)
		return
	}
	a.say("Wrote the kind %s in %s.\n\nNext:", w.Kind, filepath.Join(w.Dir, "evals", w.Kind))
	a.say("  1. Try its asks: %s run %s", command, w.Kind)
	a.say("  2. Put your own guide and tools in contribution.yaml, and your own asks in asks.yaml.")
	a.say("  3. Have each tool added to review_list in thinkyeval.yaml, as in:\n       %s: read", w.Tool)
	a.say("  4. See whether it may ship: %s gate %s", command, w.Kind)
}
