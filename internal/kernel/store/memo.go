package store

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"io"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxAnswers = 4096
	// maxAnswerBytes bounds the arguments and the rows of an answer that is kept.
	maxAnswerBytes = 4 << 10
	// answerLife bounds how long a change goes unseen that was made behind Atrium's back.
	answerLife = 5 * time.Second
)

// memo keeps the small answers that SQLite gave outside transactions. Most requests
// ask again who their caller is and how things are set up, and that seldom changes.
//
// An answer is given again only while no table behind it has changed, in any process.
// So nobody can tell it from a fresh one, and there is nothing to invalidate by hand.
type memo struct {
	*versions
	answers *lru.Cache[question, *answer]
}

func newMemo(v *versions) *memo {
	answers, _ := lru.New[question, *answer](maxAnswers) // Only a size below one is an error.
	return &memo{v, answers}
}

type question struct{ query, args string }

// questionOf fails for arguments that are large or unusual.
func questionOf(query string, args []driver.NamedValue) (question, bool) {
	key := make([]byte, 0, 256)
	for _, arg := range args {
		switch value := arg.Value.(type) {
		case nil:
			key = append(key, 'n')
		case bool:
			if key = append(key, 'f'); value {
				key[len(key)-1] = 't'
			}
		case int64:
			key = binary.AppendVarint(append(key, 'i'), value)
		case string:
			if len(key)+len(value) > maxAnswerBytes {
				return question{}, false
			}
			key = append(binary.AppendVarint(append(key, 's'), int64(len(value))), value...)
		default:
			return question{}, false
		}
	}
	return question{query, string(key)}, true
}

type answer struct {
	columns []string
	// values are those of all the rows, one after another.
	values []driver.Value

	tables []slot
	sum    uint64
	asked  time.Time
}

func (m *memo) recall(q question) (driver.Rows, bool) {
	a, found := m.answers.Get(q)
	if !found || time.Since(a.asked) > answerLife {
		return nil, false
	}
	if sum, settled := m.sum(a.tables); !settled || sum != a.sum {
		return nil, false
	}
	return &replay{a.columns, a.values}, true
}

// record runs a query, and keeps its answer once that has been read.
func (m *memo) record(q question, tables []slot, run func() (driver.Rows, error)) (driver.Rows, error) {
	// The versions are read first, so that a commit during the query makes its answer stale.
	a := &answer{tables: tables, asked: time.Now()}
	sum, settled := m.sum(tables)
	rows, err := run()
	if err != nil || !settled {
		return rows, err
	}
	a.columns, a.sum = rows.Columns(), sum
	return &recording{Rows: rows, answer: a, keep: func() { m.answers.Add(q, a) }}, nil
}

type recording struct {
	driver.Rows
	// answer is nil once it has been kept, or given up.
	answer *answer
	size   int
	keep   func()
}

func (r *recording) Next(row []driver.Value) error {
	err := r.Rows.Next(row)
	if r.answer == nil {
		return err
	}
	if errors.Is(err, io.EOF) {
		r.keep()
	}
	for _, value := range row {
		r.size += sizeOf(value)
	}
	if err != nil || r.size > maxAnswerBytes {
		r.answer = nil
		return err
	}
	r.answer.values = append(r.answer.values, row...)
	return nil
}

// Close looks for the end that the reader of a single row does not wait for.
func (r *recording) Close() error {
	if a := r.answer; a != nil && len(a.values) == len(a.columns) {
		_ = r.Next(make([]driver.Value, len(a.columns))) // Anything but the end only means that nothing is kept.
	}
	return r.Rows.Close()
}

func sizeOf(value driver.Value) int {
	const overhead = 16
	switch value := value.(type) {
	case string:
		return overhead + len(value)
	case []byte:
		return overhead + len(value)
	}
	return overhead
}

type replay struct {
	columns []string
	left    []driver.Value
}

func (r *replay) Columns() []string { return r.columns }

func (r *replay) Close() error { return nil }

func (r *replay) Next(row []driver.Value) error {
	if len(r.left) == 0 {
		return io.EOF
	}
	r.left = r.left[copy(row, r.left):]
	return nil
}
