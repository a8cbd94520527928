package test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
)

func TestAnAttachmentComesAndGoesWithItsMessage(t *testing.T) {
	t.Parallel()
	_, ann, bob, cy := colleagues(t)
	room := ann.Room("Sale", bob.ID, cy.ID)
	file := bob.File(room, "prices.txt", marker)
	with := func(file string) in { return in{"room": room, "text": "", "files": []string{file}} }
	assert.Equal(t, "invalid_input", cy.Call("room.post", with(file)).Code(), "it is someone else's")
	assert.Equal(t, "invalid_input", bob.Call("room.post", with(bob.File(bob.Space, "own.txt", "Mine"))).Code(), "the room cannot read it")
	message := bob.Make("room.post", with(file))
	assert.Equal(t, "conflict", bob.Call("room.post", with(file)).Code())
	assert.Equal(t, []string{"prices.txt"}, rig.Strings(cy.History(room).Get("0.files.#.name")))
	assert.Contains(t, cy.Must("file.read", in{"id": file}).Raw, marker)
	assert.Equal(t, file, cy.Search("prices").Get("0.id").Str)

	bob.Must("room.delete", in{"room": room, "id": message})
	assert.Equal(t, "not_found", cy.Call("file.read", in{"id": file}).Code())
	assert.Empty(t, cy.Search("prices").Array())
	assert.NotContains(t, cy.Must("resource.trash.list", nil).Raw, "prices")
	assert.Equal(t, "forbidden", cy.Call("resource.restore", in{"id": file}).Code())
	assert.Contains(t, bob.Must("resource.trash.list", nil).Raw, "prices")
}

func TestTheTreesActionsCannotMisuseARoomOrItsFiles(t *testing.T) {
	t.Parallel()
	_, ann, bob, cy := colleagues(t)
	room := ann.Room("Sale", bob.ID)
	file, page := ann.File(room, "prices.txt", marker), ann.Page(ann.Space, "Plan", "")
	ann.Must("room.post", in{"room": room, "text": "Prices", "files": []string{file}})
	specialist := ann.Make("agent.create", in{"name": "Legal", "access": "own"})
	for _, c := range []struct {
		by     *rig.User
		action string
		input  in
		code   string
	}{
		{ann, "page.create", in{"parent": room, "title": "In", "markdown": ""}, "invalid_input"},
		{ann, "folder.create", in{"parent": room, "name": "In"}, "invalid_input"},
		{ann, "table.create", in{"parent": room, "name": "In", "columns": []in{{"name": "A", "type": "text"}}}, "invalid_input"},
		{ann, "resource.move", in{"id": page, "parent": room}, "invalid_input"},
		{ann, "resource.move", in{"id": room, "parent": ann.Space}, "invalid_input"},
		{ann, "resource.move", in{"id": file, "parent": ann.Space}, "invalid_input"},
		{ann, "access.grant", in{"resource": file, "principal": cy.ID, "role": "viewer"}, "invalid_input"},
		{ann, "access.grant", in{"resource": room, "principal": specialist, "role": "viewer"}, "invalid_input"},
		{ann, "access.inherit", in{"resource": file, "inherit": false}, "invalid_input"},
		{ann, "comment.create", in{"resource": room, "text": "In"}, "invalid_input"},
		{bob, "resource.rename", in{"id": room, "title": "Mine"}, "forbidden"},
		{bob, "resource.trash", in{"id": room}, "forbidden"},
		{bob, "resource.rename", in{"id": file, "title": "mine.txt"}, "forbidden"},
		{bob, "resource.trash", in{"id": file}, "forbidden"},
		{bob, "file.replace", in{"id": file, "baseVersion": 1, "upload": bob.SendFile("prices.txt", "Forged")}, "forbidden"},
	} {
		reply := c.by.Call(c.action, c.input)
		assert.Equal(t, c.code, reply.Code(), "%s %v: %s", c.action, c.input, reply.Body)
	}
	assert.NotContains(t, bob.Must("resource.list", nil).Raw, room, "a room is not a space")

	ann.Must("resource.trash", in{"id": room})
	assert.Equal(t, []string{"Company"}, roomNames(bob))
	assert.Empty(t, bob.Search("prices").Array())
	assert.Equal(t, "not_found", bob.Call("room.post", in{"room": room, "text": "Hello"}).Code())
	assert.Equal(t, "conflict", ann.Call("resource.restore", in{"id": file}).Code())
	ann.Must("resource.restore", in{"id": room})
	assert.Equal(t, file, bob.History(room).Get("0.files.0.id").Str)
}
