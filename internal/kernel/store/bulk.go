package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

type snapshotKey struct{}

// Snapshot runs reads that all see the database as it was at one moment. It
// keeps no writer waiting.
func (db *DB) Snapshot(ctx context.Context, read func(context.Context) error) error {
	if Writing(ctx) || ctx.Value(snapshotKey{}) != nil {
		return read(ctx)
	}
	options := &sql.TxOptions{ReadOnly: true}
	if db.IsPostgres() {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := db.readers.BeginTxx(ctx, options)
	if err != nil {
		return failed(ctx, err)
	}
	defer func() { _ = tx.Rollback() }() // It wrote nothing.
	return read(context.WithValue(ctx, snapshotKey{}, tx))
}

// Each streams a query's rows, whose integers come as int64 and whose text comes
// as string. The slice is used again for the next row, and visit must make no
// query in the same transaction.
func (db *DB) Each(ctx context.Context, query SQL, visit func(values []any) error) error {
	if err := doom(ctx); err != nil {
		return err
	}
	text, args := db.bind(query.text, query.args)
	rows, err := db.reader(ctx).QueryContext(ctx, text, args...)
	if err != nil {
		return failed(ctx, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, places := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		places[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return failed(ctx, rows.Err())
}

// InsertMany adds rows whose values follow one another in a flat list.
func (db *DB) InsertMany(ctx context.Context, table string, columns []string, values []any) error {
	if len(values) == 0 {
		return nil
	}
	// PostgreSQL pays for each round trip, and SQLite's driver for each parameter.
	parameters := 100
	if db.IsPostgres() {
		parameters = 5000
	}
	size := max(1, parameters/len(columns)) * len(columns)
	whole := len(values) - len(values)%size
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.insertChunks(ctx, table, columns, values[:whole], size); err != nil {
			return err
		}
		return db.insertChunks(ctx, table, columns, values[whole:], len(values)-whole)
	})
}

func (db *DB) insertChunks(ctx context.Context, table string, columns []string, values []any, size int) error {
	if len(values) == 0 {
		return nil
	}
	row := ", (" + placeholders(len(columns)) + ")"
	text := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", table, strings.Join(columns, ", "), strings.Repeat(row, size/len(columns))[2:])
	if len(values) == size {
		return db.Exec(ctx, text, values...)
	}
	statement, err := current(ctx).PrepareContext(ctx, db.readers.Rebind(text))
	if err != nil {
		return failed(ctx, err)
	}
	defer statement.Close()
	for chunk := range slices.Chunk(values, size) {
		if _, err := statement.ExecContext(ctx, chunk...); err != nil {
			return failed(ctx, err)
		}
	}
	return nil
}
