package trigger

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

var shipped = in{"filter": []in{{"column": "Status", "op": "eq", "value": "shipped"}}}

func TestWritingAnEqualValueFiresNothing(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	s.upsert(orders, in{"No": 1, "Amount": "12"})
	id := s.signed(watching(orders, nil), code("return `${input.before.Amount} to ${input.values.Amount}: ${input.changed}`"))
	events := s.count("events WHERE type = 'table.changed'")
	s.upsert(orders, in{"No": 1, "Amount": "12.00"})
	assert.Equal(t, events, s.count("events WHERE type = 'table.changed'"))
	s.upsert(orders, in{"No": 1, "Amount": "13"})
	assert.Equal(t, []string{"12 to 13: Amount"}, s.outputs(id, 1))
}

func TestFiftyPastedRowsAllFireInOrderAfterTheCommit(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	var fresh, pasted []in
	var want []string
	for n := range 50 {
		fresh, pasted, want = append(fresh, in{"No": n}), append(pasted, in{"No": n, "Status": "shipped"}), append(want, fmt.Sprint(n, " of 50"))
	}
	s.upsert(orders, fresh...)
	id := s.signed(watching(orders, shipped), code(`
		const all = await call("table.aggregate", {table: input.table, filter: [{column: "Status", op: "eq", value: "shipped"}]});
		return input.values.No + " of " + all.items[0].count`), in{"uses": []in{use("table.aggregate", orders)}})
	refused := s.Refusal(s.ann, "table.upsert", in{"table": orders, "rows": []in{{"No": 99, "Status": "shipped"}, {"No": "x"}}})
	assert.Equal(t, fault.InvalidInput, refused, "a paste that fails fires nothing")
	s.upsert(orders, pasted...)
	assert.Equal(t, want, s.outputs(id, 50))
}

func TestAConditionFiresWhenItBecomesTrueEvenIfThatPassedUnseen(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	id := s.signed(watching(orders, shipped), code("return `${input.values.No} ${input.change} ${input.values.Note}`"))
	notes := s.signed(watching(orders, in{"on": []string{"updated", "deleted"}, "columns": []string{"Note"}}), code("return `${input.change} ${input.values.Note}`"))
	s.stop()
	for _, row := range []in{{"Status": "new", "Note": "a"}, {"Status": "shipped"}, {"Note": "b"}, {"Status": "returned"}, {"Status": "shipped"}} {
		row["No"] = 1
		s.upsert(orders, row)
	}
	s.do("table.delete", in{"table": orders, "rows": []string{"row_1"}})
	s.upsert(orders, in{"No": 2, "Status": "shipped", "Note": "c"})
	s = s.node()
	assert.Equal(t, []string{"1 updated a", "1 updated b", "2 created c"}, s.outputs(id, 3))
	assert.Equal(t, []string{"updated b", "deleted b"}, s.outputs(notes, 2))
}

func TestAFilterReadsOnThroughABigImport(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	id := s.signed(watching(orders, in{"filter": []in{{"column": "Amount", "op": "gte", "value": "98.5"}, {"column": "Amount", "op": "lt", "value": 101}}}), code("return input.values.No"))
	var rows []in
	for n := range 350 {
		rows = append(rows, in{"No": n, "Amount": n % 200})
	}
	s.upsert(orders, rows...)
	assert.Equal(t, []string{"99", "100", "299", "300"}, s.outputs(id, 4))
}

func TestOneAutomationMayStartAnotherButALoopIsStoppedVisibly(t *testing.T) {
	s := newShop(t)
	left, right := s.orders(), s.orders()
	relay := func(from, to string) string {
		return s.signed(watching(from, nil), code(`await call("table.upsert", {table: "`+to+`", rows: [{No: input.values.No + 1}]})`), in{"uses": []in{use("table.upsert", to)}})
	}
	a, b := relay(left, right), relay(right, left)
	s.upsert(left, in{"No": 1})
	assert.Contains(t, s.history(a, "completed", "stopped")[1].Get("error.message").Str, "a loop was stopped")
	s.history(b, "completed")
	require.Len(t, s.failures(), 1)
	assert.Contains(t, s.failures()[0].Str, "loop")

	s.upsert(left, in{"No": 10})
	s.history(b, "completed", "completed")
}

func TestStampingItsOwnRowDisturbsNobody(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	id := s.signed(watching(orders, nil), code(`await call("table.update", {table: input.table, row: input.row, values: {Note: "seen"}, versions: input.versions})`),
		in{"uses": []in{use("table.update", orders)}})
	s.upsert(orders, in{"No": 1})
	s.history(id, "completed", "stopped")
	assert.Empty(t, s.failures())
}

func TestARenamedColumnBreaksNothing(t *testing.T) {
	s := newShop(t)
	orders := s.orders()
	id := s.signed(watching(orders, shipped), code(`
		const {items} = await call("table.query", {table: input.table, filter: [{column: "Status", op: "eq", value: "shipped"}]});
		const groups = await call("table.aggregate", {table: input.table, groupBy: [{column: "Status"}]});
		await call("table.update", {table: input.table, row: input.row, values: {Note: "x"}, versions: {Note: items[0].versions.Note}});
		return [input.values.Status, items[0].values.Status, groups.items[0].group.Status, Object.keys(items[0].values).length].join(" ")`),
		in{"uses": []in{use("table.*", orders)}})
	flow := s.do("workflow.create", in{"parent": s.space, "name": "Echo", "definition": `
input: {type: object, properties: {status: {type: string}}}
steps: [{id: a, value: 1}]
output: "${input.status}"`}).Get("id").Str
	templated := s.signed(watching(orders, shipped), in{"kind": "workflow", "id": flow, "input": in{"status": "${input.values.Status}"}})
	s.do("table.column.update", in{"table": orders, "column": "Status", "name": "Stage"})
	s.do("table.column.update", in{"table": orders, "column": "Note", "name": "Remark"})
	s.upsert(orders, in{"No": 1, "Stage": "shipped"})
	assert.Equal(t, []string{"shipped shipped shipped 5"}, s.outputs(id, 1))
	assert.Contains(t, s.outputs(templated, 1)[0], `"output":"shipped"`)

	s.do("table.column.remove", in{"table": orders, "column": "Stage"})
	s.upsert(orders, in{"No": 2})
	s.until(func() (bool, any) { return len(s.failures()) == 2, s.failures() })
	assert.Equal(t, "off", s.do("automation.get", in{"id": id}).Get("state").Str, "a removed column switches it off, and says so")
}

func TestRowsAndRunsFollowRights(t *testing.T) {
	s := newShop(t)
	private := s.Space("Private", s.ann)
	secret := s.do("table.create", in{"parent": private, "name": "Pay", "columns": []in{{"name": "Name", "type": "text"}}}).Get("id").Str
	draft := in{"parent": s.space, "name": "Peek", "trigger": watching(secret, nil), "target": code("")}
	assert.Equal(t, fault.NotFound, s.Refusal(s.bob, "automation.create", draft))

	fired := s.signed(watching(secret, nil), code("return input.values.Name"))
	reader := s.signed(manual(), code(`const {items} = await call("table.query", {table: "`+secret+`"}); log(items[0].values.Name); throw new Error(items[0].values.Name)`),
		in{"uses": []in{use("table.query", secret)}})
	s.upsert(secret, in{"Name": "Kim"})
	s.outputs(fired, 1)
	s.do("automation.run", in{"id": reader})
	run := s.history(reader, "failed")[0]
	assert.Equal(t, "Kim", s.detail(reader, run).Get("logs.0.message").Str)

	assert.Empty(t, s.as(s.bob, "automation.runs", in{"id": fired}).Get("items").Array())
	seen := s.as(s.bob, "automation.run.get", in{"id": reader, "run": run.Get("id").Str})
	assert.True(t, seen.Get("hidden").Bool())
	assert.NotContains(t, seen.Raw+s.as(s.bob, "automation.list", in{}).Raw, "Kim")

	s.Grant(private, s.bob.Chain[0], access.Owner)
	s.Grant(private, s.ann.Chain[0], access.NoRole)
	s.as(s.bob, "table.upsert", in{"table": secret, "rows": []in{{"Name": "Lee"}}})
	s.until(func() (bool, any) { return s.do("automation.get", in{"id": fired}).Get("state").Str == "off", "on" })
	assert.Len(t, s.as(s.bob, "automation.runs", in{"id": fired}).Get("items").Array(), 1, "a row that its owner cannot read starts nothing")
}

func TestAnEventFiresOnlyWhereItsOwnerMayLook(t *testing.T) {
	s := newShop(t)
	folder := s.do("folder.create", in{"parent": s.space, "name": "Inbound"}).Get("id").Str
	on := func(event in) string {
		return s.signed(in{"kind": "event", "event": event}, code("return input.subject"))
	}
	anywhere, inside := on(in{"type": "table.created"}), on(in{"type": "table.created", "resource": folder})
	create := func(parent string) string {
		return s.as(s.bob, "table.create", in{"parent": parent, "name": "T", "columns": []in{{"name": "A", "type": "text"}}}).Get("id").Str
	}
	create(s.Space("Bob's", s.bob))
	first, second := create(s.space), create(folder)
	assert.Equal(t, []string{first, second}, s.outputs(anywhere, 2))
	assert.Equal(t, []string{second}, s.outputs(inside, 1))
}
