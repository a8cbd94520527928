package rig

import (
	"slices"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Message is a message that has been posted.
type Message struct {
	Room, ID string
	// Thread is where agents answer it, and is empty for the main line.
	Thread string
}

// Room makes a private group with some people and agents.
func (u *User) Room(name string, members ...string) string {
	u.org.t.Helper()
	return u.Make("room.create", In{"name": name, "members": append([]string{}, members...)})
}

// Direct opens the direct room with some people and agents.
func (u *User) Direct(with ...string) string {
	u.org.t.Helper()
	return u.Make("room.open", In{"with": with})
}

// Company is the channel that set-up made.
func (u *User) Company() string {
	u.org.t.Helper()
	return u.Must("room.list", nil).Get(`items.#(name=="Company").id`).Str
}

// Post posts on a room's main line.
func (u *User) Post(room, text string, mentions ...string) Message {
	u.org.t.Helper()
	return Message{Room: room, ID: u.post(In{"room": room, "text": text}, mentions)}
}

// StartThread posts a message that agents answer in a new thread.
func (u *User) StartThread(room, text string, mentions ...string) Message {
	u.org.t.Helper()
	id := u.post(In{"room": room, "text": text, "startThread": true}, mentions)
	return Message{room, id, id}
}

// PostAfter posts where an earlier message is answered: in its thread, or on the main line.
func (u *User) PostAfter(earlier Message, text string, mentions ...string) Message {
	u.org.t.Helper()
	return Message{earlier.Room, u.post(In{"room": earlier.Room, "text": text, "thread": earlier.Thread}, mentions), earlier.Thread}
}

func (u *User) post(input In, mentions []string) string {
	u.org.t.Helper()
	if len(mentions) > 0 {
		input["mentions"] = mentions
	}
	return u.Make("room.post", input)
}

// History is a room's latest messages, those in threads too, oldest first.
func (u *User) History(room string) gjson.Result {
	u.org.t.Helper()
	return u.Must("room.history", In{"room": room, "limit": 500}).Get("items")
}

// AwaitAgent waits for the first thing that an agent says to the user after a
// message of theirs: a reply, a question, a failure or a notice.
func (u *User) AwaitAgent(m Message) (said gjson.Result) {
	u.org.t.Helper()
	u.Await("room.history", In{"room": m.Room, "limit": 500}, func(history gjson.Result) bool {
		all := history.Get("items").Array()
		for _, said = range all[1+slices.IndexFunc(all, func(item gjson.Result) bool { return item.Get("id").Str == m.ID }):] {
			if said.Get("kind").Str != "message" && said.Get("for.id").Str == u.ID && said.Get("thread").Str == m.Thread {
				return true
			}
		}
		return false
	})
	return said
}

// AwaitReply is [User.AwaitAgent] for what must be a reply.
func (u *User) AwaitReply(m Message) gjson.Result {
	u.org.t.Helper()
	said := u.AwaitAgent(m)
	require.Equal(u.org.t, "reply", said.Get("kind").Str, said.Raw)
	return said
}

// Texts is what the user can read of a room's messages, oldest first.
func (u *User) Texts(room string) []string {
	u.org.t.Helper()
	return Strings(u.History(room).Get("#.text"))
}

// Inbox is the user's notices and waiting approvals, newest first.
func (u *User) Inbox() gjson.Result {
	u.org.t.Helper()
	return u.Must("inbox.list", nil).Get("items")
}

// Search is what the user finds for a query, best first.
func (u *User) Search(query string) gjson.Result {
	u.org.t.Helper()
	return u.Must("search.query", In{"query": query}).Get("items")
}

// Mention is the Markdown that mentions a person or an agent.
func Mention(id string) string { return "[@Name](/people/" + id + ")" }
