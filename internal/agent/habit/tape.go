package habit

import (
	"context"
	"encoding/json"
	"slices"

	"atrium/internal/agent/goal"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// maxCalls bounds a run that can be made an automation, since a model must read it whole.
const maxCalls = 200

var (
	// scaffolding is how an agent finds its way. A script needs none of it.
	scaffolding = []string{"capability.*", "skill.get", "skill.list", "skill.read", "rules.get", "result.read", "execution.get", "task.get"}
	// thinking are the calls that wake a model, even when a script makes them.
	thinking = []string{"model.generate", "goal.create", "goal.redo", "a2a.send"}
)

// call is one call of a run that a script may repeat.
type call struct {
	goal.Recorded
	action.Reach
	// required is set on a change, and on a request for approval. A script may skip the rest.
	required bool
}

// tape is a run's calls, in order.
type tape []call

// tapeOf leaves out the changes that failed: one may have been declined, and
// must not find its way into a manifest.
func (h *Habits) tapeOf(r goal.Recording) (t tape) {
	for _, s := range r.Steps {
		if s.ExecutionID == "" || access.Matches(scaffolding, s.CapabilityID) {
			continue
		}
		// A capability that has gone or changed counts as a change, so that no replay passes without it.
		c := call{Recorded: s, required: true}
		if a, err := h.Kernel.Actions.Find(s.CapabilityID); err == nil {
			if c.Reach, err = a.Reach(s.Input); err == nil {
				c.required = c.Effect != action.Read || a.AlwaysAsks
			}
		}
		if s.Status == action.Completed || (!c.required && s.Status == action.Failed) {
			t = append(t, c)
		}
	}
	return t
}

// precedes reports whether call i had ended before call j could begin.
func (t tape) precedes(i, j int) bool {
	if t[i].Round != t[j].Round || t[j].Parent == "" {
		return t[i].Round < t[j].Round
	}
	awaited := slices.Clone(t[j].DependsOn)
	for next := 0; next < len(awaited); next++ {
		for _, c := range t {
			if c.Parent == t[j].Parent && c.Key == awaited[next] {
				awaited = append(awaited, slices.DeleteFunc(slices.Clone(c.DependsOn), func(key string) bool { return slices.Contains(awaited, key) })...)
			}
		}
	}
	return t[i].Parent == t[j].Parent && slices.Contains(awaited, t[i].Key)
}

// connection is the name or id that a raw request gives. Its needs do not show it.
func (c call) connection() string {
	var in struct{ Connection string }
	if c.CapabilityID == "connection.request" {
		_ = json.Unmarshal(c.Input, &in) // It has been run, so it is valid.
	}
	return in.Connection
}

// recorded is a run with all that its calls answered.
type recorded struct {
	goal.Recording
	tape tape
	// thinks is set if a call woke a model, at any depth.
	thinks bool
}

// load reads a run for its asker, or says why no script can repeat it.
func (h *Habits) load(ctx context.Context, c *action.Call, id string) (r recorded, err error) {
	if r.Recording, err = h.Goals.Recording(ctx, c, id); err != nil {
		return r, err
	}
	if !c.IsPerson() {
		c.Read(r.GoalID) // Its asker's words are theirs to carry anywhere, and nobody else's.
	}
	if err := h.DB.CatchUp(ctx); err != nil {
		return r, err
	}
	switch r.tape = h.tapeOf(r.Recording); {
	case slices.ContainsFunc(r.Steps, func(s goal.Recorded) bool { return s.Status == action.Unknown }):
		return r, fault.New(fault.Conflict, "the outcome of one of this run's calls is unknown, so there is nothing to compare a script with")
	case len(r.tape) == 0:
		return r, fault.New(fault.Conflict, "this run called nothing: its answer was the model's own, and no script can repeat that")
	case len(r.tape) > maxCalls:
		return r, fault.New(fault.TooLarge, "this run made %d calls, and the most that can be made an automation is %d", len(r.tape), maxCalls)
	}
	executions, err := h.Kernel.Actions.RunExecutions(ctx, r.RunID)
	for _, e := range executions {
		r.thinks = r.thinks || (e.Status == action.Completed && slices.Contains(thinking, e.Action))
		if i := slices.IndexFunc(r.tape, func(c call) bool { return c.ExecutionID == e.ID }); i >= 0 {
			r.tape[i].Output = e.Output.V // A step keeps only the start of a large one.
		}
	}
	return r, err
}
