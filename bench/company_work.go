package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// worker is one person at their desk.
type worker struct {
	member
	*place
	agent string
	// row is one that nobody else edits, so that no edit meets a conflict.
	row string
}

func pick[T any](from []T) T { return from[rand.IntN(len(from))] }

// errands are what people do, with how often in a hundred.
var errands = []struct {
	name  string
	share int
	do    func(w worker)
}{
	{"List the spaces", 3, func(w worker) { w.some("resource.list", object{}) }},
	{"List the rooms, with unread counts", 5, func(w worker) { w.some("room.list", object{}) }},
	{"Count the inbox", 5, func(w worker) { w.call("inbox.count", object{}) }},
	{"List approvals", 2, func(w worker) { w.call("approval.list", object{}) }},
	{"List goals", 2, func(w worker) { w.call("goal.list", object{"limit": 6}) }},
	{"Open a folder", 8, func(w worker) { w.some("resource.list", object{"parent": pick(w.folders), "limit": 5}) }},
	{"Read a page", 15, func(w worker) { w.call("page.get", object{"id": pick(w.pages)}) }},
	{"Add to a page", 5, func(w worker) { w.call("page.append", object{"id": pick(w.pages), "markdown": words(30)}) }},
	{"Open a saved view", 9, func(w worker) { w.some("table.query", w.view) }},
	{"Read a row and change a cell", 8, func(w worker) {
		seen := w.call("table.query", object{"table": w.table, "rows": []string{w.row}}).Get("items.0.versions.note").Int()
		w.call("table.update", object{"table": w.table, "row": w.row, "values": object{"note": words(4)}, "versions": object{"note": seen}})
	}},
	{"Add a row", 3, func(w worker) {
		w.call("table.upsert", object{"table": w.table, "rows": []object{orderCells(million + rand.IntN(1000*million))}})
	}},
	{"Read a room", 14, func(w worker) { w.some("room.history", object{"room": w.room, "top": true, "limit": 50}) }},
	{"Mark it as read", 4, func(w worker) { w.call("room.read", object{"room": w.room}) }},
	{"Post a message", 10, func(w worker) { w.call("room.post", object{"room": w.room, "text": words(12)}) }},
	{"Search everything", 3, func(w worker) { w.call("search.query", object{"query": words(2), "limit": 20}) }},
	{"Find by title", 1, func(w worker) { w.call("resource.list", object{"title": words(1), "limit": 20}) }},
	{"Recall from memory", 1, func(w worker) { w.call("memory.search", object{"query": words(4)}) }},
	{"A whole goal, with two calls", 2, func(w worker) {
		w.await(w.call("goal.create", object{"description": "Sum up " + pick(w.pages) + " as to " + words(4), "agent": w.agent}).Get("id").Str)
	}},
}

func (m member) some(action string, input object) {
	if !m.call(action, input).Get("items.0").Exists() {
		check(fmt.Errorf("%s found nothing for %s", action, encode(input)))
	}
}

// findPage checks both kinds of search once, since an errand's random words may rightly find nothing.
func (c *company) findPage() {
	person, id := c.people[0], c.teams[0].pages[0]
	title := person.call("resource.get", object{"id": id}).Get("title").Str
	for action, input := range map[string]object{"search.query": {"query": title}, "resource.list": {"title": title}} {
		if !strings.Contains(person.call(action, input).Raw, id) {
			check(fmt.Errorf("%s did not find %q", action, title))
		}
	}
}

// succeeds is for work whose failure is worth less than the measuring around it, and is counted.
func succeeds(work func()) (ok bool) {
	defer func() {
		if failure := recover(); failure != nil {
			log.Printf("counted as a failure: %.300v", failure)
		}
	}()
	work()
	return true
}

// shift is what a company did in some time.
type shift struct {
	times  map[string][]time.Duration
	failed map[string]int
	// heard counts the events that reached anyone.
	heard int64
	took  time.Duration
}

func (s shift) count() (all int) {
	for _, times := range s.times {
		all += len(times)
	}
	return all
}

func (s shift) rate() float64 { return float64(s.count()) / s.took.Seconds() }

func (s shift) failures() string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(s.failed)) {
		all = append(all, fmt.Sprintf("%d of “%s”", s.failed[name], name))
	}
	return cmp.Or(strings.Join(all, ", "), "none")
}

// slowest is the 99th percentile.
func slowest(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*99/100]
}

// work has everyone run errands, with random pauses of a mean length, while they
// follow the live stream. They are spread over the nodes.
func (c *company) work(length, pause time.Duration, nodes ...string) shift {
	const following = "Follow the stream"
	var deck []int
	for i, e := range errands {
		deck = append(deck, slices.Repeat([]int{i}, e.share)...)
	}
	var (
		all   sync.WaitGroup
		mu    sync.Mutex
		heard atomic.Int64
		done  = shift{times: map[string][]time.Duration{}, failed: map[string]int{}, took: length}
	)
	note := func(name string, work func()) {
		began := time.Now()
		ok := succeeds(work)
		took := time.Since(began)
		mu.Lock()
		defer mu.Unlock()
		if !ok {
			done.failed[name]++
		} else if name != following {
			done.times[name] = append(done.times[name], took)
		}
	}
	ctx, stop := context.WithTimeout(context.Background(), length)
	defer stop()
	for n, person := range c.people {
		person.server = person.as(person.token)
		person.url = nodes[n/len(c.teams)%len(nodes)] // So that each team is on every node.
		all.Go(func() {
			for wait := time.Duration(0); lasts(ctx, wait); wait = time.Second {
				note(following, func() { person.listen(ctx, func() {}, &heard) })
			}
		})
		all.Go(func() {
			for lasts(ctx, time.Duration(rand.ExpFloat64()*float64(pause))) {
				w, e := c.seat(person, n), errands[pick(deck)]
				note(e.name, func() { e.do(w) })
			}
		})
	}
	all.Wait()
	// Each message alone is news to a whole team.
	if done.heard = heard.Load(); done.heard < int64(len(done.times["Post a message"])) {
		done.failed["Hear of every message"]++
	}
	log.Printf("%d people ran %d errands on %d nodes; failures: %s", len(c.people), done.count(), len(nodes), done.failures())
	return done
}

// seat puts the nth person in their team's place or, one time in ten, in everyone's.
func (c *company) seat(person member, n int) worker {
	w := worker{person, c.teams[n%len(c.teams)], pick(c.agents), fmt.Sprint("row_", n+1)}
	if rand.IntN(10) == 0 {
		w.place = c.common
	}
	return w
}

// alone gives each errand's median time when nobody else is at work, so that none of it is queueing.
func (c *company) alone() []time.Duration {
	var each []func() time.Duration
	for _, e := range errands {
		each = append(each, func() time.Duration {
			n := rand.IntN(len(c.people))
			return timed(func() { e.do(c.seat(c.people[n], n)) })
		})
	}
	return medians(101, each...)
}

// lasts waits, and reports whether ctx has yet to end.
func lasts(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}
