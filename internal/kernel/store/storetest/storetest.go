// Package storetest gives each test a database of its own.
package storetest

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

// Options describes an empty database that lasts as long as the test. It is on
// the PostgreSQL server in ATRIUM_TEST_POSTGRES, or on SQLite when that is unset.
func Options(t testing.TB) store.Options {
	t.Helper()
	options := store.Options{Dir: t.TempDir()}
	server := os.Getenv("ATRIUM_TEST_POSTGRES")
	if server == "" {
		file, err := migrated()
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(options.Dir, sqliteFile), file, 0o600))
		return options
	}
	address, err := url.Parse(server)
	require.NoError(t, err)
	name := ids.New("test")
	administer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = name
	options.URL = address.String()
	return options
}

const sqliteFile = "atrium.db"

// migrated is an empty SQLite database to copy. Under the race detector,
// migrating takes longer than most tests do.
var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "storetest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	db, err := store.Open(context.Background(), store.Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, sqliteFile))
})

// Open opens the database that [Options] describes.
func Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), Options(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	admin, err := sql.Open("pgx", server)
	require.NoError(t, err)
	_, err = admin.ExecContext(context.Background(), statement)
	require.NoError(t, err)
	require.NoError(t, admin.Close())
}
