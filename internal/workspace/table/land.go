package table

import (
	"context"
	"slices"

	"atrium/internal/kernel/store"
)

// Land makes the whole batch visible, in the action's transaction. For a batch
// that was small enough not to be staged, it also gives the rows' ids.
func (l *Load) Land(ctx context.Context) (Counts, []int64, error) {
	w, err := l.resume(ctx)
	if err != nil {
		return Counts{}, nil, err
	}
	w.Unchanged, w.newerBy = l.unchanged, l.newerBy
	if l.ids.First != 0 {
		if err := l.reveal(ctx, w); err != nil {
			return Counts{}, nil, err
		}
	}
	ids, err := w.upsert(ctx, l.buffer)
	if err != nil {
		return Counts{}, nil, err
	}
	if len(ids) != l.added || l.unchanged > 0 {
		ids = nil
	}
	return w.Counts, ids, w.finish(ctx)
}

func (l *Load) reveal(ctx context.Context, w *write) error {
	t := w.table
	if err := l.register(ctx, w, l.unkeyed); err != nil {
		return err
	}
	t.loads = slices.DeleteFunc(t.loads, l.owns)
	if t.nextRow == l.ids.Last+1 {
		// Nobody has needed an id since, so the spare ones go back. The first stays
		// used: it names this load, whose clean-up would otherwise hit the next one.
		t.nextRow = max(l.next, l.ids.First+1)
	}
	for i, c := range l.options {
		if err := t.Columns[i].addOptions(c); err != nil {
			return err
		}
	}
	displaced, err := l.applyPostponed(ctx, w)
	if err != nil {
		return err
	}
	if count := int(l.next-l.ids.First) - displaced; count > 0 {
		w.noteInserted(span{l.ids.First, l.next - 1}, count)
	}
	return w.save(ctx, t)
}

// applyPostponed reports how many of the patches had been staged as new rows.
func (l *Load) applyPostponed(ctx context.Context, w *write) (displaced int, err error) {
	for displaced = -l.postponed; ; {
		waiting, err := store.All[struct {
			Key   string
			Cells store.JSON[map[int]stored]
		}](ctx, w.DB, `DELETE FROM table_staging WHERE table_id = ? AND load_id = ? AND key IN (
			SELECT key FROM table_staging WHERE table_id = ? AND load_id = ? ORDER BY key LIMIT ?) RETURNING key, cells`,
			w.table.ID, l.ids.First, w.table.ID, l.ids.First, chunk)
		if err != nil || len(waiting) == 0 {
			return displaced, err
		}
		patches := make([]Patch, len(waiting))
		for n, p := range waiting {
			patches[n] = w.table.emptyPatch()
			patches[n].key = p.Key
			for i, cell := range p.Cells.V {
				patches[n].cells[i] = cell.Value
			}
		}
		if _, err := w.upsert(ctx, patches); err != nil {
			return 0, err
		}
		displaced += len(patches)
	}
}
