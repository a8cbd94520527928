package action_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestUndoRevertsWhatItCanAndAccountsForTheRest(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Start()
	type undoing struct {
		Preview bool `json:"preview"`
	}
	declare(o, action.Spec[undoing, action.Undone]{ID: "run.undo", Effect: action.Write,
		Run: func(ctx context.Context, c *action.Call, in undoing) (action.Undone, error) {
			return o.Actions.Undo(ctx, c, []string{"run_1", "run_child", ""}, in.Preview)
		}})
	undo := func(preview bool) action.Undone {
		return kerneltest.Must[action.Undone](o.Kernel, o.ada, "run.undo", undoing{preview})
	}
	drafts := o.Space("Drafts", o.ada)
	o.invoke(o.agent, "note.add", note{Space: o.space, Text: "first"}, inRun("run_1"))
	o.invoke(o.agent, "note.add", note{Space: o.space, Text: "edited"}, inRun("run_1"))
	o.invoke(o.agent, "note.add", note{Space: drafts, Text: "last"}, inRun("run_child"))
	o.invoke(o.agent, "note.add", note{Space: o.space, Text: "of another run"}, inRun("run_2"))
	o.invoke(o.ada, "note.add", note{Space: o.space, Text: "of no run"})
	sent := o.ended(o.invoke(o.ada, "mail.send", note{Space: o.space}, inRun("run_1")))
	o.ended(o.invoke(o.ada, "mail.send", note{Space: o.space, Text: "refuse"}, inRun("run_1")))

	want := action.Undone{
		Reverted: []action.UndoItem{
			{Capability: "note.add", Subject: drafts, Title: "Drafts"},
			{Capability: "note.add", Subject: o.space, Title: "Salaries"},
		},
		Kept:         []action.UndoItem{{Capability: "note.add", Subject: o.space, Title: "Salaries", Reason: "someone has edited it"}},
		Irreversible: []action.UndoItem{{Capability: "mail.send", Subject: sent.ID}},
	}
	const removals = "SELECT subject FROM events WHERE type = 'note.removed' ORDER BY seq"
	assert.Equal(t, want, undo(true))
	assert.Len(t, o.notes(), 5)
	assert.Empty(t, o.column(removals))

	assert.Equal(t, want, undo(false))
	assert.Equal(t, []string{"edited", "of another run", "of no run"}, o.notes())
	assert.Equal(t, []string{drafts, o.space}, o.column(removals))
	assert.Empty(t, undo(false).Reverted, "nothing is reverted twice")
}

func TestAChangeThatNothingCanRevertIsRefused(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	declare(o, action.Spec[action.None, action.None]{ID: "note.carve", Effect: action.Write,
		Run: func(ctx context.Context, c *action.Call, _ action.None) (action.None, error) {
			return action.None{}, c.Journal(ctx, "note.carved", o.space, nil)
		}})
	require.Equal(t, fault.Internal, o.Refusal(o.agent, "note.carve", action.None{}))
}
