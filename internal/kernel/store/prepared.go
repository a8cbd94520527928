package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Parsing and planning a small statement costs SQLite several times what running
// it does, so each connection keeps those that it used last. SQLite prepares
// one again by itself when the schema has changed. PostgreSQL's driver has a
// cache of its own.
const (
	maxPrepared = 256
	// A statement beyond these is bulk work, which is large and seldom comes twice.
	maxPreparedBytes = 8 << 10
	maxPreparedArgs  = 100
)

type preparingConnector struct{ driver.Connector }

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	idle, err := simplelru.NewLRU[string, statement](maxPrepared, nil)
	if err != nil {
		return nil, err
	}
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn, ok := opened.(connection)
	if !ok {
		return nil, errors.Join(fmt.Errorf("store: %T is not a whole connection", opened), opened.Close())
	}
	return &preparingConn{conn, idle}, nil
}

type connection interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// preparingConn needs no lock: database/sql makes one call on it at a time.
type preparingConn struct {
	connection
	// A statement leaves idle while it runs, since its rows may still be open
	// when the same query comes again.
	idle *simplelru.LRU[string, statement]
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if isBulk(query, args) {
		return c.connection.ExecContext(ctx, query, args)
	}
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	defer c.keep(query, s)
	return s.ExecContext(ctx, args)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if isBulk(query, args) {
		return c.connection.QueryContext(ctx, query, args)
	}
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		c.keep(query, s)
		return nil, err
	}
	return &preparedRows{rows, c, query, s}, nil
}

func (c *preparingConn) Close() error {
	for c.idle.Len() > 0 {
		c.dropOldest()
	}
	return c.connection.Close()
}

func isBulk(query string, args []driver.NamedValue) bool {
	return len(query) > maxPreparedBytes || len(args) > maxPreparedArgs
}

func (c *preparingConn) take(ctx context.Context, query string) (statement, error) {
	if s, ok := c.idle.Peek(query); ok {
		c.idle.Remove(query)
		return s, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	s, ok := prepared.(statement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("store: %T is not a whole statement", prepared), prepared.Close())
	}
	return s, nil
}

func (c *preparingConn) keep(query string, s statement) {
	if c.idle.Contains(query) {
		_ = s.Close() // Its error would be that of its last run, which has been told.
		return
	}
	if c.idle.Len() == maxPrepared {
		c.dropOldest()
	}
	c.idle.Add(query, s)
}

func (c *preparingConn) dropOldest() {
	_, s, _ := c.idle.RemoveOldest()
	_ = s.Close() // As in keep.
}

type preparedRows struct {
	driver.Rows
	conn      *preparingConn
	query     string
	statement statement
}

func (r *preparedRows) Close() error {
	defer r.conn.keep(r.query, r.statement)
	return r.Rows.Close()
}
