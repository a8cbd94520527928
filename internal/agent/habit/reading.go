package habit

import (
	"context"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// Draft is how making an automation of a goal has gone.
type Draft struct {
	Goal       string `json:"goal"`
	TaskID     string `json:"taskId"`
	Status     string `json:"status" enum:"drafting,waiting,ready,needs_judgement,mismatched,failed" doc:"It waits when saving it needs an approval."`
	Automation string `json:"automation,omitempty" doc:"The automation, once it is ready. It runs only when it has been published."`
	Hidden     bool   `json:"hidden,omitempty" doc:"It rests on something that you can no longer read, so its content is left out."`

	Attempts   int          `json:"attempts"`
	Proposal   *Proposal    `json:"proposal,omitempty" doc:"The latest."`
	Replay     *Replay      `json:"replay,omitempty"`
	CallsModel bool         `json:"callsModel,omitempty" doc:"One of the run's calls used a model itself, and will each time."`
	Error      *fault.Error `json:"error,omitempty"`
	Spent      Spending     `json:"spent" doc:"On drafting."`
}

type standing struct {
	Offered bool     `json:"offered,omitempty" doc:"It is a completed goal that called something, so a script can be drafted from it."`
	Draft   *Draft   `json:"draft,omitempty" doc:"Only for the person who set the goal."`
	Savings *Savings `json:"savings,omitempty" doc:"For an automation that was drafted from a goal."`
}

func (h *Habits) get(ctx context.Context, c *action.Call, in action.ByID) (out standing, err error) {
	if out.Offered, err = h.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM habit_runs WHERE goal_id = ?)", in.ID)); err != nil {
		return out, err
	}
	d, found, err := h.latest(ctx, in.ID)
	if !found {
		return out, err
	}
	if d.AutomationID == in.ID {
		completed, err := h.Completed(ctx, in.ID)
		if err != nil {
			return out, err
		}
		out.Savings = d.Work.V.savings(completed)
	}
	if role, err := h.Access.RoleOn(ctx, c.Caller, d.GoalID); err != nil || role != access.Owner {
		return out, ignoreFault(err)
	}
	c.Read(d.GoalID)
	e, err := h.ending(ctx, d)
	if err != nil {
		return out, err
	}
	shown := d.show(e)
	for _, sources := range []access.SetID{d.Sources, e.Sources} {
		if visible, err := c.ReadDerived(ctx, sources); err != nil {
			return out, err
		} else if !visible {
			shown.Proposal, shown.Replay, shown.Error, shown.Hidden = nil, nil, nil, true
		}
	}
	out.Draft = &shown
	return out, nil
}

func ignoreFault(err error) error {
	if fault.IsAny(err) {
		return nil
	}
	return err
}

// latest finds the newest draft from a goal, or the one that made an automation.
func (h *Habits) latest(ctx context.Context, id string) (draft, bool, error) {
	return store.Find[draft](ctx, h.DB, "SELECT * FROM habit_drafts WHERE goal_id = ? OR automation_id = ? ORDER BY task_id DESC LIMIT 1", id, id)
}

// ending is the record of a draft's task. One that has been pruned had ended.
func (h *Habits) ending(ctx context.Context, d draft) (*action.Execution, error) {
	e, err := h.Kernel.Actions.Execution(ctx, d.TaskID)
	if fault.Is(err, fault.NotFound) {
		return &action.Execution{Status: action.Completed}, nil
	}
	return e, err
}

func (d draft) show(e *action.Execution) Draft {
	w := d.Work.V
	shown := Draft{
		Goal: d.GoalID, TaskID: d.TaskID, Automation: d.AutomationID, Attempts: len(w.Attempts),
		CallsModel: w.Thinks, Error: e.Error.V, Spent: w.Spent.over(w.Spent.Runs),
	}
	if last := w.last(); last != nil {
		shown.Proposal, shown.Replay = &last.Proposal, last.Replay
	}
	switch {
	case e.Status == action.Waiting:
		shown.Status = "waiting"
	case !e.Status.Final():
		shown.Status = "drafting"
	case d.AutomationID != "":
		shown.Status = "ready"
	case e.Status != action.Completed || w.matched():
		shown.Status = "failed"
	case w.needsJudgement():
		shown.Status = "needs_judgement"
	default:
		shown.Status = "mismatched"
	}
	return shown
}
