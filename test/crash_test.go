package test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// stall holds the first caller until its context ends, and lets the others pass.
type stall struct {
	used             atomic.Bool
	reached, resumed chan struct{}
}

func newStall() *stall { return &stall{reached: make(chan struct{}), resumed: make(chan struct{}, 10)} }

func (s *stall) hold(until <-chan struct{}) {
	if s.used.Swap(true) {
		s.resumed <- struct{}{}
		return
	}
	close(s.reached)
	<-until
}

// crash kills the server at the stall, and waits for the work to get there again.
func (s *stall) crash(t *testing.T, server *rig.Process) {
	<-s.reached
	server.Kill()
	began := time.Now()
	server.Restart()
	<-s.resumed
	t.Log("resumed after", time.Since(began).Round(time.Millisecond))
}

func TestKillDuringAModelCall(t *testing.T) {
	t.Parallel()
	// These two sign their thinking, and refuse a history in which it has changed.
	for _, vendor := range []scripted.Vendor{scripted.Anthropic, scripted.Google} {
		t.Run(string(vendor), func(t *testing.T) {
			t.Parallel()
			stall := newStall()
			model := scripted.Start(t, vendor, turns(
				func(r request) reply {
					return reply{Thinking: "Two at once.", Calls: []scripted.ToolCall{savePage(r, "One", ""), savePage(r, "Two", "")}}
				},
				func(r request) reply {
					stall.hold(r.Context.Done())
					return savesPage("Three")(r)
				},
			))
			server := rig.StartProcess(t, model.Env("scripted"))
			goal := server.Admin.Ask("Write three pages")
			stall.crash(t, server)

			goal.Reach("completed")
			assert.ElementsMatch(t, []string{"One", "Two", "Three"}, server.Admin.Titles(server.Admin.Space))
			assert.Equal(t, "Two at once.", lastRequest(model).Messages[1].Thinking)
			assert.Empty(t, model.Rejections())
		})
	}
}

func TestKillDuringAScan(t *testing.T) {
	t.Parallel()
	stall := newStall()
	website := newSite(t, func(r *http.Request) {
		if r.URL.Path == "/team" {
			stall.hold(r.Context().Done())
		}
	})
	model := scripted.Start(t, scripted.Chat, audits(website.URL))
	server := rig.StartProcess(t, model.Env("scripted"))
	ann := server.Admin
	goal := ann.Ask("Check the SEO of " + website.URL)
	stall.crash(t, server)

	goal.Reach("completed")
	assert.Equal(t, []string{"SEO 报告"}, ann.Titles(ann.Space))
	assert.Len(t, ann.Must("audit.list", in{"capability": "seo.website.scan"}).Get("items").Array(), 1)
	task := ann.Must("task.get", in{"id": goal.Steps().Get("2.taskId").Str})
	assert.Equal(t, "[2,3]", task.Get("[attempts,result.pages]").Raw)
	assert.Len(t, model.Requests(), 3)
}

func TestKillWhileAnApprovalIsPending(t *testing.T) {
	t.Parallel()
	model := scripted.Start(t, scripted.Chat, turns(func(r request) reply {
		return reply{Calls: []scripted.ToolCall{act("space.create", in{"name": "Done before"}), savePage(r, "Approved", "")}}
	}))
	server := rig.StartProcess(t, model.Env("scripted"))
	ann := server.Admin
	careful := ann.Make("agent.create", in{"name": "Careful", "policy": in{"requireApprovalFor": []string{"page.create"}}})
	goal := ann.AskWith(in{"description": "Write", "agent": careful})
	goal.Reach("waiting")
	card := ann.Cards(1)[0]

	server.Restart()
	began := time.Now()
	assert.JSONEq(t, card.Raw, ann.Cards(1)[0].Raw)
	ann.Decide(card, true)
	server.Restart() // And again, just as the approved call is being made.
	goal.Reach("completed")
	t.Log("finished after", time.Since(began).Round(time.Millisecond))

	assert.Equal(t, []string{"Approved"}, ann.Titles(ann.Space))
	assert.ElementsMatch(t, []string{"Personal", "Company", "Done before"}, ann.Titles(""))
}
