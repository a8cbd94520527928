package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/org/oversight"
	"atrium/internal/workspace/search"
	"atrium/internal/workspace/tree"
)

type in = map[string]any

// sheet is one table, and the people who work on it.
type sheet struct {
	*kerneltest.Kernel
	t        *testing.T
	tables   *Tables
	ann, bob access.Authority
	space    string
	id       string
}

// newSheet makes a table from columns written as "Name type", with * after those of the key.
func newSheet(t *testing.T, columns ...any) *sheet {
	t.Helper()
	k := kerneltest.New(t)
	index := search.New(k.Kernel)
	s := &sheet{Kernel: k, t: t, tables: New(tree.New(k.Kernel, index))}
	k.Actions.Register(s.tables.Actions()...)
	k.Actions.Register(index.Actions()...)
	k.Actions.Register(oversight.Actions(k.Kernel)...)
	s.ann, s.bob = k.Person("Ann", access.Member), k.Person("Bob", access.Member)
	s.space = k.Space("Shop", s.ann)
	k.Grant(s.space, s.bob.Chain[0], access.Editor)
	return s.another(columns...)
}

func (s sheet) another(columns ...any) *sheet {
	s.t.Helper()
	key := []string{}
	for i, column := range columns {
		if text, short := column.(string); short {
			text, keyed := strings.CutSuffix(text, "*")
			name, kind, _ := strings.Cut(text, " ")
			if columns[i] = (in{"name": name, "type": kind}); keyed {
				key = append(key, name)
			}
		}
	}
	definition := in{"parent": s.space, "name": "Orders", "columns": columns, "key": key, "timeZone": "Asia/Shanghai"}
	s.id = kerneltest.Must[Info](s.Kernel, s.ann, "table.create", definition).ID
	return &s
}

// as calls a table action, with the table filled in.
func (s *sheet) as(who access.Authority, id string, input in) action.Result {
	s.t.Helper()
	whole := in{"table": s.id}
	maps.Copy(whole, input)
	return s.Call(who, "table."+id, whole)
}

func (s *sheet) ok(result action.Result) gjson.Result {
	s.t.Helper()
	require.Nil(s.t, result.Error)
	return gjson.ParseBytes(result.Data)
}

func (s *sheet) do(id string, input in) gjson.Result {
	s.t.Helper()
	return s.ok(s.as(s.ann, id, input))
}

func (s *sheet) refusal(id string, input in) string {
	s.t.Helper()
	result := s.as(s.ann, id, input)
	require.NotNil(s.t, result.Error, "%s", result.Data)
	return result.Error.Message
}

func rows(list string) in { return in{"rows": json.RawMessage(list)} }

// upsert gives the counts as "inserted updated unchanged".
func (s *sheet) upsert(list string) string {
	s.t.Helper()
	out := s.do("upsert", rows(list))
	return fmt.Sprint(out.Get("inserted").Int(), out.Get("updated").Int(), out.Get("unchanged").Int())
}

// column is one column's values, as a JSON list.
func (s *sheet) column(name string, query in) string {
	s.t.Helper()
	var values []string
	for _, item := range s.do("query", query).Get("items").Array() {
		values = append(values, item.Get("values").Map()[name].Raw)
	}
	return "[" + strings.Join(values, ",") + "]"
}

// set changes one cell at whatever version it has.
func (s *sheet) set(who access.Authority, row, column string, value any) action.Result {
	s.t.Helper()
	version := s.do("query", in{"rows": []string{row}}).Get("items.0.versions").Map()[column].Int()
	result := s.as(who, "update", in{"row": row, "values": in{column: value}, "versions": in{column: version}})
	s.ok(result)
	return result
}

func (s *sheet) count() int64 {
	s.t.Helper()
	return s.do("aggregate", nil).Get("items.0.count").Int()
}

func (s *sheet) undo(done action.Result) gjson.Result {
	s.t.Helper()
	s.ok(done)
	return s.ok(s.Call(s.ann, "execution.undo", in{"id": done.ExecutionID}))
}

func where(column, op string, value any) in {
	return in{"filter": []in{{"column": column, "op": op, "value": value}}}
}

func sorted(column string, desc bool) in { return in{"sort": []in{{"column": column, "desc": desc}}} }
