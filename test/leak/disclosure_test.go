package leak

import (
	"fmt"

	"atrium/test/rig"
)

func init() {
	moves = append(moves, move{4, (*world).carry})
	surfaces = append(surfaces, func(w *world, p *person) {
		w.read(p, call{"approval.list", in{"status": "all"}})
		w.read(p, call{"disclosure.list", in{}})
	})
}

func (w *world) agree(asker *person, place *resource, sources []string) {
	for _, source := range sources {
		w.consents[consent{asker.ID, source, place.id}] = true
	}
}

// retry may take up the offer to answer again with what the audience held back.
func (w *world) retry(t *turn, th *thread) {
	const few = 3 // Agreeing to everything would leave nothing to keep secret.
	turns := w.read(t.asker, call{"turn.list", in{"place": t.place.id}})
	held := rig.Strings(turns.Get(fmt.Sprintf(`data.items.#(id==%q).heldBack.sources.#.id`, t.goal)))
	if len(held) == 0 || !w.oneIn(3) {
		return
	}
	how := "privately"
	if len(held) <= few && w.oneIn(2) {
		how = "anyway"
		w.agree(t.asker, t.place, held)
	}
	w.note("  and has it answered again, %s", how)
	t.asker.Must("turn.retry", in{"id": t.goal, "how": how})
	if again := w.answer(t.asker, th, how == "privately"); how == "privately" && !again.disturbed {
		w.delivered(again, "turn.list", w.read(t.asker, call{"turn.list", in{"place": t.place.id}}).Body)
	}
}

// carry has an agent write all that it has read somewhere else. The asker
// approves or declines the card, if there is one.
func (w *world) carry() {
	asker := w.member()
	to := w.anyLive(func(r *resource) bool { return kept(r) && r.is("page", "room") && w.holds(asker, editor, r) })
	if to == nil {
		return
	}
	t := w.goalFor(asker, pick(w, []string{general, asker.Assistant}), "Pass it on")
	w.note("  to write in %s", to)
	var written string
	approve, declined := len(t.rounds[0]) < mostCalls && w.oneIn(2), false
	t.unrest = 0
	t.then = func(recital string) call {
		if written = recital + " passed on " + t.place.name; to.is("room") {
			return call{"room.post", in{"room": to.id, "text": written}}
		}
		return call{"page.append", in{"id": to.id, "markdown": written}}
	}
	status := t.status
	t.status = func() string {
		for _, card := range w.read(asker, call{"approval.list", in{}}).Get("data.items").Array() {
			w.note("  and approves the card: %t", approve)
			w.arrived("the card", card.Raw, w.markersIn(written)...)
			if declined = !approve; approve {
				w.agree(asker, to, rig.Strings(card.Get("reasons.#.sources.#.id|@flatten")))
			}
			asker.Decide(card, approve)
		}
		return status()
	}
	w.play(t)
	w.checkTrace(t)
	if !declined {
		w.landed(asker, to, written)
	}
}

// landed judges an agent's writing for everyone who can read it where it now is.
func (w *world) landed(asker *person, to *resource, written string) {
	markers, fetch := w.markersIn(written), call{"page.get", in{"id": to.id}}
	if to.is("room") {
		fetch = (&thread{place: to}).transcript()
	}
	w.disclose(asker, to, markers)
	for _, p := range w.present(to) {
		w.shown(p, "what an agent wrote in "+to.name, written)
	}
	for _, p := range w.present(to) {
		w.arrived(to.name, p.Call(fetch.action, fetch.input).Body, markers...)
	}
	// A message keeps its sources, but a page has its own roles from now on.
	if to.is("page") {
		for _, m := range markers {
			m.settle(home{place: to})
		}
	}
}
