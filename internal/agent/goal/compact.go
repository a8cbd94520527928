package goal

import (
	"context"
	"fmt"
	"slices"

	"atrium/internal/agent/prompt"
	"atrium/internal/kernel/action"
)

// smallResult is the size up to which a result is not worth compacting.
const smallResult = 400

func (s *step) told(compactedBefore int) string {
	switch {
	case s.Told == "" && s.Status != action.Completed:
		return prompt.Unfinished(s.Status)
	case s.Seq >= compactedBefore || len(s.Told) <= smallResult:
		return s.Told
	case s.ExecutionID != "" && s.Error == nil:
		return fmt.Sprintf("This result was dropped to save room. To see it again, call result.read with {\"handle\": %q}.", s.ExecutionID)
	default:
		return "This result was dropped to save room. Its status was: " + string(s.Status)
	}
}

// compactedBefore is the step before which large results have been dropped.
func (all steps) compactedBefore() int {
	for i, s := range slices.Backward(all) {
		if s.Tool == compact {
			return lastThought(all[:i])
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

// canMakeRoom reports whether there are earlier turns, or a large result that the
// model has already acted on. The newest results are always kept.
func (l *loop) canMakeRoom(o outlook) bool {
	return len(o.past.episodes) > 0 || slices.ContainsFunc(l.steps[l.steps.compactedBefore():lastThought(l.steps)], func(s *step) bool {
		return (s.CallID != "" && len(s.Told) > smallResult) || len(s.Images) > 0
	})
}

// makeRoom shortens the prompt.
func (l *loop) makeRoom(ctx context.Context, o outlook) error {
	if len(o.past.episodes) > 0 {
		return l.summarise(ctx, o)
	}
	s := l.note("Dropped older results from the prompt, to fit the model's context window")
	s.Tool = compact
	return l.commit(ctx, Evaluating, s)
}
