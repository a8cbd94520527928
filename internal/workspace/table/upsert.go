package table

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// readRows parses the rows straight from their JSON, and stages them if they are many.
func (s *Tables) readRows(ctx context.Context, c *action.Call, in *upsert) (err error) {
	defer in.readIfRefused(c, &err)
	if in.Rows.Count > maxUpsertRows {
		return fault.New(fault.TooLarge, "one call may have at most %d rows: send them in parts, or import a file", maxUpsertRows)
	}
	t, err := s.Open(ctx, in.Table)
	if err != nil {
		return err
	}
	in.load = s.Load(c, t)
	if err := in.load.orderBy(in.NewerBy); err != nil {
		return within(err, "newerBy")
	}
	reader := rowReader{s.Parser(c, t), jsontext.NewDecoder(bytes.NewBuffer(in.Rows.JSON), jsontext.AllowDuplicateNames(true)), map[string]int{}}
	if _, err := reader.json.ReadToken(); err != nil {
		return err
	}
	for line := 1; reader.json.PeekKind() != ']'; line++ {
		patch, err := reader.row(ctx)
		if err == nil {
			err = in.load.checkOrdered(patch)
		}
		var repeat bool
		if err == nil {
			repeat, err = reader.Finish(&patch, line)
		}
		if err != nil {
			return within(err, "row %d", line)
		}
		if repeat {
			in.load.Repeat()
		} else if err := in.load.Add(ctx, patch); err != nil {
			return err
		}
	}
	return in.load.Seal(ctx)
}

type rowReader struct {
	*Parser
	json *jsontext.Decoder
	// positions remembers each column name, as it is spelt in the JSON.
	positions map[string]int
}

func (r rowReader) row(ctx context.Context) (Patch, error) {
	patch := r.Patch()
	if opening, err := r.json.ReadToken(); err != nil || opening.Kind() != '{' {
		return patch, invalid("it must be an object of values by column name")
	}
	for r.json.PeekKind() != '}' {
		position, err := r.column()
		if err != nil {
			return patch, err
		}
		raw, err := r.json.ReadValue()
		if err != nil {
			return patch, err
		}
		if err := r.Set(ctx, patch, position, InputOf(raw)); err != nil {
			return patch, err
		}
	}
	_, err := r.json.ReadToken()
	return patch, err
}

func (r rowReader) column() (int, error) {
	quoted, err := r.json.ReadValue()
	if position, known := r.positions[string(quoted)]; known || err != nil {
		return position, err
	}
	name, _ := InputOf(quoted).(string)
	position, err := r.table.Position(name)
	r.positions[string(quoted)] = position
	return position, err
}

// InputOf reads well-formed JSON as [Parser.Set] takes it, with numbers exact.
func InputOf(raw []byte) any {
	switch jsontext.Value(raw).Kind() {
	case 'n':
		return nil
	case 't', 'f':
		return raw[0] == 't'
	case '0':
		return json.Number(raw)
	case '"':
		if bytes.IndexByte(raw, '\\') < 0 {
			return string(raw[1 : len(raw)-1])
		}
		text, _ := jsontext.AppendUnquote(nil, raw) // It is well-formed.
		return string(text)
	}
	var list []string
	if json.Unmarshal(raw, &list) != nil {
		return json.RawMessage(raw) // No column takes it, and Set says so.
	}
	return list
}
