package a2a

import (
	"context"
	"slices"

	"atrium/internal/agent/profile"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
)

// A request may use these actions and no others. They are named one by one, so
// that a new action, a plugin's or a remote tool is refused until it is added here.
var (
	// basics are what the loop itself needs. An approval goes to the specialist's owners.
	basics = []string{"capability.search", "capability.list", "capability.get", "skill.list", "skill.get", "skill.read", "result.read", "approval.request"}

	reads = []string{
		"search.query", "resource.get", "resource.list", "page.get", "page.history", "comment.list",
		"table.get", "table.query", "table.aggregate", "table.history", "table.view.list",
		"file.get", "file.read", "file.versions",
	}
	// outputs are the only ways out of a request, beside its questions and its reply.
	outputs = []string{"comment.create", "a2a.send"}
)

// ownRight is the authority under which a specialist works on a request.
func (s *Requests) ownRight(ctx context.Context, c *action.Call, r *request, agent profile.Profile, shares []share) (access.Authority, error) {
	limits := access.Limits{ReadOnly: true, Strict: true, Allow: slices.Concat(basics, reads, outputs)}
	if agent.Requests.Review {
		limits.Approve = outputs
	}
	// Every step of the work rests on the request, so it stops if this loan does.
	itself := access.Loan{To: agent.ID, Resources: []string{r.ID}, Role: access.Viewer}
	if !r.nested() {
		itself.From = []string{r.PersonID}
	}
	authority := access.Authority{Chain: []string{agent.ID}, Limits: []access.Limits{limits}, Loans: []access.Loan{itself}}

	// It may see the message, which derives from the sender's sources, but opens only the shares.
	lent := map[access.Role]access.Sources{access.NoRole: c.Sources().Restricted()}
	for _, share := range shares {
		lent[share.Role] = append(lent[share.Role], share.Resource)
		lent[access.NoRole] = lent[access.NoRole].Without(share.Resource)
	}
	for _, role := range []access.Role{access.Commenter, access.Viewer, access.NoRole} {
		loans, err := s.Access.Lend(ctx, c.Caller, agent.ID, role, lent[role]...)
		if err != nil {
			return authority, err
		}
		authority = authority.Borrowing(loans...)
	}
	return authority, nil
}

// serving is the id of the request that a call works on, or empty.
func serving(c *action.Call) string {
	if c.Origin.Release == nil {
		return ""
	}
	return c.Origin.Release.Request
}

// owns reports whether the caller is a person who owns an agent.
func (s *Requests) owns(ctx context.Context, c *action.Call, agent string) (bool, error) {
	if !c.IsPerson() {
		return false, nil
	}
	role, err := s.Access.RoleOn(ctx, c.Caller, agent)
	return role == access.Owner, err
}

// overseeing is an owner of the specialist, who may see all that it was sent. It
// gives them nothing of what the specialist read in its own right.
func (r *request) overseeing(owner access.Caller) access.Caller {
	owner.Authority = owner.Authority.Borrowing(r.showing(owner.Asker.ID))
	return owner
}
