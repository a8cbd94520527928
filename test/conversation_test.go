package test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

const general = "agt_general"

// recites follows orders, and then says whether it has been shown the marker.
func recites(r request) reply {
	if next := ordered(r); len(next) > 0 {
		return reply{Calls: next}
	}
	if strings.Contains(string(r.Body), marker) {
		return reply{Text: "I saw " + marker}
	}
	return reply{Text: "Nothing."}
}

// chat is a room's main line, in which people talk to one agent.
type chat struct {
	t           *testing.T
	room, agent string
}

func newChat(t *testing.T, owner *rig.User, members ...string) chat {
	return chat{t, owner.Make("room.create", in{"name": "Sale", "members": append(members, general)}), general}
}

func (c chat) post(from *rig.User, text string) string {
	c.t.Helper()
	return from.Make("room.post", in{"room": c.room, "text": text, "mentions": []string{c.agent}})
}

const fromAgents = `items.#(byAgent==true)#`

// said waits until agents have said that many things, and returns them.
func (c chat) said(reader *rig.User, count int) []gjson.Result {
	c.t.Helper()
	return reader.Await("room.history", in{"room": c.room, "limit": 500}, func(history gjson.Result) bool {
		return len(history.Get(fromAgents).Array()) >= count
	}).Get(fromAgents).Array()
}

// ask posts, and returns the next thing that an agent says.
func (c chat) ask(from *rig.User, text string) gjson.Result {
	c.t.Helper()
	before := len(c.said(from, 0))
	c.post(from, text)
	return c.said(from, before+1)[before]
}

func (c chat) turn(reader *rig.User, having string) gjson.Result {
	c.t.Helper()
	return reader.Await("turn.list", in{"place": c.room}, func(list gjson.Result) bool { return list.Get("items.#(" + having + ")").Exists() }).
		Get("items.#(" + having + ")")
}

// gate holds the first model request that gets to it.
type gate struct {
	once            sync.Once
	reached, opened chan struct{}
}

func newGate() *gate { return &gate{reached: make(chan struct{}), opened: make(chan struct{})} }

func (g *gate) before(script scripted.Script, when func(request) bool) scripted.Script {
	return func(r request) reply {
		if when(r) {
			g.once.Do(func() {
				close(g.reached)
				select {
				case <-g.opened:
				case <-r.Context.Done():
				}
			})
		}
		return script(r)
	}
}

func always(request) bool { return true }

func TestEachRequestStartsWithTheOneBefore(t *testing.T) {
	onEveryVendor(t, func() scripted.Script { return recites }, func(t *testing.T, ann *rig.User, model *scripted.Server) {
		c := newChat(t, ann)
		for i := range 5 {
			ann.Must("room.post", in{"room": c.room, "text": fmt.Sprint("An aside ", i)})
			c.ask(ann, orders(act("user.me", nil)))
		}
		all := model.Requests()
		require.Len(t, all, 10)
		for i, next := range all[1:] {
			assert.Equal(t, all[i].System, next.System)
			assert.Equal(t, all[i].Tools, next.Tools)
			assert.Equal(t, all[i].Messages, next.Messages[:len(all[i].Messages)])
		}
	})
}

func TestANewThreadStartsWithNothing(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann := org.Admin
	c := newChat(t, ann)
	assert.Contains(t, c.ask(ann, orders(act("page.get", in{"id": ann.Page(ann.Space, "Pay", marker)}))).Get("text").Str, marker)
	assert.Contains(t, c.ask(ann, "And again?").Get("text").Str, marker)

	ann.Must("room.post", in{"room": c.room, "text": "Hello", "mentions": []string{general}, "startThread": true})
	assert.Equal(t, "Nothing.", c.said(ann, 3)[2].Get("text").Str)
	assert.Len(t, lastRequest(model).Messages, 1)
}

func TestAMessageSentMidRunSteersIt(t *testing.T) {
	t.Parallel()
	g := newGate()
	org, model := withModel(t, g.before(recites, always))
	ann := org.Admin
	c := newChat(t, ann)
	c.post(ann, orders(act("user.me", nil)))
	<-g.reached
	for _, text := range []string{"First, " + marker, "Second", "Third"} {
		c.post(ann, text)
	}
	close(g.opened)

	assert.Equal(t, "I saw "+marker, c.said(ann, 1)[0].Get("text").Str)
	require.Len(t, model.Requests(), 2, "they joined the turn that was going")
	assert.Regexp(t, `(?s)First.*Second.*Third`, string(lastRequest(model).Body))
}

func TestAnInternInAManagersRunningThreadGetsNothingOfTheManagers(t *testing.T) {
	t.Parallel()
	g := newGate()
	org, model := withModel(t, g.before(recites, func(r request) bool { return strings.Contains(string(r.Body), marker) }))
	manager, intern := org.Admin, org.Invite("intern", "member")
	pay := manager.Page(manager.Space, "Pay", marker)
	plan := manager.Page(manager.Space, "Plan", "As it was.")
	manager.Share(plan, intern.ID, "viewer")
	c := newChat(t, manager)
	c.post(manager, orders(act("page.get", in{"id": pay}), act("user.me", nil)))
	<-g.reached

	manager.Share(c.room, intern.ID, "commenter")
	c.post(intern, orders(
		act("page.get", in{"id": pay}),
		act("page.append", in{"id": plan, "markdown": "The intern's."}),
		scripted.Call("search", in{"query": "SEO audit", "types": []string{"skill"}})))
	close(g.opened)

	said := c.said(manager, 2)
	assert.Equal(t, []string{intern.ID, manager.ID}, []string{said[0].Get("for.id").Str, said[1].Get("for.id").Str}, "the intern is answered mid-run")
	assert.Equal(t, "As it was.", strings.TrimSpace(manager.Must("page.get", in{"id": plan}).Get("markdown").Str))
	var interns []request
	for _, r := range model.Requests() {
		if strings.Contains(string(r.Body), "The intern's.") {
			interns = append(interns, r)
			assert.NotContains(t, string(r.Body), marker)
		}
	}
	require.Len(t, interns, 4, "the intern's words reach no request of the manager's")
	assert.Contains(t, interns[3].Last().Results[0].Text, "seo.", "the agent keeps its skills")
	assert.NotContains(t, intern.Must("room.history", in{"room": c.room}).Raw, marker)
}

func TestALateJoinerSeesPlaceholders(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, recites)
	ann, bob := org.Admin, org.Invite("bob", "member")
	pay := ann.Page(ann.Space, "Pay", marker)
	c := newChat(t, ann)
	c.ask(ann, "Hello")
	c.ask(ann, orders(act("page.get", in{"id": pay})))
	ann.Must("room.invite", in{"room": c.room, "members": []string{bob.ID}})

	said := c.said(bob, 2)
	assert.Equal(t, "Nothing.", said[0].Get("text").Str)
	assert.True(t, said[1].Get("hidden").Bool())
	assert.NotContains(t, said[1].Raw, marker)
	assert.Equal(t, "Nothing.", c.ask(ann, "What did you read?").Get("text").Str, "history is filtered for the audience too")
	assert.Equal(t, "Pay", c.turn(ann, "heldBack").Get("heldBack.sources.0.name").Str)

	ann.Share(pay, bob.ID, "viewer")
	assert.Contains(t, c.said(bob, 2)[1].Get("text").Str, marker)
}

func TestOnlyTheAskerLearnsWhatTheRoomHeldBack(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, func(r request) reply {
		if text, turn := newestGoal(r); turn == 0 {
			_, id, _ := strings.Cut(text, "pag_")
			return reply{Calls: []scripted.ToolCall{act("page.get", in{"id": "pag_" + id})}}
		}
		return recites(r)
	})
	ann, bob := org.Admin, org.Invite("bob", "member")
	pay := ann.Page(ann.Space, "Pay", marker)
	c := newChat(t, ann, bob.ID)
	bobSees := func() string {
		return bob.Must("room.history", in{"room": c.room}).Raw + bob.Must("turn.list", in{"place": c.room}).Raw
	}

	assert.Equal(t, "Nothing.", c.ask(ann, "Read "+pay).Get("text").Str)
	held := c.turn(ann, "heldBack")
	assert.Equal(t, []string{"Pay", "bob"}, []string{held.Get("heldBack.sources.0.name").Str, held.Get("heldBack.readers.0.name").Str})
	assert.Empty(t, bob.Must("turn.list", in{"place": c.room}).Get("items").Array())
	assert.Equal(t, "not_found", bob.Call("turn.retry", in{"id": held.Get("id").Str, "how": "anyway"}).Code())

	ann.Must("turn.retry", in{"id": held.Get("id").Str, "how": "privately"})
	assert.True(t, c.turn(ann, `text%"*`+marker+`"`).Get("private").Bool())
	assert.Equal(t, "Nothing.", c.ask(bob, "Read "+pay).Get("text").Str)
	assert.NotContains(t, bobSees(), marker)
	assert.NotContains(t, bobSees(), "Pay")

	ann.Must("turn.retry", in{"id": held.Get("id").Str, "how": "anyway"})
	assert.Contains(t, c.said(bob, 3)[2].Get("text").Str, marker)
	assert.Len(t, ann.Must("disclosure.list", nil).Get("items").Array(), 1)
	assert.Equal(t, "not_found", bob.Call("page.get", in{"id": pay}).Code())
	assert.Contains(t, c.ask(bob, "Say that again, pag_0").Get("text").Str, marker, "what was posted is part of the thread")

	ann.Must("resource.withdraw", in{"id": pay})
	assert.NotContains(t, bobSees(), marker)
}

func TestOnlyTheAskerAnswersAQuestionOrDecidesACard(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann, bob := org.Admin, org.Invite("bob", "member")
	c := newChat(t, ann, bob.ID)
	question := c.ask(ann, orders(scripted.Call("ask", in{"question": "Which shop?", "options": []string{"East"}}), act("approval.request", in{"message": "Go?"})))
	assert.Equal(t, []string{"question", "East"}, []string{question.Get("kind").Str, question.Get("options.0").Str})

	assert.Equal(t, "Nothing.", c.ask(bob, "West").Get("text").Str, "a waiting turn blocks nobody")
	c.post(ann, "East")
	card := c.turn(ann, "approvals").Get("approvals.0").Str
	assert.Equal(t, "The asker answered: East", lastRequest(model).Last().Results[0].Text)
	assert.False(t, c.turn(bob, `waitingFor=="approval"`).Get("approvals").Exists())
	assert.Equal(t, "not_found", bob.Call("approval.decide", in{"id": card, "approve": true}).Code())

	ann.Must("approval.decide", in{"id": card, "approve": true})
	assert.Equal(t, "reply", c.said(bob, 3)[2].Get("kind").Str)
}

func TestStoppingATurnLeavesTheConversationWhole(t *testing.T) {
	onEveryVendor(t, func() scripted.Script { return recites }, func(t *testing.T, ann *rig.User, _ *scripted.Server) {
		c := newChat(t, ann)
		c.post(ann, orders(act("approval.request", in{"message": "Go?"})))
		ann.Must("goal.cancel", in{"id": c.turn(ann, "approvals").Get("id").Str})
		assert.Equal(t, "stopped", c.said(ann, 1)[0].Get("kind").Str)
		assert.Equal(t, "reply", c.ask(ann, "Hello").Get("kind").Str)
		ann.Cards(0)
	})
}

func TestLeavingTheRoomEndsATurn(t *testing.T) {
	t.Parallel()
	g := newGate()
	org, model := withModel(t, g.before(recites, always))
	ann, bob := org.Admin, org.Invite("bob", "member")
	c := newChat(t, ann, bob.ID)
	c.post(bob, orders(act("user.me", nil)))
	<-g.reached
	turn := c.turn(bob, "id")
	ann.Must("access.revoke", in{"resource": c.room, "principal": bob.ID})
	close(g.opened)

	bob.Await("goal.get", in{"id": turn.Get("id").Str}, func(goal gjson.Result) bool { return goal.Get("status").Str == "failed" })
	assert.Len(t, model.Requests(), 1)
	assert.Empty(t, c.said(ann, 0))
}

func TestATurnThatWaitsForSomeoneWhoIsGoneIsNotShown(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, recites)
	ann, bob, cy := org.Admin, org.Invite("bob", "member"), org.Invite("cy", "member")
	c := newChat(t, ann, bob.ID, cy.ID)
	for _, asker := range []*rig.User{bob, cy} {
		c.post(asker, orders(wonders("Which shop?")))
	}
	waiting := func(list gjson.Result) bool { return len(list.Get(`items.#(status=="waiting")#`).Array()) == 2 }
	ann.Await("turn.list", in{"place": c.room}, waiting)
	ann.Must("room.remove", in{"room": c.room, "member": bob.ID})
	ann.Must("user.update", in{"id": cy.ID, "active": false})
	assert.Empty(t, ann.Must("turn.list", in{"place": c.room}).Get("items").Array())
}

func TestAgentsThatCallOnEachOtherAreStopped(t *testing.T) {
	t.Parallel()
	var everyAgent sync.Map
	org, model := withModel(t, func(request) reply {
		text := "Over to"
		everyAgent.Range(func(id, _ any) bool {
			text += fmt.Sprintf(" [@Agent](/people/%s)", id)
			return true
		})
		return reply{Text: text}
	})
	ann := org.Admin
	var agents []string
	for i := range 5 {
		agents = append(agents, ann.Make("agent.create", in{"name": fmt.Sprint("Agent ", i)}))
		everyAgent.Store(agents[i], true)
	}
	c := chat{t, ann.Make("room.create", in{"name": "Busy", "members": agents}), agents[0]}
	ann.Must("room.post", in{"room": c.room, "text": "@all good morning"})
	c.post(ann, "Begin")

	// One reply wakes four agents, each of those one more, and each of those a last.
	const replies, notices = 1 + 4 + 4 + 4, 4 + 4 + 4
	kinds := map[string]int{}
	history := ann.Await("room.history", in{"room": c.room}, func(h gjson.Result) bool { return h.Get("items.#").Int() >= 2+replies+notices })
	for _, kind := range rig.Strings(history.Get("items.#.kind")) {
		kinds[kind]++
	}
	assert.Equal(t, map[string]int{"message": 2, "reply": replies, "notice": notices}, kinds)
	assert.Len(t, model.Requests(), replies)
	assert.Empty(t, ann.Must("turn.list", in{"place": c.room}).Get("items").Array())
}

func TestEditsAndDeletionsReachTheModelsHistory(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, func(request) reply { return reply{Text: "Noted."} })
	ann := org.Admin
	c := newChat(t, ann)
	aside := ann.Make("room.post", in{"room": c.room, "text": "Aside " + marker})
	wrong := c.post(ann, "Wrong "+marker)
	c.said(ann, 1)
	ann.Must("room.delete", in{"room": c.room, "id": aside})
	ann.Must("room.edit", in{"room": c.room, "id": wrong, "text": "Put right"})

	c.ask(ann, "Next")
	assert.Contains(t, string(lastRequest(model).Body), "Put right")
	assert.NotContains(t, string(lastRequest(model).Body), marker)
}

func TestALongHistoryIsSummarisedAndTheSummaryKeepsItsSources(t *testing.T) {
	script := func() scripted.Script {
		return func(r request) reply {
			if len(r.Tools) == 0 {
				return reply{Text: "In short: " + recites(request{Body: r.Body}).Text}
			}
			if r.Turn() > 6 {
				return reply{ContextFull: true}
			}
			return recites(r)
		}
	}
	// Each vendor's stand-in refuses a call that has been parted from its result.
	onEveryVendor(t, script, func(t *testing.T, ann *rig.User, model *scripted.Server) {
		pay := ann.Page(ann.Space, "Pay", marker)
		c := newChat(t, ann)
		c.ask(ann, orders(act("page.get", in{"id": pay})))
		for range 6 {
			assert.Equal(t, "I saw "+marker, c.ask(ann, orders(act("user.me", nil))).Get("text").Str)
		}
		last := lastRequest(model)
		assert.Contains(t, last.Messages[0].Text, "In short: I saw "+marker)
		assert.NotContains(t, string(last.Body), pay)

		ann.Must("resource.withdraw", in{"id": pay})
		assert.Equal(t, "Nothing.", c.ask(ann, "And now?").Get("text").Str)
	})
}

func TestAConversationSurvivesAKillAndARedelivery(t *testing.T) {
	t.Parallel()
	stall := newStall()
	model := scripted.Start(t, scripted.Chat, func(r request) reply {
		stall.hold(r.Context.Done())
		return reply{Text: "Here."}
	})
	server := rig.StartProcess(t, model.Env("scripted"))
	ann := server.Admin
	c := newChat(t, ann)
	deliver := func() {
		posted := ann.Call("room.post", in{"room": c.room, "text": "Hello", "mentions": []string{general}}, "Idempotency-Key", "event-1")
		require.Equal(t, http.StatusOK, posted.Status, posted.Body)
	}
	deliver()
	stall.crash(t, server)
	c.said(ann, 1)
	deliver()

	c.ask(ann, "Still there?")
	texts := rig.Strings(ann.Must("room.history", in{"room": c.room}).Get("items.#.text"))
	assert.Equal(t, []string{"Hello", "Here.", "Still there?", "Here."}, texts)
}

func TestAFailureIsSaidAndReachesTheInbox(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	failure := newChat(t, ann).ask(ann, "Hello")
	assert.Equal(t, "failure", failure.Get("kind").Str)
	assert.Contains(t, failure.Get("text").Str, "model")
	assert.Equal(t, []string{"failure"}, rig.Strings(ann.Must("inbox.list", nil).Get("items.#.kind")))
}

func TestADeclinedWriteCanBeRedoneWithoutTheSource(t *testing.T) {
	t.Parallel()
	var pay, notice string
	org, _ := withModel(t, func(r request) reply {
		switch r.Turn() {
		case 0:
			return reply{Calls: []scripted.ToolCall{act("page.get", in{"id": pay})}}
		case 1:
			return reply{Calls: []scripted.ToolCall{act("page.append", in{"id": notice, "markdown": recites(r).Text})}}
		}
		if results := r.Last().Results; r.Turn() == 2 && strings.Contains(results[0].Text, "goal.redo") {
			return reply{Calls: []scripted.ToolCall{act("goal.redo", in{"destination": notice})}}
		}
		return reply{Text: "Done."}
	})
	ann := org.Admin
	pay, notice = ann.Page(ann.Space, "Pay", marker), ann.Page(ann.Space, "Notice", "")
	ann.Share(notice, org.Invite("bob", "member").ID, "viewer")
	ann.Ask("Write the notice")
	ann.Decide(ann.Cards(1)[0], false)

	written := ann.Await("page.get", in{"id": notice}, func(page gjson.Result) bool { return page.Get("markdown").Str != "" })
	assert.Equal(t, "Nothing.", strings.TrimSpace(written.Get("markdown").Str))
	assert.False(t, slices.Contains(rig.Strings(ann.Must("approval.list", in{"status": "all"}).Get("items.#.status")), "pending"))
}
