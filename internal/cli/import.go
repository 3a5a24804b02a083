package cli

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	mcpclient "github.com/thinkyeval/thinkyeval/internal/mcp/client"
	mcpimport "github.com/thinkyeval/thinkyeval/internal/mcp/import"
	"github.com/thinkyeval/thinkyeval/internal/words"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Make kinds from MCP servers, an app's tools or leaderboard files, and asks from traces",
		Args:  cobra.NoArgs,
		RunE:  needSubcommand,
	}
	cmd.AddCommand(a.importMCPCommand(), a.importToolsCommand(), a.importTracesCommand(), a.importBFCLCommand())
	return cmd
}

func (a *app) importToolsCommand() *cobra.Command {
	var opts mcpimport.Options
	cmd := &cobra.Command{
		Use:   "tools --kind NAME FILE",
		Short: "Make a kind from the tools that an app sends to a model",
		Long: `Read a JSON list of tools as OpenAI (chat or Responses), Anthropic or Gemini takes it, or a whole
request, and write it as a kind with asks to start from. A FILE of - is read from stdin. A folder
that is not a workspace yet gets a minimal thinkyeval.yaml.`,
		Example: `  thinkyeval import tools --kind shop tools.json
  node print-tools.js | thinkyeval import tools --kind shop --update -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file of tools, or - for stdin")
			}
			sources, err := a.savedListing(cmd, args[0])
			if err != nil {
				return err
			}
			return a.importSources(cmd.Context(), sources, opts)
		},
	}
	importFlags(cmd, &opts)
	return cmd
}

func importFlags(cmd *cobra.Command, opts *mcpimport.Options) {
	f := cmd.Flags()
	f.StringVar(&opts.Kind, "kind", "", "the `NAME` of the kind, for tools that name none; or the one listed kind to import")
	f.StringSliceVar(&opts.Only, "only", nil, "only the tools whose listed name matches this `GLOB`")
	f.BoolVar(&opts.Prefix, "prefix", false, "put the kind's name before each tool's")
	f.BoolVar(&opts.Update, "update", false, "bring a kind's tools up to date, keep its asks, its comments and a copy of the file, and print the difference")
}

func (a *app) savedListing(cmd *cobra.Command, file string) ([]mcpimport.Source, error) {
	data, err := readInput(file, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	listing, err := mcpclient.ParseSaved(file, data)
	source := mcpimport.Source{Listing: listing}
	if file != "-" {
		source.File = workspace.ImportOf(a.dir, file, data)
	}
	return []mcpimport.Source{source}, err
}

func (a *app) importSources(ctx context.Context, sources []mcpimport.Source, opts mcpimport.Options) error {
	imported, err := mcpimport.Import(ctx, a.dir, sources, opts)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a, imported)
	}
	if imported.Workspace {
		a.say("Wrote %s. It uses the built-in model, which needs no key and is not a language model.", filepath.Join(a.dir, "thinkyeval.yaml"))
	}
	firstNew := ""
	for _, k := range imported.Kinds {
		a.printImportedKind(k)
		if firstNew == "" && !k.Updated {
			firstNew = k.Kind
		}
	}
	for _, warning := range imported.Warnings {
		a.note("warning: %s", warning)
	}
	if firstNew != "" {
		a.say("\nNext:\n  %s run %s --ask \"what a user would say\"\n  %[1]s run\n  %[1]s gate", commandIn(a.dir), firstNew)
	}
	return nil
}

func (a *app) printImportedKind(k mcpimport.Kind) {
	home, tools := filepath.Join(a.dir, "evals", k.Kind), words.Counted(len(k.Tools), "tool")
	switch {
	case !k.Updated:
		a.say("Wrote %s: %s, and generated asks.", home, tools)
	case len(k.Changes) == 0:
		a.say("%s is up to date: %s.", home, tools)
	default:
		a.say("Updated %s: %s.", home, tools)
	}
	for _, change := range k.Changes {
		a.say("  %s", change)
	}
	if k.Copy != "" {
		a.say("  The file as it was, with any edits of yours, is kept as %s.", filepath.Join(a.dir, k.Copy))
	}
}
