package main

import (
	"fmt"
	"strings"
	"time"
)

func init() { register("layout", layouts) }

// layouts compares the two ways to keep cells, on which Atrium's choice rests.
func layouts(dir string) {
	const count = 50_000
	db := openSQLite(dir)
	defer db.Close()
	writeDirectly(db, count)
	var pairs []string
	for _, c := range columns {
		pairs = append(pairs, fmt.Sprintf("'%s', %[1]s", c.name))
	}
	must(db.Exec("CREATE TABLE documents AS SELECT jsonb_object(" + strings.Join(pairs, ", ") + ") AS cells FROM orders"))
	page := func(query string) func() time.Duration {
		return func() time.Duration {
			return timed(func() {
				var found int64
				check(db.QueryRow("SELECT COUNT(*) FROM (" + query + " DESC LIMIT 100)").Scan(&found))
				expect(found, 100)
			})
		}
	}
	times := medians(21,
		page("SELECT * FROM orders WHERE status = 'shipped' ORDER BY ordered"),
		page("SELECT * FROM documents WHERE cells ->> 'status' = 'shipped' ORDER BY cells ->> 'ordered'"))
	report("Bare SQLite, no index: a page of 50,000 rows in real columns", times[0], "as binary JSON", times[1], "")
}
