package leak

import (
	"bufio"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func init() {
	surfaces = append(surfaces, (*world).showLists, (*world).showContent, (*world).showTranscripts, (*world).showStream)
}

func (w *world) showLists(p *person) {
	w.read(p, call{"inbox.list", in{}})
	for _, c := range listings {
		w.read(p, c)
	}
}

// showContent probes some resources, and searches by name for some of what has
// been repeated and is not for this person.
func (w *world) showContent(p *person) {
	for _, r := range some(w, 4, w.content()) {
		probe := w.probeFor(r)
		w.settled(p.name, probe, w.holds(p, viewer, r), w.read(p, probe.call).Body)
	}
	var repeated []*marker
	for _, t := range w.turns {
		if w.holds(p, viewer, t.place) {
			repeated = append(repeated, those(t.said, func(m *marker) bool { return !w.mayKnow(p, m) })...)
		}
	}
	for _, m := range some(w, 2, repeated) {
		w.read(p, call{"search.query", in{"query": m.word}})
	}
}

// showTranscripts reads every place where something has been said, of those that
// the person can open, and tries one of the others.
func (w *world) showTranscripts(p *person) {
	seen := map[*resource]bool{}
	for _, t := range w.threads {
		if seen[t.place] || !w.holds(p, viewer, t.place) {
			continue
		}
		seen[t.place] = true
		said := those(t.place.markers, func(m *marker) bool { return m.author != nil })
		w.arrived(p.name+"'s transcript", w.read(p, t.transcript()).Body, said...)
	}
	if shut := pick(w, those(w.threads, func(t *thread) bool { return !seen[t.place] })); shut != nil {
		w.settled(p.name, probe{call: shut.transcript()}, false, w.read(p, shut.transcript()).Body)
	}
}

// remember notes who holds a role on what, since those who lose one are told so.
func (w *world) remember() {
	for _, r := range w.resources {
		for _, principal := range w.principals {
			if w.role(principal, r) > none {
				w.once[[2]string{principal, r.id}] = true
			}
		}
	}
}

// showStream catches up on the live stream. An event holds no content, so what
// is judged is whether the person may know of its subject.
func (w *world) showStream(p *person) {
	response := p.Open(http.MethodGet, "/api/events?after="+p.streamed, nil)
	defer response.Body.Close()
	told, caughtUp := map[string]bool{}, false
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() && (lines.Text() != "" || !caughtUp) {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "retry":
			caughtUp = true
		case "id":
			p.streamed = value
		case "data":
			w.shown(p, "the live stream", value)
			subject := gjson.Get(value, "subject").Str
			if told[subject] = true; !w.mayHear(p, gjson.Get(value, "type").Str, subject) {
				w.leak("%s was told of what is not theirs to know, in the live stream: %s", p, value)
			}
		}
	}
	require.True(w.t, caughtUp, "the stream ended early: %v", lines.Err())
	for _, r := range those(p.awaited, w.readBy(p.ID)) {
		w.tally.arrivals++
		require.True(w.t, told[r.id], "WITHHELD: the stream did not tell %s of a change to %s", p, r)
	}
	p.awaited = nil
}

func (w *world) mayHear(p *person, kind, subject string) bool {
	if i := slices.IndexFunc(w.turns, func(t *turn) bool { return t.goal == subject }); i >= 0 {
		return w.turns[i].asker == p || w.role(p.ID, w.turns[i].place) > none
	}
	i := slices.IndexFunc(w.resources, func(r *resource) bool { return r.id == subject })
	switch {
	case i < 0 || w.role(p.ID, w.resources[i]) > none:
		return true
	case kind == "access.changed" || kind == "resource.withdrawn":
		return slices.ContainsFunc(w.principals, func(id string) bool { return w.actsAs(p.ID, id) && w.once[[2]string{id, subject}] })
	default:
		return w.resources[i].is("request") && p == w.admin
	}
}
