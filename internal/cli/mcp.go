package cli

import (
	"github.com/spf13/cobra"

	"atrium/internal/edge/mcpbridge"
)

func mcpCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:   "mcp",
		Short: "Speak MCP on standard input and output",
		Long:  "Pass MCP messages between standard input and output and the server's /api/mcp, for a client that starts its servers as commands. It needs an agent token, such as the one that atrium login saves.",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, c *client, _ []string) error {
		return mcpbridge.Run(cmd.Context(), c.URL+"/api/mcp", c.Token, cmd.InOrStdin(), cmd.OutOrStdout())
	})
}
