package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strings"
	"time"
)

// Time is an instant, kept as milliseconds so that both databases compare it
// alike. The zero Time is NULL.
type Time struct{ time.Time }

// Now is the present, at the precision that is stored.
func Now() Time { return In(0) }

// In is the instant d from now.
func In(d time.Duration) Time { return Time{time.Now().Add(d).UTC().Truncate(time.Millisecond)} }

// Value implements [driver.Valuer].
func (t Time) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}.Value()
}

// Scan implements [sql.Scanner].
func (t *Time) Scan(src any) error {
	var millis sql.NullInt64
	err := millis.Scan(src)
	*t = Time{}
	if millis.Valid {
		t.Time = time.UnixMilli(millis.Int64).UTC()
	}
	return err
}

// JSON keeps any value in a TEXT column.
type JSON[T any] struct{ V T }

// AsJSON wraps a value for storing.
func AsJSON[T any](v T) JSON[T] { return JSON[T]{v} }

// Value implements [driver.Valuer].
func (j JSON[T]) Value() (driver.Value, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(j.V)
	return Text(strings.TrimSpace(text.String())), err // Raw JSON inside is written unchecked.
}

// Scan implements [sql.Scanner]. NULL and null both give the zero value.
func (j *JSON[T]) Scan(src any) error {
	var text sql.NullString
	*j = JSON[T]{}
	if err := text.Scan(src); err != nil || !text.Valid || text.String == "null" {
		return err
	}
	return json.Unmarshal([]byte(text.String), &j.V)
}

// Text makes text from outside safe for a TEXT column: PostgreSQL refuses NUL
// and broken UTF-8.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
