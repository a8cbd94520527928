package seo

import (
	"context"
	"encoding/json"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type object = map[string]any

// take makes one step of a composite action, and reads its output. Whoever may
// use the action may take the step, unless a deny-list says otherwise.
func take[Out any](ctx context.Context, call *action.Call, key, id string, input any) (out Out, err error) {
	step := action.Step{Key: key, Action: id, Terms: action.Terms{Implied: []string{id}}}
	if step.Input, err = json.Marshal(input); err != nil {
		return out, err
	}
	switch result := call.Invoke(ctx, step); {
	case !result.Status.Final():
		return out, call.Suspend(time.Time{})
	case result.Error != nil:
		return out, result.Error
	case result.Status != action.Completed:
		return out, fault.New(fault.Cancelled, "%s is %s", id, result.Status)
	default:
		return out, json.Unmarshal(result.Data, &out)
	}
}
