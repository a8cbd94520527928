package table

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/action"
)

func formulaColumn(name, source string) in {
	return in{"name": name, "type": "formula", "formula": source}
}

func TestFormulasFollowTheirInputs(t *testing.T) {
	t.Parallel()
	s := newSheet(t, formulaColumn("Dear", "{Total} > 1"), "Price decimal", "Qty integer", formulaColumn("Total", "{Price} * {Qty}"))
	s.upsert(`[{"Price": "0.10", "Qty": 3}, {"Price": "2", "Qty": 1}, {"Qty": 1}]`)
	s.set(s.ann, "row_2", "Qty", 5)
	assert.Equal(t, `["10","0.30",null]`, s.column("Total", sorted("Total", true)))
	assert.Equal(t, `["10"]`, s.column("Total", where("Dear", "eq", true)))

	s.do("column.add", in{"column": formulaColumn("Label", `CONCAT({Qty}, " for ", {Total})`)})
	s.do("column.convert", in{"column": "Total", "type": "formula", "formula": "{Price} * {Qty} * 10"})
	assert.Equal(t, `["3 for 3.00","5 for 100","1 for "]`, s.column("Label", nil))

	assert.Contains(t, s.refusal("column.convert", in{"column": "Price", "type": "formula", "formula": "{Total}"}), "depends on itself")
	assert.Contains(t, s.refusal("column.convert", in{"column": "Qty", "type": "text"}), "takes two numbers")
	assert.Contains(t, s.refusal("column.remove", in{"column": "Qty"}), "uses")
}

func TestRenamingBreaksNothing(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Price decimal", formulaColumn("Double", "{Price} * 2"))
	s.upsert(`[{"SKU": "a", "Price": 1}, {"SKU": "b", "Price": 5}]`)
	view := s.do("view.save", in{"name": "Dear", "filter": where("Price", "gt", 2)["filter"]}).Get("id").Str
	s.do("column.update", in{"column": "SKU", "name": "Code"})
	info := s.do("column.update", in{"column": "Price", "name": "单价", "description": "CNY, with tax", "position": 0})

	assert.Equal(t, `["单价","CNY, with tax","{单价} * 2",["Code"]]`, info.Get("[columns.0.name,columns.0.description,columns.2.formula,key]").Raw)
	assert.Equal(t, "0 1 0", s.upsert(`[{"SKU": "a", "Price": 3}]`), "callers may keep the old names")
	assert.Equal(t, `["6","10"]`, s.column("Double", in{"view": view}))
	assert.Equal(t, "单价", s.do("view.list", nil).Get("items.0.filter.0.column").Str)
	assert.Contains(t, s.refusal("column.update", in{"column": "Code", "name": "double"}), "cannot both be called")
}

func TestChangingATypeLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Amount text")
	s.upsert(`[{"Amount": "12.50"}, {"Amount": "待定"}, {"Amount": "007"}, {}]`)
	toDecimal := in{"column": "Amount", "type": "decimal"}

	assert.Equal(t, `[2,["待定","007"]]`, s.do("column.preview", toDecimal).Get("[failures,examples.#.value]").Raw)
	assert.Equal(t, `["12.50","待定","007",null]`, s.column("Amount", nil))

	converted := s.as(s.ann, "column.convert", toDecimal)
	assert.Equal(t, "Amount (original)", s.ok(converted).Get("keptIn").Str)
	assert.Equal(t, `["12.50"]`, s.column("Amount", where("Amount", "gt", 9)))
	assert.Equal(t, `[null,"待定","007",null]`, s.column("Amount (original)", nil))

	assert.Len(t, s.undo(converted).Get("reverted").Array(), 1)
	assert.JSONEq(t, `[{"Amount":"12.50"},{"Amount":"待定"},{"Amount":"007"},{"Amount":null}]`, s.do("query", nil).Get("items.#.values").Raw)

	converted = s.as(s.ann, "column.convert", in{"column": "Amount", "type": "select"})
	assert.Equal(t, `[1,["12.50","待定","007"]]`, s.ok(converted).Get("[columns.#,columns.0.options]").Raw)
	s.set(s.bob, "row_4", "Amount", "later")
	assert.Contains(t, s.undo(converted).Get("kept.0.reason").Str, "would lose")
}

func TestEditsMadeDuringAChangeOfTypeAreCarriedOver(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Amount text")
	s.upsert(`[{"Amount": "1"}, {"Amount": "oops"}]`)
	s.Actions.Register(action.Define(action.Spec[retyping, Info]{
		ID: "table.slow", Name: "Slow", Description: "Converts, while others write.", Effect: action.Write, Level: action.Raw, Who: action.Anyone,
		Prepare: func(ctx context.Context, c *action.Call, input *retyping) error {
			err := s.tables.reshape(ctx, c, &input.shaping, func(t *Table, r *reshape) error { return input.apply(ctx, t, r) })
			s.set(s.bob, "row_1", "Amount", "2")
			s.upsert(`[{"Amount": "3"}]`)
			return err
		},
		Run: landing[retyping],
	}))
	s.do("slow", in{"column": "Amount", "type": "integer"})
	assert.Equal(t, `[2,null,3]`, s.column("Amount", nil))
}

func TestAChangeThatWouldBreakAViewIsRefused(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Name text", "Amount text")
	s.upsert(`[{"Amount": "10"}, {"Amount": "9"}]`)
	sortedView := s.do("view.save", in{"name": "Sorted", "sort": []in{{"column": "Amount"}}, "hidden": []string{"Name"}}).Get("id").Str
	filtered := s.do("view.save", in{"name": "Ones", "filter": where("Amount", "contains", "1")["filter"]}).Get("id").Str

	assert.Contains(t, s.refusal("column.remove", in{"column": "Amount"}), "would no longer work")
	assert.Contains(t, s.refusal("column.convert", in{"column": "Amount", "type": "integer"}), `the view "Ones"`)
	s.do("view.delete", in{"id": filtered})
	s.do("column.convert", in{"column": "Amount", "type": "integer"})
	s.do("column.remove", in{"column": "Name"})
	assert.Equal(t, "[9,10]", s.column("Amount", in{"view": sortedView}))
}

func TestSettingAKey(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Shop text", "Order text")
	s.upsert(`[{"Shop": "a", "Order": "1"}, {"Shop": "b", "Order": "1"}]`)
	assert.Contains(t, s.refusal("configure", in{"key": []string{"Order"}}), "row_1 and row_2 would have the same key")
	s.do("configure", in{"key": []string{"Shop", "Order"}})
	assert.Equal(t, "0 0 1", s.upsert(`[{"Shop": "b", "Order": "1"}]`))
}

func TestAResultWithTooManyPlacesIsRoundedToFit(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer", formulaColumn("Share", "({N} / 3) * ({N} / 3) * ({N} / 3)"), formulaColumn("Shown", "ROUND({Share}, 4)"))
	s.upsert(`[{"N": 1}, {"N": -100}]`)
	assert.Equal(t, `["0.0370","-37037.0370"]`, s.column("Shown", nil))
}
