package action_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

type errand struct {
	Action string `json:"action"`
	Input  any    `json:"input"`
}

type errands struct {
	List []errand `json:"list"`
	// Only confines the steps to these resources.
	Only []string `json:"only,omitempty"`
}

func doing(list ...errand) errands { return errands{List: list} }

func (in errands) steps() (steps []action.Step) {
	for i, e := range in.List {
		input, _ := json.Marshal(e.Input)
		steps = append(steps, action.Step{
			Key: fmt.Sprint("errand ", i), Action: e.Action, Input: input,
			Limits: access.Limits{Resources: in.Only}, Terms: action.Terms{Approved: []string{"mail.*"}},
		})
	}
	return steps
}

func runErrands(ctx context.Context, c *action.Call, in errands) (action.None, error) {
	for _, step := range in.steps() {
		switch result := c.Invoke(ctx, step); {
		case result.Error != nil:
			return action.None{}, result.Error
		case !result.Status.Final():
			return action.None{}, c.Suspend(time.Time{})
		}
	}
	return action.None{}, nil
}

// withErrands adds a composite action of each effect, and one that shows its steps first.
func withErrands(o *office) *office {
	for _, effect := range []action.Effect{action.Read, action.Write, action.External} {
		declare(o, action.Spec[errands, action.None]{ID: "errands." + string(effect), Effect: effect, Composite: true, Run: runErrands})
	}
	declare(o, action.Spec[errands, action.None]{
		ID: "errands.batch", Effect: action.Write, Composite: true, Long: true, Covers: errands.steps, Run: runErrands,
	})
	o.Start()
	return o
}

func (o *office) add(text string) errand {
	return errand{"note.add", note{Space: o.space, Text: text}}
}

func (o *office) mail(text string) errand {
	return errand{"mail.send", note{Space: o.space, Text: text}}
}

func TestACompositeCallWaitsForItsStepsCardAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	o := withErrands(newOffice(t))
	inner := errand{"errands.write", doing(o.mail("hello"))}
	result := o.invoke(o.ada, "errands.write", doing(o.add("before"), inner, o.add("after")))

	require.Equal(t, action.Waiting, result.Status, "only an external parent can approve its steps")
	require.Len(t, o.inbox(o.ada), 1)
	assert.Equal(t, o.inbox(o.ada)[0].ID, result.ApprovalID)
	assert.Equal(t, []string{"before"}, o.notes())

	require.NoError(t, o.Decide(o.ada, result.ApprovalID, true))
	assert.Equal(t, action.Completed, o.ended(result).Status)
	assert.Equal(t, []string{"after", "before"}, o.notes())
	assert.EqualValues(t, 1, o.sent.Load())
}

func TestOneCardCoversAnExternalCompositeOrAWholeBatch(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"errands.external", "errands.batch"} {
		o := withErrands(newOffice(t))
		work := doing(o.mail("one"), o.mail("two"), o.mail("three"))
		result := o.invoke(o.agent, id, work)
		require.Len(t, o.inbox(o.ada), 1, id)
		assert.Len(t, o.inbox(o.ada)[0].Reasons.V, 1, id)
		assert.Zero(t, o.sent.Load(), id)

		require.NoError(t, o.Decide(o.ada, result.ApprovalID, true))
		assert.Equal(t, action.Completed, o.ended(result).Status, id)
		assert.Equal(t, action.Completed, o.ended(o.invoke(o.ada, id, work)).Status, "a person is not asked about their own %s", id)
		assert.EqualValues(t, 6, o.sent.Load(), id)
	}
}

func TestACompositeThatStaysInsideHasNoCardAndApprovesNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	declare(o, action.Spec[errands, action.None]{
		ID: "errands.inside", Effect: action.External, Composite: true, StaysInside: func(errands) bool { return true }, Run: runErrands,
	})
	result := o.invoke(o.agent, "errands.inside", doing(o.add("unasked"), o.mail("asked")))
	assert.Equal(t, []string{"unasked"}, o.notes())
	assert.Equal(t, action.Waiting, result.Status)
	assert.Zero(t, o.sent.Load())
}

func TestABatchWithOneBadStepNeverStarts(t *testing.T) {
	t.Parallel()
	o := withErrands(newOffice(t))
	result := o.invoke(o.ada, "errands.batch", doing(o.add("fine"), errand{"note.add", address{}}))
	requireFault(t, fault.InvalidInput, result.Error)
	assert.Contains(t, result.Error.Message, "errand 1")
	assert.Empty(t, o.notes())
}

func TestStepsHaveLessThanTheirParent(t *testing.T) {
	t.Parallel()
	o := withErrands(newOffice(t))
	declare(o, action.Spec[note, note]{ID: "note.sign", Effect: action.Read, PeopleOnly: true, Run: echo[note]})
	other := o.Space("Other", o.ada)
	deep := o.add("deep")
	for range action.MaxDepth {
		deep = errand{"errands.write", doing(deep)}
	}

	assert.Equal(t, fault.Forbidden, o.Refusal(o.ada, "errands.read", doing(o.add("in a read"))))
	assert.Equal(t, fault.Forbidden, o.Refusal(o.ada, "errands.write", doing(errand{"note.sign", note{}})))
	assert.Equal(t, fault.Forbidden, o.Refusal(o.agentWith(access.Limits{Allow: []string{"errands.*"}}), "errands.write", doing(o.add("unlisted"))))
	assert.Equal(t, fault.NotFound, o.Refusal(o.ada, "errands.write", errands{List: []errand{o.add("outside")}, Only: []string{other}}))
	assert.Equal(t, fault.TooLarge, o.Refusal(o.ada, "errands.write", doing(deep)))
	assert.Empty(t, o.notes())
}

func TestWhatOneStepReadFollowsTheNext(t *testing.T) {
	t.Parallel()
	o := withErrands(newOffice(t))
	shared := o.Space("Shared", o.ada)
	o.Grant(shared, o.Person("Bob", access.Member).Chain[0], access.Viewer)

	result := o.invoke(o.ada, "errands.write", doing(errand{"note.read", note{Space: o.space}}, errand{"note.add", note{Space: shared}}))
	assert.Equal(t, action.Waiting, result.Status)
	assert.Contains(t, result.Sources, o.space)
	assert.Empty(t, o.notes())
}

func TestCancellingOrUndoingACompositeCallReachesItsSteps(t *testing.T) {
	t.Parallel()
	o := withErrands(newOffice(t))
	declare(o, action.Spec[action.ByID, action.Undone]{
		ID: "call.undo", Effect: action.Write,
		Run: func(ctx context.Context, c *action.Call, in action.ByID) (action.Undone, error) {
			return o.Actions.UndoExecution(ctx, c, in.ID, false)
		},
	})
	result := o.invoke(o.ada, "errands.write", doing(errand{"errands.write", doing(o.add("deep"), o.mail("never"))}))
	stopped, err := o.Actions.Cancel(t.Context(), o.record(result))
	require.NoError(t, err)
	assert.True(t, stopped)
	assert.Empty(t, o.inbox(o.ada))

	assert.Len(t, kerneltest.Must[action.Undone](o.Kernel, o.ada, "call.undo", action.ByID{ID: result.ExecutionID}).Reverted, 1)
	assert.Empty(t, o.notes())
	assert.Zero(t, o.sent.Load())
}

func TestAlarmsEndASleepAndExpireACard(t *testing.T) {
	t.Parallel()
	var days atomic.Int64
	o := newOffice(t)
	o.options.Clock = func() time.Time { return time.Now().AddDate(0, 0, int(days.Load())) }
	o = o.anotherNode()
	wake := time.Now().AddDate(0, 0, 10)
	declare(o, action.Spec[action.None, action.None]{
		ID: "clock.sleep", Effect: action.Read, Composite: true,
		Run: func(_ context.Context, c *action.Call, none action.None) (action.None, error) {
			if o.DB.Now().Before(wake) {
				return none, c.Suspend(wake)
			}
			return none, nil
		},
	})
	o.Start()
	sleep := o.invoke(o.agent, "clock.sleep", action.None{})
	mail := o.invoke(o.agent, "mail.send", note{Space: o.space}, func(r *action.Request) { r.Terms.Patience = 24 * time.Hour })

	days.Store(2)
	assert.Equal(t, action.Cancelled, o.ended(mail).Status)
	assert.Empty(t, o.inbox(o.ada))
	assert.Equal(t, action.Running, o.record(sleep).Status)

	days.Store(11)
	assert.Equal(t, action.Completed, o.ended(sleep).Status)
}

func TestSuppliedActionsFollowTheDatabaseOnEveryNode(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	other := o.anotherNode()
	other.DB.Watch("notes", func(context.Context) error {
		var actions []*action.Action
		for _, name := range other.notes() {
			a, err := action.Declare(action.Spec[json.RawMessage, json.RawMessage]{
				ID: "mcp.notes." + name, Name: name, Description: name, Effect: action.Read, Level: action.Raw, Who: action.Anyone,
				Run: echo[json.RawMessage],
			}, json.RawMessage(`{"type": "object", "required": ["id"]}`), nil)
			if err != nil {
				return err
			}
			a.Supplier = action.Supplier{Kind: "mcp", Name: "notes"}
			actions = append(actions, a)
		}
		other.Actions.Supply("mcp", actions...)
		return nil
	})
	input := json.RawMessage(`{"id":9007199254740993}`)
	change := func(query string) {
		require.NoError(t, o.DB.Exec(t.Context(), query))
		require.NoError(t, o.DB.Touch(t.Context(), "notes"))
	}

	assert.Equal(t, fault.NotFound, other.Refusal(o.ada, "mcp.notes.get-One", input))
	change("INSERT INTO notes (text) VALUES ('get-One')")
	assert.Equal(t, string(input), string(other.Call(o.ada, "mcp.notes.get-One", input).Data))
	assert.Equal(t, fault.InvalidInput, other.Refusal(o.ada, "mcp.notes.get-One", action.None{}))
	change("DELETE FROM notes")
	assert.Equal(t, fault.NotFound, other.Refusal(o.ada, "mcp.notes.get-One", input))
}

func TestACardShowsThePinnedInputAndThatIsWhatRuns(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	var edition atomic.Int64
	declare(o, action.Spec[note, note]{
		ID: "note.print", Effect: action.External, Run: echo[note],
		Pin: func(_ context.Context, _ *action.Call, in note) (note, error) {
			in.Text = fmt.Sprint("edition ", edition.Add(1))
			return in, nil
		},
	})
	o.Start()
	result := o.invoke(o.agent, "note.print", note{Space: o.space})
	assert.Contains(t, string(o.inbox(o.ada)[0].Input.V), "edition 1")

	require.NoError(t, o.Decide(o.ada, result.ApprovalID, true))
	assert.Contains(t, string(o.ended(result).Output.V), "edition 1")
}
