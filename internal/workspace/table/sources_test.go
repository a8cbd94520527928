package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
)

func TestAWriteThatTellsOfTheTableCountsAsReadingIt(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "SKU text*", in{"name": "Target", "type": "select", "options": []string{"Acme"}}, formulaColumn("Margin", "0.42"))
	agent := s.ann.Through(s.Agent("Clerk", access.Limits{}))
	added := s.as(agent, "upsert", rows(`[{"SKU": "a"}]`))
	assert.NotContains(t, added.Sources, s.id, "a plain write tells nothing")
	s.set(s.bob, "row_1", "SKU", "secret")

	for told, result := range map[string]action.Result{
		"the options":    s.as(agent, "upsert", rows(`[{"SKU": "b", "Target": "?"}]`)),
		"the columns":    s.as(agent, "update", in{"row": "row_1", "values": in{"?": 1}, "versions": in{}}),
		"a formula":      s.as(agent, "update_many", in{"add": []in{{"SKU": "c"}}}),
		"the key":        s.as(agent, "column.remove", in{"column": "SKU"}),
		"a view's fault": s.as(agent, "view.save", in{"name": "All", "hidden": []string{"?"}}),
		"a kept row":     s.Call(s.ann, "execution.undo", in{"id": added.ExecutionID}),
	} {
		assert.Contains(t, result.Sources, s.id, told)
	}
}

func TestAnAgentAsksBeforeItTurnsLinksIntoTheirNames(t *testing.T) {
	t.Parallel()
	s := newSheet(t, "Name text")
	private := *s
	private.space = s.Space("Private", s.ann)
	suppliers := private.another("Code text*")
	suppliers.upsert(`[{"Code": "ACME"}]`)
	orders := s.another("Qty text", in{"name": "Supplier", "type": "link", "table": suppliers.id})
	orders.upsert(`[{"Qty": "2", "Supplier": "ACME"}]`)
	agent := s.ann.Through(s.Agent("Clerk", access.Limits{}))

	for _, other := range []action.Result{
		orders.as(agent, "column.convert", in{"column": "Qty", "type": "integer"}),
		orders.as(agent, "query", in{"columns": []string{"Qty"}}),
	} {
		require.Equal(t, action.Completed, other.Status)
		assert.NotContains(t, other.Sources, suppliers.id, "another column does not draw on the linked table")
	}
	assert.NotEmpty(t, orders.as(agent, "column.convert", in{"column": "Supplier", "type": "text"}).ApprovalID)
	assert.NotContains(t, s.ok(orders.as(s.bob, "query", nil)).Raw, "ACME")
}
