package action

import (
	"cmp"
	"context"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/approval"
	"atrium/internal/kernel/fault"
)

// cardsFor decides who must approve a call, and why. There is one card for each
// decider, and none for a person's own call.
func (p *Pipeline) cardsFor(ctx context.Context, c *Call, a *Action, b bound) ([]approval.Card, error) {
	if c.IsPerson() {
		return nil, nil
	}
	var cards []approval.Card
	ask := func(decider string, reason approval.Reason) {
		decider = cmp.Or(decider, c.Asker.ID)
		i := slices.IndexFunc(cards, func(card approval.Card) bool { return card.DeciderID == decider })
		if i < 0 {
			i, cards = len(cards), append(cards, approval.Card{DeciderID: decider})
		}
		cards[i].Reasons.V = append(cards[i].Reasons.V, reason)
	}

	for _, limits := range c.Limits() {
		if access.Matches(limits.Approve, a.ID) {
			ask(limits.Approver, approval.Reason{Kind: approval.Policy, Text: "The agent's policy requires approval for this."})
		}
	}
	if a.Effect == External {
		for _, approver := range c.approvers() {
			ask(approver, approval.Reason{Kind: approval.External, Text: "It changes something outside Atrium, and cannot be undone."})
		}
	}
	if a.AlwaysAsks {
		ask(c.Asker.ID, approval.Reason{Kind: approval.Requested, Text: "The agent asks for your approval before it goes on."})
	}
	if widens, err := b.widens(ctx, c); err != nil {
		return nil, err
	} else if widens {
		ask(c.Asker.ID, approval.Reason{Kind: approval.Widens, Text: "It gives more people access."})
	}
	disclosures, err := p.disclosures(ctx, c, b)
	for _, reason := range disclosures {
		ask(c.Asker.ID, reason)
	}
	return cards, err
}

// MayWiden passes if a person made the call, or approved it knowing that it gives
// more people access.
func (c *Call) MayWiden(ctx context.Context) error {
	if c.IsPerson() {
		return nil
	}
	cards, err := c.pipeline.approvals.List(ctx, c.Caller, approval.Filter{Execution: c.execution.ID, Status: approval.Approved, Limit: len(c.Limits()) + 1})
	if err != nil {
		return err
	}
	for _, card := range cards {
		if slices.ContainsFunc(card.Reasons.V, func(reason approval.Reason) bool { return reason.Kind == approval.Widens }) {
			return nil
		}
	}
	return fault.New(fault.Conflict, "access changed while this call waited, and it would now give more people access: make it again")
}

// approvers is everyone whom a policy in the chain names, or else the asker.
// An agent cannot shed its approver by handing the call to another agent.
func (c *Call) approvers() []string {
	var named []string
	for _, limits := range c.Limits() {
		if limits.Approver != "" && !slices.Contains(named, limits.Approver) {
			named = append(named, limits.Approver)
		}
	}
	if len(named) == 0 {
		return []string{c.Asker.ID}
	}
	return named
}
