package cli

import "github.com/spf13/cobra"

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Make kinds from an MCP server or from leaderboard files",
		Args:  cobra.NoArgs,
		RunE:  needSubcommand,
	}
	cmd.AddCommand(a.importMCPCommand(), a.importBFCLCommand())
	return cmd
}
