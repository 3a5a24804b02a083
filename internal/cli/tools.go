package cli

import "github.com/spf13/cobra"

func (a *app) toolsCommand() *cobra.Command {
	return &cobra.Command{Use: "tools", Hidden: true}
}
