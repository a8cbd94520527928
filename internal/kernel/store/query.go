package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"
)

// ErrNoRows is what [Get] returns when nothing matches.
var ErrNoRows = sql.ErrNoRows

// SQL is a piece of a query. Passed as an argument, it takes the place of its
// "?", which is how a permission check becomes part of a list's WHERE clause.
type SQL struct {
	text string
	args []any
}

// Expr makes a piece of SQL. Only constants belong in text.
func Expr(text string, args ...any) SQL { return SQL{text, args} }

// When is the condition if wanted, and true otherwise: an optional filter.
func When(wanted bool, text string, args ...any) SQL {
	if !wanted {
		return Expr("TRUE")
	}
	return Expr(text, args...)
}

// And joins conditions. Each is bracketed, and so is the whole, so that an OR
// in one of them cannot bypass a permission check in another.
func And(first SQL, rest ...SQL) SQL {
	all := Expr("(?)", first)
	for _, next := range rest {
		all = Expr("? AND (?)", all, next)
	}
	return Expr("(?)", all)
}

// Get reads one row into a value, or into a struct by its fields' snake_case
// names. Placeholders are "?"; a []string argument fills an IN (?) list.
func Get[T any](ctx context.Context, db *DB, query string, args ...any) (T, error) {
	var row T
	if err := doom(ctx); err != nil {
		return row, err
	}
	if err := ctx.Err(); err != nil {
		return row, err
	}
	query, args = db.bind(query, args)
	err := sqlx.GetContext(db.brief(ctx), db.reader(ctx), &row, query, args...)
	return row, failed(ctx, err)
}

// Find is [Get] for a row that may well be missing.
func Find[T any](ctx context.Context, db *DB, query string, args ...any) (row T, found bool, err error) {
	row, err = Get[T](ctx, db, query, args...)
	if errors.Is(err, ErrNoRows) {
		return row, false, nil
	}
	return row, err == nil, err
}

// All is [Get] for every matching row.
func All[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	var rows []T
	if err := doom(ctx); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	query, args = db.bind(query, args)
	err := sqlx.SelectContext(ctx, db.reader(ctx), &rows, query, args...)
	return rows, failed(ctx, err)
}

// Few is [All] for a handful of rows that are found by their keys.
func Few[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return All[T](db.brief(ctx), db, query, args...)
}

// Holds evaluates one condition.
func (db *DB) Holds(ctx context.Context, condition SQL) (bool, error) {
	return Get[bool](ctx, db, "SELECT ?", condition)
}

// Exec runs a statement in the transaction in ctx, or in one of its own.
func (db *DB) Exec(ctx context.Context, query string, args ...any) error {
	_, err := db.Change(ctx, query, args...)
	return err
}

// Change is [DB.Exec] that also reports whether any row was touched.
func (db *DB) Change(ctx context.Context, query string, args ...any) (changed bool, err error) {
	query, args = db.bind(query, args)
	err = db.Write(ctx, func(ctx context.Context) error {
		result, err := current(ctx).ExecContext(ctx, query, args...)
		if err != nil {
			return failed(ctx, err)
		}
		rows, err := result.RowsAffected()
		changed = rows > 0
		return err
	})
	return changed, err
}

// Row is the columns of a new row, by name.
type Row map[string]any

// Insert adds one row.
func (db *DB) Insert(ctx context.Context, table string, row Row) error {
	columns := slices.AppendSeq(make([]string, 0, len(row)), maps.Keys(row))
	slices.Sort(columns)
	values := make([]any, len(columns))
	for i, column := range columns {
		values[i] = row[column]
	}
	return db.Exec(ctx, "INSERT INTO "+table+" ("+strings.Join(columns, ", ")+") VALUES ("+placeholders(len(values))+")", values...)
}

// List is the values with commas between them. An empty list matches nothing.
func List[T any](values []T) SQL {
	if len(values) == 0 {
		return Expr("NULL")
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return Expr(placeholders(len(values)), args...)
}

func placeholders(count int) string { return strings.Repeat(", ?", count)[2:] }

func (db *DB) reader(ctx context.Context) sqlx.QueryerContext {
	if t := current(ctx); t != nil {
		return t.statements
	}
	if snapshot, ok := ctx.Value(snapshotKey{}).(*sqlx.Tx); ok {
		return snapshot
	}
	if db.recalls != nil {
		return db.recalls
	}
	return db.readers
}

// brief is the context for reading a row or two. On SQLite, being ready to interrupt that
// costs more than it does. Long reads are made in a [DB.Snapshot], and stay ready.
func (db *DB) brief(ctx context.Context) context.Context {
	if db.IsPostgres() || ctx.Done() == nil || ctx.Value(snapshotKey{}) != nil {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

func (db *DB) bind(query string, args []any) (string, []any) {
	if !slices.ContainsFunc(args, mayChangeText) {
		return db.readers.Rebind(query), args
	}
	var text strings.Builder
	text.Grow(len(query) + 256)
	flat := Expr(query, args...).flatten(&text, make([]any, 0, len(args)+8))
	return db.readers.Rebind(text.String()), flat
}

func mayChangeText(arg any) bool {
	switch arg.(type) {
	case SQL, []string, int:
		return true
	}
	return false
}

func (s SQL) flatten(text *strings.Builder, flat []any) []any {
	rest := s.text
	for _, arg := range s.args {
		before, after, found := strings.Cut(rest, "?")
		if !found {
			panic("store: more arguments than placeholders in " + s.text)
		}
		text.WriteString(before)
		rest = after
		// SQLite plans a statement again each time that its limit is bound.
		if limit, ok := arg.(int); ok && strings.HasSuffix(before, "LIMIT ") {
			text.WriteString(strconv.Itoa(limit))
			continue
		}
		switch arg := arg.(type) {
		case SQL:
			flat = arg.flatten(text, flat)
		case []string:
			flat = List(arg).flatten(text, flat)
		default:
			text.WriteByte('?')
			flat = append(flat, arg)
		}
	}
	text.WriteString(rest)
	return flat
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func snakeCase(field string) string {
	return strings.ToLower(wordStart.ReplaceAllString(field, "${1}_$2"))
}
