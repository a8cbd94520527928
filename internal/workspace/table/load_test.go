package table

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// large is enough rows to be staged.
const large = stageSize + 10

func many(from int, last string) in {
	var list strings.Builder
	for n := from; n < from+large; n++ {
		fmt.Fprintf(&list, `{"N": %d, "State": "loaded"},`, n)
	}
	return in{"rows": json.RawMessage("[" + list.String() + last + "]")}
}

// pausing is table.upsert with something happening between staging and landing.
func (s *sheet) pausing(meanwhile func(), input in) action.Result {
	s.Actions.Register(action.Define(action.Spec[upsert, Counts]{
		ID: "table.pausing", Name: "Pausing", Description: "Upserts, while others write.", Effect: action.Write, Level: action.Raw, Who: action.Anyone,
		Prepare: func(ctx context.Context, c *action.Call, input *upsert) error {
			defer meanwhile()
			return s.tables.readRows(ctx, c, input)
		},
		Run: land,
	}))
	return s.as(s.ann, "pausing", input)
}

func land(ctx context.Context, _ *action.Call, input upsert) (Counts, error) {
	counts, _, err := input.load.Land(ctx)
	return counts, err
}

func (s *sheet) physicalRows() int {
	n, err := store.Get[int](s.t.Context(), s.DB, "SELECT COUNT(*) + (SELECT COUNT(*) FROM table_staging) FROM "+sqlName(s.id))
	require.NoError(s.t, err)
	return n
}

func TestALoadIsUnseenUntilItLandsAndOthersKeepWriting(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State select", "Note text")
	s.upsert(`[{"N": 0, "State": "old"}, {"N": 1, "State": "old"}, {"N": 2, "State": "old"}]`)
	done := s.pausing(func() {
		assert.Greater(t, s.physicalRows(), stageSize-10)
		assert.Equal(t, `["old","old","old"]`, s.column("State", nil))
		assert.Equal(t, `["old"]`, s.ok(s.Call(s.ann, "table.get", in{"id": s.id})).Get("columns.1.options").Raw)
		s.set(s.bob, "row_1", "Note", "edited meanwhile")
		s.do("delete", in{"rows": []string{"row_2"}})
		assert.Equal(t, "2 0 0", s.upsert(`[{"N": 7, "Note": "same key"}, {"N": -1}]`))
	}, many(0, `{"N": 0, "State": "loaded"}`))

	assert.JSONEq(t, fmt.Sprintf(`{"inserted": %d, "updated": 3, "unchanged": 1}`, large-3), s.ok(done).Raw)
	assert.Equal(t, large+1, s.physicalRows())
	assert.Equal(t, `[[0,"loaded","edited meanwhile"],[7,"loaded","same key"]]`,
		s.do("query", where("Note", "empty", false)).Get("items.#.[values.N,values.State,values.Note]").Raw)
	assert.Equal(t, `["old","loaded"]`, s.ok(s.Call(s.ann, "table.get", in{"id": s.id})).Get("columns.1.options").Raw)

	assert.Empty(t, s.undo(done).Get("kept").Array())
	assert.Equal(t, `[-1,0,2,7]`, s.column("N", sorted("N", false)))
}

func TestAKeyThatIsTakenBeforeALoadIsSealedIsNotDuplicated(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State text", "Note text")
	s.Actions.Register(action.Define(action.Spec[upsert, Counts]{
		ID: "table.unsealed", Name: "Unsealed", Description: "Loads, while others write.", Effect: action.Write, Level: action.Raw, Who: action.Anyone,
		Prepare: func(ctx context.Context, c *action.Call, input *upsert) error {
			table, err := s.tables.Open(ctx, s.id)
			require.NoError(t, err)
			parser := s.tables.Parser(c, table)
			input.load = s.tables.Load(c, table)
			for n := range large {
				patch, err := parser.patchOf(ctx, map[string]json.RawMessage{"N": fmt.Append(nil, n), "State": []byte(`"loaded"`)})
				require.NoError(t, err)
				_, err = parser.Finish(&patch, n)
				require.NoError(t, err)
				require.NoError(t, input.load.Add(ctx, patch))
			}
			s.upsert(`[{"N": 7, "Note": "same key"}]`)
			return input.load.Seal(ctx)
		},
		Run: land,
	}))
	assert.EqualValues(t, large-1, s.do("unsealed", rows("[]")).Get("inserted").Int())
	assert.Equal(t, `[["loaded","same key"]]`, s.do("query", where("N", "eq", 7)).Get("items.#.[values.State,values.Note]").Raw)
	assert.Equal(t, "0 0 1", s.upsert(`[{"N": 8, "State": "loaded"}]`))
}

func TestALoadThatFailsLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State text")
	s.upsert(`[{"N": 0}]`)
	assert.Contains(t, s.refusal("upsert", many(0, `{"N": "last"}`)), fmt.Sprintf("row %d", large+1))
	assert.Equal(t, 1, s.physicalRows())

	reshaped := s.pausing(func() { s.do("column.add", in{"column": in{"name": "New", "type": "text"}}) }, many(0, `{"N": -1}`))
	assert.Equal(t, fault.Conflict, reshaped.Error.Code)
	assert.Equal(t, 1, s.physicalRows())
	assert.Equal(t, "1 0 0", s.upsert(`[{"N": 5}]`), "its keys are free again")
}

func TestWhatACrashLeftIsClearedByTheNextLoad(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State text")
	stalled := s.pausing(func() {
		require.NoError(t, s.DB.Exec(t.Context(), "UPDATE tables SET staged_at = ?", store.In(-2*abandonedAfter)))
		s.do("upsert", many(large, `{"N": -2}`))
		assert.Equal(t, large+1, s.physicalRows())
	}, many(0, `{"N": -1}`))
	assert.Contains(t, stalled.Error.Message, "cleared away")
	assert.EqualValues(t, large+1, s.count())
}

func TestALoadLeavesAloneTheCellsThatARowOmits(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State text", "Note text", formulaColumn("Next", "{N} + 1"))
	list := []in{{"N": -1, "Note": "only this row has one"}}
	for n := range large {
		list = append(list, in{"N": n, "State": "loaded"})
	}
	s.ok(s.pausing(func() { s.upsert(`[{"N": 7, "Note": "written meanwhile"}]`) }, in{"rows": list}))
	assert.Equal(t, `[["loaded","written meanwhile","8"]]`, s.do("query", where("N", "eq", 7)).Get("items.#.[values.State,values.Note,values.Next]").Raw)
}

func TestNoTwoLoadsHaveTheSameIDs(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "N integer*", "State text")
	s.do("upsert", many(0, `{"N": -1}`))
	var staged span
	s.ok(s.pausing(func() {
		table, err := s.tables.Open(t.Context(), s.id)
		require.NoError(t, err)
		staged = table.loads[0].span
	}, many(0, `{"N": -1}`)))
	table, err := s.tables.Open(t.Context(), s.id)
	require.NoError(t, err)
	assert.Greater(t, table.nextRow, staged.First, "even after a load that added no row")
}
