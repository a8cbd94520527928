package goal

import (
	"context"
	"slices"

	"atrium/internal/agent/prompt"
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/talk"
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
		reply := l.steps[lastThought(slices.Clip(l.steps[:held.Seq]))]
		if l.steps[held.Seq:].find(func(s *step) bool { return s.Tool == message }) != nil {
			return l.sayMeanwhile(ctx, reply, held)
		}
		return l.report(ctx, reply, held)
	}
	return l.commitAsking(ctx, held)
}

// sayMeanwhile lets out a reply that news has overtaken, and keeps the run going.
func (l *loop) sayMeanwhile(ctx context.Context, reply, held *step) error {
	return l.speaking(ctx, func(ctx context.Context) (err error) {
		speech := talk.Speech{Kind: talk.Reply, Text: reply.Message.Text, Sources: reply.Sources, Interim: true}
		if reply.Remark, reply.Spoken, err = l.say(ctx, l.run, speech); err != nil {
			return err
		}
		return l.commit(ctx, Evaluating, reply, held)
	})
}
