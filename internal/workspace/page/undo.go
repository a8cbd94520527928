package page

import (
	"context"
	"fmt"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/page/merge"
)

// mostReasons bounds the kept blocks that the undo of one save names.
const mostReasons = 20

// revertSave merges backwards: as if someone had opened the version that the
// save made, and edited it into the one before.
func (p pages) revertSave(ctx context.Context, c *action.Call, id string, version int64) error {
	if err := p.lockToUndo(ctx, c, id); err != nil {
		return err
	}
	d, err := p.draft(ctx, id, nil, func(ctx context.Context, head page) (merge.Result, error) {
		after, err := p.version(ctx, head, version)
		if err != nil {
			return merge.Result{}, err
		}
		before, err := p.version(ctx, head, version-1)
		return merge.KeepCurrent(after.Markdown, head.Markdown, before.Markdown), err
	})
	if err != nil {
		return err
	}
	for _, clash := range d.clashes[:min(len(d.clashes), mostReasons)] {
		c.Read(id)
		c.Keep("a block has been changed since: " + describe(clash))
	}
	if more := len(d.clashes) - mostReasons; more > 0 {
		c.Keep(fmt.Sprintf("%d more blocks have been changed since", more))
	}
	switch {
	case d.changes():
		return p.publish(ctx, c, d, kindUndone)
	case len(d.clashes) > 0:
		return action.ErrKept
	}
	return nil
}

// revertCreation runs after the run's own edits and comments have been taken
// back, so any that remain are someone else's.
func (p pages) revertCreation(ctx context.Context, c *action.Call, id string, _ action.None) error {
	if err := p.lockToUndo(ctx, c, id); err != nil {
		return err
	}
	head, err := p.head(ctx, id)
	if err != nil {
		return err
	}
	first, err := p.version(ctx, head, 1)
	if err != nil {
		return err
	}
	if head.Markdown != first.Markdown {
		return fault.New(fault.Conflict, "it has been edited since")
	}
	if discussed, err := p.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM page_anchors WHERE page_id = ? AND in_use)", id)); err != nil {
		return err
	} else if discussed {
		return fault.New(fault.Conflict, "it has been commented on since")
	}
	return p.TakeBack(ctx, c, id)
}

func (p pages) lockToUndo(ctx context.Context, c *action.Call, id string) error {
	if err := p.Access.Require(ctx, c.Caller, id, access.Editor); err != nil {
		return err
	}
	_, err := p.lock(ctx, id)
	return err
}
