// Package store is the database: SQLite by default, PostgreSQL for several nodes.
//
// One body of SQL serves both. A transaction travels in the context, so every
// query made under [DB.Write] joins it without being told.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
)

// Options says where the data lives.
type Options struct {
	// Dir is the data folder. It is created if it is missing.
	Dir string
	// URL is a PostgreSQL address. When empty, SQLite keeps a file in Dir.
	URL string
	// Clock is what alarms and schedules go by. Nil means the system's.
	Clock func() time.Time
	// BeforeMigration is called when there is data under an older schema. If it fails, nothing is migrated.
	BeforeMigration func(context.Context, *DB) error
}

// DB is an open, migrated database.
type DB struct {
	options Options
	readers *sqlx.DB
	writers *sqlx.DB
	recalls *recalling   // Nil on PostgreSQL, which does not tell when a table has changed.
	group   *groupCommit // Nil on PostgreSQL, whose writers run side by side.
	queue   *Queue
	watches watches
	release func() error // Lets go of SQLite's folder.
}

// Open connects, and brings the schema up to date.
func Open(ctx context.Context, options Options) (*DB, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	if options.URL == "" {
		if err := createVersions(options.Dir); err != nil {
			return nil, fmt.Errorf("open the database: %w", err)
		}
	}
	db, err := enter(options, false)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func dial(options Options) (*DB, error) {
	db := &DB{options: options, release: func() error { return nil }}
	connect := db.connectSQLite
	if db.IsPostgres() {
		connect = db.connectPostgres
	}
	if err := connect(); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return db, nil
}

// IsPostgres tells the few queries that differ which dialect to speak.
func (db *DB) IsPostgres() bool { return db.options.URL != "" }

// Now is the time that alarms and schedules go by.
func (db *DB) Now() Time {
	if db.options.Clock == nil {
		return Now()
	}
	return Time{db.options.Clock().UTC().Truncate(time.Millisecond)}
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.readers.PingContext(ctx) }

// Close releases every connection.
func (db *DB) Close() error {
	db.queue.close()
	var err error
	if db.recalls != nil {
		err = db.recalls.remembered.Close()
	}
	return errors.Join(err, db.readers.Close(), db.writers.Close(), db.release())
}

func (db *DB) connectSQLite() error {
	path, err := filepath.Abs(filepath.Join(db.options.Dir, SQLiteFile))
	if err != nil {
		return err
	}
	// SQLite would create the file readable by every user of the host.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := createPrivate(path); err != nil {
			return err
		}
	}
	// As durable as fsync, without waiting for timestamps. Where there is no such call, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	file := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	dsn := file.String() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	writing := "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	writing += shrinkable(path)
	// Without these, every savepoint copies the pages that it touches to a temporary file.
	writing += "&_pragma=temp_store(MEMORY)&_pragma=cache_size(-32000)"
	// Copying the log into the file less often copies the busiest pages fewer times.
	writing += "&_pragma=wal_autocheckpoint(4000)"
	versions, err := openVersions(db.options.Dir)
	if err != nil {
		return err
	}
	answers := newMemo(versions)
	if db.writers, err = openSQLite(dsn+writing, 1, answers); err != nil {
		return err
	}
	db.group = &groupCommit{pool: db.writers}
	if db.readers, err = openSQLite(dsn+"&_pragma=query_only(1)", 8, answers); err != nil {
		return err
	}
	db.recalls = newRecalling(answers, db.readers)
	return nil
}

func createPrivate(path string) error {
	file, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func openSQLite(dsn string, size int, answers *memo) (*sqlx.DB, error) {
	connector, err := sqlite.NewConnector(dsn)
	if err != nil {
		return nil, err
	}
	return newPool(sql.OpenDB(preparingConnector{connector, answers}), "sqlite", size), nil
}

func newPool(pool *sql.DB, driver string, size int) *sqlx.DB {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	scanning := sqlx.NewDb(pool, driver)
	scanning.MapperFunc(snakeCase)
	return scanning
}
