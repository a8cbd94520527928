package main

import (
	"fmt"
	"time"
)

func init() { register("app", apps) }

// apps compares one row written through an app with the same row written directly.
func apps(dir string) {
	s := start(dir)
	defer s.stop()
	table := s.call("table.create", object{
		"parent": s.space, "name": "Claims", "key": []string{"order"},
		"columns": []object{{"name": "order", "type": "text"}, {"name": "amount", "type": "decimal"}},
	}).Get("id").Str
	var written int
	row := func() object {
		written++
		return object{"order": fmt.Sprint("A-", written), "amount": "12.50"}
	}
	write := func(action string, input func() object) func() time.Duration {
		return func() time.Duration {
			body := encode(input())
			return timed(func() { expect(s.send(action, body).Get("inserted").Int(), 1) })
		}
	}
	through := func(mode string) func() time.Duration {
		app := s.call("app.create", object{
			"parent": s.space, "name": mode, "mode": mode, "uses": []object{{"capability": "table.upsert", "resource": table}},
			"code": fmt.Sprintf(`export const add = (row, { call }) => call("table.upsert", { table: %q, rows: [row] }); // %s`, table, mode),
		}).Get("id").Str
		s.call("app.publish", object{"id": app})
		return write("app.call", func() object { return object{"id": app, "function": "add", "input": row()} })
	}
	direct := write("table.upsert", func() object { return object{"table": table, "rows": []object{row()}} })
	times := medians(500, direct, through("caller"), through("setuid"))
	report("Write one row through a caller app", times[1], "table.upsert over HTTP", times[0], "3×")
	report("Write one row through a setuid app", times[2], "table.upsert over HTTP", times[0], "3×")
}
