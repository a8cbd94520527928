package test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// week plays people who talk to agents, and counts how often they are asked to confirm.
type week struct {
	t             *testing.T
	confirmations []string
	rooms         map[string][]*rig.User
}

// ask posts in a thread, or starts one. It approves whatever the turn asks for,
// checks that all its calls worked, and returns the thread.
func (w *week) ask(from *rig.User, room, thread string, more in, calls ...scripted.ToolCall) string {
	w.t.Helper()
	post := in{"room": room, "text": orders(calls...), "thread": thread}
	if thread == "" {
		post = in{"room": room, "text": orders(calls...), "startThread": true}
	}
	maps.Copy(post, more)
	id := from.Make("room.post", post)
	if thread == "" {
		thread = id
	}
	last := from.Await("room.history", in{"room": room, "thread": thread}, func(history gjson.Result) bool {
		for _, card := range from.Must("approval.list", nil).Get("items").Array() {
			w.confirmations = append(w.confirmations, card.Get("reason").Str)
			from.Decide(card, true)
		}
		return history.Get("items.@reverse.0.byAgent").Bool()
	}).Get("items.@reverse.0")
	statuses := from.Must("run.steps", in{"id": last.Get("runId").Str}).Get(`items.#(status!="completed")#`)
	require.Empty(w.t, statuses.Array(), statuses.Raw)
	return thread
}

func TestAnOrdinaryWeekHardlyAsksAndHidesNothing(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, recites)
	boss, buyer, support := org.Admin, org.Invite("buyer", "member"), org.Invite("support", "member")
	w := &week{t: t, rooms: map[string][]*rig.User{}}
	mine := map[*rig.User]string{}
	for _, person := range []*rig.User{boss, buyer, support} {
		mine[person] = person.Make("room.open", in{"with": []string{person.Assistant}})
		w.rooms[mine[person]] = []*rig.User{person}
	}
	company := boss.Must("resource.list", nil).Get(`items.#(title=="Company").id`).Str
	channel := boss.Must("room.list", nil).Get(`items.#(kind=="channel").id`).Str
	sourcing := boss.Make("space.create", in{"name": "Sourcing"})
	boss.Share(sourcing, buyer.ID, "editor")
	team := boss.Make("room.create", in{"name": "Sourcing", "members": []string{buyer.ID, general}})
	w.rooms[channel], w.rooms[team] = []*rig.User{boss, buyer, support}, []*rig.User{boss, buyer}

	handbook, news := boss.Page(company, "Handbook", "Returns are free for 30 days."), boss.Page(company, "News", "")
	returns := boss.Make("table.create", in{"parent": company, "name": "Returns", "columns": []in{{"name": "order", "type": "text"}}, "key": []string{"order"}})
	quotes := buyer.Page(sourcing, "Quotes", "Cartons cost 0.40.")
	notes := map[*rig.User]string{}
	for person := range mine {
		notes[person] = person.Page(person.Space, "Notes", "My own thoughts.")
	}
	toGeneral := in{"mentions": []string{general}}
	read := func(page string) scripted.ToolCall { return act("page.get", in{"id": page}) }
	write := func(page string) scripted.ToolCall { return act("page.append", in{"id": page, "markdown": "More."}) }

	for day := range 5 {
		logs := func(who string) scripted.ToolCall {
			return act("table.upsert", in{"table": returns, "rows": []in{{"order": fmt.Sprint(who, day)}}})
		}
		// Everyone plans the day in private, from shared and private pages alike.
		for person, room := range mine {
			thread := w.ask(person, room, "", nil, act("search.query", in{"query": "returns thoughts"}), read(handbook), read(notes[person]))
			w.ask(person, room, thread, nil, write(notes[person]))
		}
		// Support dictates to the assistant beside the table, and asks in the channel.
		w.ask(support, mine[support], "", in{"about": returns}, act("table.query", in{"table": returns}), logs("dictated"))
		thread := w.ask(support, channel, "", toGeneral, act("search.query", in{"query": "returns"}), read(handbook))
		w.ask(buyer, channel, thread, nil, logs("channel"), write(news))
		// The sourcing team works in its own room, on its own pages.
		thread = w.ask(buyer, team, "", toGeneral, read(quotes), read(handbook))
		w.ask(boss, team, thread, nil, write(quotes))
		// And each day the buyer has the news told of the quotes, which not all may read.
		w.ask(buyer, mine[buyer], "", nil, read(quotes), write(news))
	}
	// On Friday the boss turns private notes into an announcement.
	w.ask(boss, mine[boss], "", nil, read(notes[boss]), act("room.post", in{"room": channel, "text": "A good week."}))

	t.Log(w.confirmations)
	assert.Len(t, w.confirmations, 2, "one for the quotes, and one for the notes")
	for room, people := range w.rooms {
		for _, person := range people {
			history := person.Must("room.history", in{"room": room, "limit": 500})
			assert.NotEmpty(t, history.Get("items").Array())
			assert.Empty(t, history.Get("items.#(hidden==true)#").Array())
		}
	}
}
