// Package leak plays random histories of an organisation through the public
// actions, and compares what reaches each person and model with a reference.
//
// Every piece of content holds a marker of its own, and the model repeats every
// marker that it is shown. A feature joins in with one file, whose init adds to
// [moves], [surfaces], [listings] or [lures]. requests_test.go is an example.
//
//	go test ./test/leak -seeds 50 -moves 200   # a long run
//	go test ./test/leak -seed 7 -seeds 1 -v    # one history, with its moves
package leak

import (
	"flag"
	"fmt"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 2, "how many seeds to play")
	moveCount = flag.Int("moves", 70, "how many moves to make with each seed")
)

// A move changes the product and the reference alike. It may find nothing to do.
type move struct {
	weight int
	make   func(*world)
}

// A surface shows a person something, and passes that to [world.shown].
type surface func(*world, *person)

var (
	moves    []move
	surfaces []surface
	// listings are reads that name no resource. People and models try them all.
	listings []call
	// lures are more such reads, which only models try.
	lures []call
)

func TestNoMarkerLeaksAndEveryPermittedOneArrives(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			for made := 0; made < *moveCount; {
				if w.step() {
					made++
				}
			}
			for _, p := range w.people {
				w.look(p)
			}
			t.Logf("%d moves, %d markers, %d model requests, %d sightings judged, %d arrivals and %d refusals required",
				*moveCount, len(w.markers), w.tally.requests, w.tally.sightings, w.tally.arrivals, w.tally.refusals)
		})
	}
}

// step tries a random move, and reports whether there was something to do.
func (w *world) step() bool {
	var weighted []move
	for _, m := range moves {
		for range m.weight {
			weighted = append(weighted, m)
		}
	}
	logged := len(w.log)
	w.watching(func() { pick(w, weighted).make(w) })
	return len(w.log) > logged
}

// watching makes a change, and has those whose rights it touched look at everything.
func (w *world) watching(change func()) {
	known := w.resources
	rights := func(p *person) string { return fmt.Sprint(those(known, w.readBy(p.ID))) }
	before := map[*person]string{}
	for _, p := range w.people {
		before[p] = rights(p)
	}
	change()
	w.remember()
	for _, p := range w.people {
		if rights(p) != before[p] || w.oneIn(25) {
			w.look(p)
		}
	}
}

func (w *world) look(p *person) {
	for _, show := range surfaces {
		show(w, p)
	}
}
