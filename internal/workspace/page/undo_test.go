package page

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

func TestUndoGivesBackTheSameBytes(t *testing.T) {
	t.Parallel()
	o := open(t)
	const original = "A  \r\n\r\n\r\n* b"
	id := o.page(original)
	o.run("page.save", saving{ID: id, BaseVersion: 1, Markdown: "Something else"})
	o.run("page.append", in{"id": id, "markdown": "More"})
	assert.Len(t, o.undo().Reverted, 2)
	assert.Equal(t, original, o.read(id, 0).Markdown)
	assert.Empty(t, o.undo().Reverted)
}

func TestUndoKeepsWhatOthersChangedSince(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("Price 10\n\nStock 5\n\nShips Friday")
	o.run("page.save", saving{ID: id, BaseVersion: 1, Markdown: "Price 11\n\nStock 6\n\nShips Friday\n\nNote"})
	o.save(o.bob, id, 2, "Price 11\n\nStock 7\n\nShips Monday\n\nNote")
	undone := o.undo()
	assert.Equal(t, "Price 10\n\nStock 7\n\nShips Monday", o.read(id, 0).Markdown)
	assert.Len(t, undone.Reverted, 1)
	require.Len(t, undone.Kept, 1)
	assert.Contains(t, undone.Kept[0].Reason, "Stock 7")
}

func TestUndoingARunTrashesItsPagesFromTheInsideOut(t *testing.T) {
	t.Parallel()
	o := open(t)
	outer := o.run("page.create", creation{Parent: o.space, Title: "Report"})
	o.run("page.create", creation{Parent: outer, Title: "Appendix"})
	o.run("page.append", in{"id": outer, "markdown": "Text"})
	assert.Len(t, o.undo().Reverted, 3)
	assert.Equal(t, fault.NotFound, o.Refusal(o.ada, "page.get", action.ByID{ID: outer}))
}

func TestUndoKeepsANewPageThatSomeoneHasEdited(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.run("page.create", creation{Parent: o.space, Title: "Report"})
	o.run("page.append", in{"id": id, "markdown": "Draft"})
	o.save(o.bob, id, 2, "Final draft")
	undone := o.undo()
	assert.Empty(t, undone.Reverted)
	assert.Len(t, undone.Kept, 2)
	assert.Equal(t, "Final draft", o.read(id, 0).Markdown)
}
