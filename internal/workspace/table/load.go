package table

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// stageSize is how many rows one short transaction stages. A smaller batch is
// simply written when it lands.
const stageSize = 2000

// mostUnkeyed bounds the keys that a load holds in memory.
const mostUnkeyed = 250_000

// pending is the ids that one load has set aside.
type pending struct {
	span
	// Omitted are the slots that some of its rows leave out.
	Omitted []int
	Doomed  bool `json:",omitempty"`
}

// Load brings a batch of any size into a table, whole or not at all, without
// keeping other writers waiting.
//
// New rows go straight into the table in short transactions, under ids that
// every query leaves out. Changes to existing rows wait beside it. Landing then
// only has to show those ids and apply those changes.
type Load struct {
	tables *Tables
	call   *action.Call
	table  *Table

	buffer    []Patch
	ids       span // Zero until something is staged.
	next      int64
	unkeyed   []keyed // Staged rows whose keys are still to be added.
	added     int
	postponed int
	unchanged int
	// options are the choices that staged rows bring, by column position.
	options map[int][]string
	newerBy *int
}

// Load starts a batch. Add its rows and seal it in the action's Prepare, and land
// it in its Run. If the action fails, what was staged is cleared away.
func (s *Tables) Load(c *action.Call, t *Table) *Load {
	l := &Load{tables: s, call: c, table: t}
	c.Defer(func(ctx context.Context) {
		if l.ids.First == 0 {
			return
		}
		if err := s.discard(ctx, t.ID, l.ids); err != nil {
			slog.Error("clear away staged rows", "table", t.ID, "error", err)
		}
	})
	return l
}

// Add takes a patch that [Parser.Finish] has passed.
func (l *Load) Add(ctx context.Context, patch Patch) error {
	if l.added++; l.added > MaxLoad {
		return fault.New(fault.TooLarge, "one batch may have at most %d rows", MaxLoad)
	}
	if len(l.buffer) == stageSize {
		if err := l.stage(ctx); err != nil {
			return err
		}
	}
	l.buffer = append(l.buffer, patch)
	if len(l.unkeyed) >= mostUnkeyed {
		return l.Seal(ctx)
	}
	return nil
}

// Repeat counts a row that [Parser.Finish] reported as a repeat.
func (l *Load) Repeat() { l.unchanged++ }

func (l *Load) stage(ctx context.Context) error {
	s := l.tables
	if l.ids.First == 0 {
		if err := s.sweep(ctx); err != nil {
			return err
		}
	}
	var after Load
	err := s.DB.Write(ctx, func(ctx context.Context) error {
		after = *l // The transaction may run again, so it works on a copy.
		return after.stageBuffer(ctx)
	})
	if err == nil {
		*l = after
		l.buffer = l.buffer[:0]
	}
	return err
}

func (l *Load) stageBuffer(ctx context.Context) error {
	w, err := l.resume(ctx)
	if err != nil {
		return err
	}
	t := w.table
	if l.ids.First == 0 {
		l.ids, l.next = span{t.nextRow, t.nextRow + MaxLoad - 1}, t.nextRow
		t.nextRow, t.loads = l.ids.Last+1, append(t.loads, pending{span: l.ids})
	}
	mine := &t.loads[slices.IndexFunc(t.loads, l.owns)]
	for i, c := range t.Columns {
		omits := func(p Patch) bool { _, missing := p.cells[i].(absent); return missing }
		if !slices.Contains(mine.Omitted, c.Slot) && slices.ContainsFunc(l.buffer, omits) {
			mine.Omitted = append(mine.Omitted, c.Slot)
		}
	}
	if err := w.save(ctx, t); err != nil {
		return err
	}
	for batch := range slices.Chunk(l.buffer, chunk) {
		if err := l.stageChunk(ctx, w, batch); err != nil {
			return err
		}
	}
	// The schema was saved above, so these stay ours until the load lands.
	options := map[int][]string{}
	for i := range t.Columns {
		if err := t.Columns[i].addOptions(l.options[i]); err != nil {
			return err
		}
		options[i] = t.Columns[i].Options
	}
	l.options = options
	return w.DB.Exec(ctx, "UPDATE tables SET staged_at = ? WHERE id = ?", store.Now(), t.ID)
}

func (l *Load) owns(p pending) bool { return p.span == l.ids && !p.Doomed }

// resume locks the table, and checks that nothing has pulled the load from under us.
func (l *Load) resume(ctx context.Context) (*write, error) {
	t, err := l.tables.relock(ctx, l.table)
	if err != nil {
		return nil, err
	}
	if l.ids.First != 0 && !slices.ContainsFunc(t.loads, l.owns) {
		return nil, fault.New(fault.Conflict, "the batch stood still for too long and was cleared away, so nothing was written: try again")
	}
	return l.tables.begin(l.call, t)
}

func (l *Load) stageChunk(ctx context.Context, w *write, batch []Patch) (err error) {
	var existing map[Value]Row
	if w.table.writes > 0 {
		if existing, err = w.claim(ctx, keysOf(batch)); err != nil {
			return err
		}
	}
	var (
		fresh   []Row
		updates []Patch
	)
	for _, patch := range batch {
		switch r, found := existing[patch.key]; {
		case !found:
			if r, err = w.newRow(l.next, patch); err != nil {
				return err
			}
			fresh, l.next = append(fresh, r), l.next+1
		case len(w.table.differences(r, patch.cells)) > 0:
			updates = append(updates, patch)
		default:
			l.unchanged++
		}
	}
	if err := w.appendRows(ctx, w.table, fresh); err != nil {
		return err
	}
	l.unkeyed = append(l.unkeyed, keysOfRows(fresh...)...)
	l.postponed += len(updates)
	return w.postpone(ctx, l.ids, updates)
}

// Seal adds the keys of the rows staged so far. Call it after the last row, or
// Land would have to do that in its one transaction.
func (l *Load) Seal(ctx context.Context) error {
	slices.SortFunc(l.unkeyed, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for keys := range slices.Chunk(l.unkeyed, 10*stageSize) {
		err := l.tables.DB.Write(ctx, func(ctx context.Context) error {
			w, err := l.resume(ctx)
			if err != nil {
				return err
			}
			if err := l.register(ctx, w, keys); err != nil {
				return err
			}
			return w.DB.Exec(ctx, "UPDATE tables SET staged_at = ? WHERE id = ?", store.Now(), w.table.ID)
		})
		if err != nil {
			return err
		}
	}
	l.unkeyed = nil
	return nil
}

// register adds staged rows' keys. A row whose key has been taken since becomes
// a change to the row that has it.
func (l *Load) register(ctx context.Context, w *write, keys []keyed) error {
	t := w.table
	if t.writes == l.table.writes && len(t.loads) == 1 {
		return w.addKeys(ctx, t.ID, keys) // Nobody else has added any.
	}
	for batch := range slices.Chunk(keys, chunk) {
		wanted := make([]Value, len(batch))
		for i, k := range batch {
			wanted[i] = k.key
		}
		taken, err := w.claim(ctx, wanted)
		if err != nil {
			return err
		}
		var (
			free []keyed
			late []int64
		)
		for _, k := range batch {
			if _, found := taken[k.key]; found {
				late = append(late, k.row)
			} else {
				free = append(free, k)
			}
		}
		if err := w.addKeys(ctx, t.ID, free); err != nil {
			return err
		}
		if err := l.giveWay(ctx, w, late); err != nil {
			return err
		}
	}
	return nil
}

func (l *Load) giveWay(ctx context.Context, w *write, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	rows, err := w.rows(ctx, w.table, store.Expr("id IN (?)", store.List(ids)))
	for _, r := range rows {
		if err := w.displace(ctx, w.table.loads[slices.IndexFunc(w.table.loads, l.owns)], r); err != nil {
			return err
		}
	}
	return err
}

// postpone keeps patches until their load lands.
func (w *write) postpone(ctx context.Context, load span, patches []Patch) error {
	var args []any
	for _, patch := range patches {
		cells := map[int]stored{}
		for i, cell := range patch.cells {
			if _, missing := cell.(absent); !missing {
				cells[i] = stored{cell}
			}
		}
		args = append(args, w.table.ID, load.First, patch.key, store.AsJSON(cells))
	}
	return w.DB.InsertMany(ctx, "table_staging", []string{"table_id", "load_id", "key", "cells"}, args)
}

// displace turns a staged row back into a patch, because a visible row needs its key.
func (w *write) displace(ctx context.Context, load pending, r Row) error {
	patch := Patch{cells: r.Cells, key: r.key}
	for i, c := range w.table.Columns {
		// An empty cell that the row may have left out must not wipe the other writer's.
		if c.Type == Formula || (r.Cells[i] == nil && slices.Contains(load.Omitted, c.Slot)) {
			patch.cells[i] = absent{}
		}
	}
	if err := w.DB.Exec(ctx, "DELETE FROM "+sqlName(w.table.ID)+" WHERE id = ?", r.ID); err != nil {
		return err
	}
	return w.postpone(ctx, load.span, []Patch{patch})
}
