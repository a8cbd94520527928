package job

import (
	"context"

	"atrium/internal/kernel"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// View is a board as one who may inspect its tasks sees it.
type View struct {
	*Board
	// First and Latest are the records of its tasks, and often the same.
	First, Latest *action.Execution
}

// State is a job in an action's output.
type State struct {
	Status      action.Status `json:"status" enum:"pending,running,waiting,completed,failed,cancelled,unknown,skipped"`
	Tries       int           `json:"tries,omitempty"`
	Error       *fault.Error  `json:"error,omitempty" doc:"While it waits for another try, why the last one failed."`
	ExecutionID string        `json:"executionId,omitempty" doc:"Its call. result.read takes it as a handle."`
	DueAt       store.Time    `json:"dueAt,omitzero" doc:"When its wait ends, or its next try starts."`
	StartedAt   store.Time    `json:"startedAt,omitzero"`
	EndedAt     store.Time    `json:"endedAt,omitzero"`
}

// State is the job as an output shows it.
func (j Job) State() State {
	return State{j.Status, j.Tries, j.Error.V, j.ExecutionID, j.DueAt, j.StartedAt, j.EndedAt}
}

// Look reads the board that a task of the given action began.
func Look(ctx context.Context, k *kernel.Kernel, c *action.Call, id, of string) (v View, err error) {
	// At one moment, so that no job rests on a source that was not checked.
	err = k.DB.Snapshot(ctx, func(ctx context.Context) error {
		if v.First, err = k.Actions.Inspect(ctx, c, id); err != nil {
			return err
		}
		if v.First.Action != of || v.First.TaskID == "" {
			return fault.New(fault.InvalidInput, "%s is not a task that %s started", id, of)
		}
		if v.Board, err = load(ctx, k, v.First.TaskID); err != nil {
			return err
		}
		if v.Latest = v.First; v.TaskID != "" && v.TaskID != v.ID {
			if v.Latest, err = k.Actions.Inspect(ctx, c, v.TaskID); err != nil {
				return err
			}
		}
		for name, j := range v.jobs {
			if j.Open() {
				if v.jobs[name], err = v.refresh(ctx, c, j); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return v, err
}

// refresh looks past an open job's row, which a task that was stopped never updates.
func (v View) refresh(ctx context.Context, c *action.Call, j Job) (Job, error) {
	parent, err := v.k.Actions.Execution(ctx, j.TaskID)
	if err != nil {
		return j, err
	}
	e, taken, err := v.k.Actions.Taken(ctx, parent, j.step())
	if err != nil {
		return j, err
	}
	if taken && j.DueAt.IsZero() {
		visible, err := c.ReadDerived(ctx, e.Sources)
		if visible {
			j.Error = e.Error
		}
		if j.ExecutionID, j.EndedAt = e.ID, e.FinishedAt; e.Status != action.Pending {
			j.Status = e.Status
		}
		return j, err
	}
	if parent.Status.Final() {
		j.Status, j.DueAt, j.Repeatable = action.Cancelled, store.Time{}, false
	}
	return j, nil
}

// Job is how a job stands. One that never started shares the fate of the task
// that should have started it.
func (v View) Job(name string) Job {
	j := v.Board.Job(name)
	if j.Status == action.Pending && v.First.Status.Final() {
		j.Status = action.Cancelled
		if v.First.Status == action.Failed && v.TaskID != "" {
			j.Status, j.Error, j.Repeatable = action.Failed, v.First.Error, true
		}
	}
	return j
}
