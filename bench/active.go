package main

import (
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

func init() { register("active", activeConversations) }

// activeConversations has many conversations in mid-turn at the same moment.
func activeConversations(dir string) {
	const count, clients = 1000, 16
	var (
		marker     = regexp.MustCompile(`parcel-\d+`)
		asked      atomic.Int64
		allAreHere = make(chan struct{})
	)
	c := startChat(dir, func(request gjson.Result) object {
		if asked.Add(1) == count {
			close(allAreHere)
		}
		select {
		case <-allAreHere:
			return says(fmt.Sprint(marker.FindAllString(request.Raw, -1)))
		case <-time.After(time.Minute):
			return says("The others never came.")
		}
	})
	defer c.stop()

	threads := make([]string, count)
	var right atomic.Int64
	took := timed(func() {
		inParallel(clients, count, func(n int) { threads[n] = c.begin(fmt.Sprintf("Where is parcel-%d?", n)) })
		inParallel(clients, count, func(n int) {
			if c.reply(threads[n]) == fmt.Sprintf("[parcel-%d]", n) {
				right.Add(1)
			}
		})
	})
	fmt.Printf("| 1,000 conversations in mid-turn at once | %d answered in %s, in %d MB at most | | | all finish |\n",
		right.Load(), brief(took), c.memory(peak)/1e6)
	expect(right.Load(), count)
	expect(asked.Load(), count)
}
