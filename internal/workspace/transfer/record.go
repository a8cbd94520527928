package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

// imported is the kind of change, in the journal, that leaves a record.
const imported = "table.imported"

// record is an import that stands, by which a repeat of it is recognised.
type record struct {
	TableID                    string
	Content, Reading, Creation string
	Landed                     int
}

// habits are the choices that a table's imports have made, for the next to start from.
type habits struct {
	// Settings holds only what was declared, and Separator what the last file had.
	Settings  sheet.Options
	Separator string
	// Columns are by folded header.
	Columns map[string]habit
}

type habit struct {
	// Column is an id, so that renaming breaks nothing.
	Column    string    `json:",omitempty"`
	Skip      bool      `json:",omitempty"`
	DateOrder DateOrder `json:",omitempty"`
	Locale    string    `json:",omitempty"`
}

func digest(parts ...any) string {
	text, _ := json.Marshal(parts) // They are plain data.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (j *job) identify() record {
	reading := []any{j.settings}
	for _, c := range j.columns {
		// An order that no date needed changes nothing.
		if reading = append(reading, c.Skip, c.Locale); c.anyOrder.seen() {
			reading = append(reading, c.DateOrder)
		}
	}
	r := record{Content: digest(j.content.SHA256, j.settings.Sheet), Reading: digest(reading)}
	if j.Table == "" {
		d := j.definition
		r.Creation = digest(j.Name, d.Columns, d.Key, cmp.Or(d.TimeZone, "UTC"))
	}
	return r
}

// earlier finds the import that this one would only repeat. A table with a key
// needs no such help: its rows are matched one by one.
func (s *transfers) earlier(ctx context.Context, c *action.Call, in Import) (record, bool, error) {
	j := in.job
	if in.Again || in.Table != "" && len(j.table.Key) > 0 {
		return record{}, false, nil
	}
	same := store.Expr("table_id = ?", in.Table)
	if in.Table == "" {
		same = store.Expr("creation = ? AND reading = ?", j.record.Creation, j.record.Reading)
	}
	records, err := store.All[record](ctx, s.DB,
		"SELECT table_id, content, reading, creation, landed FROM imports WHERE content = ? AND ? ORDER BY id DESC", j.record.Content, same)
	if err != nil {
		return record{}, false, err
	}
	for _, r := range records {
		if r.Reading != j.record.Reading {
			continue
		}
		if in.Table != "" {
			return r, true, nil
		}
		if stands, err := s.standsUnder(ctx, c, r.TableID, in.Parent); err != nil || stands {
			return r, stands, err
		}
	}
	if in.Table != "" && len(records) > 0 {
		err = fault.New(fault.Conflict, "this file is already in the table, read with other settings: undo that import first, or use `again` to add its rows once more")
	}
	return record{}, false, err
}

// standsUnder reports whether the caller would find a table under a parent.
func (s *transfers) standsUnder(ctx context.Context, c *action.Call, id, parent string) (bool, error) {
	err := s.Access.Require(ctx, c.Caller, id, access.Viewer)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	r, err := s.Access.Resource(ctx, id)
	if r.ParentID == parent {
		c.Read(id)
	}
	return r.ParentID == parent, err
}

func (s *transfers) habitsOf(ctx context.Context, table string) (habits, error) {
	last, _, err := store.Find[store.JSON[habits]](ctx, s.DB, "SELECT habits FROM imports WHERE table_id = ? ORDER BY id DESC LIMIT 1", table)
	return last.V, err
}

// learnt is the table's habits after this import.
func (p *plan) learnt() habits {
	old := p.habits.Settings
	h := habits{Separator: p.settings.Separator, Columns: map[string]habit{}, Settings: sheet.Options{
		Sheet: cmp.Or(p.Sheet, old.Sheet), Encoding: cmp.Or(p.Encoding, old.Encoding),
		Separator: cmp.Or(p.Separator, old.Separator), HeaderRow: cmp.Or(p.HeaderRow, old.HeaderRow),
	}}
	maps.Copy(h.Columns, p.habits.Columns)
	for _, c := range p.columns {
		now := c.habit
		if now.Column, now.Skip = "", c.unwanted; !c.Skip {
			now.Column = p.table.Columns[c.position].ID
		}
		h.Columns[fold(c.Header)] = now
	}
	return h
}

func (s *transfers) remember(ctx context.Context, c *action.Call, j *job, counts table.Counts) error {
	learnt := j.learnt()
	if counts.Inserted+counts.Updated == 0 && digest(learnt) == digest(j.habits) {
		return nil
	}
	id, r := ids.New("imp"), j.record
	err := s.DB.Insert(ctx, "imports", store.Row{
		"id": id, "table_id": j.table.ID, "content": r.Content, "reading": r.Reading, "creation": r.Creation,
		"landed": counts.Inserted + counts.Updated + counts.Unchanged, "habits": store.AsJSON(learnt),
	})
	if err != nil {
		return err
	}
	return c.Journal(ctx, imported, j.table.ID, id)
}

// forget lets an undone import be made again. The table takes back its own rows.
func (s *transfers) forget(ctx context.Context, c *action.Call, table, id string) error {
	if err := s.Access.Require(ctx, c.Caller, table, access.Editor); err != nil {
		return err
	}
	return s.DB.Exec(ctx, "DELETE FROM imports WHERE id = ?", id)
}
