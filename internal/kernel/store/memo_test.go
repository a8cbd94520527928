package store

import (
	"context"
	"database/sql"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// twice opens one SQLite database two times, as two processes would.
func twice(t *testing.T) (one, other *DB) {
	t.Helper()
	options := Options{Dir: t.TempDir()}
	require.NoError(t, createVersions(options.Dir))
	for _, db := range []**DB{&one, &other} {
		opened, err := dial(options)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, opened.Close()) })
		*db = opened
		require.NoError(t, opened.Exec(t.Context(), `CREATE TABLE IF NOT EXISTS shelves (id INTEGER PRIMARY KEY);
			CREATE TABLE IF NOT EXISTS books (shelf INTEGER REFERENCES shelves ON DELETE CASCADE, pages INTEGER);
			CREATE VIEW IF NOT EXISTS total AS SELECT COALESCE(SUM(pages), 0) AS pages FROM books`))
	}
	require.NoError(t, one.Exec(t.Context(), "INSERT INTO shelves VALUES (1), (2); INSERT INTO books VALUES (1, 1)"))
	return one, other
}

func totalPages(ctx context.Context, t *testing.T, db *DB) int {
	t.Helper()
	pages, err := Get[int](ctx, db, "SELECT pages FROM total")
	require.NoError(t, err)
	return pages
}

func TestARememberedAnswerEndsWithEveryKindOfWrite(t *testing.T) {
	t.Parallel()
	reader, writer := twice(t)
	ctx := t.Context()
	exec := func(statement string) func() error { return func() error { return writer.Exec(ctx, statement) } }
	for _, step := range []struct {
		name  string
		write func() error
		want  int
	}{
		{"an update", exec("UPDATE books SET pages = pages + 1"), 2},
		{"the same, from its kept statement", exec("UPDATE books SET pages = pages + 1"), 3},
		{"an insert that returns", func() error {
			return writer.Write(ctx, func(ctx context.Context) error {
				_, err := Get[int](ctx, writer, "INSERT INTO books VALUES (2, 10) RETURNING pages")
				return err
			})
		}, 13},
		{"a bulk insert", func() error {
			var values []any
			for range 200 {
				values = append(values, 2, 1)
			}
			return writer.InsertMany(ctx, "books", []string{"shelf", "pages"}, values)
		}, 213},
		{"a cascade", exec("DELETE FROM shelves WHERE id = 2"), 3},
		{"a write outside any transaction", func() error {
			_, err := writer.writers.ExecContext(ctx, "UPDATE books SET pages = 7")
			return err
		}, 7},
		{"emptying the table", exec("DELETE FROM books"), 0},
		{"a change of the schema", exec("DROP VIEW total; CREATE VIEW total AS SELECT COUNT(*) AS pages FROM shelves"), 1},
	} {
		totalPages(ctx, t, reader)
		require.NoError(t, step.write(), step.name)
		assert.Equal(t, step.want, totalPages(ctx, t, reader), step.name)
	}
}

func TestATableThatIsOnlyJoinedCountsToo(t *testing.T) {
	t.Parallel()
	db, other := twice(t)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE lent (shelf INTEGER)"))
	for _, join := range []string{"JOIN lent USING (shelf)", "NATURAL JOIN lent", ", lent"} {
		for want, write := range []string{"DELETE FROM lent", "INSERT INTO lent VALUES (1)"} {
			require.NoError(t, other.Exec(t.Context(), write))
			got, err := Get[int](t.Context(), db, "SELECT COUNT(pages) FROM books "+join)
			require.NoError(t, err)
			assert.Equal(t, want, got, join)
		}
	}
}

func TestAnAnswerIsRememberedOnlyBriefly(t *testing.T) {
	t.Parallel()
	db, _ := twice(t)
	behindItsBack, err := sql.Open("sqlite", filepath.Join(db.options.Dir, SQLiteFile))
	require.NoError(t, err)
	defer behindItsBack.Close()

	// Seeing the old answer is the only proof that one is kept. A slow machine may need a few tries.
	pages, remembered := 1, false
	for ; !remembered && pages < 20; pages++ {
		require.Eventually(t, func() bool { return totalPages(t.Context(), t, db) == pages }, time.Minute, 50*time.Millisecond)
		_, err = behindItsBack.ExecContext(t.Context(), "UPDATE books SET pages = pages + 1")
		require.NoError(t, err)
		remembered = totalPages(t.Context(), t, db) == pages
	}
	require.True(t, remembered)
	require.Eventually(t, func() bool { return totalPages(t.Context(), t, db) == pages }, time.Minute, 50*time.Millisecond)
}

func TestATransactionIsGivenNoRememberedAnswer(t *testing.T) {
	t.Parallel()
	db, other := twice(t)
	totalPages(t.Context(), t, db)
	require.ErrorIs(t, db.Write(t.Context(), func(ctx context.Context) error {
		require.NoError(t, db.Exec(ctx, "UPDATE books SET pages = 5"))
		assert.Equal(t, 5, totalPages(ctx, t, db))
		assert.Equal(t, 1, totalPages(t.Context(), t, db))
		return assert.AnError
	}), assert.AnError)

	require.NoError(t, db.Snapshot(t.Context(), func(moment context.Context) error {
		assert.Equal(t, 1, totalPages(moment, t, db))
		require.NoError(t, other.Exec(t.Context(), "UPDATE books SET pages = 9"))
		assert.Equal(t, 9, totalPages(t.Context(), t, db))
		assert.Equal(t, 1, totalPages(moment, t, db))
		return nil
	}))
	assert.Equal(t, 9, totalPages(t.Context(), t, db))
}

func TestARememberedAnswerIsNeverOlderThanAFreshOne(t *testing.T) {
	t.Parallel()
	one, other := twice(t)
	var (
		work    errgroup.Group
		writing atomic.Int32
	)
	ctx := t.Context()
	writing.Store(2)
	for _, db := range []*DB{one, other} {
		work.Go(func() error {
			defer writing.Add(-1)
			for range 100 {
				if err := db.Exec(ctx, "UPDATE books SET pages = pages + 1"); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for writing.Load() > 0 {
		var fresh int
		require.NoError(t, one.Snapshot(ctx, func(moment context.Context) error {
			fresh = totalPages(moment, t, one)
			return nil
		}))
		require.GreaterOrEqual(t, totalPages(ctx, t, one), fresh)
	}
	require.NoError(t, work.Wait())
	assert.Equal(t, 201, totalPages(ctx, t, one))
}

func TestDifferentArgumentsAreDifferentQuestions(t *testing.T) {
	t.Parallel()
	db, _ := twice(t)
	seen := map[string]bool{}
	for _, args := range [][]any{{"ab", "c"}, {"a", "bc"}, {1, "1"}, {"1", 1}, {nil, "n"}, {"n", nil}, {true, false}, {false, true}, {1.5, 1}, {2.5, 1}} {
		got, err := Get[string](t.Context(), db, "SELECT quote(?) || quote(?) FROM books", args...)
		require.NoError(t, err)
		assert.False(t, seen[got], "%v was answered %s", args, got)
		seen[got] = true
	}
}

func TestARememberedAnswerNeedsNoConnection(t *testing.T) {
	t.Parallel()
	db, _ := twice(t)
	require.Equal(t, 1, totalPages(t.Context(), t, db))
	for range db.readers.Stats().MaxOpenConnections {
		taken, err := db.readers.Conn(t.Context())
		require.NoError(t, err)
		defer taken.Close()
	}
	// However slow the machine, the answer is not too old.
	conn, ok := db.recalls.remembered.Driver().(memoConn)
	require.True(t, ok)
	for _, kept := range conn.answers.Values() {
		kept.asked = time.Now().Add(time.Hour)
	}
	require.Equal(t, 1, totalPages(t.Context(), t, db))
}
