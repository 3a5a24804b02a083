package cli

import "github.com/spf13/cobra"

func (a *app) importBFCLCommand() *cobra.Command {
	return &cobra.Command{Use: "bfcl", Hidden: true}
}
