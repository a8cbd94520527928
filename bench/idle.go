package main

import (
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var idleCount = flag.Int("idle", 100_000, "how many conversations the idle benchmark adds")

func init() { register("idle", idleConversations) }

// idleConversations holds many conversations in one process, and lets them fall silent.
func idleConversations(dir string) {
	// The first fill the caches, which have fixed sizes and would fill under any work.
	const warmUp = 5000
	c := startChat(dir, func(request gjson.Result) object {
		return says(fmt.Sprintf("Heard %d.", strings.Count(request.Get("messages").Raw, "Where is parcel")))
	})
	defer c.stop()

	fresh := c.memory(resident)
	oldest := c.converse(warmUp)
	before := c.usualMemory()
	took := timed(func() { c.converse(*idleCount) })
	after := c.usualMemory()

	c.follow(oldest, "Where is parcel 0 now?")
	if reply := c.reply(oldest); reply != "Heard 2." {
		panic("the oldest conversation has lost its past: " + reply)
	}
	fmt.Printf("| Resident memory after %d more conversations, made in %s | %d MB | after %d: %d MB (at start: %d MB) | %.2f× | 1.05× |\n",
		*idleCount, brief(took), after/1e6, warmUp, before/1e6, fresh/1e6, float64(after)/float64(before))
}

// converse has count new conversations of one turn each, and returns the first.
func (c *chat) converse(count int) (first string) {
	const batch, clients = 100, 8
	for done := 0; done < count; done += batch {
		threads := make([]string, min(batch, count-done))
		inParallel(clients, len(threads), func(n int) { threads[n] = c.begin(fmt.Sprintf("Where is parcel %d?", done+n)) })
		inParallel(clients, len(threads), func(n int) { c.reply(threads[n]) })
		if done == 0 {
			first = threads[0]
		}
	}
	return first
}

// usualMemory is the median over some seconds of reads, because resident memory
// rises and falls with each garbage collection.
func (c *chat) usualMemory() int {
	sizes := make([]int, 500)
	for i := range sizes {
		c.call("room.history", object{"room": c.room})
		time.Sleep(10 * time.Millisecond)
		sizes[i] = c.memory(resident)
	}
	return median(sizes)
}
