package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"atrium/internal/capability"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/task"
)

func callCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "call ACTION [JSON]",
		Short:   "Run one action and print its result",
		Long:    "Run one action and print its result. It waits for a task or an approval.\nGive - as the JSON to read it from standard input.",
		Example: `  atrium call seo.website.scan '{"url": "https://example.com"}'`,
		Args:    cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, c *client, args []string) (err error) {
		input := json.RawMessage(strings.Join(args[1:], ""))
		if string(input) == "-" {
			if input, err = io.ReadAll(cmd.InOrStdin()); err != nil {
				return err
			}
		}
		output, err := c.finish(cmd, args[0], input)
		if err != nil {
			return err
		}
		return printJSON(cmd.OutOrStdout(), output)
	})
}

// taskState is what the command line reads of task.get.
type taskState struct {
	Status   action.Status
	Progress task.Progress
	Result   json.RawMessage
	Error    *fault.Error
}

// finish runs an action to its end, however long that takes, and shows its progress.
func (c *client) finish(cmd *cobra.Command, id string, input any) (json.RawMessage, error) {
	ctx, progress := cmd.Context(), newProgress(cmd.ErrOrStderr())
	result, err := c.invoke(ctx, id, input)
	if err != nil || result.Status.Final() {
		return result.Data, err
	}
	if result.ApprovalID != "" {
		progress.once("approval", "Waiting for approval: "+c.approvalURL(result.ApprovalID))
	}
	var t taskState
	err = c.follow(ctx, func() (bool, error) {
		t, err = call[taskState](ctx, c, "task.get", action.ByID{ID: result.TaskID})
		progress.task(t.Progress)
		return t.Status.Final(), err
	})
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("stopped waiting; the task %s goes on", result.TaskID)
	case err == nil && t.Error != nil:
		return nil, fmt.Errorf("%w (%s)", t.Error, t.Error.Code)
	}
	return t.Result, err
}

func searchCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: "search TEXT", Short: "Find the capabilities that fit a need", Args: cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, c *client, args []string) error {
		found, err := call[action.List[capability.Match]](cmd.Context(), c, "capability.search", capability.Query{Query: strings.Join(args, " ")})
		if err != nil {
			return err
		}
		if wantsJSON(cmd) {
			return printJSON(cmd.OutOrStdout(), found)
		}
		if len(found.Items) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "Nothing matches. Try other words.")
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, match := range found.Items {
			fmt.Fprintf(table, "%s\t%s\t%s\n", match.ID, match.Type, printable(match.Description))
		}
		return table.Flush()
	})
}
