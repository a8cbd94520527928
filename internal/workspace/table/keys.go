package table

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/kernel/store"
)

// A table's keys are in a SQL table of their own rather than in an index. A load
// can then append its rows first and add their keys in order afterwards; adding
// them as they come would rewrite most of the index at every commit.

func keysName(table string) string { return "keys_" + strings.TrimPrefix(table, "tbl_") }

// keyed is a row's id under its key.
type keyed struct {
	key string
	row int64
}

func keysOfRows(rows ...Row) (all []keyed) {
	for _, r := range rows {
		if key, has := r.key.(string); has {
			all = append(all, keyed{key, r.ID})
		}
	}
	return all
}

// withKeys is the condition that a row has one of some keys.
func withKeys(table string, keys []Value) store.SQL {
	return store.Expr("id IN (SELECT row_id FROM "+keysName(table)+" WHERE key IN (?))", store.List(keys))
}

func (s *Tables) addKeys(ctx context.Context, table string, keys []keyed) error {
	args := make([]any, 0, 2*len(keys))
	for _, k := range keys {
		args = append(args, k.key, k.row)
	}
	return s.DB.InsertMany(ctx, keysName(table), []string{"key", "row_id"}, args)
}

func (s *Tables) dropKeys(ctx context.Context, table string, rows ...Row) error {
	var keys []string
	for _, k := range keysOfRows(rows...) {
		keys = append(keys, k.key)
	}
	return s.DB.Exec(ctx, "DELETE FROM "+keysName(table)+" WHERE key IN (?)", keys)
}

// keyOf is the text under which a row is unique, or nil if the table has no key.
func (t *Table) keyOf(cells []Value) (Value, error) {
	if len(t.Key) == 0 {
		return nil, nil
	}
	parts := make([]string, len(t.Key))
	for n, id := range t.Key {
		i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
		c := t.Columns[i]
		if _, missing := cells[i].(absent); !missing && cells[i] != nil {
			parts[n] = keyPart(c, cells[i])
		}
		if parts[n] == "" {
			return nil, invalid("column %q is part of the key, so it cannot be empty", c.Name)
		}
		if err := CheckIntact(parts[n]); err != nil {
			return nil, within(err, "column %q", c.Name)
		}
	}
	return joinKey(parts), nil
}

// keyPart ignores the spaces around a text, which nobody can see.
func keyPart(c Column, v Value) string {
	if text, ok := c.comparable(v).(string); ok {
		return strings.TrimSpace(text)
	}
	return fmt.Sprint(v)
}

// joinKey hashes a key that is long, or that holds the
// separator and so could be taken for another.
func joinKey(parts []string) string {
	const longest, separator = 64, "\x1f"
	key := strings.Join(parts, separator)
	if len(key) <= longest && strings.Count(key, separator) == len(parts)-1 {
		return key
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return separator + base64.RawURLEncoding.EncodeToString(sum[:])
}
