package action

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/approval"
)

// cardsFor decides who must approve a call, and why. There is one card for each
// decider, and none for a person's own call.
func (p *Pipeline) cardsFor(ctx context.Context, c *Call, a *Action, b bound, carried access.Sources) ([]approval.Card, error) {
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

	var approver string
	for _, limits := range c.Limits() {
		approver = cmp.Or(limits.Approver, approver)
		if access.Matches(limits.Approve, a.ID) {
			ask(limits.Approver, approval.Reason{Kind: approval.Policy, Text: "The agent's policy requires approval for this."})
		}
	}
	if a.Effect == External {
		ask(approver, approval.Reason{Kind: approval.External, Text: "It changes something outside Atrium, and cannot be undone."})
	}
	if a.AlwaysAsks {
		ask(c.Asker.ID, approval.Reason{Kind: approval.Requested, Text: "The agent asks for your approval before it goes on."})
	}
	if b.widens {
		ask(c.Asker.ID, approval.Reason{Kind: approval.Widens, Text: "It gives more people access."})
	}
	disclosures, err := p.disclosures(ctx, c, b, carried)
	for _, reason := range disclosures {
		ask(c.Asker.ID, reason)
	}
	return cards, err
}

// disclosures finds where the call would carry its sources to new readers.
func (p *Pipeline) disclosures(ctx context.Context, c *Call, b bound, carried access.Sources) ([]approval.Reason, error) {
	if len(carried) == 0 {
		return nil, nil
	}
	var reasons []approval.Reason
	check := func(destination access.Ref, outside bool) error {
		reason, err := p.disclosure(ctx, c.Asker.ID, carried, destination, outside)
		if len(reason.Sources) > 0 {
			reasons = append(reasons, reason)
		}
		return err
	}
	for _, need := range b.needs {
		if need.Role != access.Commenter && need.Role != access.Editor {
			continue
		}
		place, err := p.graph.Resource(ctx, need.Resource)
		if err != nil {
			return nil, err
		}
		if err := check(access.Ref{ID: place.ID, Name: place.Title}, false); err != nil {
			return nil, err
		}
	}
	if host := hostOf(b.sendsTo); b.sendsTo != "" && !slices.Contains(c.Origin.Hosts, host) {
		if err := check(access.Ref{ID: approval.HostPrefix + host, Name: host}, true); err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

func (p *Pipeline) disclosure(ctx context.Context, asker string, carried access.Sources, to access.Ref, outside bool) (approval.Reason, error) {
	reason := approval.Reason{Kind: approval.Disclosure, Destination: &to}
	consented, err := p.approvals.Consented(ctx, asker, to.ID)
	if err != nil {
		return reason, err
	}
	for _, id := range carried {
		if slices.Contains(consented, id) {
			continue
		}
		readers, err := p.graph.Outsiders(ctx, to.ID, id)
		if err != nil {
			return reason, err
		}
		if !outside && len(readers) == 0 {
			continue
		}
		source, err := p.graph.Resource(ctx, id)
		if err != nil {
			return reason, err
		}
		reason.Sources = append(reason.Sources, access.Ref{ID: id, Name: source.Title})
		for _, reader := range readers {
			if !slices.Contains(reason.Readers, reader) {
				reason.Readers = append(reason.Readers, reader)
			}
		}
	}
	reason.Text = fmt.Sprintf("It may carry content from %s to “%s”, where %s would see it.", names(reason.Sources), to.Name, names(reason.Readers))
	if outside {
		reason.Text = fmt.Sprintf("It may carry content from %s to the outside host %s.", names(reason.Sources), to.Name)
	}
	return reason, nil
}

func names(refs []access.Ref) string {
	const mostShown = 5
	var shown []string
	for _, ref := range refs[:min(len(refs), mostShown)] {
		shown = append(shown, "“"+ref.Name+"”")
	}
	if more := len(refs) - mostShown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// hostOf is a URL's host and port, spelt as [HostsIn] would. What cannot be
// read as a URL stands for itself, and so matches no named host.
func hostOf(address string) string {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return address
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

// hostLike also matches an email address, so that its domain is not taken for a host.
var hostLike = regexp.MustCompile(`(?i)@?(?:localhost\b|[a-z0-9-]+(?:\.[a-z0-9-]+)+|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#][!-~]*)?`)

// HostsIn lists the outside hosts that a person's own words name.
func HostsIn(text string) []string {
	var hosts []string
	for _, match := range hostLike.FindAllString(text, -1) {
		if !strings.HasPrefix(match, "@") {
			hosts = append(hosts, hostOf("http://"+match))
		}
	}
	return hosts
}
