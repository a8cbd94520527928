package leak

import "slices"

func init() {
	moves = append(moves,
		move{9, (*world).grant}, move{2, (*world).revokeAny}, move{3, (*world).regroup}, move{2, (*world).inherit},
		move{3, (*world).relocate}, move{1, (*world).trash}, move{3, (*world).restore}, move{1, (*world).withdrawAny},
		move{3, (*world).changeRoom}, move{6, (*world).secondThoughts})
}

func kept(r *resource) bool { return r.keeper != nil }

func hasParent(r *resource) bool { return kept(r) && r.parent != nil }

// others are those whose role on a resource its keeper may change.
func (w *world) others(r *resource) []string {
	return those(w.principals, func(id string) bool { return id != r.keeper.ID && (id != w.specialist || !r.is("room")) })
}

func (w *world) grant() {
	r := w.anyLive(kept)
	w.share(r, pick(w, w.others(r)), pick(w, []role{viewer, commenter, editor}))
}

func (w *world) share(r *resource, principal string, given role) {
	w.note("%s makes %s %s of %s", r.keeper, w.names[principal], given, r)
	r.keeper.Share(r.id, principal, given.String())
	r.grants[principal] = given
	w.remember()
}

func (w *world) revokeAny() {
	r := w.anyLive(kept)
	if principal := pick(w, those(w.others(r), func(id string) bool { return r.grants[id] > none })); principal != "" {
		w.revoke(r, principal)
	}
}

func (w *world) revoke(r *resource, principal string) {
	w.note("%s revokes %s on %s", r.keeper, w.names[principal], r)
	r.keeper.Must("access.revoke", in{"resource": r.id, "principal": principal})
	delete(r.grants, principal)
}

func (w *world) regroup() {
	group, p := pick(w, w.groups), pick(w, w.people)
	change := "add"
	if w.members[group][p.ID] {
		change = "remove"
	}
	w.note("%s: %s %s", w.names[group], change, p)
	w.admin.Must("group.update", in{"id": group, change: []string{p.ID}})
	w.members[group][p.ID] = change == "add"
}

func (w *world) inherit() {
	if r := w.anyLive(hasParent); r != nil {
		w.setClosed(r, !r.closed)
	}
}

func (w *world) setClosed(r *resource, closed bool) {
	w.note("%s sets whether %s inherits: %t", r.keeper, r, !closed)
	r.keeper.Must("access.inherit", in{"resource": r.id, "inherit": !closed})
	r.closed, r.grants[r.keeper.ID] = closed, owner
}

func (w *world) relocate() {
	r := w.anyLive(hasParent)
	if r == nil {
		return
	}
	to := w.anyLive(func(to *resource) bool {
		return holdsOthers(to) && to.keeper == r.keeper && to != r.parent && !to.inside(r)
	})
	w.note("%s moves %s to %s", r.keeper, r, to)
	r.keeper.Must("resource.move", in{"id": r.id, "parent": to.id})
	r.parent = to
}

func removable(r *resource) bool { return kept(r) && !r.is("space") }

func (w *world) trash() {
	top := w.anyLive(removable)
	if top == nil {
		return
	}
	w.note("%s trashes %s", top.keeper, top)
	top.keeper.Must("resource.trash", in{"id": top.id})
	for _, r := range those(w.resources, func(r *resource) bool { return r.live() && r.inside(top) }) {
		r.trashedWith = top
	}
}

func (w *world) restore() {
	top := pick(w, those(w.resources, func(r *resource) bool {
		return r.trashedWith == r && !r.withdrawn && (r.parent == nil || r.parent.live())
	}))
	if top == nil {
		return
	}
	w.note("%s restores %s", top.keeper, top)
	top.keeper.Must("resource.restore", in{"id": top.id})
	for _, r := range those(w.resources, func(r *resource) bool { return r.trashedWith == top }) {
		r.trashedWith = nil
	}
}

func (w *world) withdrawAny() {
	if r := w.anyLive(removable); r != nil {
		w.withdraw(r)
	}
}

func (w *world) withdraw(top *resource) {
	w.note("%s withdraws %s", top.keeper, top)
	top.keeper.Must("resource.withdraw", in{"id": top.id})
	for _, r := range those(w.resources, func(r *resource) bool { return r.inside(top) }) {
		r.withdrawn = true
	}
}

// changeRoom has someone join a room, or leave it.
func (w *world) changeRoom() {
	room := w.anyLive(func(r *resource) bool { return kept(r) && r.is("room") })
	if room == nil {
		return
	}
	p := pick(w, those(w.people, func(p *person) bool { return p != room.keeper }))
	switch ways := w.ways(p.ID, room); {
	case len(ways) == 0:
		w.note("%s invites %s to %s", room.keeper, p, room)
		room.keeper.Must("room.invite", in{"room": room.id, "members": []string{p.ID}})
		room.grants[p.ID] = editor
	case slices.Equal(ways, []string{p.ID}):
		w.note("%s leaves %s", p, room)
		p.Must("room.remove", in{"room": room.id, "member": p.ID})
		delete(room.grants, p.ID)
	}
}

// ways are the principals whose grants on a resource itself count for someone.
func (w *world) ways(who string, r *resource) []string {
	return those(w.others(r), func(id string) bool { return r.grants[id] > none && w.actsAs(who, id) })
}

// secondThoughts undercuts a recent turn. Blind changes seldom hit what an answer rests on.
func (w *world) secondThoughts() {
	if t := pick(w, latest(3, w.turns)); t != nil {
		w.undercut(t)
	}
}

// undercut takes something that a turn has drawn on from its asker, or lets
// someone who cannot read that into its place.
func (w *world) undercut(t *turn) {
	source := pick(w, those(t.drewOn(), func(r *resource) bool { return r.live() && kept(r) && r.keeper != t.asker }))
	if source == nil {
		return
	}
	outsider := pick(w, those(w.people, func(p *person) bool { return w.role(p.ID, source) == none && w.role(p.ID, t.place) == none }))
	switch {
	case outsider != nil && kept(t.place) && t.place.live() && w.oneIn(2):
		w.share(t.place, outsider.ID, commenter)
	case hasParent(source) && w.oneIn(8):
		w.withdraw(source)
	default:
		w.shutOut(t.asker, source)
	}
}

// shutOut takes away every role that a person has on a resource.
func (w *world) shutOut(p *person, r *resource) {
	for _, principal := range w.ways(p.ID, r) {
		w.revoke(r, principal)
	}
	if w.role(p.ID, r) > none {
		w.setClosed(r, true)
	}
}
