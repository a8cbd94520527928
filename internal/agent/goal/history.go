package goal

import (
	"context"
	"fmt"
	"slices"

	"atrium/internal/agent/prompt"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/model"
)

// history is the run so far as the model may see it now, and its sources.
//
// A thought that rests on something the caller can no longer read is left out
// with all its calls, and such a result is replaced, so every call that remains
// has exactly one result.
func (l *loop) history(ctx context.Context, caller access.Caller) ([]model.Message, access.SetID, error) {
	visible := map[access.SetID]bool{}
	for _, s := range l.steps {
		if _, known := visible[s.Sources]; !known {
			var err error
			if visible[s.Sources], err = l.Access.CanSee(ctx, caller, s.Sources); err != nil {
				return nil, "", err
			}
		}
	}
	if !visible[l.steps[0].Sources] {
		return nil, "", fault.New(fault.Forbidden, "this goal rests on something that the asker can no longer read")
	}

	var (
		messages []model.Message
		used     steps
		v        = view{caller: caller, visible: visible, compacted: l.compactedBefore()}
	)
	v.illustrated = l.illustrated(v)
	for _, s := range l.steps {
		switch {
		case !visible[s.Sources]:
		case s.Message != nil:
			answers, told, err := l.answers(ctx, s, v)
			if err != nil {
				return nil, "", err
			}
			messages, used = append(messages, *s.Message, answers), append(append(used, told...), s)
		case s.Told != "" && s.Parent == "" && (s.Tool == discover || s.Type == evaluation):
			messages, used = append(messages, model.Message{From: model.User, Text: s.Told}), append(used, s)
		}
	}
	sources, err := l.union(ctx, used)
	return messages, sources, err
}

// view is how much of the run one call to the model gets.
type view struct {
	caller  access.Caller
	visible map[access.SetID]bool
	// compacted is the step before which large results have been dropped.
	compacted int
	// illustrated are the steps whose images are shown.
	illustrated steps
}

// answers gives the results of a thought's calls, and the steps that they come from.
func (l *loop) answers(ctx context.Context, thought *step, v view) (answers model.Message, told steps, err error) {
	answers.From = model.User
	for _, call := range thought.Message.Calls {
		answer := l.steps.find(func(s *step) bool { return s.CallID == call.ID })
		result := model.Result{CallID: call.ID, Name: call.Name, Text: prompt.Withheld, IsError: answer.Error != nil}
		if v.visible[answer.Sources] {
			result.Text, told = answer.told(v.compacted), append(told, answer)
			for _, s := range append(l.steps.partsOf(answer.ID), answer) {
				images, captions, err := l.images(ctx, s, v)
				if err != nil {
					return answers, nil, err
				}
				if len(images) > 0 {
					answers.Images, told = append(answers.Images, images...), append(told, s)
				}
				result.Text += captions
			}
		}
		answers.Results = append(answers.Results, result)
	}
	return answers, told, nil
}

// smallResult is the size up to which a result is not worth compacting.
const smallResult = 400

func (s *step) told(compactedBefore int) string {
	switch {
	case s.Seq >= compactedBefore || len(s.Told) <= smallResult:
		return s.Told
	case s.ExecutionID != "" && s.Error == nil:
		return fmt.Sprintf("This result was dropped to save room. To see it again, call result.read with {\"handle\": %q}.", s.ExecutionID)
	default:
		return "This result was dropped to save room. Its status was: " + string(s.Status)
	}
}

// compactedBefore is the step before which large results have been dropped.
func (l *loop) compactedBefore() int {
	for i, s := range slices.Backward(l.steps) {
		if s.Tool == compact {
			return lastThought(l.steps[:i])
		}
	}
	return 0
}

func lastThought(all steps) int {
	for i, s := range slices.Backward(all) {
		if s.Message != nil {
			return i
		}
	}
	return 0
}

// canCompact reports whether there is a large result that the model has already
// acted on. The newest results are always kept.
func (l *loop) canCompact() bool {
	return slices.ContainsFunc(l.steps[l.compactedBefore():lastThought(l.steps)], func(s *step) bool {
		return (s.CallID != "" && len(s.Told) > smallResult) || len(s.Images) > 0
	})
}

func (l *loop) compact(ctx context.Context) error {
	s := l.note("Dropped older results from the prompt, to fit the model's context window")
	s.Tool = compact
	return l.commit(ctx, Evaluating, s)
}
