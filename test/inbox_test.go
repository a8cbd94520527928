package test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

func TestWhatMentionsWhom(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	room, assistant := ann.Room("Sale", bob.ID), ann.Through(ann.Assistant)
	told := func(m rig.Message) bool { return strings.Contains(bob.Inbox().Raw, m.ID) }
	for text, want := range map[string]bool{
		rig.Mention(bob.ID): true, "@all hello": true, "请@所有人看一下": true,
		"`" + rig.Mention(bob.ID) + "`": false, "`@all`": false, "@allen": false, "me@all.example": false,
	} {
		assert.Equal(t, want, told(ann.Post(room, text)), text)
	}
	assert.Empty(t, ann.Inbox().Array(), "nobody mentions themselves")
	assert.False(t, told(assistant.Post(room, "She wrote: @all")))

	m := ann.Post(room, "Hello")
	ann.Must("room.edit", in{"room": room, "id": m.ID, "text": "Hello " + rig.Mention(bob.ID)})
	assert.True(t, told(m))
	ann.Must("room.edit", in{"room": room, "id": m.ID, "text": "Hello again"})
	assert.False(t, told(m))
}

func TestTheInboxListsNoticesAndApprovalsTogether(t *testing.T) {
	t.Parallel()
	_, ann, bob, _ := colleagues(t)
	assistant := ann.Through(ann.Assistant)
	bob.Post(bob.Company(), "First", ann.ID)
	assistant.Call("approval.request", in{"message": "Go?"})
	bob.Post(bob.Company(), "Last", ann.ID)
	var kinds []string
	for cursor := ""; kinds == nil || cursor != ""; {
		page := ann.Must("inbox.list", in{"limit": 1, "cursor": cursor})
		kinds, cursor = append(kinds, page.Get("items.0.kind").Str), page.Get("next").Str
	}
	assert.Equal(t, []string{"mention", "approval", "mention"}, kinds)
	assert.Equal(t, "forbidden", assistant.Call("inbox.list", nil).Code())

	unread := func() int { return int(ann.Must("inbox.count", nil).Get("unread").Int()) }
	newest := in{"ids": []string{ann.Inbox().Get("0.id").Str}}
	bob.Must("inbox.read", newest)
	ann.Must("inbox.read", in{"ids": []string{}})
	assert.Equal(t, 3, unread())
	ann.Must("inbox.read", newest)
	assert.Equal(t, []string{"approval", "mention"}, rig.Strings(ann.Must("inbox.list", in{"unread": true}).Get("items.#.kind")))
	ann.Must("inbox.read", nil)
	assert.Equal(t, 1, unread(), "an approval counts until it is decided")
	ann.Decide(ann.Cards(1)[0], false)
	assert.Zero(t, unread())
}

func TestOneWhoIsMentionedBehindTheirBackHearsNothing(t *testing.T) {
	t.Parallel()
	_, ann, bob, cy := colleagues(t)
	room := ann.Room("Surprise", cy.ID)
	m := ann.Post(room, "A present", bob.ID, cy.ID)
	ann.Must("room.edit", in{"room": room, "id": m.ID, "text": "A cake"})
	assert.Zero(t, bob.Must("inbox.count", nil).Get("unread").Int())
	ann.Must("room.delete", in{"room": room, "id": m.ID})

	last := ann.Room("Last", bob.ID, cy.ID)
	heard := func(u *rig.User) (seen string) {
		stream := u.Open(http.MethodGet, "/api/events", nil, "Last-Event-ID", "0")
		defer stream.Body.Close()
		for lines := bufio.NewReader(stream.Body); !strings.Contains(seen, last); {
			line, err := lines.ReadString('\n')
			require.NoError(t, err)
			seen += line
		}
		return seen
	}
	for _, news := range []string{room, "inbox.changed"} {
		assert.Contains(t, heard(cy), news)
		assert.NotContains(t, heard(bob), news)
	}
}
