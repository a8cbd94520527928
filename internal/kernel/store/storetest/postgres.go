package storetest

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

func server() string { return os.Getenv("ATRIUM_TEST_POSTGRES") }

// template names a migrated database to copy. Each test process leaves one
// behind, so the server should be a throwaway, as with-postgres.sh's is.
var template = sync.OnceValues(func() (string, error) {
	name := ids.New("template")
	address, err := create(name, "template0")
	if err != nil {
		return "", err
	}
	db, err := store.Open(context.Background(), store.Options{Dir: os.TempDir(), URL: address})
	if err != nil {
		return "", err
	}
	return name, db.Close()
})

func copyOf(t testing.TB, original string) store.Options {
	t.Helper()
	name := ids.New("test")
	address, err := create(name, original)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, administer("DROP DATABASE "+name+" WITH (FORCE)")) })
	return store.Options{Dir: t.TempDir(), URL: address}
}

// create copies a database, and returns the address of the copy.
func create(name, original string) (string, error) {
	address, err := url.Parse(server())
	if err != nil {
		return "", err
	}
	address.Path = name
	return address.String(), administer("CREATE DATABASE " + name + " TEMPLATE " + original)
}

func administer(statement string) error {
	admin, err := sql.Open("pgx", server())
	if err != nil {
		return err
	}
	_, err = admin.ExecContext(context.Background(), statement)
	return errors.Join(err, admin.Close())
}
