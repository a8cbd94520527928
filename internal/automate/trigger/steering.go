package trigger

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type order struct {
	action.ByID
	Input json.RawMessage `json:"input,omitempty" doc:"In place of what its trigger would give."`
}

func (s *Automations) steeringActions() []*action.Action {
	const runNow, retry = "automation.run", "automation.run.retry"
	editor := func(in runRef) []action.Need { return action.Needs(in.ID, access.Editor) }
	return []*action.Action{
		action.Define(action.Spec[order, Receipt]{
			ID: runNow, Name: "Run an automation now", Keywords: "start manual test 立即 运行 手动 自动化",
			Description: "Queue a run of a signed automation of yours, whatever its trigger. automation.run.get says how it went.",
			Effect:      action.Write, Level: action.Business, Who: action.Members, MaxInput: 1 << 20,
			Needs: func(in order) []action.Need { return action.Needs(in.ID, access.Editor) },
			Asks: func(ctx context.Context, c *action.Call, in order) ([]action.Ask, error) {
				return s.askToRun(ctx, c, runNow, in.ID)
			},
			Run: s.runNow,
		}),
		action.Define(action.Spec[runRef, Receipt]{
			ID: retry, Name: "Retry an automation's run", Keywords: "again rerun 重试 重新 运行 自动化",
			Description: "Run the signed version again, from its start, with the input of a run that did not complete.",
			Effect:      action.Write, Level: action.System, Who: action.Members, Needs: editor,
			Asks: func(ctx context.Context, c *action.Call, in runRef) ([]action.Ask, error) {
				return s.askToRun(ctx, c, retry, in.ID)
			},
			Run: s.retry,
		}),
		action.Define(action.Spec[runRef, action.None]{
			ID: "automation.run.cancel", Name: "Cancel an automation's run", Keywords: "stop 取消 停止 自动化",
			Description: "Stop a run that is queued, at work or waiting, and close its cards.",
			Effect:      action.Write, Level: action.System, Who: action.Members, Needs: editor,
			Run: s.cancel,
		}),
	}
}

// lockOwn locks an automation that the asker may set going. To choose its input is to use its owner's rights.
func (s *Automations) lockOwn(ctx context.Context, c *action.Call, id string) (*automation, error) {
	a, err := s.lock(ctx, id)
	if err != nil {
		return nil, err
	}
	return a, s.requireOwn(ctx, c, a)
}

func (s *Automations) requireOwn(ctx context.Context, c *action.Call, a *automation) error {
	if c.Asker.ID != a.OwnerID {
		return s.requireSigner(ctx, access.Caller{Asker: c.Asker}, a, "run it")
	}
	_, err := s.standing(ctx, a.ID, a.live)
	return err
}

// askToRun keeps an agent from spending approvals that were given to an automation.
func (s *Automations) askToRun(ctx context.Context, c *action.Call, capability, id string) ([]action.Ask, error) {
	a, err := s.open(ctx, id)
	if err != nil {
		return nil, err
	}
	approved := c.Origin.Terms.Approved
	if err := s.requireOwn(ctx, c, a); err != nil || c.IsPerson() || slices.Contains(approved, capability) || slices.Contains(approved, action.ApprovedOn(capability, id)) {
		return nil, err
	}
	return []action.Ask{{Text: "The automation will run with this input, and do all that it was signed for."}}, nil
}

func (s *Automations) runNow(ctx context.Context, c *action.Call, in order) (Receipt, error) {
	a, err := s.lockOwn(ctx, c, in.ID)
	if err != nil {
		return Receipt{}, err
	}
	if len(in.Input) == 0 {
		if in.Input = json.RawMessage("{}"); a.live.Trigger.Schedule != nil {
			in.Input = encode(tick{ScheduledAt: s.DB.Now().Time})
		}
	}
	return s.offer(ctx, a, firing{kind: byHand, cause: c.ExecutionID(), input: in.Input, sources: c.Sources(), causes: c.Origin.Causes})
}

func (s *Automations) retry(ctx context.Context, c *action.Call, in runRef) (Receipt, error) {
	a, err := s.lockOwn(ctx, c, in.ID)
	if err != nil {
		return Receipt{}, err
	}
	r, err := s.readRun(ctx, c, in)
	if err != nil {
		return Receipt{}, err
	}
	if r.EndedAt.IsZero() || r.Status == action.Completed || r.Kind == byFailure {
		return Receipt{}, fault.New(fault.Conflict, "only a run that ended without completing can be retried, and not one that an agent was handed")
	}
	sources, err := s.Access.Expand(ctx, r.Sources)
	if err != nil {
		return Receipt{}, err
	}
	// One retry for each run, so that a double click does nothing twice.
	return s.offer(ctx, a, firing{kind: byRetry, cause: "retry " + r.ID, input: r.Input.V, sources: sources, causes: c.Origin.Causes})
}

func (s *Automations) cancel(ctx context.Context, c *action.Call, in runRef) (none action.None, err error) {
	if _, err := s.lock(ctx, in.ID); err != nil {
		return none, err
	}
	r, err := s.readRun(ctx, c, in)
	if err != nil || !r.EndedAt.IsZero() {
		return none, err
	}
	if r.Status != queued {
		if stopped, err := s.stop(ctx, r); err != nil || !stopped {
			return none, err // It has just ended, and the news is on its way.
		}
	}
	r.Status, r.EndedAt, r.Error.V = action.Cancelled, s.DB.Now(), fault.New(fault.Cancelled, "%s cancelled it", c.Asker.Name)
	return none, errors.Join(s.saveRun(ctx, r), s.Tasks.Wake(ctx, actor(in.ID)))
}

func (s *Automations) stop(ctx context.Context, r *run) (bool, error) {
	e, err := s.Kernel.Actions.Execution(ctx, r.execution())
	if err != nil {
		return false, err
	}
	if stopped, err := s.Kernel.Actions.Cancel(ctx, e); err != nil || !stopped {
		return false, err
	}
	if r.GoalID != "" {
		// If the owner is gone this is refused, and the closed budget ends the goal instead.
		origin := action.Origin{Authority: e.Origin.V.Authority}
		s.Kernel.Actions.Invoke(ctx, action.Request{Origin: origin, Action: "goal.cancel", Input: encode(action.ByID{ID: r.GoalID})})
	}
	return true, s.Budgets.Close(ctx, r.BudgetID)
}
