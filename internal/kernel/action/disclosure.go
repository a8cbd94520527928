package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/approval"
	"atrium/internal/kernel/fault"
)

// disclosures finds where the call would carry its sources to new readers.
// The sources include what the call itself reads, as a copy does.
func (p *Pipeline) disclosures(ctx context.Context, c *Call, b bound) ([]approval.Reason, error) {
	carried := c.Sources()
	if c.Origin.Release != nil {
		carried = c.Origin.Release.Sources
	}
	carried = carried.Restricted().Without(c.Origin.Attached...)
	if c.IsPerson() || len(carried) == 0 || c.settled(c.Asker.ID, approval.Disclosure) {
		return nil, nil
	}
	var reasons []approval.Reason
	check := func(destination access.Ref, outside bool) error {
		reason, err := p.disclosure(ctx, c.Origin.person(), carried, destination, outside)
		if len(reason.Sources) > 0 {
			reasons = append(reasons, reason)
		}
		return err
	}
	for _, need := range b.needs {
		if need.Role != access.Commenter && need.Role != access.Editor {
			continue
		}
		if agreed, err := p.graph.Within(ctx, need.Resource, c.Origin.Terms.Places); err != nil {
			return nil, err
		} else if agreed {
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
		if err := check(access.Ref{ID: access.HostPrefix + host, Name: host}, true); err != nil {
			return nil, err
		}
	}
	if len(reasons) > 0 && c.Origin.Release != nil {
		// A card would show the person these words before their release.
		return nil, fault.New(fault.Forbidden, "some who can read that may not read all that this request shared, so put it in your reply instead")
	}
	return reasons, nil
}

func (p *Pipeline) disclosure(ctx context.Context, asker string, carried access.Sources, to access.Ref, outside bool) (approval.Reason, error) {
	reason := approval.Reason{Kind: approval.Disclosure, Destination: &to}
	consented, err := p.graph.Consented(ctx, asker, to.ID)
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

// withDestinations adds to a card's sources the places that it names, since it
// keeps their titles and readers.
func (p *Pipeline) withDestinations(ctx context.Context, set access.SetID, card approval.Card) (access.SetID, error) {
	sources, err := p.graph.Expand(ctx, set)
	if err != nil {
		return "", err
	}
	for _, reason := range card.Reasons.V {
		if to := reason.Destination; to != nil && !strings.HasPrefix(to.ID, access.HostPrefix) {
			sources = sources.With(to.ID)
		}
	}
	return p.graph.Intern(ctx, sources)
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
