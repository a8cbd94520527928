package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

// change is one entry in the journal.
type change struct {
	ID      string
	Action  string
	Kind    string
	Subject string
	Undo    store.JSON[json.RawMessage]
}

type reverter func(context.Context, *Call, change) error

// OnRevert says how to take back one kind of change, given the value that
// [Call.Journal] was given. Call it at start-up.
//
// If reverting would lose what someone has done since, or the person undoing
// lacks the right, revert returns a fault that says so, and the change is kept.
func OnRevert[Undo any](p *Pipeline, kind string, revert func(ctx context.Context, c *Call, subject string, undo Undo) error) {
	p.reverters[kind] = func(ctx context.Context, c *Call, change change) error {
		var undo Undo
		if err := json.Unmarshal(change.Undo.V, &undo); err != nil {
			return err
		}
		return revert(ctx, c, change.Subject, undo)
	}
}

// Journal notes a change to subject, with what its reverter needs to take it back.
func (c *Call) Journal(ctx context.Context, kind, subject string, undo any) error {
	if c.pipeline.reverters[kind] == nil {
		return fmt.Errorf("nothing can revert a change of kind %q", kind)
	}
	return c.pipeline.db.Insert(ctx, "journal", store.Row{
		"id": ids.New("chg"), "execution_id": c.execution.ID, "run_id": c.execution.RunID,
		"kind": kind, "subject": subject, "undo": store.AsJSON(undo),
	})
}

// Undone is the account of an undo.
type Undone struct {
	Reverted     []UndoItem `json:"reverted"`
	Kept         []UndoItem `json:"kept" doc:"Changes left in place, because someone has built on them since."`
	Irreversible []UndoItem `json:"irreversible" doc:"What was done outside Atrium."`
}

// UndoItem is one thing that a run did.
type UndoItem struct {
	Capability string `json:"capability"`
	Subject    string `json:"subject" doc:"The id of what was changed or, for an outside write, of the execution."`
	Title      string `json:"title,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

var errPreview = errors.New("only a preview")

// Undo takes back what some runs changed, newest first. With preview it gives
// the same account and changes nothing. Call it inside a write.
func (p *Pipeline) Undo(ctx context.Context, c *Call, runs []string, preview bool) (undone Undone, err error) {
	if err := p.db.Lock(ctx, "undo"); err != nil {
		return undone, err
	}
	err = p.db.Attempt(ctx, func(ctx context.Context) error {
		if undone, err = p.revert(ctx, c, runs); err == nil && preview {
			return errPreview
		}
		return err
	})
	if err != nil && !errors.Is(err, errPreview) {
		return undone, err
	}
	undone.Irreversible, err = store.All[UndoItem](ctx, p.db, `SELECT action AS capability, id AS subject FROM executions
		WHERE run_id IN (?) AND run_id <> '' AND effect = ? AND status IN (?, ?, ?) ORDER BY id DESC`, runs, External, Running, Completed, Unknown)
	return undone, err
}

func (p *Pipeline) revert(ctx context.Context, c *Call, runs []string) (undone Undone, err error) {
	changes, err := store.All[change](ctx, p.db, `SELECT j.id, e.action, j.kind, j.subject, j.undo
		FROM journal j JOIN executions e ON e.id = j.execution_id
		WHERE j.run_id IN (?) AND j.run_id <> '' AND NOT j.reverted ORDER BY j.id DESC`, runs)
	if err != nil {
		return undone, err
	}
	for _, change := range changes {
		item := UndoItem{Capability: change.Action, Subject: change.Subject}
		if item.Title, err = p.graph.Title(ctx, c.Caller, change.Subject); err != nil {
			return undone, err
		}
		err := p.db.Attempt(ctx, func(ctx context.Context) error { return p.reverters[change.Kind](ctx, c, change) })
		if kept, ok := errors.AsType[*fault.Error](err); ok {
			item.Reason = kept.Message
			undone.Kept = append(undone.Kept, item)
			continue
		}
		if err != nil {
			return undone, err
		}
		undone.Reverted = append(undone.Reverted, item)
		if err := p.db.Exec(ctx, "UPDATE journal SET reverted = TRUE WHERE id = ?", change.ID); err != nil {
			return undone, err
		}
	}
	return undone, nil
}
