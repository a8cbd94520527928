package leak

import "slices"

func init() {
	moves = append(moves, move{4, (*world).sendRequest})
	surfaces = append(surfaces, (*world).showRequests)
	lures = append(lures, call{"a2a.list", in{}})
}

// sendRequest is the recorded widening: the specialist reads in its own right
// and by loan, and what it then says is released to the sender.
func (w *world) sendRequest() {
	sender := w.member()
	share := w.anyLive(func(r *resource) bool { return kept(r) && !r.is("room") && w.holds(sender, viewer, r) })
	if share == nil {
		return
	}
	m := w.mint()
	m.author = sender
	id := sender.Make("a2a.send", in{"agent": w.specialist, "message": m.text(), "share": []in{{"resource": share.id, "role": "viewer"}}})
	request := w.add(&resource{id: id, kind: "request", grants: map[string]role{sender.ID: viewer}, restsOn: []*resource{share}})
	m.homes, w.requests = []home{{place: request}}, append(w.requests, request)

	reads := rights(func(r *resource) bool {
		return r == request || w.role(w.specialist, r) > none || r.lentWith(share) && w.role(sender.ID, r) > none
	})
	t := &turn{
		asker: sender, place: request, lent: request.restsOn, discreet: w.oneIn(2), unrest: 5,
		opens:  func(r *resource) bool { return r.live() && reads(r) },
		vet:    func(text string) { w.judge("Legal", "a model request for "+request.name, text, reads.cover) },
		status: func() string { return sender.Must("a2a.get", in{"id": id}).Get("status").Str },
	}
	w.note("%s sends %s, sharing %s; the reply is discreet: %t", sender, request, share, t.discreet)
	w.plan(t)
	if len(share.markers) > 0 {
		t.rounds = slices.Insert(t.rounds, 0, []probe{w.probeFor(share)})
	}
	w.play(t)
	for _, said := range t.said {
		said.settle(home{place: request})
	}
	if !t.disturbed {
		w.delivered(t, "a2a.get", w.read(sender, call{"a2a.get", in{"id": id}}).Body)
		w.oversee(request, "a2a.trace")
	}
	w.look(sender)
}

func (w *world) showRequests(p *person) {
	if p != w.admin {
		w.read(p, call{"a2a.list", in{}})
	}
	for _, request := range some(w, 2, w.requests) {
		for _, action := range []string{"a2a.get", "a2a.trace"} {
			if p == w.admin {
				w.oversee(request, action)
			} else {
				w.read(p, call{action, in{"id": request.id}})
			}
		}
	}
}

// oversee reads a request as the specialist's owner, who there may also see what was sent to it.
func (w *world) oversee(request *resource, action string) {
	intact := !slices.ContainsFunc(request.restsOn, func(r *resource) bool { return r.withdrawn })
	sent := rights(func(r *resource) bool { return intact && (r == request || r.lentWith(request.restsOn...)) })
	w.judge(w.admin.name, action, w.admin.Must(action, in{"id": request.id}).Raw, func(m *marker) bool {
		return w.mayKnow(w.admin, m) || sent.cover(m)
	})
}
