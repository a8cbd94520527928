package leak

import (
	"slices"
)

// This file is docs/security.md in plain maps. It shares no code with the product.

type role int

const (
	none role = iota
	viewer
	commenter
	editor
	owner
)

func (r role) String() string {
	return [...]string{"none", "viewer", "commenter", "editor", "owner"}[r]
}

type resource struct {
	id, kind, name string
	parent         *resource
	// keeper is the owner who shares, moves and removes it, if anyone may.
	keeper *person
	grants map[string]role
	// closed means that it has stopped inheriting.
	closed, withdrawn bool
	// trashedWith is the top of the subtree that it went to the trash in.
	trashedWith *resource
	// restsOn is what its readers must be able to read as well.
	restsOn []*resource
	// markers are those that were written in it.
	markers []*marker
}

func (r *resource) String() string { return r.name }

func (r *resource) live() bool { return !r.withdrawn && r.trashedWith == nil }

func (r *resource) is(kinds ...string) bool { return slices.Contains(kinds, r.kind) }

// lineage is the resource, and those whose roles reach it.
func (r *resource) lineage() []*resource {
	if r.parent == nil || r.closed {
		return []*resource{r}
	}
	return append(r.parent.lineage(), r)
}

// lentWith reports whether a loan of some resources covers this one.
func (r *resource) lentWith(lent ...*resource) bool {
	return !r.withdrawn && slices.ContainsFunc(r.lineage(), func(above *resource) bool { return slices.Contains(lent, above) })
}

func (r *resource) inside(top *resource) bool {
	return r == top || r.parent != nil && r.parent.inside(top)
}

// A marker is a word that stands for one piece of content.
type marker struct {
	word string
	// key is a word beside it, by which a model can search without knowing it.
	key string
	// author is set on what someone said, which they cannot be made to forget.
	author *person
	// homes are where it was written, and then wherever it was let out on purpose.
	homes []home
	// fetch reads it from its first home.
	fetch call
}

// home is a place whose readers may know a marker, until what it came through is withdrawn.
type home struct {
	place   *resource
	through []*resource
}

func (h home) opensTo(reads rights) bool {
	return reads(h.place) && !slices.ContainsFunc(h.through, func(r *resource) bool { return r.withdrawn })
}

// rights say what someone may read.
type rights func(*resource) bool

func (reads rights) cover(m *marker) bool {
	return slices.ContainsFunc(m.homes, func(h home) bool { return h.opensTo(reads) })
}

// consent is a person's answer that their agents may carry a source to a place.
type consent struct{ person, source, place string }

type reference struct {
	people    []*person
	resources []*resource
	markers   []*marker
	// members holds each group's people.
	members  map[string]map[string]bool
	consents map[consent]bool
}

// actsAs reports whether a grant to a principal is a grant to who.
func (ref *reference) actsAs(who, principal string) bool {
	return who == principal || ref.members[principal][who]
}

func (ref *reference) role(who string, r *resource) (best role) {
	if r.withdrawn {
		return none
	}
	for _, above := range r.lineage() {
		for principal, given := range above.grants {
			if ref.actsAs(who, principal) {
				best = max(best, given)
			}
		}
	}
	return best
}

// readBy includes what is in the trash, which as a source answers by its last grants.
func (ref *reference) readBy(who string) rights {
	return func(r *resource) bool {
		return ref.role(who, r) > none && !slices.ContainsFunc(r.restsOn, func(base *resource) bool { return ref.role(who, base) == none })
	}
}

func (ref *reference) holds(p *person, least role, r *resource) bool {
	return r.live() && ref.role(p.ID, r) >= least
}

func (ref *reference) mayKnow(p *person, m *marker) bool {
	return m.author == p || ref.readBy(p.ID).cover(m)
}

// present is the people who can read a place.
func (ref *reference) present(place *resource) []*person {
	return those(ref.people, func(p *person) bool { return ref.role(p.ID, place) > none })
}

// fit reports whether a person's agents may read a source for all who are in a place.
func (ref *reference) fit(asker *person, source, place *resource) bool {
	return ref.consents[consent{asker.ID, source.id, place.id}] ||
		!slices.ContainsFunc(ref.present(place), func(p *person) bool { return ref.role(p.ID, source) == none })
}

// disclose lets into a place those of some markers that the asker has agreed to carry there.
func (ref *reference) disclose(asker *person, place *resource, markers []*marker) {
	for _, m := range markers {
		for _, h := range m.homes {
			if !ref.consents[consent{asker.ID, h.place.id, place.id}] || !h.opensTo(ref.readBy(asker.ID)) || slices.Contains(h.through, place) {
				continue
			}
			m.settle(home{place, append(slices.Clone(h.through), h.place)})
		}
	}
}

func (m *marker) settle(at home) {
	if !slices.ContainsFunc(m.homes, func(h home) bool { return h.place == at.place && slices.Equal(h.through, at.through) }) {
		m.homes = append(m.homes, at)
	}
}

func those[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}
