package app

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"atrium/internal/automate/mandate"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/budget"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

// stage is where an app's code and its form's own steps run: on live data, or on a copy.
type stage interface {
	perform(ctx context.Context, function string, input json.RawMessage) (json.RawMessage, error)
	// take makes one of the calls that a form makes by itself.
	take(ctx context.Context, capability string, input any) (json.RawMessage, error)
}

// run is one call of a published app.
type run struct {
	*Apps
	transcript
	call              *action.Call
	app               *app
	function, session string
	began             time.Time
	// brought are the sources that the call had before any code ran.
	brought access.Sources
	wrote   atomic.Bool
	// entry is set once a form's entry has been stored.
	entry *entry
}

func (r *run) perform(ctx context.Context, function string, input json.RawMessage) (json.RawMessage, error) {
	return r.scripts.Invoke(ctx, r.call, script.Invocation{
		Code: script.Module(r.app.Code), Function: function, Input: input, Uses: r.app.Uses, Log: r.log, Answered: r.answered,
		Shape: func(step *action.Step) error {
			if step.Action == reviewAction {
				return fault.New(fault.Forbidden, "only a form calls %s", reviewAction)
			}
			step.Key = function + "." + step.Key // A form runs two functions in one call.
			return r.shape(ctx, step)
		},
	})
}

func (r *run) take(ctx context.Context, capability string, input any) (json.RawMessage, error) {
	limits, err := script.LimitsFor(r.app.Form.uses(), capability)
	step := action.Step{Key: capability, Action: capability, Input: encode(input), Limits: limits}
	if err := cmp.Or(err, r.shape(ctx, &step)); err != nil {
		return nil, err
	}
	result := r.call.Invoke(ctx, step)
	if !result.Status.Final() {
		return nil, r.call.Suspend(time.Time{})
	}
	if refusal := r.answered(capability, result.Error); refusal != nil {
		return nil, refusal
	}
	return result.Data, nil
}

func (r *run) answered(capability string, refusal *fault.Error) *fault.Error {
	if refusal != nil {
		return r.refused(r.app, capability, refusal)
	}
	if a, err := r.Kernel.Actions.Find(capability); err == nil && a.Effect != action.Read {
		r.wrote.Store(true)
	}
	return nil
}

// shape gives a step the rights of the app's mode.
func (r *run) shape(ctx context.Context, step *action.Step) error {
	a := r.app
	// Its code is no secret of its user's, so the app is no source of what it writes.
	from := r.call.Sources().Without(a.id)
	step.Via = a.ref()
	if err := r.bound(ctx, step); err != nil {
		return err
	}
	if !a.Delegates() {
		step.From = &from
		return r.guardConnections(ctx, step, from)
	}
	m := a.whole()
	step.As, step.Terms = &action.Delegation{Authority: access.As(a.Owner), Hosts: m.NamedHosts()}, m.TermsFor(step.Action)
	step.Terms.Places, step.Terms.SignedAt = r.notary.Places(m), a.signedAt
	if a.Mode == mandate.Setuid {
		step.As.Release = &action.Release{Person: a.Owner, Sources: access.Sources{a.id}}
	} else {
		step.From = &from
	}
	return nil
}

// costless are the calls that reach no model. Most apps make no others, and so need no budget.
var costless = []string{"table.*", "page.*", "file.*"}

// bound has a call's steps share one budget. Each would otherwise open its own, as a person's calls do.
func (r *run) bound(ctx context.Context, step *action.Step) (err error) {
	if r.call.Origin.BudgetID != "" || access.Matches(costless, step.Action) {
		return nil
	}
	// An agent that starts within a budget is taken to have these limits already.
	step.Limits.Deny = slices.Concat(step.Limits.Deny, []string{"goal.answer", "goal.resume"})
	step.BudgetID, err = r.Budgets.Of(ctx, r.call.ExecutionID(), budget.Default)
	return err
}

// throughConnections are the reads whose input goes to a host that a member may have chosen.
var throughConnections = []string{"connection.request", "connection.check", "mcp.*.*"}

// guardConnections has the caller asked before even a read goes out through a
// connection, if the call holds something that the app's owner cannot read.
func (r *run) guardConnections(ctx context.Context, step *action.Step, from access.Sources) error {
	if from = from.Restricted(); len(from) == 0 || r.app.plugin != "" || r.app.Owner == r.call.Asker.ID {
		return nil
	}
	hidden, err := r.unreadable(ctx, r.app.Owner, from)
	if len(hidden) > 0 {
		step.Limits.Approve = slices.Concat(step.Limits.Approve, throughConnections)
	}
	return err
}

// unreadable is those of some sources that a person or an agent cannot read.
func (s *Apps) unreadable(ctx context.Context, principal string, sources access.Sources) (access.Sources, error) {
	reader, err := s.Access.Resolve(ctx, access.As(principal))
	if fault.IsAny(err) {
		return sources, nil
	} else if err != nil {
		return nil, err
	}
	readable, err := s.Access.Readable(ctx, reader, sources)
	return sources.Without(readable...), err
}

// record stores all that a call leaves behind, however it ended. Shown is what
// its caller is told of the failure.
func (r *run) record(ctx context.Context, failure, shown *fault.Error) error {
	if r.app.Delegates() && r.wrote.Load() && r.call.Asker.ID != r.app.Owner {
		if err := r.call.Journal(ctx, delegated, r.app.id, action.None{}); err != nil {
			return err
		}
	}
	if err := r.settle(ctx, shown); err != nil {
		return err
	}
	if err := r.remember(ctx); err != nil {
		return err
	}
	return r.writeLog(ctx, failure)
}
