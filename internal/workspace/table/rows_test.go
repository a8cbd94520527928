package table

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

func TestValuesComeBackExactly(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "T text", "I integer", "D decimal", "B boolean", "Day date", "At datetime", "S select", "M multiselect", "P person")
	s.upsert(`[
		{"T": "00731", "I": 9007199254740993, "D": "1280.50", "B": true, "Day": "2026-05-06", "At": "2026-05-06 08:00", "S": "New", "M": ["b", "a"], "P": "bob"},
		{"T": 4201930000000000123, "I": "-7", "D": 0.1234567890123456789012, "B": "FALSE", "At": "2026-05-06T08:00:00.25Z", "S": "new", "M": "a, c"},
		{"t": "BOX-12\n\"合同\"", "D": "-1e3"}]`)
	for column, want := range map[string]string{
		"T":   `["00731","4201930000000000123","BOX-12\n\"合同\""]`,
		"I":   `[9007199254740993,-7,null]`,
		"D":   `["1280.50","0.1234567890123456789012","-1000"]`,
		"B":   `[true,false,null]`,
		"Day": `["2026-05-06",null,null]`,
		"At":  `["2026-05-06T00:00:00Z","2026-05-06T08:00:00.25Z",null]`,
		"S":   `["New","New",null]`,
		"M":   `[["a","b"],["a","c"],null]`,
	} {
		assert.Equal(t, want, s.column(column, nil), column)
	}
	assert.Equal(t, "Bob", s.do("query", nil).Get("labels.P."+s.bob.Chain[0]).Str)
}

func TestBadRowsAreNamedAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Shop text*", "Order text*", "N integer", "D decimal", "Day date",
		in{"name": "S", "type": "select", "options": []string{"open"}}, in{"name": "F", "type": "formula", "formula": "{N} * 2"})
	for fields, want := range map[string]string{
		`"Order": " "`:                              `row 2: column "Order" is part of the key`,
		`"N": 1`:                                    `row 2: column "Order" is part of the key`,
		`"Order": "4.20193E+18"`:                    "already rounded",
		`"Order": "2", "N": 4.20193E+18`:            "already rounded",
		`"Order": "2", "N": 1.5`:                    "not a whole number",
		`"Order": "2", "N": 1234567890123456789012`: "too large for an integer",
		`"Order": "2", "D": "¥1,280.50"`:            `row 2: column "D": "¥1,280.50" is not a number`,
		`"Order": "2", "D": "47,5"`:                 "not a number",
		`"Order": "2", "D": "NaN"`:                  "not a number",
		`"Order": "2", "D": "1e99999"`:              "more than 60 digits",
		`"Order": "2", "Day": "05/06/2026"`:         "not a date",
		`"Order": "2", "Day": "2026-02-30"`:         "not a date",
		`"Order": "2", "S": "opne"`:                 "not one of the options",
		`"Order": "2", "F": 1`:                      "it is a formula",
		`"Order": "2", "N": {"a": 1}`:               "takes a value of the type integer",
		`"Order": "2", "Amuont": 1`:                 `there is no column "Amuont"`,
		`"Order": "2", "N": 1, "n": 2`:              "given twice",
		`"Order": "1 ", "N": 1`:                     "same key as row 1",
	} {
		assert.Contains(t, s.refusal("upsert", rows(`[{"Shop": "a", "Order": "1"}, {"Shop": "a", `+fields+`}]`)), want)
	}
	assert.Contains(t, s.refusal("upsert", rows(`[1]`)), "row 1: it must be an object")
	assert.Contains(t, s.refusal("upsert", rows(`{}`)), "want array")
	assert.Contains(t, s.refusal("upsert", rows(`[`+strings.Repeat(`{},`, maxUpsertRows)+`{}]`)), "at most 500000 rows")
	assert.Zero(t, s.count())
}

func TestOnlyRealChangesLeaveAnEvent(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Price decimal", "Note text")
	assert.Equal(t, "1 0 1", s.upsert(`[{"SKU": "a", "Price": 12, "Note": "kept"}, {"SKU": "a", "Price": 12, "Note": "kept"}]`))
	head := func() int64 {
		seq, err := s.Events.Head(t.Context())
		require.NoError(t, err)
		return seq
	}
	before := head()
	assert.Equal(t, "0 0 1", s.upsert(`[{"SKU": "a", "Price": "12.00"}]`))
	s.set(s.ann, "row_1", "Price", "12.0")
	assert.Equal(t, before, head())

	assert.Equal(t, "1 1 0", s.upsert(`[{"SKU": "a", "Price": "12.5"}, {"SKU": "b"}]`))
	assert.Equal(t, before+1, head())
	assert.Equal(t, `["kept",null]`, s.column("Note", nil))
	assert.JSONEq(t, `{"SKU": 1, "Price": 2, "Note": 1}`, s.do("query", nil).Get("items.0.versions").Raw)
}

func TestKeysAreNeverConfused(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "A text*", "B text*")
	long := strings.Repeat("长", 5000)
	list := fmt.Sprintf(`[{"A": "a\u001fb", "B": "c"}, {"A": "a", "B": "b\u001fc"}, {"A": %q, "B": "1"}, {"A": %q, "B": "2"}]`, long, long)
	assert.Equal(t, "4 0 0", s.upsert(list))
	assert.Equal(t, "0 0 4", s.upsert(list))
	assert.Contains(t, s.refusal("update", in{"row": "row_4", "values": in{"B": "1"}, "versions": in{"B": 1}}), "row_3 already has that key")
}

func TestAStaleWriteGetsTheCurrentValue(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Status text", "Note text")
	s.upsert(`[{"Status": "new"}, {"Status": "new"}]`)
	edit := func(row, column, value string) in {
		return in{"row": row, "values": in{column: value}, "versions": in{column: 1}}
	}
	s.ok(s.as(s.bob, "update", edit("row_1", "Note", "Call first")))
	s.do("update", edit("row_1", "Status", "shipped"))

	stale := s.as(s.bob, "update_many", in{"edits": []in{edit("row_2", "Status", "lost"), edit("row_1", "Status", "lost")}})
	require.NotNil(t, stale.Error)
	assert.Equal(t, fault.Conflict, stale.Error.Code)
	assert.Equal(t, `["shipped",2,"Call first"]`, gjson.GetBytes(stale.Error.Details, "[values.Status,versions.Status,values.Note]").Raw)
	assert.Contains(t, stale.Sources, s.id, "what the conflict shows has been read")
	assert.Equal(t, `["shipped","new"]`, s.column("Status", nil))
	assert.Contains(t, s.refusal("update", in{"row": "row_1", "values": in{"Note": "x"}, "versions": in{}}), "give the version")
}

func TestConcurrentWritersNeverDuplicateAKeyOrLoseAWrite(t *testing.T) {
	t.Parallel()
	const writers, rounds, keys, seed = 20, 6, 3, 7
	s := newSheet(t, "Platform text*", "Shop text*", "Order integer*", "A integer", "B integer")
	var (
		all          sync.WaitGroup
		inserted     atomic.Int64
		acknowledged [keys][2]atomic.Int64
	)
	for writer := range writers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(writer)))
			for range rounds {
				key, cell := random.IntN(keys), random.IntN(2)
				name := "AB"[cell : cell+1]
				result := s.as(s.ann, "upsert", in{"rows": []in{{"Platform": "web", "Shop": "east", "Order": key}}})
				inserted.Add(gjson.GetBytes(result.Data, "inserted").Int())
				row := gjson.GetBytes(s.as(s.ann, "query", where("Order", "eq", key)).Data, "items.0")
				result = s.as(s.bob, "update", in{
					"row": row.Get("id").Str, "values": in{name: row.Get("values."+name).Int() + 1}, "versions": in{name: row.Get("versions." + name).Int()},
				})
				if result.Success {
					acknowledged[key][cell].Add(1)
				} else {
					assert.Equal(t, fault.Conflict, result.Error.Code, result.Error)
				}
			}
		})
	}
	all.Wait()
	assert.EqualValues(t, keys, inserted.Load())
	stored := s.do("query", sorted("Order", false)).Get("items.#.values").Array()
	require.Len(t, stored, keys)
	for key, row := range stored {
		assert.Equal(t, [2]int64{acknowledged[key][0].Load(), acknowledged[key][1].Load()}, [2]int64{row.Get("A").Int(), row.Get("B").Int()})
		assert.Positive(t, row.Get("A").Int()+row.Get("B").Int())
	}
}

func TestLinksShowOnlyWhatTheReaderMayRead(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Name text")
	private := *s
	private.space = s.Space("Private", s.ann)
	suppliers := private.another("Code text*")
	suppliers.upsert(`[{"Code": "ACME"}]`)
	orders := s.another(in{"name": "Supplier", "type": "link", "table": suppliers.id})
	orders.upsert(`[{"Supplier": "ACME"}, {"Supplier": "row_1"}]`)
	assert.Contains(t, orders.refusal("upsert", rows(`[{"Supplier": "NOBODY"}]`)), "no row with the id or key")

	own := orders.as(s.ann, "query", where("Supplier", "eq", "ACME"))
	assert.Equal(t, `[2,"ACME"]`, s.ok(own).Get("[items.#,labels.Supplier.row_1]").Raw)
	assert.Contains(t, own.Sources, suppliers.id)
	assert.NotContains(t, s.ok(orders.as(s.bob, "query", nil)).Raw, "ACME")
	right, wrong := orders.as(s.bob, "query", where("Supplier", "eq", "ACME")), orders.as(s.bob, "query", where("Supplier", "eq", "OTHER"))
	assert.Equal(t, wrong.Error.Message, right.Error.Message, "a guess is not confirmed")

	// A saved view holds the row's id, so it works for him and tells him nothing.
	view := orders.do("view.save", in{"name": "Acme", "filter": where("Supplier", "eq", "ACME")["filter"]}).Get("id").Str
	assert.Len(t, s.ok(orders.as(s.bob, "query", in{"view": view})).Get("items").Array(), 2)
}

func TestHistoryNamesWhoActedForWhom(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Price decimal")
	s.upsert(`[{"SKU": "a", "Price": "1.50"}]`)
	request := s.Request(s.bob.Through(s.Agent("Buyer", access.Limits{})), "table.upsert", in{"table": s.id, "rows": []in{{"SKU": "a", "Price": 2}}})
	request.RunID = "run_1"
	s.ok(s.Actions.Invoke(t.Context(), request))
	s.do("delete", in{"rows": []string{"row_1"}})

	history := s.do("history", in{"row": "row_1"})
	assert.Equal(t, `["deleted","updated","created"]`, history.Get("items.#.kind").Raw)
	assert.Equal(t, `["Bob","Buyer","run_1",[{"column":"Price","before":"1.50","after":"2"}]]`, history.Get("items.1.[person.name,agent.name,runId,changes]").Raw)
}

func TestRowsAreSearchable(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Note text")
	find := func(query string) string {
		return s.ok(s.Call(s.bob, "search.query", in{"query": query})).Get("items.0.excerpt").Str
	}
	s.upsert(`[{"SKU": "BOX-12", "Note": "fine"}, {"SKU": "SKU88", "Note": "华东仓的退货率偏高"}]`)
	assert.Contains(t, find("退货"), "SKU88")
	s.set(s.ann, "row_2", "Note", "mended")
	assert.Empty(t, find("退货"))
	assert.Contains(t, find("mended"), "SKU88")
	s.do("column.remove", in{"column": "Note"})
	assert.Empty(t, find("mended"))
}

func TestASearchFindsTheLatestEditsOfManyTables(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Note text")
	const tables = 20
	for range tables {
		other := s.another("Note text")
		other.upsert(`[{"Note": "fresh"}]`)
	}
	assert.EqualValues(t, tables, s.ok(s.Call(s.ann, "search.query", in{"query": "fresh"})).Get("items.#").Int())
}

func TestImportsElsewhereHoldNoNewRowsBackFromSearch(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Note text")
	old := strings.Repeat(`{"Note": "old"}, `, 10*partSize)
	for range partsAtOnce {
		s.another("Note text").upsert("[" + old + `{"Note": "old"}]`)
	}
	s.upsert("[" + old + `{"Note": "fresh"}]`)
	assert.Equal(t, "fresh", s.ok(s.Call(s.ann, "search.query", in{"query": "fresh"})).Get("items.0.excerpt").Str)
}

func TestAddingNeverUpdates(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", "Note text")
	assert.Equal(t, `["row_1","row_2"]`, s.do("update_many", in{"add": []in{{"SKU": "a", "Note": "first"}, {"SKU": "b"}}}).Get("items.#.id").Raw)
	assert.Equal(t, "new row 2: row_1 already has that key", s.refusal("update_many", in{"add": []in{{"SKU": "c"}, {"SKU": "a", "Note": "second"}}}))
	assert.Equal(t, `["first",null]`, s.column("Note", nil))
}

func TestOversizedAndUnstorableCellsAreRefused(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Note text", "Amount decimal", "Tags multiselect")
	for want, row := range map[string]in{
		"longer than":  {"Amount": strings.Repeat("9", MaxText+1)},
		"at most 1000": {"Tags": strings.Repeat("a,", maxOptions+1)},
		"NUL":          {"Note": "a\x00b"},
	} {
		assert.Contains(t, s.refusal("upsert", in{"rows": []in{row}}), want)
	}
}

func TestALinkFindsARowWhoseKeyIsAPerson(t *testing.T) {
	t.Parallel()
	staff := newSheet(t, "Who person*")
	staff.upsert(`[{"Who": "Ann"}, {"Who": "Bob"}]`)
	shifts := staff.another(in{"name": "Staff", "type": "link", "table": staff.id})
	shifts.do("upsert", in{"rows": []in{{"Staff": staff.bob.Chain[0]}}})
	assert.Equal(t, `["row_2"]`, shifts.column("Staff", nil))
}

func TestAnOlderCopyOfARowChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Order text*", "Seen decimal")
	s.upsert(`[{"Order":"older","Seen":10},{"Order":"newer","Seen":9.5},{"Order":"first"}]`)
	input := rows(`[{"Order":"older","Seen":9.5},{"Order":"newer","Seen":10},{"Order":"first","Seen":-1}]`)
	input["newerBy"] = "Seen"
	s.do("upsert", input)
	assert.Equal(t, `["10","10","-1"]`, s.column("Seen", nil))
}
