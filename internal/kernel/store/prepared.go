package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"modernc.org/sqlite"
)

// Parsing and planning a small statement costs SQLite several times what running
// it does, so each connection keeps those that it used last. SQLite prepares
// one again by itself when the schema has changed. PostgreSQL's driver has a
// cache of its own.
const (
	maxPrepared = 512
	// A statement beyond these is bulk work, which is large and seldom comes twice.
	maxPreparedBytes = 8 << 10
	maxPreparedArgs  = 100
)

type preparingConnector struct {
	driver.Connector
	memo *memo
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	statements, err := simplelru.NewLRU(maxPrepared, func(_ string, s *prepared) { s.drop() })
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
	whole := &preparingConn{connection: conn, statements: statements, memo: c.memo}
	if err := whole.followWrites(); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return whole, nil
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
	sqlite.AuthorizerRegisterer
	sqlite.HookRegisterer
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type prepared struct {
	statement
	footprint
	// running is set while its rows are open. If the same query comes again meanwhile, it gets a statement of its own.
	running bool
	// kept is false for one that is to be closed when it has run.
	kept bool
}

// preparingConn needs no lock: database/sql makes one call on it at a time.
type preparingConn struct {
	connection
	statements *simplelru.LRU[string, *prepared]

	memo *memo
	writing
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	defer c.settle()
	if isBulk(query, args) {
		return c.connection.ExecContext(ctx, query, args)
	}
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	defer s.rest()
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
	run := func() (driver.Rows, error) {
		rows, err := s.QueryContext(ctx, args)
		if err != nil {
			s.rest()
			return nil, err
		}
		return &preparedRows{rows, c, s}, nil
	}
	if !c.inTransaction && s.isSteadyRead() {
		if q, memorable := questionOf(query, args); memorable {
			return c.memo.record(q, s.reads, run)
		}
	}
	return run()
}

func (c *preparingConn) Close() error {
	c.statements.Purge()
	return c.connection.Close()
}

func isBulk(query string, args []driver.NamedValue) bool {
	return len(query) > maxPreparedBytes || len(args) > maxPreparedArgs
}

func (c *preparingConn) take(ctx context.Context, query string) (*prepared, error) {
	s, known := c.statements.Get(query)
	if known && !s.running {
		s.running = true
		c.written = including(c.written, s.writes...)
		return s, nil
	}
	s = &prepared{running: true, kept: !known}
	s.fickle = unreported.MatchString(query)
	c.compiling = &s.footprint
	compiled, err := c.PrepareContext(ctx, query)
	if c.compiling = nil; err != nil {
		return nil, err
	}
	var ok bool
	if s.statement, ok = compiled.(statement); !ok {
		return nil, errors.Join(fmt.Errorf("store: %T is not a whole statement", compiled), compiled.Close())
	}
	if s.kept {
		c.statements.Add(query, s)
	}
	return s, nil
}

// rest follows each run.
func (s *prepared) rest() {
	if s.running = false; !s.kept {
		_ = s.Close() // Its error would be that of its last run, which has been told.
	}
}

func (s *prepared) drop() {
	if s.kept = false; !s.running {
		s.rest()
	}
}

type preparedRows struct {
	driver.Rows
	conn      *preparingConn
	statement *prepared
}

func (r *preparedRows) Close() error {
	defer r.conn.settle()
	defer r.statement.rest()
	return r.Rows.Close()
}
