package test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func toRead(page string) string { return orders(act("page.get", in{"id": page})) }

func TestSetUpMakesACompanySpaceAndAChannelWhereGeneralAnswers(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann, bob := org.Admin, org.Invite("bob", "member")
	space := bob.Must("resource.list", nil).Get(`items.#(title=="Company").id`).Str
	handbook, company := bob.Page(space, "Handbook", marker), bob.Company()
	bob.Post(company, "Good morning")
	assert.Equal(t, general, bob.AwaitReply(bob.Post(company, "@general hello")).Get("author").Str)

	thread := bob.StartThread(company, toRead(handbook), general)
	assert.Contains(t, bob.AwaitReply(thread).Get("text").Str, marker)
	ann.PostAfter(thread, "Thanks", bob.ID)
	assert.Contains(t, ann.AwaitReply(ann.PostAfter(thread, "Once more")).Get("text").Str, marker, "a thread goes on without mentions")
	assert.Len(t, model.Requests(), 4, "what people say to each other wakes no agent")
}

func TestAnAssistantHasItsPersonsRightsAndKnowsWhatIsOpen(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann, bob := org.Invite("ann", "member"), org.Invite("bob", "member")
	pay, private := ann.Page(ann.Space, marker, marker), ann.Direct(ann.Assistant)
	about := func(room, text string) string {
		id := ann.Make("room.post", in{"room": room, "text": text, "about": pay, "mentions": []string{ann.Assistant}})
		return ann.AwaitReply(rig.Message{Room: room, ID: id}).Get("text").Str
	}
	about(private, "What is this?")
	assert.Contains(t, string(lastRequest(model).Body), pay)
	assert.Contains(t, about(private, toRead(pay)), marker)
	assert.Equal(t, "Nothing.", bob.AwaitReply(bob.Post(bob.Direct(bob.Assistant), toRead(pay))).Get("text").Str)

	shared := ann.Room("Sale", bob.ID)
	assert.Equal(t, "Nothing.", about(shared, toRead(pay)), "not even the title of what is open reaches a room that may not read it")
	assert.Equal(t, "Nothing.", ann.AwaitReply(ann.Post(shared, orders(act("room.history", in{"room": private})), ann.Assistant)).Get("text").Str)

	bob.AwaitReply(bob.Post(shared, "Hello", ann.Assistant, general))
	assert.Len(t, bob.History(shared).Get(`#(author=="`+ann.Assistant+`")#`).Array(), 2, "it answers nobody else")
}

func TestWhichAgentsAnswerAGuest(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann, guest := org.Admin, org.Invite("guest", "guest")
	handbook := ann.Page(ann.Space, "Handbook", marker)
	ann.Share(handbook, "everyone", "viewer")
	own := ann.Make("agent.create", in{"name": "Own"})
	ann.Must("access.revoke", in{"resource": own, "principal": "everyone"})
	room := ann.Room("Supply", guest.ID, general, own)

	guest.Post(room, "Hello", "agt_seo")
	refusal := guest.AwaitAgent(guest.Post(room, "Hello", own))
	assert.Equal(t, []string{"notice", "Own has not been shared with guest, so it does not answer."}, []string{refusal.Get("kind").Str, refusal.Get("text").Str})
	assert.Len(t, guest.Texts(room), 3, "an agent from outside the room does not even refuse")
	for _, asker := range []*rig.User{guest, ann} {
		assert.Equal(t, "Nothing.", asker.AwaitReply(asker.Post(room, toRead(handbook), general)).Get("text").Str)
	}
	assert.Len(t, model.Requests(), 4)
}

func TestAnAttachmentReachesTheModelUntilItsMessageIsDeleted(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, func(request) reply { return reply{Text: "Noted."} })
	ann := org.Admin
	room := ann.Direct(ann.Assistant)
	file := ann.File(room, marker+".txt", "Text.")
	m := rig.Message{Room: room, ID: ann.Make("room.post", in{"room": room, "text": "See this", "files": []string{file}})}
	ann.AwaitReply(m)
	assert.Contains(t, string(lastRequest(model).Body), marker)

	ann.Must("room.delete", in{"room": room, "id": m.ID})
	ann.AwaitReply(ann.Post(room, "Next"))
	assert.NotContains(t, string(lastRequest(model).Body), marker)
	assert.NotContains(t, string(lastRequest(model).Body), "See this")
}

func TestAnAgentThatAddsMembersWaitsForAPerson(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	assistant := ann.Through(ann.Assistant)
	room := assistant.Room("Notes")
	for _, c := range []struct {
		action string
		input  in
	}{
		{"room.create", in{"name": "Open", "kind": "channel"}},
		{"room.create", in{"name": "Pair", "members": []string{bob.ID}}},
		{"access.grant", in{"resource": room, "principal": bob.ID, "role": "viewer"}},
	} {
		assert.Equal(t, http.StatusAccepted, assistant.Call(c.action, c.input).Status, c.input)
		ann.Decide(ann.Cards(1)[0], false)
	}
	waiting := assistant.Call("room.invite", in{"room": room, "members": []string{bob.ID}})
	assert.Equal(t, []string{"Company"}, roomNames(bob))
	ann.Decide(ann.Cards(1)[0], true)
	ann.Await("task.get", in{"id": waiting.Get("taskId").Str}, completedTask)
	assert.Equal(t, []string{"Company", "Notes"}, roomNames(bob))
	assert.Equal(t, "forbidden", bob.Through(bob.Assistant).Call("room.remove", in{"room": room, "member": bob.ID}).Code(), "he could not undo it")

	ann.Must("run.undo", in{"id": ann.Must("goal.list", nil).Get("items.0.runId").Str})
	assert.Equal(t, []string{"Company"}, roomNames(bob))
	assert.Equal(t, []string{"Company"}, roomNames(ann))
}

func TestUndoTakesBackWhatAnAgentDidInARoom(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	room, assistant := ann.Room("Sale", bob.ID), ann.Through(ann.Assistant)
	hers := ann.Post(room, "Hers")
	file := bob.File(room, "prices.txt", "Text.")
	his := bob.Make("room.post", in{"room": room, "text": "His", "files": []string{file}})

	assistant.Post(room, marker, bob.ID)
	answered := assistant.StartThread(room, "Any news?")
	assistant.Must("room.edit", in{"room": room, "id": hers.ID, "text": "Reworded"})
	assistant.Must("room.delete", in{"room": room, "id": his})
	assistant.Must("room.update", in{"id": room, "topic": "Autumn"})
	bob.PostAfter(answered, "None")
	assert.Equal(t, []string{ann.Assistant, ann.Assistant, ann.Assistant, bob.ID}, rig.Strings(bob.History(room).Get("#.author")))
	assert.Equal(t, "forbidden", ann.Call("room.edit", in{"room": room, "id": answered.ID, "text": "Forged"}).Code())

	undone := ann.Must("run.undo", in{"id": ann.Must("goal.list", nil).Get("items.0.runId").Str})
	assert.Len(t, undone.Get("kept").Array(), 1, undone.Raw)
	assert.Equal(t, []string{"Hers", "His", "Any news?", "None"}, bob.Texts(room))
	assert.Equal(t, ann.ID, bob.History(room).Get("0.author").Str)
	assert.Equal(t, file, bob.History(room).Get("1.files.0.id").Str)
	assert.Empty(t, bob.Must("room.get", in{"id": room}).Get("topic").Str)
	assert.NotContains(t, bob.Search(marker).Raw+bob.Inbox().Raw, marker)
}

func TestPostingToAnotherRoomAsksOnlyIfItCarriesASourceThere(t *testing.T) {
	t.Parallel()
	_, ann, bob, cy := colleagues(t)
	private, assistant := ann.Direct(cy.ID), ann.Through(ann.Assistant)
	cy.Post(private, marker)
	company := assistant.Must("room.list", in{"name": "comp"}).Get("items.0.id").Str
	assistant.Post(company, "Hello")

	assistant.Must("room.history", in{"room": private})
	waiting := assistant.Call("room.post", in{"room": company, "text": marker})
	require.Equal(t, http.StatusAccepted, waiting.Status)
	assert.Equal(t, []string{"Hello"}, bob.Texts(company))
	card := ann.Cards(1)[0]
	assert.Equal(t, private, card.Get("reasons.0.sources.0.id").Str)
	ann.Decide(card, true)
	ann.Await("task.get", in{"id": waiting.Get("taskId").Str}, completedTask)
	assert.Equal(t, []string{"Hello", marker}, bob.Texts(company))
}

func TestAllThatAnAgentSaysFollowsItsSources(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, recites)
	ann, bob := org.Admin, org.Invite("bob", "member")
	pay, plan, room := ann.Page(ann.Space, "Pay", marker), ann.Page(ann.Space, "Plan", "Text."), ann.Room("Sale", bob.ID)
	ann.Share(pay, bob.ID, "viewer")
	ann.Share(plan, bob.ID, "commenter")

	// Two replies, a post and a comment, all of which reach his inbox.
	reply := bob.AwaitReply(bob.StartThread(room, toRead(pay), general))
	bob.Must("comment.create", in{"resource": plan, "text": toRead(pay) + " " + rig.Mention(general)})
	bob.Await("comment.list", in{"resource": plan}, func(list gjson.Result) bool { return list.Get("items.0.replies.0").Exists() })
	assistant := ann.Through(ann.Assistant)
	assistant.Must("page.get", in{"id": pay})
	assistant.Post(room, marker, bob.ID)
	assistant.Must("comment.create", in{"resource": plan, "text": marker + " " + rig.Mention(bob.ID)})

	found := func() map[string]int {
		counts := map[string]int{}
		for where, shown := range map[string]string{
			"history": bob.History(room).Raw, "message": bob.Must("room.message", in{"room": room, "id": reply.Get("id").Str}).Raw,
			"comments": bob.Must("comment.list", in{"resource": plan}).Raw, "search": bob.Search(marker).Raw, "inbox": bob.Inbox().Raw,
		} {
			if n := strings.Count(shown, marker); n > 0 {
				counts[where] = n
			}
		}
		return counts
	}
	everywhere := map[string]int{"history": 2, "message": 1, "comments": 2, "search": 4, "inbox": 4}
	assert.Equal(t, everywhere, found())

	ann.Must("access.revoke", in{"resource": pay, "principal": bob.ID})
	assert.Empty(t, found())
	assert.Empty(t, bob.Search(marker).Array(), "a bare hit would confirm the word")
	assert.Len(t, ann.Search(marker).Array(), 4)
	assert.True(t, bob.Must("comment.list", in{"resource": plan}).Get("items.1.hidden").Bool())

	ann.Share(pay, bob.ID, "viewer")
	assert.Equal(t, everywhere, found())
	ann.Must("resource.withdraw", in{"id": pay})
	assert.Empty(t, found())
}

func TestAnAgentInCommentsReadsOnlyWhatThePagesReadersMay(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, recites)
	ann, bob := org.Admin, org.Invite("bob", "member")
	pay, plan := ann.Page(ann.Space, "Pay", marker), ann.Page(ann.Space, "Plan", "Text.")
	ann.Share(plan, bob.ID, "viewer")
	ann.Must("comment.create", in{"resource": plan, "text": rig.Mention(general), "askAgents": false})
	thread := ann.Make("comment.create", in{"resource": plan, "text": toRead(pay) + " " + rig.Mention(general)})
	says := func(at string) string {
		return bob.Await("comment.list", in{"resource": plan}, func(list gjson.Result) bool { return list.Get(at).Exists() }).Get(at).Str
	}
	assert.Equal(t, "Nothing.", says("items.1.replies.0.text"))
	assert.Equal(t, "Pay", ann.Must("turn.list", in{"place": plan}).Get("items.0.heldBack.sources.0.name").Str)

	ann.Share(pay, bob.ID, "viewer")
	ann.Must("comment.create", in{"resource": plan, "parent": thread, "text": toRead(pay)})
	assert.Equal(t, "I saw "+marker, says("items.1.replies.2.text"))
	assert.Len(t, model.Requests(), 4)
}
