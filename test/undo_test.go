package test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/action"
	"atrium/test/rig"
)

func TestUndoTakesBackAWholeRunAndKeepsWhatOthersDidSince(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, obeys)
	org.Server.Kernel.Actions.Register(action.Define(action.Spec[action.None, action.None]{
		ID: "mail.send", Name: "Send mail", Description: "Stands for any outside write.", Effect: action.External, Level: action.Raw, Who: action.Anyone,
		Run: func(context.Context, *action.Call, action.None) (action.None, error) { return action.None{}, nil },
	}))
	ann, bob := org.Admin, org.Invite("bob", "member")
	shop := ann.Make("space.create", in{"name": "Shop"})
	ann.Share(shop, bob.ID, "editor")
	plan := ann.Page(shop, "Plan", "First.\n\nSecond.\n\nThird.\n")
	prices := ann.Make("table.create", in{
		"parent": shop, "name": "Prices", "key": []string{"SKU"}, "columns": []in{{"name": "SKU", "type": "text"}, {"name": "Price", "type": "decimal"}},
	})
	ann.Must("table.upsert", in{"table": prices, "rows": []in{{"SKU": "a", "Price": "1.00"}, {"SKU": "b", "Price": "1.00"}}})

	goal := ann.Ask(orders(
		act("page.save", in{"id": plan, "baseVersion": 1, "markdown": "First, by the agent.\n\nSecond.\n\nThird.\n"}),
		act("resource.rename", in{"id": plan, "title": "Renamed"}),
		act("table.upsert", in{"table": prices, "rows": []in{{"SKU": "a", "Price": 2}, {"SKU": "b", "Price": 2}, {"SKU": "c", "Price": 2}}}),
		act("table.create", in{"parent": shop, "name": "Scratch", "columns": []in{{"name": "A", "type": "text"}}}),
		act("file.create", in{"parent": shop, "name": "notes.txt", "text": "Notes."}),
		act("folder.create", in{"parent": shop, "name": "Folder"}),
		act("mail.send", in{}),
	))
	ann.Decide(ann.Cards(1)[0], true)
	goal.Reach("completed")
	assert.Len(t, ann.Titles(shop), 5)

	bob.Must("page.save", in{"id": plan, "baseVersion": 2, "markdown": "First, by the agent.\n\nSecond.\n\nThird, by Bob.\n"})
	bob.Must("table.update", in{"table": prices, "row": "row_2", "values": in{"Price": "3.50"}, "versions": in{"Price": 2}})

	preview := ann.Must("run.undo", in{"id": goal.RunID, "preview": true})
	assert.Len(t, ann.Titles(shop), 5, "a preview changes nothing")
	undone := ann.Must("run.undo", in{"id": goal.RunID})
	assert.JSONEq(t, preview.Raw, undone.Raw)

	assert.ElementsMatch(t, []string{"Plan", "Prices"}, ann.Titles(shop))
	assert.Equal(t, "First.\n\nSecond.\n\nThird, by Bob.\n", ann.Must("page.get", in{"id": plan}).Get("markdown").Str)
	assert.Equal(t, []string{"1.00", "3.50"}, rig.Strings(ann.Must("table.query", in{"table": prices}).Get("items.#.values.Price")))
	assert.Equal(t, []string{`"Price" of row_2 (b) has been changed since`}, rig.Strings(undone.Get("kept.#.reason")))
	assert.Equal(t, []string{"mail.send"}, rig.Strings(undone.Get("irreversible.#.capability")))
}

func TestAGoalCannotBeShared(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	bob := org.Invite("bob", "member")
	goal := org.Admin.Ask("Anything")
	assert.Equal(t, "invalid_input", org.Admin.Call("access.grant", in{"resource": goal.ID, "principal": bob.ID, "role": "owner"}).Code())
	assert.Equal(t, "invalid_input", org.Admin.Call("resource.trash", in{"id": goal.ID}).Code())
	assert.Equal(t, "not_found", bob.Call("goal.get", in{"id": goal.ID}).Code())
}
