package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"atrium/internal/kernel/task"
)

// reporter tells a client what is new in one task.
type reporter struct {
	client  *client
	request *mcp.CallToolRequest
	task    string
	// done is the progress last told, and lines how much of the log.
	done  int64
	lines int
}

type news struct {
	progress task.Progress
	log      []task.Line
}

func (r *reporter) gather(ctx context.Context) (news, error) {
	tasks := r.client.Kernel.Tasks
	t, err := tasks.Task(ctx, r.task)
	if err != nil {
		return news{}, err
	}
	log, err := tasks.Logs(ctx, r.task)
	return news{t.Progress.V, log}, err
}

// tell drops errors: a client that has gone can resume the task later.
func (r *reporter) tell(ctx context.Context, n news) {
	session, token := r.request.Session, r.request.Params.GetProgressToken()
	for ; r.lines < len(n.log); r.lines++ {
		//nolint:staticcheck // Deprecated in the newest revision, and required by earlier ones.
		_ = session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Logger: r.task, Data: n.log[r.lines].Message})
	}
	// The protocol wants progress to grow with each notification.
	if p := n.progress; token != nil && p != (task.Progress{}) && p.Done > r.done {
		r.done = p.Done
		_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(p.Done), Total: float64(p.Total), Message: p.Message})
	}
}
