package goal

import (
	"context"
	"fmt"
	"time"

	"atrium/internal/agent/prompt"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

// sessionGap is the silence after which a token's calls start a new run.
const sessionGap = 30 * time.Minute

// Invoke runs a request that came from outside. The calls made with an agent
// token are grouped into a run, so that they too are traced, can be undone, and
// carry the sources of what was read before them.
func (rt *Runtime) Invoke(ctx context.Context, request action.Request) action.Result {
	if len(request.Authority.Chain) > 1 {
		if err := rt.joinSession(ctx, &request); err != nil {
			return action.Failure(err)
		}
	}
	return rt.Kernel.Actions.Invoke(ctx, request)
}

func (rt *Runtime) joinSession(ctx context.Context, request *action.Request) error {
	caller, err := rt.Access.Resolve(ctx, request.Authority)
	if err != nil {
		return err
	}
	r, found, err := rt.currentSession(ctx, request.CredentialID)
	if err == nil && !found {
		r, err = rt.startSession(ctx, caller, request.CredentialID)
	}
	if err != nil {
		return err
	}
	// A client that only follows its goals is not worth a line in the list of goals.
	called, unknown := rt.Kernel.Actions.Find(request.Action)
	listed := r.Listed || (unknown == nil && !called.Basic)
	if listed != r.Listed || time.Since(r.UpdatedAt.Time) > time.Minute {
		if err := rt.DB.Exec(ctx, "UPDATE runs SET listed = listed OR ?, updated_at = ? WHERE id = ?", listed, store.Now(), r.ID); err != nil {
			return err
		}
	}
	read, err := rt.Kernel.Actions.RunSources(ctx, r.ID)
	if err != nil {
		return err
	}
	// What the program has lost the right to is beyond recall, and must not make
	// every later result unreadable.
	request.RunID = r.ID
	request.Sources, err = rt.Access.Readable(ctx, caller, read)
	return err
}

func (rt *Runtime) currentSession(ctx context.Context, credential string) (*run, bool, error) {
	r, found, err := store.Find[run](ctx, rt.DB, "SELECT * FROM runs WHERE credential_id = ? AND updated_at > ? ORDER BY id DESC LIMIT 1",
		credential, store.In(-sessionGap))
	return &r, found, err
}

func (rt *Runtime) startSession(ctx context.Context, caller access.Caller, credential string) (r *run, err error) {
	err = rt.DB.Write(ctx, func(ctx context.Context) error {
		if err := rt.DB.Lock(ctx, credential); err != nil {
			return err
		}
		var found bool
		if r, found, err = rt.currentSession(ctx, credential); found || err != nil {
			return err
		}
		name, err := rt.accounts.CredentialName(ctx, credential)
		if err != nil {
			return err
		}
		r = &run{
			ID: ids.New("run"), GoalID: ids.New("gol"), Description: fmt.Sprintf("Calls made with the token “%s”", name),
			AskerID: caller.Asker.ID, AgentID: caller.AgentID(), Authority: store.AsJSON(caller.Authority),
			CredentialID: credential, State: Completed, UpdatedAt: store.Now(),
		}
		return rt.addRun(ctx, r, caller.Holders())
	})
	return r, err
}

// sessionSteps shows a token's execution records as the steps of its run.
func (rt *Runtime) sessionSteps(ctx context.Context, run string) (steps, error) {
	records, err := rt.Kernel.Actions.RunExecutions(ctx, run)
	all := make(steps, len(records))
	for i, e := range records {
		all[i] = &step{Seq: i, Sources: e.Sources, Step: Step{
			ID: e.ID, RunID: run, Type: toolCall, Tool: prompt.Call.Name, Status: e.Status, CapabilityID: e.Action, Summary: e.Action,
			Input: e.Input.V, Error: e.Error.V, ExecutionID: e.ID, TaskID: e.TaskID, CreatedAt: e.CreatedAt, CompletedAt: e.FinishedAt,
		}}
		all[i].setOutput(e.Output.V)
	}
	return all, err
}
