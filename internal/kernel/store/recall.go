package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jmoiron/sqlx"
)

// recalling asks the memo before the database, so that a remembered
// answer never queues for a connection behind slow queries.
type recalling struct {
	// remembered has as many connections as it is asked for, and they reach only the memo.
	remembered, readers *sqlx.DB
}

func newRecalling(m *memo, readers *sqlx.DB) *recalling {
	const idle = 16
	pool := newPool(sql.OpenDB(memoConn{m}), "sqlite", idle)
	pool.SetMaxOpenConns(0)
	return &recalling{pool, readers}
}

var errNotRemembered = errors.New("store: no answer is remembered")

func (r *recalling) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return r.readers.QueryContext(ctx, query, args...)
}

func (r *recalling) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	if rows, err := r.remembered.QueryxContext(context.WithoutCancel(ctx), query, args...); err == nil {
		return rows, nil
	}
	return r.readers.QueryxContext(ctx, query, args...)
}

func (r *recalling) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	if row := r.remembered.QueryRowxContext(context.WithoutCancel(ctx), query, args...); row.Err() == nil {
		return row
	}
	return r.readers.QueryRowxContext(ctx, query, args...)
}

// memoConn is the memo as a driver, so that its answers are scanned as any others are.
type memoConn struct{ *memo }

func (c memoConn) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if q, memorable := questionOf(query, args); memorable {
		if rows, found := c.recall(q); found {
			return rows, nil
		}
	}
	return nil, errNotRemembered
}

func (c memoConn) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (c memoConn) Open(string) (driver.Conn, error)             { return c, nil }
func (c memoConn) Driver() driver.Driver                        { return c }
func (c memoConn) Close() error                                 { return nil }
func (c memoConn) Prepare(string) (driver.Stmt, error)          { return nil, errors.ErrUnsupported }
func (c memoConn) Begin() (driver.Tx, error)                    { return nil, errors.ErrUnsupported }
