package memory

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
	"atrium/internal/workspace/table"
)

// A table holds its own rows, so memory keeps the story of their changes, and no copy of an import.
const (
	// mostRowsTold is how many rows a write may touch and still be told row by row.
	mostRowsTold = 50
	// mostToldDaily is how many passages a table adds in a day before it only says that there was more.
	mostToldDaily = 500
	// rowPart starts the part of a passage about a row, as it does the row's id.
	rowPart = "row_"
)

// catchUpLock is one lock for every table and for numbering. A transaction that recalls
// may catch up with them in any order, and with one lock each it would deadlock.
const catchUpLock = "memory.catch-up"

// hearWrite only notes a write. Putting it into words costs more than making it.
func (m *Memory) hearWrite(ctx context.Context, w table.Commit) error {
	store.AfterCommit(ctx, m.nudge)
	return m.DB.Insert(ctx, "memory_table_writes", store.Row{"table_id": w.Table, "seq": w.Seq, "body": store.AsJSON(w)})
}

// CatchUp takes in the changes to tables, which memory follows a little behind. Call
// it before a read that uses [Visible] or [Stands]. The package's own reads do.
func (m *Memory) CatchUp(ctx context.Context) error {
	if behind, err := m.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM memory_table_writes)")); err != nil || !behind {
		return err
	}
	// Only as far as is written now, so that a busy table holds nobody up for ever.
	ends, err := store.All[tableEnd](ctx, m.DB, "SELECT table_id, MAX(seq) AS seq FROM memory_table_writes GROUP BY table_id")
	for len(ends) > 0 && err == nil {
		// Tables share a transaction, or a search would queue for the writer once for each.
		const atOnce = 16
		some := ends[:min(len(ends), atOnce)]
		var unfinished []tableEnd
		err = m.DB.Write(ctx, func(ctx context.Context) error {
			unfinished = nil
			for i, end := range some {
				if more, err := m.tellWrites(ctx, end.TableID, end.Seq); more || err != nil {
					unfinished = some[i:]
					return err
				}
			}
			return nil
		})
		ends = ends[len(some)-len(unfinished):]
	}
	return err
}

// tableEnd is a table's last write.
type tableEnd struct {
	TableID string
	Seq     int64
}

// tellWrites takes in a table's next few writes, and reports whether there may be more.
func (m *Memory) tellWrites(ctx context.Context, id string, through int64) (more bool, err error) {
	const atOnce = 50
	if err := m.DB.Lock(ctx, catchUpLock); err != nil {
		return false, err
	}
	writes, err := store.All[store.JSON[table.Commit]](ctx, m.DB,
		"SELECT body FROM memory_table_writes WHERE table_id = ? AND seq <= ? ORDER BY seq LIMIT ?", id, through, atOnce)
	if err != nil || len(writes) == 0 {
		return false, err
	}
	place, err := m.Access.Resource(ctx, id)
	if err == nil {
		err = m.tell(ctx, place.Title, writes)
	}
	if err != nil && !fault.Is(err, fault.NotFound) { // A draft that was dropped has no story.
		return false, err
	}
	return len(writes) == atOnce, m.DB.Exec(ctx, "DELETE FROM memory_table_writes WHERE table_id = ? AND seq <= ?", id, writes[len(writes)-1].V.Seq)
}

func (m *Memory) tell(ctx context.Context, title string, writes []store.JSON[table.Commit]) error {
	first := writes[0].V
	told, err := store.Get[int](ctx, m.DB, "SELECT COUNT(*) FROM memory_items WHERE place_id = ? AND at >= ?",
		first.Table, store.Time{Time: first.At.Truncate(24 * time.Hour)})
	if err != nil {
		return err
	}
	deleted, fullDay := false, ""
	for _, stored := range writes {
		w := stored.V
		deleted = deleted || w.Deleted > 0
		if told < mostToldDaily {
			var passages int
			passages, err = m.tellWrite(ctx, title, w)
			told += passages
		} else if day := w.At.Format(time.DateOnly); day != fullDay {
			fullDay, w.Person, w.Agent = day, "", ""
			err = m.setPassages(ctx, day, []string{fmt.Sprintf("The table “%s” had many more changes on %s.", title, day)}, passageOf(w, ""))
		}
		if err != nil {
			return err
		}
	}
	if !deleted {
		return nil
	}
	return m.dropDeletedRows(ctx, first.Table)
}

func (m *Memory) tellWrite(ctx context.Context, title string, w table.Commit) (passages int, err error) {
	var rows []table.News
	small := w.Inserted+w.Updated+w.Deleted <= mostRowsTold
	if small {
		if rows, err = m.tables.News(ctx, w, mostRowsTold); err != nil {
			return 0, err
		}
	}
	for _, row := range rows {
		if len(row.Cells) == 0 {
			continue
		}
		if err := m.addPassages(ctx, row.Row, []string{wordRow(title, row)}, passageOf(w, row.Row)); err != nil {
			return 0, err
		}
	}
	if small && w.Deleted == 0 {
		return len(rows), nil
	}
	// A deletion is only counted, so that nothing remains of what was deleted.
	text := fmt.Sprintf("Rows of the table “%s”: %d added, %d changed, %d deleted.", title, w.Inserted, w.Updated, w.Deleted)
	return len(rows) + 1, m.addPassages(ctx, "write", []string{text}, passageOf(w, ""))
}

func passageOf(w table.Commit, row string) Item {
	return Item{
		At: w.At, SpeakerID: cmp.Or(w.Agent, w.Person), Secondhand: w.Agent != "", PlaceID: w.Table,
		Evidence: store.AsJSON([]Evidence{{Kind: "table", ID: w.Table, Place: w.Table, Version: w.Seq, Row: row, Cited: true}}),
	}
}

func wordRow(title string, row table.News) string {
	const longestCell = 400
	brief := func(text string) string { return shorten(oneLine(text), longestCell) }
	verb, cells := "changed in", make([]string, len(row.Cells))
	if row.Added {
		verb = "was added to"
	}
	for i, cell := range row.Cells {
		if cells[i] = cell.Column + ": " + cmp.Or(brief(cell.After), "(empty)"); cell.Before != "" {
			cells[i] += " (was " + brief(cell.Before) + ")"
		}
	}
	return shorten(fmt.Sprintf("%s %s the table “%s”. %s", cmp.Or(brief(row.Name), row.Row), verb, title, strings.Join(cells, "; ")), remarkPiece)
}

func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.TrimSpace(lexical.Head(text, size-len("…"))) + "…"
}

func (m *Memory) dropDeletedRows(ctx context.Context, id string) error {
	rows, err := store.All[string](ctx, m.DB, "SELECT DISTINCT part FROM memory_items WHERE place_id = ? AND part LIKE '"+rowPart+"%'", id)
	if err != nil {
		return err
	}
	gone, err := m.tables.Gone(ctx, id, rows)
	for _, row := range gone {
		if err := m.setPassages(ctx, row, nil, Item{PlaceID: id}); err != nil {
			return err
		}
	}
	return err
}
