package table

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/store"
)

func stock(t *testing.T) *sheet {
	s := newSheet(t, "N integer", "Name text", "Price decimal", "Paid boolean", "At datetime", "Tags multiselect")
	s.upsert(`[
		{"N": 1, "Name": "apple 100%", "Price": "0.10", "Paid": true, "At": "2026-01-31T20:00:00Z", "Tags": ["a", "ab"]},
		{"N": 2, "Name": "Banana's ?", "Price": "0.20", "Paid": false, "At": "2026-01-31T10:00:00Z", "Tags": ["ab"]},
		{"N": 3, "Name": "樱桃", "Price": "10"},
		{"N": 4, "Price": "-9.5"},
		{"N": 5, "Name": "cherry"}]`)
	return s
}

func TestFiltersMeanTheSameAdHocAndSaved(t *testing.T) {
	t.Parallel()
	s := stock(t)
	for _, c := range []struct {
		column, op string
		value      any
		want       string
	}{
		{"Price", "eq", "0.1", "[1]"}, {"Price", "gt", 0.15, "[2,3]"}, {"Price", "lte", 0, "[4]"}, {"Price", "ne", 10, "[1,2,4,5]"},
		{"N", "in", []any{2, "5"}, "[2,5]"}, {"N", "in", []any{}, "[]"}, {"N", "gte", -1, "[1,2,3,4,5]"},
		{"name", "contains", "BANANA", "[2]"}, {"Name", "contains", "%", "[1]"}, {"Name", "contains", "桃", "[3]"},
		{"Name", "eq", "Banana's ?", "[2]"}, {"Name", "eq", "'); DROP TABLE tables; --", "[]"},
		{"Name", "empty", nil, "[4]"}, {"Price", "empty", false, "[1,2,3,4]"},
		{"Paid", "eq", false, "[2,3,4,5]"}, {"At", "gte", "2026-02-01", "[1]"}, {"Tags", "contains", "a", "[1]"},
	} {
		query := where(c.column, c.op, c.value)
		assert.Equal(t, c.want, s.column("N", query), "%v", c)
		view := s.do("view.save", in{"name": "View", "filter": query["filter"]}).Get("id").Str
		assert.Equal(t, c.want, s.column("N", in{"view": view}), "saved: %v", c)
	}
}

func TestAMisspeltColumnIsAlwaysAnError(t *testing.T) {
	t.Parallel()
	s := stock(t)
	for _, c := range []struct {
		action string
		input  in
	}{
		{"query", where("Prize", "eq", 1)}, {"query", sorted("Prize", false)}, {"query", in{"columns": []string{"Prize"}}},
		{"aggregate", where("Prize", "empty", nil)}, {"aggregate", in{"groupBy": []in{{"column": "Prize"}}}},
		{"aggregate", in{"measures": []in{{"op": "sum", "column": "Prize"}}}},
		{"update", in{"row": "row_1", "values": in{"Prize": 1}, "versions": in{"Prize": 1}}},
		{"view.save", in{"name": "V", "hidden": []string{"Prize"}}}, {"view.save", in{"name": "V", "sort": []in{{"column": "Prize"}}}},
		{"column.add", in{"column": in{"name": "F", "type": "formula", "formula": "{Prize} * 2"}}}, {"configure", in{"key": []string{"Prize"}}},
	} {
		assert.Contains(t, s.refusal(c.action, c.input), `there is no column "Prize"; the columns are "N", "Name", "Price"`, c.action)
	}
	assert.Contains(t, s.refusal("query", where("Price", "gt", "cheap")), "not a number")
	assert.Contains(t, s.refusal("query", where("Price", "eq", nil)), "use the op empty")
}

func TestSortsPutEmptyCellsLast(t *testing.T) {
	t.Parallel()
	s := stock(t)
	assert.Equal(t, "[4,1,2,3,5]", s.column("N", sorted("Price", false)))
	assert.Equal(t, "[3,2,1,4,5]", s.column("N", sorted("Price", true)))
	assert.Equal(t, "[1,2,5,3,4]", s.column("N", sorted("Name", false)))
	assert.Equal(t, "[1,2,3,4,5]", s.column("N", sorted("Paid", true)))
}

func TestDecimalsSortAsNumbers(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		text, err := parseDecimal(fmt.Sprintf("%de%d", random.IntN(2001)-1000, random.IntN(16)-8))
		require.NoError(t, err)
		return text
	}
	for range 5000 {
		a, b := number(), number()
		require.Equal(t, asDecimal(a).Cmp(asDecimal(b)), strings.Compare(sortableDecimal(a), sortableDecimal(b)), "%s and %s", a, b)
	}
}

func TestCursorsSurviveWritesBetweenPages(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer", "Group text", "Price decimal")
	var list []in
	for n := range 40 {
		list = append(list, in{"N": n, "Group": []any{"a", "B", nil}[n%3], "Price": []any{"1.0", "1", "-2", nil}[n%4]})
	}
	s.do("upsert", in{"rows": list})
	order := []in{{"column": "Group"}, {"column": "Price", "desc": true}}
	want := s.column("N", in{"sort": order})

	var got []string
	query := in{"sort": order, "limit": 7}
	for more := true; more; {
		page := s.do("query", query)
		for _, n := range page.Get("items.#.values.N").Array() {
			got = append(got, n.Raw)
		}
		s.upsert(`[{"N": 99, "Group": "0 sorts first"}]`)
		s.do("delete", in{"rows": []string{page.Get("items.@reverse.0.id").Str}})
		query["cursor"], more = page.Get("next").Str, page.Get("next").Exists()
		if more {
			assert.Contains(t, s.refusal("query", in{"cursor": query["cursor"]}), "with the same sort")
		}
	}
	assert.Equal(t, want, "["+strings.Join(got, ",")+"]")
}

func TestAggregatesAreExact(t *testing.T) {
	t.Parallel()
	s := stock(t)
	measures := []in{{"op": "sum", "column": "Price"}, {"op": "avg", "column": "Price"}, {"op": "min", "column": "Price"}, {"op": "max", "column": "N"}}
	query := where("N", "lte", 2)
	query["measures"] = measures
	assert.Equal(t, `["0.30","0.15","0.10",2]`, s.do("aggregate", query).Get("items.0.measures").Raw)

	months := s.do("aggregate", in{"groupBy": []in{{"column": "At", "by": "month"}}, "measures": measures[:1]})
	assert.Equal(t, `[["2026-01",1,"0.20"],["2026-02",1,"0.10"],[null,3,"0.5"]]`, months.Get("items.#.[group.At,count,measures.0]").Raw)
	assert.Contains(t, s.refusal("aggregate", in{"measures": []in{{"op": "sum", "column": "Name"}}}), "has no sum")
}

func TestAViewIsServedFromItsIndex(t *testing.T) {
	t.Parallel()
	s := stock(t)
	saved := in{"name": "Dear", "filter": []in{{"column": "Name", "op": "contains", "value": "a"}, {"column": "Price", "op": "gt", "value": 0}}, "sort": []in{{"column": "Name", "desc": true}}}
	view := s.do("view.save", saved).Get("id").Str

	table, err := s.tables.Open(t.Context(), s.id)
	require.NoError(t, err)
	condition, o, err := s.tables.ordered(t.Context(), nil, table, Selection{View: view}, nil)
	require.NoError(t, err)
	var plan strings.Builder
	require.NoError(t, s.DB.Write(t.Context(), func(ctx context.Context) error {
		explain := "EXPLAIN QUERY PLAN"
		if s.DB.IsPostgres() {
			explain = "EXPLAIN"
			require.NoError(t, s.DB.Exec(ctx, "SET LOCAL enable_seqscan = off"))
		}
		return s.DB.Each(ctx, store.Expr(explain+" SELECT id FROM "+sqlName(s.id)+" WHERE ? ORDER BY "+o.String()+" LIMIT 1", condition), func(line []any) error {
			fmt.Fprintln(&plan, line...)
			return nil
		})
	}))
	assert.Contains(t, plan.String(), view)
	assert.NotRegexp(t, "TEMP B-TREE|Sort", plan.String())
}

func TestInMatchesWhatEqMatches(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer", "Paid boolean")
	s.upsert(`[{"N": 1, "Paid": true}, {"N": 2, "Paid": false}, {"N": 3}]`)
	assert.Equal(t, "[2,3]", s.column("N", where("Paid", "in", []bool{false})))
	assert.Contains(t, s.refusal("query", where("N", "in", nil)), "takes a list")
}
