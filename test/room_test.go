package test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

// colleagues starts an organisation with no model, and three members beside its admin.
func colleagues(t *testing.T) (org *rig.Org, ann, bob, cy *rig.User) {
	t.Helper()
	org = rig.Start(t)
	return org, org.Invite("ann", "member"), org.Invite("bob", "member"), org.Invite("cy", "member")
}

func roomNames(u *rig.User) []string {
	return rig.Strings(u.Must("room.list", nil).Get("items.#.name"))
}

func TestAChannelIsForEveryoneButGuests(t *testing.T) {
	t.Parallel()
	org, ann, bob, _ := colleagues(t)
	news := ann.Make("room.create", in{"name": "News", "kind": "channel", "topic": "What is new"})
	bob.Post(news, "Hello")
	assert.Equal(t, []string{"Hello"}, org.Invite("late", "member").Texts(news))
	assert.Equal(t, "conflict", bob.Call("room.remove", in{"room": news, "member": bob.ID}).Code(), "he would still be in it")

	assert.Equal(t, "Autumn", bob.Must("room.update", in{"id": news, "topic": "Autumn"}).Get("topic").Str)
	assert.Equal(t, "forbidden", bob.Call("room.update", in{"id": news, "name": "Mine"}).Code())
	ann.Must("room.update", in{"id": news, "name": "Bulletin"})
	assert.Equal(t, []string{"Company", "Bulletin"}, roomNames(bob))

	guest := org.Invite("guest", "guest")
	assert.Empty(t, roomNames(guest))
	assert.Equal(t, "not_found", guest.Call("room.history", in{"room": news}).Code())
	ann.Must("room.invite", in{"room": news, "members": []string{guest.ID}})
	assert.Equal(t, []string{"Hello"}, guest.Texts(news))
}

func TestAGroupIsForItsMembersWhileTheyAreInIt(t *testing.T) {
	t.Parallel()
	org, ann, bob, cy := colleagues(t)
	room := ann.Room("Merger", bob.ID)
	ann.Post(room, marker, bob.ID, cy.ID)
	sees := func(u *rig.User) []bool {
		return []bool{
			u.Call("room.history", in{"room": room}).Code() == "", slices.Contains(roomNames(u), "Merger"),
			strings.Contains(u.Search(marker).Raw, room), strings.Contains(u.Search("Merger").Raw, room), strings.Contains(u.Inbox().Raw, marker),
		}
	}
	assert.NotContains(t, sees(bob), false)
	assert.NotContains(t, sees(cy), true)
	assert.NotContains(t, sees(org.Admin), true)

	invitation := in{"room": room, "members": []string{cy.ID}}
	assert.Equal(t, "forbidden", bob.Call("room.invite", invitation).Code())
	ann.Must("room.invite", invitation)
	assert.NotContains(t, sees(cy), false)
	assert.Equal(t, "forbidden", bob.Call("room.remove", in{"room": room, "member": cy.ID}).Code())
	ann.Must("room.remove", in{"room": room, "member": cy.ID})
	assert.NotContains(t, sees(cy), true)

	ann.Share(room, cy.ID, "viewer")
	assert.Equal(t, "forbidden", cy.Call("room.post", in{"room": room, "text": "Hello"}).Code())
	assert.Equal(t, "conflict", ann.Call("room.remove", in{"room": room, "member": ann.ID}).Code(), "she is its last owner")
	org.Admin.Must("user.update", in{"id": ann.ID, "active": false})
	bob.Must("room.remove", in{"room": room, "member": bob.ID}) // Nobody is trapped in a room whose owner has gone.
	assert.NotContains(t, sees(bob), true)
}

func TestADirectRoomIsClosedToAllOthersAdminsToo(t *testing.T) {
	t.Parallel()
	org, ann, bob, cy := colleagues(t)
	opened := make([]string, 4)
	var all sync.WaitGroup
	for i, pair := range [][2]*rig.User{{ann, bob}, {bob, ann}, {ann, bob}, {bob, ann}} {
		all.Go(func() { opened[i] = pair[0].Call("room.open", in{"with": []string{pair[1].ID}}).Get("data.id").Str })
	}
	all.Wait()
	room := ann.Direct(bob.ID)
	assert.Equal(t, []string{room}, slices.Compact(opened))
	assert.NotEqual(t, room, ann.Direct(bob.ID, cy.ID))
	assert.Equal(t, "ann", bob.Must("room.get", in{"id": room}).Get("name").Str)

	file := ann.File(room, "pay.txt", marker)
	posted := ann.Call("room.post", in{"room": room, "text": marker, "files": []string{file}, "mentions": []string{org.Admin.ID}})
	assert.Equal(t, []string{marker}, bob.Texts(room))
	for action, input := range map[string]in{
		"room.history": {"room": room}, "room.members": {"id": room}, "resource.get": {"id": file}, "access.list": {"resource": room},
		"access.explain": {"resource": room, "person": bob.ID}, "execution.get": {"id": posted.Get("executionId").Str},
		"access.grant": {"resource": room, "principal": org.Admin.ID, "role": "viewer"}, "room.invite": {"room": room, "members": []string{cy.ID}},
	} {
		assert.Equal(t, "not_found", org.Admin.Call(action, input).Code(), action)
	}
	assert.NotContains(t, org.Admin.Search(marker).Raw+org.Admin.Inbox().Raw+org.Admin.Must("audit.list", nil).Raw, marker)

	for action, input := range map[string]in{
		"room.invite": {"room": room, "members": []string{cy.ID}}, "room.remove": {"room": room, "member": ann.ID},
		"room.update": {"id": room, "topic": "Pay"}, "access.grant": {"resource": room, "principal": cy.ID, "role": "viewer"},
		"resource.rename": {"id": room, "title": "Pay"}, "resource.trash": {"id": room}, "resource.withdraw": {"id": room},
	} {
		assert.Contains(t, []string{"forbidden", "invalid_input"}, ann.Call(action, input).Code(), action)
	}
}

func TestAGuestKnowsOnlyThoseTheyWorkWith(t *testing.T) {
	t.Parallel()
	org, ann, bob, _ := colleagues(t)
	guest := org.Invite("guest", "guest")
	room := ann.Room("Supply", guest.ID)
	guest.Post(room, "Hello")
	guest.Post(guest.Direct(ann.ID), "In private")
	assert.Equal(t, []string{"In private"}, ann.Texts(ann.Direct(guest.ID)))

	assert.Equal(t, "not_found", guest.Call("room.open", in{"with": []string{bob.ID}}).Code())
	assert.Equal(t, "not_found", guest.Call("room.open", in{"with": []string{general}}).Code())
	assert.Equal(t, "forbidden", guest.Call("room.create", in{"name": "Mine"}).Code())
	assert.Equal(t, "forbidden", guest.Call("room.invite", in{"room": room, "members": []string{bob.ID}}).Code())
}

func TestThreadsAndUnreadCounts(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	room := ann.Room("Sale", bob.ID)
	first := ann.StartThread(room, "First")
	inside := ann.PostAfter(first, "One", bob.ID)
	ann.Must("room.post", in{"room": room, "text": "Two", "thread": inside.ID})
	ann.Post(room, "Second")
	texts := func(input in) []string { return rig.Strings(bob.Must("room.history", input).Get("items.#.text")) }
	assert.Equal(t, []string{"First", "One", "Two", "Second"}, bob.Texts(room))
	assert.Equal(t, []string{"First", "Second"}, texts(in{"room": room, "top": true}))
	assert.Equal(t, []string{"First", "One", "Two"}, texts(in{"room": room, "thread": first.ID}))
	newest := bob.Must("room.history", in{"room": room, "thread": first.ID, "limit": 2})
	assert.Equal(t, []string{"One", "Two"}, rig.Strings(newest.Get("items.#.text")))
	assert.Equal(t, []string{"First"}, texts(in{"room": room, "thread": first.ID, "cursor": newest.Get("next").Str}))

	// On the main line, in the thread, and mentions.
	unread := func(u *rig.User) [3]int64 {
		r := u.Must("room.get", in{"id": room})
		return [3]int64{r.Get("unread").Int(), u.History(room).Get("0.unreadReplies").Int(), r.Get("mentions").Int()}
	}
	assert.Equal(t, [3]int64{0, 0, 0}, unread(ann))
	assert.Equal(t, [3]int64{2, 2, 1}, unread(bob))
	bob.Must("room.read", in{"room": room})
	assert.Equal(t, [3]int64{0, 2, 1}, unread(bob))
	bob.Must("room.read", in{"room": room, "thread": first.ID})
	assert.Equal(t, [3]int64{0, 0, 0}, unread(bob))

	doomed := bob.Post(room, "Oops")
	bob.PostAfter(first, "Three")
	assert.Equal(t, [3]int64{1, 1, 0}, unread(ann))
	bob.Must("room.delete", in{"room": room, "id": doomed.ID})
	assert.Equal(t, [3]int64{0, 1, 0}, unread(ann))
	assert.Equal(t, []string{"reply"}, rig.Strings(ann.Inbox().Get("#.kind")), "she started the thread")
	assert.Equal(t, "not_found", ann.Call("room.post", in{"room": ann.Room("Other"), "text": "Stray", "thread": first.ID}).Code())
}

func TestMessagesPostedAtOnceAreEachListedOnce(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	room := ann.Room("Busy", bob.ID)
	var all sync.WaitGroup
	var sent, listed []string
	for i := range 104 {
		sent = append(sent, fmt.Sprint(i))
	}
	for some := range slices.Chunk(sent, 13) {
		all.Go(func() {
			for _, text := range some {
				assert.Empty(t, ann.Call("room.post", in{"room": room, "text": text}).Code())
			}
		})
	}
	all.Wait()
	for cursor := ""; listed == nil || cursor != ""; {
		page := bob.Must("room.history", in{"room": room, "limit": 40, "cursor": cursor})
		listed, cursor = append(listed, rig.Strings(page.Get("items.#.text"))...), page.Get("next").Str
	}
	assert.ElementsMatch(t, sent, listed)
	assert.EqualValues(t, 100, bob.Must("room.get", in{"id": room}).Get("unread").Int())
}

func TestAnEditOrADeletionReachesSearchAndTheInbox(t *testing.T) {
	t.Parallel()
	_, ann, bob, cy := colleagues(t)
	room := ann.Room("Sale", bob.ID, cy.ID)
	first := bob.StartThread(room, marker+" "+rig.Mention(cy.ID))
	message := func(text string) in { return in{"room": room, "id": first.ID, "text": text} }
	shown := func(query string) string { return cy.History(room).Raw + cy.Search(query).Raw + cy.Inbox().Raw }
	assert.Equal(t, first.ID, cy.Search(marker).Get("0.message").Str)
	assert.Equal(t, "forbidden", ann.Call("room.edit", message("Not mine")).Code(), "not even an owner")

	bob.Must("room.edit", message("华东仓的退货率偏高 "+rig.Mention(cy.ID)))
	assert.NotContains(t, shown(marker), marker)
	assert.Equal(t, 3, strings.Count(shown("退货"), "退货"))
	assert.True(t, cy.History(room).Get("0.editedAt").Exists())

	answer := cy.PostAfter(first, "Why?")
	assert.Equal(t, "forbidden", cy.Call("room.delete", in{"room": room, "id": first.ID}).Code())
	ann.Must("room.delete", in{"room": room, "id": first.ID})
	assert.NotContains(t, shown("退货"), "退货")
	assert.Empty(t, cy.Inbox().Array())
	assert.Equal(t, []string{"", "Why?"}, cy.Texts(room), "its replies stay")
	assert.Equal(t, "not_found", bob.Call("room.edit", message("Back")).Code())

	cy.Must("room.delete", in{"room": room, "id": answer.ID})
	assert.Empty(t, cy.Texts(room))
	assert.Equal(t, "not_found", cy.Call("room.message", in{"room": room, "id": first.ID}).Code())
	assert.Equal(t, "not_found", cy.Call("room.post", in{"room": room, "text": "Late", "thread": first.ID}).Code())
}

func TestBadMessagesAndRoomsAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	room := ann.Room("Sale")
	first := ann.Post(room, strings.Repeat("字", 20000))
	var agents []string
	for i := range 51 {
		agents = append(agents, ann.Make("agent.create", in{"name": fmt.Sprint("Agent ", i)}))
	}
	for _, c := range []struct {
		action string
		input  in
		cause  string
	}{
		{"room.post", in{"room": room, "text": " \n"}, "needs some text"},
		{"room.post", in{"room": room, "text": strings.Repeat("a", 20001)}, "text"},
		{"room.post", in{"room": room, "text": "a", "thread": first.ID, "startThread": true}, "not both"},
		{"room.post", in{"room": room, "text": "a", "files": slices.Repeat([]string{"fil_0"}, 21)}, "files"},
		{"room.post", in{"room": room, "text": "a", "mentions": agents[:6]}, "at most 5 agents"},
		{"room.post", in{"room": room, "text": "a", "about": bob.Space}, bob.Space},
		{"room.post", in{"room": ann.Space, "text": "a"}, "room"},
		{"room.history", in{"room": room, "cursor": "x"}, "cursor"},
		{"room.create", in{"name": " "}, "name"},
		{"room.create", in{"name": "Crowd", "members": agents}, "at most 50 agents"},
		{"room.create", in{"name": "Theirs", "members": []string{bob.Assistant}}, "there is no person, agent or group"},
		{"room.open", in{"with": []string{ann.ID}}, "at least one other"},
		{"room.open", in{"with": []string{"everyone"}}, "is a group"},
		{"room.open", in{"with": []string{bob.ID, ann.Assistant}}, "for you alone"},
		{"room.open", in{"with": agents[:9]}, "with"},
	} {
		reply := ann.Call(c.action, c.input)
		assert.Contains(t, []string{"invalid_input", "too_large", "not_found"}, reply.Code(), c.cause)
		assert.Contains(t, reply.Message(), c.cause)
	}
	require.Len(t, ann.Texts(room), 1, "a refusal leaves nothing behind")
	assert.Equal(t, []string{"Company", "Sale"}, roomNames(ann))
}
