package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // The driver that Atrium uses.
)

func upserts(dir string) {
	const small, large = 50_000, 500_000
	overHTTP := func(count int) func() time.Duration {
		rows := ordersJSON(count)
		return func() time.Duration {
			s := start(dir)
			defer s.stop()
			_, took := s.upsert(rows, count)
			return took
		}
	}
	direct := func() time.Duration {
		db := openSQLite(dir)
		defer db.Close()
		return writeDirectly(db, small)
	}
	times := medians(5, direct, overHTTP(small), overHTTP(large))
	report("Upsert 50,000 rows of 10 columns over HTTP", times[1], "straight to SQLite", times[0], "4×")
	report("Each row, in an upsert of 500,000", times[2]/large, "in one of 50,000", times[1]/small, "1.5×")
}

// openSQLite opens a new database with Atrium's own durability.
func openSQLite(dir string) *sql.DB {
	file := filepath.Join(dir, fmt.Sprint(time.Now().UnixNano(), ".db"))
	return must(sql.Open("sqlite", "file:"+file+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"))
}

// writeDirectly times a keyed upsert by one prepared statement in one transaction.
func writeDirectly(db *sql.DB, count int) time.Duration {
	var names, updates []string
	for _, c := range columns {
		names, updates = append(names, c.name), append(updates, c.name+" = excluded."+c.name)
	}
	must(db.Exec("CREATE TABLE orders (" + strings.Join(names, ", ") + ", UNIQUE (shop, order_no))"))
	rows := make([][]any, count)
	for n := range rows {
		rows[n] = order(n)
	}
	return timed(func() {
		tx := must(db.Begin())
		statement := must(tx.Prepare("INSERT INTO orders VALUES (?" + strings.Repeat(", ?", len(columns)-1) +
			") ON CONFLICT (shop, order_no) DO UPDATE SET " + strings.Join(updates[2:], ", ")))
		for _, row := range rows {
			must(statement.Exec(row...))
		}
		check(tx.Commit())
	})
}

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
