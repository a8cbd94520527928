package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	options := storetest.Unmigrated(t)
	options.Dir = filepath.Join(t.TempDir(), "new folder #1?")
	var nodes errgroup.Group
	for range 3 {
		nodes.Go(func() error {
			db, err := store.Open(t.Context(), options)
			if err != nil {
				return err
			}
			return db.Close()
		})
	}
	require.NoError(t, nodes.Wait())
}

func TestTheSQLiteFileIsPrivate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db, err := store.Open(t.Context(), store.Options{Dir: dir})
	require.NoError(t, err)
	require.NoError(t, db.Close())
	file, err := os.Stat(filepath.Join(dir, "atrium.db"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), file.Mode().Perm())
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	options := storetest.Options(t)
	db, err := store.Open(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, db.Insert(t.Context(), "schema_versions", store.Row{"version_id": 9999, "is_applied": true}))
	require.NoError(t, db.Close())

	_, err = store.Open(t.Context(), options)
	require.ErrorContains(t, err, "written by a newer Atrium")
}

func TestAnAddressThatIsNotPostgresIsRefusedUnquoted(t *testing.T) {
	t.Parallel()
	_, err := store.Open(t.Context(), store.Options{Dir: t.TempDir(), URL: "mysql://user:hunter2@localhost/atrium"})
	require.ErrorContains(t, err, "must start with postgres://")
	assert.NotContains(t, err.Error(), "hunter2")
}
