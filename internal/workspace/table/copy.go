package table

import (
	"context"

	"atrium/internal/kernel/store"
)

// CopyTo puts a table and up to most of its newest rows in another database, with
// their ids and versions but no history, whoever asks. Its node must be there already.
func (s *Tables) CopyTo(ctx context.Context, other *Tables, id string, most int) (t *Table, whole bool, err error) {
	var rows []Row
	err = s.DB.Snapshot(ctx, func(ctx context.Context) error {
		if t, err = s.Open(ctx, id); err != nil {
			return err
		}
		rows, err = s.rows(ctx, t, store.Expr("? ORDER BY id DESC LIMIT ?", t.visible(), most+1))
		return err
	})
	if err != nil {
		return nil, false, err
	}
	t.Retired, t.loads, t.writes = nil, nil, 0
	return t, len(rows) <= most, other.DB.Write(ctx, func(ctx context.Context) error {
		if err := other.build(ctx, t); err != nil {
			return err
		}
		if err := other.insertRows(ctx, t, rows[:min(len(rows), most)]); err != nil {
			return err
		}
		return other.DB.Exec(ctx, "UPDATE tables SET draft = FALSE WHERE id = ?", id)
	})
}
