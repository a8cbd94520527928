package table

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
)

func TestUndoKeepsWhatOthersChangedSince(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Price integer", "Note text")
	s.upsert(`[{"SKU": "a", "Price": 1}, {"SKU": "b", "Price": 1}, {"SKU": "c", "Price": 1}]`)
	done := s.as(s.ann, "upsert", rows(`[{"SKU": "a", "Price": 2}, {"SKU": "b", "Price": 2, "Note": "ours"}, {"SKU": "c", "Price": 2}, {"SKU": "d"}, {"SKU": "e"}]`))
	s.set(s.bob, "row_1", "Note", "his")
	s.set(s.bob, "row_2", "Price", 9)
	s.set(s.bob, "row_3", "Price", 9)
	s.set(s.bob, "row_3", "Price", 2) // The same value again, but now it is his.
	s.set(s.bob, "row_5", "Price", 9)

	undone := s.undo(done)
	assert.Equal(t, `[["a",1,"his"],["b",9,null],["c",2,null],["e",9,null]]`, s.do("query", nil).Get("items.#.[values.SKU,values.Price,values.Note]").Raw)
	assert.JSONEq(t, `["row_5 (e) has been edited since it was added", "\"Price\" of row_2 (b) has been changed since", "\"Price\" of row_3 (c) has been changed since"]`,
		undone.Get("kept.#.reason").Raw)
	assert.EqualValues(t, 3, s.do("query", nil).Get("items.0.versions.Price").Int(), "an undo is a change like any other")
	assert.Empty(t, s.undo(done).Get("reverted").Array())
}

func TestUndoBringsDeletedRowsBack(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Price decimal", formulaColumn("Double", "{Price} * 2"))
	s.upsert(`[{"SKU": "a", "Price": "1.50"}, {"SKU": "b"}]`)
	s.set(s.ann, "row_1", "Price", "2.50")
	before := s.do("query", nil).Get("items.0").Raw
	done := s.as(s.ann, "delete", in{"rows": []string{"row_1", "row_2"}})
	s.ok(s.as(s.bob, "upsert", rows(`[{"SKU": "b", "Price": 7}]`)))

	assert.Contains(t, s.undo(done).Get("kept.0.reason").Str, "row_3 already has that key")
	assert.JSONEq(t, before, s.do("query", nil).Get("items.0").Raw)
	assert.EqualValues(t, 2, s.count())
}

func TestAWholeRunIsUndone(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Old text")
	s.upsert(`[{"SKU": "a", "Old": "x"}]`)
	before := s.do("query", nil).Get("items.#.values").Raw
	agent := s.ann.Through(s.Agent("Clerk", access.Limits{}))
	var executions []string
	for _, step := range []struct {
		action string
		input  in
	}{
		{"column.add", in{"column": in{"name": "Qty", "type": "integer"}}},
		{"upsert", rows(`[{"SKU": "a", "Qty": 1}, {"SKU": "b", "Qty": 1}]`)},
		{"upsert", rows(`[{"SKU": "a", "Qty": 2}, {"SKU": "b", "Qty": 2}]`)},
		{"view.save", in{"name": "By quantity", "sort": []in{{"column": "Qty"}}}},
		{"column.remove", in{"column": "Old"}},
		{"column.update", in{"column": "SKU", "name": "Code"}},
	} {
		result := s.as(agent, step.action, step.input)
		s.ok(result)
		executions = append(executions, result.ExecutionID)
	}
	for _, id := range slices.Backward(executions) {
		require.Empty(t, s.ok(s.Call(s.ann, "execution.undo", in{"id": id})).Get("kept").Array())
	}
	assert.JSONEq(t, before, s.do("query", nil).Get("items.#.values").Raw)
	assert.Empty(t, s.do("view.list", nil).Get("items").Array())
}

func TestAColumnThatOthersHaveFilledIsKept(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text")
	s.upsert(`[{"SKU": "a"}]`)
	added := s.as(s.ann, "column.add", in{"column": in{"name": "Qty", "type": "integer"}})
	s.set(s.bob, "row_1", "Qty", 1)
	assert.Len(t, s.undo(added).Get("kept").Array(), 1)
	assert.Equal(t, "[1]", s.column("Qty", nil))
}

func TestADeletedRowComesBackWithItsRemovedAndRetypedCells(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Cost decimal", "Qty text")
	s.upsert(`[{"SKU": "a", "Cost": "1.50", "Qty": "2"}, {"SKU": "b", "Cost": "3", "Qty": "待定"}]`)
	before := s.do("query", nil).Get("items").Raw
	for _, done := range slices.Backward([]action.Result{
		s.as(s.ann, "column.remove", in{"column": "Cost"}),
		s.as(s.ann, "column.convert", in{"column": "Qty", "type": "integer"}),
		s.as(s.ann, "delete", in{"rows": []string{"row_1"}}),
	}) {
		assert.Empty(t, s.undo(done).Get("kept").Array())
	}
	assert.JSONEq(t, before, s.do("query", nil).Get("items").Raw)
	assert.Equal(t, `["a"]`, s.column("SKU", where("Cost", "eq", 1.5)))
}

func TestAViewWhoseColumnHasGoneIsNotBroughtBack(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text", "State select")
	view := s.do("view.save", in{"name": "Board", "layout": "board", "groupBy": in{"column": "State"}}).Get("id").Str
	deleted := s.as(s.ann, "view.delete", in{"id": view})
	s.do("column.remove", in{"column": "State"})
	assert.Contains(t, s.undo(deleted).Get("kept.0.reason").Str, "has been removed since")
	assert.Empty(t, s.do("view.list", nil).Get("items").Array())
}
