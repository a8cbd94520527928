package action_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/task"
)

// gate holds an action in the middle of its work.
type gate struct {
	reached, opened chan struct{}
	open            func()
}

func newGate() gate {
	opened := make(chan struct{})
	return gate{make(chan struct{}, 10), opened, sync.OnceFunc(func() { close(opened) })}
}

func (g gate) pass(ctx context.Context) error {
	g.reached <- struct{}{}
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// declareScan adds a long read that reads the space, saves what it found, waits
// at the gate and saves again. After a restart it answers from the checkpoint.
func (o *office) declareScan(g gate) {
	declare(o, action.Spec[action.None, note]{ID: "note.scan", Effect: action.Read, Long: true,
		Run: func(ctx context.Context, c *action.Call, _ action.None) (found note, err error) {
			if resumed, err := c.Restore(&found); resumed {
				return found, err
			}
			c.Read(o.space)
			saved := note{Text: "from the checkpoint"}
			return found, errors.Join(c.Checkpoint(ctx, saved), c.Progress(ctx, 1, 2, "half"), g.pass(ctx), c.Checkpoint(ctx, saved))
		}})
}

func TestALongActionResumesWithWhatItHadRead(t *testing.T) {
	t.Parallel()
	o, g := newOffice(t), newGate()
	o.declareScan(g)
	stop := o.Start()
	call := o.invoke(o.agent, "note.scan", action.None{})
	kerneltest.Await(t, g.reached)
	stop()

	o = o.anotherNode()
	o.declareScan(g)
	o.Start()
	result := o.Actions.Wait(t.Context(), o.agent, call, kerneltest.Patience)
	assert.Contains(t, string(result.Data), "from the checkpoint")
	assert.Equal(t, access.Sources{o.space}, result.Sources)
	state, err := o.Tasks.Task(t.Context(), call.TaskID)
	require.NoError(t, err)
	assert.Equal(t, 2, state.Attempts)
	assert.Equal(t, task.Progress{Done: 1, Total: 2, Message: "half"}, state.Progress.V)
}

func TestALongActionStopsWhenItsCallerLosesTheRight(t *testing.T) {
	t.Parallel()
	for want, lose := range map[fault.Code]func(*office){
		fault.Forbidden: func(o *office) { o.Grant(o.space, o.ada.Chain[0], access.NoRole) },
		fault.Unauthenticated: func(o *office) {
			require.NoError(o.t, o.Access.SavePrincipal(o.t.Context(), access.Principal{ID: o.ada.Chain[0], Kind: access.Person}))
		},
	} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			o, g := newOffice(t), newGate()
			o.declareScan(g)
			o.Start()
			call := o.invoke(o.agent, "note.scan", action.None{})
			kerneltest.Await(t, g.reached)
			lose(o)
			g.open()
			requireFault(t, want, o.ended(call).Error.V)
		})
	}
}

func TestACancelledTaskStaysCancelled(t *testing.T) {
	t.Parallel()
	o, g := newOffice(t), newGate()
	o.declareScan(g)
	call := o.invoke(o.agent, "note.scan", action.None{})
	beforeItRead := o.record(call)
	stop := o.Start()
	kerneltest.Await(t, g.reached)

	stopped, err := o.Actions.Cancel(t.Context(), beforeItRead)
	require.NoError(t, err)
	assert.True(t, stopped)
	g.open()
	stop()
	result, err := o.Actions.Outcome(t.Context(), o.agent, call.ExecutionID)
	require.NoError(t, err)
	assert.Equal(t, action.Cancelled, result.Status)
	assert.Equal(t, access.Sources{o.space}, result.Sources, "its log and progress may quote them")
}

func TestATaskThatKeepsDyingIsGivenUp(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.declareScan(newGate())
	call := o.invoke(o.agent, "note.scan", action.None{})
	require.NoError(t, o.DB.Exec(t.Context(), "UPDATE tasks SET attempts = 10"))
	o.Start()
	requireFault(t, fault.Unavailable, o.ended(call).Error.V)
}

func TestAWaiterIsToldWhenItsCallEnds(t *testing.T) {
	t.Parallel()
	o, notices := newOffice(t), make(chan action.Notice, 10)
	o.Tasks.Handle("waiter", func(ctx context.Context, turn *task.Turn) error {
		return task.Receive(ctx, turn, func(ctx context.Context, notice action.Notice) error {
			e, err := o.Actions.Execution(ctx, notice.ExecutionID)
			if err == nil && e.Status.Final() {
				notices <- notice
			}
			return err
		})
	})
	o.Start()
	notify := func(r *action.Request) { r.Notify = task.Actor{Kind: "waiter", ID: "waiter_1"} }
	call := o.invoke(o.ada, "mail.send", note{Space: o.space}, key("step"), notify)
	assert.Equal(t, action.Notice{ExecutionID: call.ExecutionID, Key: "step"}, kerneltest.Await(t, notices))
}

func TestAnOutsideWriteFailsOnlyWhenItIsSure(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Start()
	for text, want := range map[string]action.Status{"refuse": action.Failed, "break": action.Unknown, "panic": action.Unknown} {
		in := note{Space: o.space, Text: text}
		assert.Equal(t, want, o.ended(o.invoke(o.ada, "mail.send", in, key(text))).Status)
		assert.Equal(t, want, o.invoke(o.ada, "mail.send", in, key(text)).Status)
	}
	assert.EqualValues(t, 3, o.sent.Load())
}

// declarePayment adds an outside write that waits at the gate for its answer.
func (o *office) declarePayment(g gate) {
	declare(o, action.Spec[action.None, action.None]{ID: "bank.pay", Effect: action.External,
		Run: func(ctx context.Context, _ *action.Call, _ action.None) (action.None, error) {
			o.sent.Add(1)
			return action.None{}, g.pass(ctx)
		}})
}

func TestAnOutsideWriteWhoseNodeWasLostIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	o, g := newOffice(t), newGate()
	defer g.open()
	o.declarePayment(g)
	stop := o.Start()
	call := o.invoke(o.ada, "bank.pay", action.None{})
	kerneltest.Await(t, g.reached)

	rival, unbarred := o.anotherNode(), newGate()
	unbarred.open()
	rival.declarePayment(unbarred)
	// As if the node that holds it had died long ago.
	require.NoError(t, o.DB.Exec(t.Context(), "UPDATE actors SET node_id = 'nod_dead'"))
	rival.Start()
	requireFault(t, fault.OutcomeUnknown, rival.ended(call).Error.V)

	g.open()
	stop()
	assert.Equal(t, action.Unknown, o.record(call).Status, "the stalled node may not write")
	assert.EqualValues(t, 1, o.sent.Load())
}

func TestAnOutsideWriteOnItsWayIsLeftToFinish(t *testing.T) {
	t.Parallel()
	o, g := newOffice(t), newGate()
	defer g.open()
	o.declarePayment(g)
	running, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	ended := make(chan error, 1)
	go func() { ended <- o.Tasks.Run(running) }()
	call := o.invoke(o.ada, "bank.pay", action.None{})
	kerneltest.Await(t, g.reached)

	stopped, err := o.Actions.Cancel(t.Context(), o.record(call))
	require.NoError(t, err)
	assert.False(t, stopped)
	shutDown()
	g.open()
	require.NoError(t, kerneltest.Await(t, ended))
	assert.Equal(t, action.Completed, o.record(call).Status)
}
