package access

import (
	"context"
	"slices"

	"atrium/internal/kernel/store"
)

// Loan gives one holder a role on some resources, and on what inherits from
// them. It is part of an [Authority] and not of the graph, so it reaches no
// other piece of work, and ends with its own.
type Loan struct {
	To        string   `json:"to"`
	Resources []string `json:"resources"`
	// With [NoRole] the holder may see what derives from them, but not open them.
	Role Role `json:"role,omitempty"`
	// From are those who lent it. It lasts while each of them holds the role.
	From []string `json:"from,omitempty"`
}

// Borrowing returns the authority with more loans.
func (a Authority) Borrowing(loans ...Loan) Authority {
	a.Loans = slices.Concat(a.Loans, loans)
	return a
}

func (l Loan) covers(resource store.SQL, role Role) store.SQL {
	all := []store.SQL{store.Expr(`EXISTS (SELECT 1 FROM lineage lent JOIN resources thing ON thing.id = lent.resource_id
		WHERE lent.resource_id = ? AND lent.ancestor_id IN (?) AND thing.state <> ?)`, resource, l.Resources, Withdrawn)}
	for _, lender := range l.From {
		all = append(all, granted(lender, resource, role))
	}
	return store.And(all[0], all[1:]...)
}

// Lend passes on a role that the caller holds on some resources. What the caller
// has only on loan goes on depending on those who lent it.
func (g *Graph) Lend(ctx context.Context, c Caller, to string, role Role, resources ...string) (loans []Loan, err error) {
	for _, resource := range resources {
		var from []string
		for _, holder := range c.Holders() {
			lenders, err := g.lenders(ctx, c, holder, store.Expr("?", resource), role)
			if err != nil {
				return nil, err
			}
			from = append(from, lenders...)
		}
		i := slices.IndexFunc(loans, func(l Loan) bool { return slices.Equal(l.From, from) })
		if i < 0 {
			i, loans = len(loans), append(loans, Loan{To: to, Role: role, From: from})
		}
		loans[i].Resources = append(loans[i].Resources, resource)
	}
	return loans, nil
}

// lenders are those whose role a holder's rests on: the holder, unless it is lent.
func (g *Graph) lenders(ctx context.Context, c Caller, holder string, resource store.SQL, role Role) ([]string, error) {
	for _, loan := range c.loansTo(holder, role) {
		if lent, err := g.db.Holds(ctx, loan.covers(resource, role)); lent || err != nil {
			return loan.From, err
		}
	}
	return []string{holder}, nil
}

func (c Caller) loansTo(holder string, role Role) []Loan {
	return slices.DeleteFunc(slices.Clone(c.Authority.Loans), func(l Loan) bool { return l.To != holder || !l.Role.Includes(role) })
}
