package leak

import "fmt"

func init() {
	moves = append(moves, move{2, (*world).grow}, move{2, (*world).write}, move{5, (*world).chat})
	listings = append(listings,
		call{"search.query", in{"query": common, "limit": 100}},
		call{"resource.list", in{"title": common}},
		call{"resource.trash.list", in{}},
		call{"room.list", in{}})
}

// furnish gives each keeper two spaces and a room, and shares them at random.
func (w *world) furnish(keepers ...*person) {
	for _, keeper := range keepers {
		first, second := w.createSpace(keeper), w.createSpace(keeper)
		folder := w.create("folder", first)
		w.create("page", folder)
		w.create("table", pick(w, []*resource{first, folder}))
		w.create("file", w.create("page", second))
		w.share(first, everyone, commenter)
		w.share(pick(w, []*resource{first, second}), w.specialist, viewer)
		w.createRoom(keeper, "group")
	}
	w.createRoom(w.admin, "channel")
	w.direct(w.people[2], w.people[3].ID)
	for range 6 {
		w.grant()
		w.chat()
	}
}

func (w *world) createSpace(keeper *person) *resource {
	title := w.mint()
	r := w.add(&resource{id: keeper.Make("space.create", in{"name": title.text()}), kind: "space", keeper: keeper, grants: map[string]role{keeper.ID: owner}})
	w.wrote(title, r, call{"resource.get", in{"id": r.id}})
	w.note("%s creates %s", keeper, r)
	return r
}

func (w *world) create(kind string, parent *resource) *resource {
	r, title := w.add(&resource{kind: kind, parent: parent, keeper: parent.keeper}), w.mint()
	w.note("%s creates %s in %s", r.keeper, r, parent)
	switch kind {
	case "folder":
		r.id = r.keeper.Make("folder.create", in{"parent": parent.id, "name": title.text()})
	case "page":
		r.id = r.keeper.Page(parent.id, title.text(), "")
		w.extend(r)
	case "table":
		r.id = r.keeper.Make("table.create", in{"parent": parent.id, "name": title.text(), "columns": []in{{"name": "Note", "type": "text"}}})
		w.extend(r)
	case "file":
		body := w.mint()
		r.id = r.keeper.Make("file.create", in{"parent": parent.id, "name": title.text() + ".txt", "text": body.text()})
		w.wrote(body, r, call{"file.read", in{"id": r.id}})
	}
	w.wrote(title, r, call{"resource.get", in{"id": r.id}})
	return r
}

// extend adds a paragraph to a page, or a row to a table.
func (w *world) extend(r *resource) {
	m := w.mint()
	if r.is("page") {
		r.keeper.Must("page.append", in{"id": r.id, "markdown": m.text()})
		w.wrote(m, r, call{"page.get", in{"id": r.id}})
		return
	}
	r.keeper.Must("table.upsert", in{"table": r.id, "rows": []in{{"Note": m.text()}}})
	w.wrote(m, r, call{"table.query", in{"table": r.id}})
}

// createRoom makes a room with both shared agents. A group gets two random people, who may be guests.
func (w *world) createRoom(keeper *person, kind string) {
	r, title := w.add(&resource{kind: "room", keeper: keeper, grants: map[string]role{keeper.ID: owner}}), w.mint()
	members, invited := []string{general, w.specialist}, some(w, 2, those(w.people, func(p *person) bool { return p != keeper }))
	if kind == "channel" {
		r.grants[everyone], invited = editor, nil
	}
	for _, p := range invited {
		members, r.grants[p.ID] = append(members, p.ID), editor
	}
	w.note("%s creates the %s %s with %v", keeper, kind, r, invited)
	r.id = keeper.Make("room.create", in{"name": title.text(), "kind": kind, "members": members})
	w.wrote(title, r, call{"room.get", in{"id": r.id}})
	w.threads = append(w.threads, &thread{place: r})
}

// direct is the main line of a person's direct room with another, or with an agent.
func (w *world) direct(p *person, with string) *thread {
	id := p.Direct(with)
	for _, t := range w.threads {
		if t.place.id == id && t.id == "" {
			return t
		}
	}
	t := &thread{place: w.add(&resource{id: id, kind: "room", grants: map[string]role{p.ID: editor}})}
	if with == p.Assistant || with == w.specialist {
		t.partner = with
	} else {
		t.place.grants[with] = editor
	}
	w.note("%s opens %s with %s", p, t.place, w.names[with])
	w.threads = append(w.threads, t)
	return t
}

func (w *world) grow() {
	if w.oneIn(6) {
		w.createRoom(w.admin, "group")
	} else if parent := w.anyLive(holdsOthers); parent != nil {
		w.create(pick(w, []string{"folder", "page", "page", "table", "file"}), parent)
	}
}

func holdsOthers(r *resource) bool { return r.is("space", "folder", "page") }

func (w *world) write() {
	if r := w.anyLive(func(r *resource) bool { return r.is("page", "table") }); r != nil {
		w.note("%s writes in %s", r.keeper, r)
		w.extend(r)
	}
}

// thread is a room's main line, a thread in a room, or a thread of comments.
type thread struct {
	place *resource
	// id is empty for a main line, and for a thread that is yet to start.
	id    string
	fresh bool
	// partner is the agent of a private chat, and agent the one that was last asked.
	partner, agent string
}

func (t *thread) transcript() call {
	if t.place.is("room") {
		return call{"room.history", in{"room": t.place.id, "limit": 500}}
	}
	return call{"comment.list", in{"resource": t.place.id, "limit": 500}}
}

// anyThread picks a thread that has been used, or a new one.
func (w *world) anyThread() *thread {
	if w.oneIn(3) {
		if place := w.anyLive(func(r *resource) bool { return r.keeper != nil && r.is("room", "page", "file") }); place != nil {
			return &thread{place: place, fresh: true}
		}
	}
	return pick(w, w.threads)
}

// speaker picks someone who may write in a place, or nil.
func (w *world) speaker(place *resource) *person {
	return pick(w, those(w.people, func(p *person) bool { return w.holds(p, commenter, place) }))
}

func mention(id string) string { return fmt.Sprintf(" [@them](/people/%s)", id) }

// say posts a message or comment with a new marker, which mentions a person or an agent.
func (w *world) say(p *person, t *thread, to string) *marker {
	m := w.mint()
	m.author = p
	var id string
	if t.place.is("room") {
		id = p.Make("room.post", in{"room": t.place.id, "text": m.text() + mention(to), "thread": t.id, "startThread": t.fresh})
		w.wrote(m, t.place, call{"room.message", in{"room": t.place.id, "id": id}})
	} else {
		id = p.Make("comment.create", in{"resource": t.place.id, "text": m.text() + mention(to), "parent": t.id})
		w.wrote(m, t.place, t.transcript())
	}
	if t.fresh {
		t.id, t.fresh, w.threads = id, false, append(w.threads, t)
	}
	return m
}

// chat has one person mention another, who may have no right to be told.
func (w *world) chat() {
	t := w.anyThread()
	from := w.speaker(t.place)
	if from == nil || t.partner != "" {
		return
	}
	to := pick(w, those(w.people, func(p *person) bool { return p != from }))
	w.note("%s mentions %s in %s", from, to, t.place)
	m := w.say(from, t, to.ID)
	if inbox := w.read(to, call{"inbox.list", in{}}); w.holds(to, viewer, t.place) {
		w.arrived(to.name+"'s inbox", inbox.Body, m)
	}
}
