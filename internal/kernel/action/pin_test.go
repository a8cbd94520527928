package action_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestAPinnedInputIsAuthorisedToo(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	closed := o.Space("Closed", o.Person("Bob", access.Member))
	declare(o, action.Spec[note, note]{
		ID: "note.file", Effect: action.Write, Run: o.addNote,
		Needs: func(in note) []action.Need { return action.Needs(in.Space, access.Editor) },
		Pin:   func(context.Context, *action.Call, note) (note, error) { return note{Space: closed}, nil },
	})
	assert.Equal(t, fault.NotFound, o.Refusal(o.ada, "note.file", note{Space: o.space}))
}

func TestAParentsCardDoesNotCoverWhatItsStepPinsLater(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	declare(o, action.Spec[note, note]{
		ID: "note.print", Effect: action.External, Run: echo[note],
		Pin: func(_ context.Context, _ *action.Call, in note) (note, error) {
			in.Text = "edition 2"
			return in, nil
		},
	})
	printing := func(text string) errand { return errand{"note.print", note{Space: o.space, Text: text}} }
	result := withErrands(o).invoke(o.ada, "errands.batch", doing(printing("edition 2"), printing("edition 1")))

	ctx, stop := context.WithTimeout(t.Context(), kerneltest.Patience)
	defer stop()
	require.NoError(t, o.Events.Until(ctx, func() (bool, error) { return len(o.inbox(o.ada)) > 0 || o.record(result).Status.Final(), nil }))
	require.Len(t, o.inbox(o.ada), 1)
	require.NoError(t, o.Decide(o.ada, o.inbox(o.ada)[0].ID, true))
	assert.Equal(t, action.Completed, o.ended(result).Status, "the step that its pin left alone raised no card")
}
