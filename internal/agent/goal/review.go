package goal

import (
	"context"
	"slices"

	"atrium/internal/agent/prompt"
	"atrium/internal/kernel/action"
)

// hold keeps a question or a reply back until the agent's owners have approved
// its words. The asking is an ordinary call, and so is its card.
func (l *loop) hold(s *step, words string) {
	s.Status, s.Held = action.Running, true
	card := l.add(Step{Type: approval, Tool: prompt.Call.Name, Status: action.Pending, Parent: s.ID})
	l.aim(card, "approval.request", encode(map[string]string{"message": words}))
}

// decided finds a held step on which the owners have decided, and their decision.
func (l *loop) decided() (held, card *step) {
	for _, s := range l.steps.open() {
		if parts := l.steps.partsOf(s.ID); s.Held && parts[0].done() {
			return s, parts[0]
		}
	}
	return nil, nil
}

// release lets held words out, or tells the model why they were refused.
func (l *loop) release(ctx context.Context, held, card *step) error {
	held.Held = false
	switch {
	case card.Error != nil:
		held.fail(card.Error)
		held.Told = prompt.Refused + held.Told
	case held.Tool == prompt.Ask.Name:
		held.Status = action.Waiting
	default:
		held.end(action.Completed)
		return l.report(ctx, l.steps[lastThought(slices.Clip(l.steps[:held.Seq]))], held)
	}
	return l.commitAsking(ctx, held)
}
