package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
)

// writerLimits keep a node that has frozen, or lost its network, from holding up
// the others with its locks. An address may set them otherwise.
var writerLimits = map[string]string{
	// PostgreSQL ends the transactions that the node left open,
	"idle_in_transaction_session_timeout": "5s",
	// and those that wait to send it rows.
	"tcp_user_timeout": "5s",
	// Without this, its transactions that queue for a lock would each get it in turn,
	// and hold it as long again. A live node's [DB.Write] simply queues once more.
	"lock_timeout": "2s",
}

// planning has PostgreSQL plan as SQLite does, since one body of SQL serves both. An address may set it otherwise.
var planning = map[string]string{
	// A statement is planned once. With a permission check in it, planning costs many times what running does.
	"plan_cache_mode": "force_generic_plan",
	// That plan must still do when a table has grown, or an argument is rare.
	"enable_seqscan": "off",
	// Compiling costs more than any of our statements gains by it.
	"jit": "off",
}

func (db *DB) connectPostgres() (err error) {
	if !strings.HasPrefix(db.options.URL, "postgres://") && !strings.HasPrefix(db.options.URL, "postgresql://") {
		return errors.New("the database address must start with postgres://; leave it out to use SQLite")
	}
	// Two pools, so that writers queueing on a lock cannot starve readers.
	if db.writers, err = openPostgres(db.options.URL, 12, planning, writerLimits); err != nil {
		return err
	}
	db.readers, err = openPostgres(db.options.URL, 12, planning)
	return err
}

func openPostgres(address string, size int, settings ...map[string]string) (*sqlx.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	for _, some := range settings {
		for name, value := range some {
			config.RuntimeParams[name] = cmp.Or(config.RuntimeParams[name], value)
		}
	}
	return newPool(stdlib.OpenDB(*config), "pgx", size), nil
}

// unhurried is the pool for a migration, which may take long and wait for locks.
func (db *DB) unhurried() *sqlx.DB {
	if db.IsPostgres() {
		return db.readers
	}
	return db.writers
}

// ExecAside is [DB.Exec], outside any transaction, for a statement that must not
// wait behind PostgreSQL's other writers.
func (db *DB) ExecAside(ctx context.Context, query string, args ...any) error {
	if !db.IsPostgres() {
		return db.Exec(ctx, query, args...)
	}
	query, args = db.bind(query, args)
	_, err := db.readers.ExecContext(ctx, query, args...)
	return failed(ctx, err)
}

// SharedClock is the [Time] that is d from now by the database's clock. Nodes
// agree on it even when their own clocks differ.
func (db *DB) SharedClock(d time.Duration) SQL {
	if !db.IsPostgres() {
		return Expr("?", In(d))
	}
	return Expr("(CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000 AS BIGINT) + ?)", d.Milliseconds())
}
