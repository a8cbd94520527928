package leak

import (
	"bufio"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// remember notes who holds a role on what, since those who lose one are told so.
func (w *world) remember() {
	for _, r := range w.resources {
		for _, principal := range w.principals {
			if w.role(principal, r) > none {
				w.once[[2]string{principal, r.id}] = true
			}
		}
		for _, p := range w.people {
			p.lately[r] = p.lately[r] || w.role(p.ID, r) > none
		}
	}
}

// showStream judges what came live since the last look, and then catches up on the same stretch
// of the log. An event holds no content, so what is judged is whether the person may know of its subject.
func (w *world) showStream(p *person) {
	now := func(r *resource) bool { return w.role(p.ID, r) > none }
	for _, event := range p.hangUp() {
		w.heard(p, event, func(r *resource) bool { return p.lately[r] || now(r) })
	}
	clear(p.lately)
	w.remember()

	response := p.Open(http.MethodGet, "/api/events?after="+p.streamed, nil) //nolint:bodyclose // hangUp does.
	told, caughtUp := map[string]bool{}, false
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() && (lines.Text() != "" || !caughtUp) {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "retry":
			caughtUp = true
		case "id":
			p.streamed = value
		case "data":
			told[w.heard(p, value, now)] = true
		}
	}
	require.True(w.t, caughtUp, "the stream ended early: %v", lines.Err())
	for _, r := range those(p.awaited, w.readBy(p.ID)) {
		w.tally.arrivals++
		require.True(w.t, told[r.id], "WITHHELD: the stream did not tell %s of a change to %s", p, r)
	}
	p.awaited, p.hangUp = nil, listen(lines, response.Body)
}

// listen gathers the events of an open stream until it is hung up.
func listen(lines *bufio.Scanner, stream io.Closer) (hangUp func() []string) {
	var (
		reading sync.WaitGroup
		events  []string
	)
	reading.Go(func() {
		for lines.Scan() {
			if event, is := strings.CutPrefix(lines.Text(), "data: "); is && gjson.Valid(event) {
				events = append(events, event)
			}
		}
	})
	return func() []string {
		stream.Close()
		reading.Wait()
		return events
	}
}

func (w *world) heard(p *person, event string, open func(*resource) bool) (subject string) {
	w.shown(p, "the live stream", event)
	subject = gjson.Get(event, "subject").Str
	if !w.mayHear(p, gjson.Get(event, "type").Str, subject, open) {
		w.leak("%s was told of what is not theirs to know, in the live stream: %s", p, event)
	}
	return subject
}

func (w *world) mayHear(p *person, kind, subject string, open func(*resource) bool) bool {
	if i := slices.IndexFunc(w.turns, func(t *turn) bool { return t.goal == subject }); i >= 0 {
		return w.turns[i].asker == p || open(w.turns[i].place)
	}
	i := slices.IndexFunc(w.resources, func(r *resource) bool { return r.id == subject })
	switch {
	case i < 0 || open(w.resources[i]):
		return true
	case kind == "access.changed" || kind == "resource.withdrawn":
		return slices.ContainsFunc(w.principals, func(id string) bool { return w.actsAs(p.ID, id) && w.once[[2]string{id, subject}] })
	default:
		return w.resources[i].is("request") && p == w.admin
	}
}
