package task

import (
	"context"
	"encoding/json"

	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

// maxLogLines is how much of a task's log is kept: the newest lines.
const maxLogLines = 500

// Task is how far a long piece of work has come. Its id is also its actor's.
type Task struct {
	ID         string
	Attempts   int
	Progress   store.JSON[Progress]
	Checkpoint store.JSON[json.RawMessage]
}

// Progress is what a person watching a task sees.
type Progress struct {
	Done    int64  `json:"done"`
	Total   int64  `json:"total" doc:"Zero while it is not known."`
	Message string `json:"message,omitempty"`
}

// Line is one line of a task's log.
type Line struct {
	At      store.Time `json:"at"`
	Message string     `json:"message"`
}

// Create adds a task. It starts when its actor is woken.
func (r *Runtime) Create(ctx context.Context) (string, error) {
	id := ids.New("tsk")
	return id, r.db.Insert(ctx, "tasks", store.Row{"id": id})
}

// Task reads a task.
func (r *Runtime) Task(ctx context.Context, id string) (Task, error) {
	return store.Get[Task](ctx, r.db, "SELECT * FROM tasks WHERE id = ?", id)
}

// Logs reads a task's log, oldest first.
func (r *Runtime) Logs(ctx context.Context, id string) ([]Line, error) {
	return store.All[Line](ctx, r.db, "SELECT at, message FROM task_logs WHERE task_id = ? ORDER BY seq", id)
}

// Forget removes tasks that have ended, with their logs and actors.
func (r *Runtime) Forget(ctx context.Context, tasks []string) error {
	for _, statement := range []string{
		"DELETE FROM task_logs WHERE task_id IN (?)", "DELETE FROM tasks WHERE id IN (?)",
		"DELETE FROM mailbox WHERE actor_id IN (?)", "DELETE FROM actors WHERE id IN (?)",
	} {
		if err := r.db.Exec(ctx, statement, store.List(tasks)); err != nil {
			return err
		}
	}
	return nil
}

// Begin counts an attempt at the turn's task, and returns the task.
func (t *Turn) Begin(ctx context.Context) (task Task, err error) {
	err = t.Write(ctx, func(ctx context.Context) error {
		task, err = store.Get[Task](ctx, t.db, "UPDATE tasks SET attempts = attempts + 1 WHERE id = ? RETURNING *", t.ID)
		return err
	})
	return task, err
}

// Rest takes back the attempt of a turn that ends by choice, in order to wait.
func (t *Turn) Rest(ctx context.Context) error {
	return t.Write(ctx, func(ctx context.Context) error {
		return t.db.Exec(ctx, "UPDATE tasks SET attempts = attempts - 1 WHERE id = ?", t.ID)
	})
}

// SetProgress records how far the turn's task has come.
func (t *Turn) SetProgress(ctx context.Context, progress Progress) error {
	return t.Write(ctx, func(ctx context.Context) error {
		return t.db.Exec(ctx, "UPDATE tasks SET progress = ? WHERE id = ?", store.AsJSON(progress), t.ID)
	})
}

// SetCheckpoint records what the next attempt needs to go on from here.
func (t *Turn) SetCheckpoint(ctx context.Context, state any) error {
	return t.Write(ctx, func(ctx context.Context) error {
		return t.db.Exec(ctx, "UPDATE tasks SET checkpoint = ? WHERE id = ?", store.AsJSON(state), t.ID)
	})
}

// Log adds a line to the log of the turn's task.
func (t *Turn) Log(ctx context.Context, message string) error {
	return t.Write(ctx, func(ctx context.Context) error {
		seq, err := store.Get[int](ctx, t.db, "SELECT COALESCE(MAX(seq), 0) + 1 FROM task_logs WHERE task_id = ?", t.ID)
		if err != nil {
			return err
		}
		if err := t.db.Exec(ctx, "DELETE FROM task_logs WHERE task_id = ? AND seq <= ?", t.ID, seq-maxLogLines); err != nil {
			return err
		}
		return t.db.Insert(ctx, "task_logs", store.Row{"task_id": t.ID, "seq": seq, "at": store.Now(), "message": store.Text(message)})
	})
}
