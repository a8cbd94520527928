package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"

	"atrium/internal/kernel/fault"
)

type transaction struct {
	session
	before []func(context.Context) error
	after  []func()
	doomed atomic.Pointer[error]
}

// session is an open transaction, and what runs its statements.
type session struct {
	statements
	tx *sql.Tx
}

type statements interface {
	sqlx.QueryerContext
	sqlx.ExecerContext
	sqlx.PreparerContext
}

type transactionKey struct{}

func current(ctx context.Context) *transaction {
	t, _ := ctx.Value(transactionKey{}).(*transaction)
	return t
}

// Writing reports whether ctx is inside a [DB.Write].
func Writing(ctx context.Context) bool { return current(ctx) != nil }

// WritesAtOnce is how many writes one caller should make side by side. On SQLite they
// share a flush, but on PostgreSQL each takes a connection that others may need.
func (db *DB) WritesAtOnce(ctx context.Context) int {
	switch {
	case Writing(ctx):
		return 1
	case db.IsPostgres():
		return 2
	default:
		return 8
	}
}

// Write runs work in one transaction, and returns once that is on disk. Under
// another Write it joins the outer transaction.
//
// Keep work short: no model call, script or network. It runs to its end even
// if ctx is cancelled, and runs again if PostgreSQL ends it to break a deadlock
// or a long wait for a lock. If it meets an outage, that is its error.
func (db *DB) Write(ctx context.Context, work func(context.Context) error) error {
	if current(ctx) != nil {
		if err := doom(ctx); err != nil {
			return err
		}
		return work(ctx)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Interrupting SQLite would roll back the other writes in the group too.
	ctx = context.WithoutCancel(ctx)

	var t *transaction
	attempt := func(s session) error {
		t = &transaction{session: s}
		ctx := context.WithValue(ctx, transactionKey{}, t)
		err := t.run(ctx, work)
		return cmp.Or(doom(ctx), err)
	}
	commit := db.commitAlone
	if db.group != nil {
		commit = db.group.commit
	}
	if err := commit(ctx, attempt); err != nil {
		return noted(ctx, err)
	}
	for _, hook := range t.after {
		hook()
	}
	return nil
}

func (t *transaction) run(ctx context.Context, work func(context.Context) error) error {
	if err := work(ctx); err != nil {
		return err
	}
	for i := 0; i < len(t.before); i++ { // A hook may add another.
		if err := t.before[i](ctx); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) commitAlone(ctx context.Context, attempt func(session) error) error {
	const deadlocks, patience = 4, 2 * time.Minute
	once := func() error {
		tx, err := db.writers.BeginTxx(ctx, nil)
		if err != nil {
			return failed(ctx, err)
		}
		defer func() { _ = tx.Rollback() }() // For a panic.
		if err = attempt(session{tx, tx.Tx}); err == nil {
			return uncommitted(tx.Commit())
		}
		// River's statements do not pass through this package.
		if lost := tx.Rollback(); lost != nil && !fault.IsAny(err) && !fault.IsOutage(err) {
			return fault.Outage(fault.Unavailable, unreachable, err)
		}
		return err
	}
	for began, broken := time.Now(), 0; ; {
		err := once()
		code := postgresCode(err)
		if code == deadlock {
			broken++
		}
		if (code != deadlock && code != lockTimeout) || broken == deadlocks || time.Since(began) > patience {
			return err
		}
	}
}

// Attempt is a [DB.Write] that fails alone: under another Write, what it did is
// taken back and the outer transaction can go on.
func (db *DB) Attempt(ctx context.Context, work func(context.Context) error) error {
	t := current(ctx)
	if t == nil {
		return db.Write(ctx, work)
	}
	before, after := t.before, t.after
	if err := db.Exec(ctx, "SAVEPOINT attempt"); err != nil {
		return err
	}
	failure := work(ctx)
	// The savepoint must be closed even if ctx ended during the work.
	ctx = context.WithoutCancel(ctx)
	if failure != nil {
		t.before, t.after = before, after
		if err := db.Exec(ctx, "ROLLBACK TO attempt"); err != nil {
			return err
		}
	}
	return cmp.Or(db.Exec(ctx, "RELEASE attempt"), failure)
}

// Lock holds key until the transaction ends. Take it before any read whose
// answer decides a write: PostgreSQL, unlike SQLite, lets writers overlap.
func (db *DB) Lock(ctx context.Context, key string) error { return db.LockBy(ctx, Expr("?", key)) }

// LockBy is [DB.Lock] for a key that a query gives. SQLite need not run it.
func (db *DB) LockBy(ctx context.Context, key SQL) error {
	if current(ctx) == nil {
		return errors.New("store: Lock must be called inside Write")
	}
	if !db.IsPostgres() {
		return nil
	}
	return db.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended((?), 0))", key)
}

// BeforeCommit runs hook as the last work of the transaction in ctx, or in a
// transaction of its own when there is none.
func (db *DB) BeforeCommit(ctx context.Context, hook func(context.Context) error) error {
	return db.Write(ctx, func(ctx context.Context) error {
		t := current(ctx)
		t.before = append(t.before, hook)
		return nil
	})
}

// AfterCommit runs hook once the transaction in ctx is on disk, or at once
// when there is none.
func AfterCommit(ctx context.Context, hook func()) {
	if t := current(ctx); t != nil {
		t.after = append(t.after, hook)
		return
	}
	hook()
}
