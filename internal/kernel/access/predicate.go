package access

import (
	"slices"

	"atrium/internal/kernel/store"
)

// Can is the condition that the caller holds role on the resource in a column.
// Qualify the column with its table's alias.
func (c Caller) Can(column string, role Role) store.SQL { return c.can(store.Expr(column), role) }

// can with [NoRole] asks whether the caller may see what derives from the resource.
func (c Caller) can(resource store.SQL, role Role) store.SQL {
	if c.operator {
		return store.Expr("EXISTS (SELECT 1 FROM resources present WHERE present.id = ? AND present.state <> ?)", resource, Withdrawn)
	}
	var all []store.SQL
	for _, holder := range c.Holders() {
		all = append(all, c.holds(holder, resource, role))
	}
	for _, limits := range c.Limits() {
		if len(limits.Resources) > 0 {
			all = append(all, limits.confine(resource, role))
		}
	}
	if c.Authority.Audience != "" {
		all = append(all, c.fitForAudience(resource))
	}
	return store.And(all[0], all[1:]...)
}

// reads is [Caller.Can] for a viewer of the live resources after an id. It goes down
// from the asker's grants, so it costs what they may read and not what there is.
func (c Caller) reads(column, after string) store.SQL {
	if c.operator || len(c.Authority.Loans) > 0 {
		return store.Expr("? > ? AND ?", store.Expr(column), after, c.Can(column, Viewer))
	}
	reached := store.Expr("? IN (SELECT resource_id FROM lineage WHERE ancestor_id IN (?) AND resource_id > ?)", store.Expr(column), grantedOn(c.Asker.ID), after)
	return store.And(reached, store.When(!c.ReadsByGrants(), "?", c.Can(column, Viewer)))
}

// ReadsByGrants reports whether the caller may read just what the asker's grants reach.
func (c Caller) ReadsByGrants() bool {
	confined := slices.ContainsFunc(c.Limits(), func(l Limits) bool { return len(l.Resources) > 0 })
	return !c.operator && len(c.Holders()) == 1 && len(c.Authority.Loans) == 0 && c.Authority.Audience == "" && !confined
}

// grantedOn selects the resources on which a holder, or a group of theirs, has been given a role.
func grantedOn(holder string) store.SQL {
	return store.Expr("SELECT resource_id FROM grants WHERE principal_id IN (SELECT group_id FROM memberships WHERE member_id = ?)", holder)
}

func (l Limits) confine(resource store.SQL, role Role) store.SQL {
	within := store.Expr("EXISTS (SELECT 1 FROM lineage confined WHERE confined.resource_id = ? AND confined.ancestor_id IN (?))", resource, l.Resources)
	if role != NoRole || len(l.Known) == 0 {
		return within
	}
	return store.Expr("? OR ? IN (?)", within, resource, l.Known)
}

func (c Caller) holds(holder string, resource store.SQL, role Role) store.SQL {
	held := granted(holder, resource, role)
	if !Viewer.Includes(role) && slices.ContainsFunc(c.Limits(), func(l Limits) bool { return l.ReadOnly }) {
		held = store.Expr("FALSE")
	}
	for _, loan := range c.loansTo(holder, role) {
		held = store.Expr("? OR ?", held, loan.covers(resource, role))
	}
	return held
}

// granted has an offset, which keeps PostgreSQL from listing all of a holder's rights to find one.
func granted(holder string, resource store.SQL, role Role) store.SQL {
	return store.Expr("EXISTS (SELECT 1 FROM rights held WHERE held.resource_id = ? AND held.holder_id = ? AND held.rank >= ? LIMIT 1 OFFSET 0)",
		resource, holder, role.rank())
}

// fitForAudience is the condition that everyone present can read a resource, or
// that the asker has agreed to its being carried to them.
func (c Caller) fitForAudience(resource store.SQL) store.SQL {
	place := c.Authority.Audience
	// Most things are shared with a group that holds everyone present, and then
	// there is no need to go through the people one by one.
	sharedWithAll := store.Expr(`EXISTS (SELECT 1 FROM lineage above JOIN grants wide ON wide.resource_id = above.ancestor_id
		WHERE above.resource_id = ? AND wide.principal_id IN (
			SELECT mine.group_id FROM memberships mine WHERE mine.member_id = ? AND NOT EXISTS (
				SELECT 1 FROM rights present WHERE present.resource_id = ? AND present.holder_kind = ? AND NOT EXISTS (
					SELECT 1 FROM memberships theirs WHERE theirs.group_id = mine.group_id AND theirs.member_id = present.holder_id))))`,
		resource, c.Asker.ID, place, Person)
	consented := store.Expr("EXISTS (SELECT 1 FROM consents agreed WHERE agreed.person_id = ? AND agreed.destination = ? AND agreed.source_id = ?)",
		c.Asker.ID, place, resource)
	return store.Expr("? OR NOT EXISTS (?) OR ?", sharedWithAll, outsiders(place, resource), consented)
}

// outsiders selects the people who can read place but not resource.
func outsiders(place string, resource store.SQL) store.SQL {
	return store.Expr(`SELECT present.holder_id FROM rights present
		WHERE present.resource_id = ? AND present.holder_kind = ? AND NOT EXISTS (
			SELECT 1 FROM rights reader WHERE reader.resource_id = ? AND reader.holder_id = present.holder_id)`,
		place, Person, resource)
}

// Among is the condition that the asker is the principal in a column, or one
// of its members.
func (c Caller) Among(column string) store.SQL {
	return store.Expr("? IN (SELECT group_id FROM memberships WHERE member_id = ?)", store.Expr(column), c.Asker.ID)
}

// Audience selects all who hold a role on a resource or are among a principal.
func Audience(resource, principal string) store.SQL {
	return store.Expr("SELECT holder_id FROM rights WHERE resource_id = ? UNION SELECT member_id FROM memberships WHERE group_id = ?", resource, principal)
}
