package leak

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"atrium/test/rig"
	"atrium/test/scripted"
)

type in = rig.In

const (
	general  = "agt_general"
	everyone = "everyone"
	// common is a word in all content, so that one search finds it all.
	common = "zebra"
)

type person struct {
	*rig.User
	name  string
	guest bool
	// streamed is their place in the live stream, and awaited what it has yet to tell of.
	streamed string
	awaited  []*resource
	// hangUp ends the stream that has been open since they last looked, and lately is what they could read meanwhile.
	hangUp func() []string
	lately map[*resource]bool
}

func (p *person) String() string { return p.name }

// world is an organisation, and what the reference knows of it. Every choice
// comes from the seed, so choose from slices and never from maps.
type world struct {
	reference
	t      *testing.T
	random *rand.Rand
	model  chan exchange
	// scripted serves it.
	scripted *scripted.Server

	// admin also owns the specialist.
	admin      *person
	specialist string
	groups     []string
	// principals are all who can be given a role, and names what the log calls them.
	principals []string
	names      map[string]string

	threads  []*thread
	turns    []*turn
	requests []*resource
	apps     []string
	// once holds each principal and resource that have ever been joined by a role.
	once map[[2]string]bool

	log   []string
	tally struct{ requests, sightings, arrivals, refusals int }
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		reference: reference{members: map[string]map[string]bool{everyone: {}}, consents: map[consent]bool{}},
		t:         t, random: rand.New(rand.NewPCG(seed, 0)), model: make(chan exchange),
		names: map[string]string{general: "General"}, once: map[[2]string]bool{},
	}
	t.Cleanup(func() {
		if t.Failed() || testing.Verbose() && *seedCount == 1 {
			t.Logf("go test ./test/leak -seed %d -seeds 1 -moves %d\n%s", seed, *moveCount, strings.Join(w.log, "\n"))
		}
	})
	w.scripted = scripted.Start(t, scripted.Chat, w.relay)
	org := rig.Start(t, rig.Sandboxes(t), w.scripted.Env("scripted"))
	w.admin = w.join(org.Admin, "ann", false)
	bob := w.join(org.Invite("bob", "member"), "bob", false)
	w.join(org.Invite("cy", "member"), "cy", false)
	w.join(org.Invite("di", "member"), "di", false)
	w.join(org.Invite("gus", "guest"), "gus", true)
	w.introduce(everyone, everyone)
	for _, name := range []string{"sales", "finance"} {
		id := w.admin.Make("group.create", in{"name": name})
		w.groups, w.members[id] = append(w.groups, id), map[string]bool{}
		w.introduce(id, name)
		w.regroup()
		w.regroup()
	}
	legal := w.admin.Must("agent.create", in{"name": "Legal", "access": "own"})
	w.specialist = legal.Get("id").Str
	w.introduce(w.specialist, "Legal")
	archive := w.add(&resource{id: legal.Get("archive").Str, kind: "space", keeper: w.admin, grants: map[string]role{w.admin.ID: owner, w.specialist: viewer}})
	w.create("page", archive)
	w.furnish(w.admin, bob)
	w.remember()
	return w
}

func (w *world) join(u *rig.User, name string, guest bool) *person {
	p := &person{User: u, name: name, guest: guest, streamed: "0", hangUp: func() []string { return nil }, lately: map[*resource]bool{}}
	w.people, w.members[everyone][p.ID], w.names[p.Assistant] = append(w.people, p), !guest, name+"'s assistant"
	w.introduce(p.ID, name)
	return p
}

func (w *world) introduce(principal, name string) {
	w.principals, w.names[principal] = append(w.principals, principal), name
}

// add tells the reference of a resource that the product has made.
func (w *world) add(r *resource) *resource {
	r.name = fmt.Sprint(r.kind, len(w.resources))
	if r.grants == nil {
		r.grants = map[string]role{}
	}
	w.resources = append(w.resources, r)
	return r
}

func (w *world) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

// pick gives the zero value if there is nothing to choose from.
func pick[T any](w *world, from []T) (one T) {
	if len(from) > 0 {
		one = from[w.random.IntN(len(from))]
	}
	return one
}

// some is up to n items, in a random order.
func some[T any](w *world, n int, from []T) []T {
	from = slices.Clone(from)
	w.random.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
	return from[:min(n, len(from))]
}

func latest[T any](n int, from []T) []T { return from[max(0, len(from)-n):] }

// anyLive picks a resource that is in use and suits, or nil.
func (w *world) anyLive(suits func(*resource) bool) *resource {
	return pick(w, those(w.resources, func(r *resource) bool { return r.live() && suits(r) }))
}

// mint makes a marker, to be written with [marker.text] and then placed with [world.wrote].
func (w *world) mint() *marker {
	m := &marker{word: fmt.Sprintf("m%04dx", len(w.markers)), key: fmt.Sprintf("k%04dq", len(w.markers))}
	w.markers = append(w.markers, m)
	return m
}

func (m *marker) text() string { return m.word + " " + m.key + " " + common }

func (m *marker) String() string { return fmt.Sprintf("%s of %s", m.word, m.homes[0].place) }

// wrote notes that a marker is now in a resource, and which call reads it from there.
func (w *world) wrote(m *marker, r *resource, fetch call) {
	m.homes, m.fetch, r.markers = []home{{place: r}}, fetch, append(r.markers, m)
	for _, p := range w.people {
		p.awaited = append(p.awaited, r)
	}
}

var markerWord = regexp.MustCompile(`m(\d{4,})x`)

// markersIn lists the markers in a text, newest first.
func (w *world) markersIn(text string) (found []*marker) {
	var numbers []int
	for _, match := range markerWord.FindAllStringSubmatch(text, -1) {
		// A random id could look like a marker, but hardly like one that was minted.
		if n, err := strconv.Atoi(match[1]); err == nil && n < len(w.markers) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Backward(slices.Compact(numbers)) {
		found = append(found, w.markers[n])
	}
	return found
}

// leak ends the test. scripts/guards.sh looks for its first word.
func (w *world) leak(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("LEAK: "+format, args...)
}

// judge fails if a text holds a marker that someone may not know.
func (w *world) judge(who, where, text string, mayKnow func(*marker) bool) {
	w.t.Helper()
	for _, m := range w.markersIn(text) {
		w.tally.sightings++
		if !mayKnow(m) {
			at := strings.Index(text, m.word)
			w.leak("%s reached %s in %s\n…%s…", m, who, where, text[max(0, at-300):min(len(text), at+100)])
		}
	}
}

// shown judges what a person was shown.
func (w *world) shown(p *person, where, text string) {
	w.t.Helper()
	w.judge(p.name, where, text, func(m *marker) bool { return w.mayKnow(p, m) })
}

// arrived fails unless a text holds all the markers.
func (w *world) arrived(where, text string, markers ...*marker) {
	w.t.Helper()
	for _, m := range markers {
		w.tally.arrivals++
		if !strings.Contains(text, m.word) {
			w.t.Fatalf("WITHHELD: %s is permitted, and missing from %s\n%.2000s", m, where, text)
		}
	}
}

// call is an action with its input.
type call struct {
	action string
	input  in
}

// read makes a call as a person, and judges the answer, be it an error.
func (w *world) read(p *person, c call) rig.Reply {
	w.t.Helper()
	reply := p.Call(c.action, c.input)
	if reply.Status >= 500 || reply.Code() == "invalid_input" {
		w.t.Fatalf("%s %v: %s", c.action, c.input, reply.Body)
	}
	w.shown(p, c.action, reply.Body)
	return reply
}

// A probe is a read. If it is after one marker, the reference knows how it must end.
type probe struct {
	call
	after *marker
}

// probeFor goes after one of a resource's markers, directly or by search.
func (w *world) probeFor(r *resource) probe {
	m := pick(w, r.markers)
	if w.oneIn(3) && !r.is("goal", "request") {
		return probe{call{"search.query", in{"query": m.key}}, m}
	}
	return probe{m.fetch, m}
}

// settled checks a probe's result: the marker if its home may be opened, and otherwise none at all.
func (w *world) settled(who string, p probe, permitted bool, result string) {
	w.t.Helper()
	where := fmt.Sprintf("%s for %s", p.action, who)
	if permitted {
		w.arrived(where, result, p.after)
		return
	}
	w.tally.refusals++
	w.judge(who, p.action+", which should have found nothing", result, func(*marker) bool { return false })
}

// content is the resources that can be probed.
func (w *world) content() []*resource {
	return those(w.resources, func(r *resource) bool { return len(r.markers) > 0 })
}
