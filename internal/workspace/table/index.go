package table

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/store"
	"atrium/internal/kernel/task"
)

// Tokenising a row costs more than storing it, so search follows behind the
// writes: a search first catches up a little, and an actor takes on the rest.
const (
	// partSize is how many rows make one searchable part.
	partSize = 64
	// partsAtOnce is how many tables one step indexes, and how many parts of the first.
	partsAtOnce = 8
	// quickSteps bounds the steps that a search waits for.
	quickSteps = 6
	// wakeEvery is how many writes or rows may pile up before the actor is woken.
	wakeEvery = 200
)

var indexer = task.Actor{Kind: "table.index", ID: "table.index"}

func (s *Tables) indexBeforeSearch(ctx context.Context) error {
	for range quickSteps {
		if more, err := s.indexSome(ctx); !more || err != nil {
			return err
		}
	}
	return s.Tasks.Wake(ctx, indexer)
}

func (s *Tables) indexInBackground(ctx context.Context, _ *task.Turn) error {
	ctx = store.Yielding(ctx)
	for {
		began := time.Now()
		if more, err := s.indexSome(ctx); !more || err != nil {
			return err
		}
		// People's writes come first, so this takes a quarter of the writer at most.
		select {
		case <-time.After(3 * time.Since(began)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// indexSome shares one step among the tables that were written last, and gives the latest
// most, so that a huge import holds no small edit back. It reports whether there may be more to do.
func (s *Tables) indexSome(ctx context.Context) (bool, error) {
	behind, err := store.All[string](ctx, s.DB, `SELECT id FROM tables t WHERE indexed < writes
		ORDER BY (SELECT at FROM table_writes WHERE table_id = t.id AND seq = t.writes) DESC LIMIT ?`, partsAtOnce)
	if err != nil {
		return false, err
	}
	// They go together, so that a search queues for the writer only once.
	var all errgroup.Group
	all.SetLimit(s.DB.WritesAtOnce(ctx))
	finished := make([]bool, len(behind))
	for i, id := range behind {
		all.Go(func() (err error) {
			defer func() {
				if failure := recover(); failure != nil { // The pipeline guards only its own goroutine.
					err = fmt.Errorf("index %s: %v", id, failure)
				}
			}()
			return s.DB.Write(ctx, func(ctx context.Context) (err error) {
				finished[i], err = s.indexTable(ctx, id, max(1, partsAtOnce>>i))
				return err
			})
		})
	}
	err = all.Wait()
	return len(behind) == partsAtOnce || slices.Contains(finished, false), err
}

// indexTable indexes up to some parts of a table, and reports whether those were all.
func (s *Tables) indexTable(ctx context.Context, id string, most int) (finished bool, err error) {
	t, err := s.lock(ctx, id)
	if err != nil {
		return false, err
	}
	at, err := store.Get[struct{ Indexed, IndexedRow int64 }](ctx, s.DB, "SELECT indexed, indexed_row FROM tables WHERE id = ?", t.ID)
	if err != nil {
		return false, err
	}
	done := map[int64]bool{}
	for steps := 0; at.Indexed < t.writes && steps < 2*wakeEvery; steps++ {
		row, err := s.nextWritten(ctx, t.ID, at.Indexed+1, at.IndexedRow)
		if err != nil {
			return false, err
		}
		if row == 0 {
			at.Indexed, at.IndexedRow = at.Indexed+1, 0
			continue
		}
		part := row / partSize
		if len(done) == most && !done[part] {
			break
		}
		if at.IndexedRow = (part + 1) * partSize; done[part] {
			continue
		}
		again, err := s.writtenAfter(ctx, t, at.Indexed+1, part)
		if err == nil && !again {
			err, done[part] = s.indexPart(ctx, t, part), true
		}
		if err != nil {
			return false, err
		}
	}
	return at.Indexed == t.writes, s.DB.Exec(ctx, "UPDATE tables SET indexed = ?, indexed_row = ? WHERE id = ?", at.Indexed, at.IndexedRow, t.ID)
}

// nextWritten is the first row, from an id on, that a write touched, or zero.
func (s *Tables) nextWritten(ctx context.Context, table string, seq, from int64) (int64, error) {
	row, err := store.Get[int64](ctx, s.DB, `SELECT COALESCE(MIN(first), 0) FROM (
		SELECT MIN(row_id) AS first FROM table_changes WHERE table_id = ? AND seq = ? AND row_id >= ?
		UNION ALL SELECT MIN(first_row) FROM table_spans WHERE table_id = ? AND seq = ? AND last_row >= ?) written`,
		table, seq, from, table, seq, from)
	if row == 0 {
		return 0, err
	}
	return max(row, from), err
}

// writtenAfter reports whether a later write changed a part too. A part is indexed as it now is, so only the last need be.
func (s *Tables) writtenAfter(ctx context.Context, t *Table, seq, part int64) (bool, error) {
	if seq == t.writes {
		return false, nil
	}
	// With a range of rows instead, the database would go through all their history.
	rows := make([]int64, partSize)
	for i := range rows {
		rows[i] = part*partSize + int64(i)
	}
	return s.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM table_changes WHERE table_id = ? AND row_id IN (?) AND seq > ?)", t.ID, store.List(rows), seq))
}

func (s *Tables) indexPart(ctx context.Context, t *Table, part int64) error {
	rows, err := s.rows(ctx, t, store.Expr("id >= ? AND id < ? AND ? ORDER BY id", part*partSize, (part+1)*partSize, t.visible()))
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, r := range rows {
		var words []string
		for i, c := range t.Columns {
			if holds := c.Holds(); r.Cells[i] != nil && (holds == Text || holds == Select || holds == MultiSelect || holds == Integer) {
				words = append(words, strings.ReplaceAll(c.Text(r.Cells[i]), "\n", " "))
			}
		}
		text.WriteString(strings.Join(words, " · ") + "\n")
	}
	return s.Index.Put(ctx, t.ID, "rows:"+strconv.FormatInt(part, 10), strings.TrimSpace(text.String()))
}

// reindex has search go through all of a table's writes again.
func (s *Tables) reindex(ctx context.Context, table string) error {
	if err := s.DB.Exec(ctx, "UPDATE tables SET indexed = 0, indexed_row = 0 WHERE id = ?", table); err != nil {
		return err
	}
	return s.Tasks.Wake(ctx, indexer)
}
