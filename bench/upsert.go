package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // The driver that Atrium uses.
)

func init() { register("upsert", upserts) }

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
