package action_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/approval"
	"atrium/internal/kernel/budget"
	"atrium/internal/kernel/fault"
)

// waiting makes a call that must wait for a person.
func (o *office) waiting(who access.Authority, id string, input any, options ...option) action.Result {
	o.t.Helper()
	result := o.invoke(who, id, input, options...)
	require.Equal(o.t, action.Waiting, result.Status, result.Error)
	return result
}

func TestWhatMakesAnAgentAsk(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	declare(o, action.Spec[note, note]{ID: "note.share", Effect: action.Write, Widens: func(context.Context, *action.Call, note) (bool, error) { return true, nil }, Run: echo[note]})
	declare(o, action.Spec[note, note]{ID: "note.propose", Effect: action.Read, AlwaysAsks: true, Run: echo[note]})
	careful := o.agentWith(access.Limits{Approve: []string{"note.add"}})
	for id, why := range map[string]approval.Why{
		"mail.send": approval.External, "note.share": approval.Widens, "note.propose": approval.Requested, "note.add": approval.Policy,
	} {
		o.waiting(careful, id, note{Space: o.space})
		reasons := o.inbox(o.ada)[0].Reasons.V
		require.Len(t, reasons, 1)
		assert.Equal(t, why, reasons[0].Kind)
		assert.Empty(t, o.invoke(o.ada, id, note{Space: o.space}).ApprovalID, "a person's own call never asks")
	}
	assert.Equal(t, action.Completed, o.invoke(o.agent, "note.add", note{Space: o.space}).Status, "ordinary work raises no card")
}

func TestOnlyTheAskerInPersonDecidesAndOnlyOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Start()
	call := o.waiting(o.agent, "mail.send", note{Space: o.space, Text: "refund 10"})
	bystander := o.Person("Root", access.Admin)
	o.Grant(o.space, bystander.Chain[0], access.Owner)
	assert.Empty(t, o.inbox(bystander))
	requireFault(t, fault.NotFound, fault.From(o.Decide(bystander, call.ApprovalID, true)))
	requireFault(t, fault.Forbidden, fault.From(o.Decide(o.agent, call.ApprovalID, true)))
	assert.Zero(t, o.sent.Load())

	var (
		clicks  sync.WaitGroup
		answers = make([]fault.Code, 4)
	)
	for i := range answers {
		clicks.Go(func() {
			if err := o.Decide(o.ada, call.ApprovalID, true); err != nil {
				answers[i] = fault.From(err).Code
			}
		})
	}
	clicks.Wait()
	assert.ElementsMatch(t, []fault.Code{"", fault.Conflict, fault.Conflict, fault.Conflict}, answers)
	assert.Contains(t, string(o.ended(call).Output.V), "refund 10")
	assert.EqualValues(t, 1, o.sent.Load())

	o.waiting(o.agent, "mail.send", note{Space: o.space, Text: "refund 10"})
}

func TestEveryApproverInTheChainMustAgree(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Start()
	admin, bob := o.Person("Root", access.Admin), o.Person("Bob", access.Member)
	chain := o.agentWith(access.Limits{Approver: access.Admins}).Through(o.Agent("Helper", access.Limits{Approver: bob.Chain[0]}))
	call := o.waiting(chain, "mail.send", note{Space: o.space})
	assert.Empty(t, o.inbox(o.ada), "the policy names others")
	require.Len(t, o.inbox(admin), 1)
	require.Len(t, o.inbox(bob), 1)

	// Nobody approves blind.
	requireFault(t, fault.Forbidden, fault.From(o.Decide(bob, o.inbox(bob)[0].ID, true)))
	o.Grant(o.space, access.Everyone, access.Viewer)

	require.NoError(t, o.Decide(bob, o.inbox(bob)[0].ID, true))
	assert.Equal(t, action.Waiting, o.record(call).Status)
	require.NoError(t, o.Decide(admin, o.inbox(admin)[0].ID, true))
	assert.Equal(t, action.Completed, o.ended(call).Status)

	call = o.waiting(chain, "mail.send", note{Space: o.space})
	require.NoError(t, o.Decide(bob, o.inbox(bob)[0].ID, false))
	assert.Contains(t, o.record(call).Error.V.Message, "Bob declined")
	assert.Empty(t, o.inbox(admin), "one refusal closes the other cards")
	assert.EqualValues(t, 1, o.sent.Load())
}

func TestAnApprovedCallIsAuthorisedAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	save := func(p access.Principal) { require.NoError(t, o.Access.SavePrincipal(t.Context(), p)) }
	type setting struct {
		agent                 access.Principal
		space, source, budget string
	}
	calls := map[*action.Result]fault.Code{}
	for _, c := range []struct {
		meanwhile func(setting)
		want      fault.Code
	}{
		{func(s setting) { o.Grant(s.space, o.ada.Chain[0], access.Viewer) }, fault.Forbidden},
		{func(s setting) { o.Grant(s.source, o.ada.Chain[0], access.NoRole) }, fault.Forbidden},
		{func(s setting) { s.agent.Active = false; save(s.agent) }, fault.Forbidden},
		{func(s setting) { s.agent.Limits.V.Deny = []string{"note.*"}; save(s.agent) }, fault.Forbidden},
		{func(s setting) { require.NoError(t, o.Budgets.Close(t.Context(), s.budget)) }, fault.Cancelled},
	} {
		who := o.agentWith(access.Limits{Approve: []string{"note.add"}})
		allowance, err := o.Budgets.Open(t.Context(), "", budget.Amount{Tasks: 9, Time: time.Hour})
		require.NoError(t, err)
		s := setting{o.Caller(who).Agents[0], o.Space("Notes", o.ada), o.Space("Source", o.ada), allowance}
		call := o.waiting(who, "note.add", note{Space: s.space}, havingRead(s.source), onBudget(s.budget))
		require.NoError(t, o.Decide(o.ada, call.ApprovalID, true))
		c.meanwhile(s)
		calls[&call] = c.want
	}
	o.Start()
	for call, want := range calls {
		requireFault(t, want, o.ended(*call).Error.V)
	}
	assert.Empty(t, o.notes())
}

func TestACardOutlivesARestart(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	careful := o.agentWith(access.Limits{Approve: []string{"note.add"}})
	in := note{Space: o.space, Text: "after the restart"}
	call := o.waiting(careful, "note.add", in, key("step"))
	require.NoError(t, o.DB.Close())

	o = o.anotherNode()
	o.Start()
	assert.Equal(t, call, o.invoke(careful, "note.add", in, key("step")), "asking again finds the same card")
	require.NoError(t, o.Decide(o.ada, call.ApprovalID, true))
	assert.Equal(t, action.Completed, o.ended(call).Status)
	assert.Equal(t, []string{in.Text}, o.notes())
}

func TestCancellingARunClosesItsCardsAndNoOthers(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	in := note{Space: o.space}
	open, approved := o.waiting(o.agent, "mail.send", in, inRun("run_1")), o.waiting(o.agent, "mail.send", in, inRun("run_1"))
	other := o.waiting(o.agent, "mail.send", in, inRun("run_2"))
	require.NoError(t, o.Decide(o.ada, approved.ApprovalID, true))

	require.NoError(t, o.Actions.CancelRun(t.Context(), "run_1"))
	requireFault(t, fault.Conflict, fault.From(o.Decide(o.ada, open.ApprovalID, true)))
	require.NoError(t, o.Decide(o.ada, other.ApprovalID, true))
	assert.Empty(t, o.inbox(o.ada))

	stop := o.Start()
	assert.Equal(t, action.Completed, o.ended(other).Status)
	stop()
	assert.Equal(t, action.Cancelled, o.record(open).Status)
	assert.Equal(t, action.Cancelled, o.record(approved).Status)
	assert.EqualValues(t, 1, o.sent.Load())
}
