package seo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type object = map[string]any

// take makes one step of a composite action, and reads its output. Whoever may
// use the action may take the step, unless a deny-list says otherwise.
func take[Out any](ctx context.Context, call *action.Call, step action.Step, input any) (out Out, err error) {
	step.Terms.Implied = []string{step.Action}
	if step.Input, err = json.Marshal(input); err != nil {
		return out, err
	}
	switch result := call.Invoke(ctx, step); {
	case !result.Status.Final():
		return out, call.Suspend(time.Time{})
	case result.Error != nil:
		return out, result.Error
	default:
		return out, json.Unmarshal(result.Data, &out)
	}
}

// only is the step of an action that a call takes once.
func only(id string) action.Step { return action.Step{Key: id, Action: id} }

// keyOf names a step after text of any length.
func keyOf(kind, text string) string {
	sum := sha256.Sum256([]byte(text))
	return kind + " " + hex.EncodeToString(sum[:12])
}

// placeFor is the parent that the caller gave, or else the asker's own space.
func placeFor(ctx context.Context, call *action.Call, parent string) (string, error) {
	if parent != "" {
		return parent, nil
	}
	me, err := take[struct{ Space string }](ctx, call, only("user.me"), object{})
	return me.Space, err
}

// placed is where something was saved or published.
type placed struct {
	ID  string `json:"id,omitempty"`
	URL string `json:"url,omitempty" doc:"Where it can be read. It is absent if an outside system gave none."`
}

func savePage(ctx context.Context, call *action.Call, parent, title, markdown string) (placed, error) {
	parent, err := placeFor(ctx, call, parent)
	if err != nil {
		return placed{}, err
	}
	return take[placed](ctx, call, only("page.create"), object{"parent": parent, "title": title, "markdown": markdown})
}

func invalid(format string, args ...any) error { return fault.New(fault.InvalidInput, format, args...) }
