package main

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

func init() { register("active", activeConversations) }

// activeConversations has many conversations in mid-turn at the same moment.
func activeConversations(dir string) {
	const count, clients = 1000, 16
	var (
		asked      atomic.Int64
		allAreHere = make(chan struct{})
	)
	c := startChat(dir, func(request gjson.Result) object {
		if asked.Add(1) == count {
			close(allAreHere)
		}
		select {
		case <-allAreHere:
			return says(fmt.Sprint(parcel.FindAllString(request.Raw, -1)))
		case <-time.After(patience):
			return says("The others never came.")
		}
	})
	defer c.stop()

	threads := make([]string, count)
	var right atomic.Int64
	took := timed(func() {
		inParallel(clients, count, func(n int) { threads[n] = c.begin(askAfter(n)) })
		inParallel(clients, count, func(n int) {
			if reply := c.reply(threads[n]); reply == fmt.Sprintf("[parcel-%d]", n) {
				right.Add(1)
			} else {
				log.Printf("conversation %d was answered: %s", n, reply)
			}
		})
	})
	fmt.Printf("| 1,000 conversations in mid-turn at once | %d answered in %s, in %d MB at most | | | all finish |\n",
		right.Load(), brief(took), c.memory(peak)/1e6)
	expect(right.Load(), count)
	expect(asked.Load(), count)
}

// inParallel does count pieces of work, with so many clients at once.
func inParallel(clients, count int, work func(n int)) {
	var (
		all  sync.WaitGroup
		next atomic.Int64
	)
	for range clients {
		all.Go(func() {
			for n := int(next.Add(1)) - 1; n < count; n = int(next.Add(1)) - 1 {
				work(n)
			}
		})
	}
	all.Wait()
}
