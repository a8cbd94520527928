package model_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/budget"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/test/scripted"
)

func TestGenerateGivesTextOrDataAndIsAlwaysOnABudget(t *testing.T) {
	t.Parallel()
	w, srv := serve(t, scripted.Chat, scripted.Reply{Text: "Hello."}, scripted.Reply{Text: `{"n": 2}`})
	text := gjson.ParseBytes(do[json.RawMessage](w, "model.generate", object{"prompt": "Greet me."}))
	assert.Equal(t, "Hello.", text.Get("text").Str)
	own, err := store.Get[string](t.Context(), w.DB, "SELECT id FROM budgets")
	require.NoError(t, err)
	assert.Equal(t, text.Get("usage.input").Int()+text.Get("usage.output").Int(), w.used(own).Tokens)

	data := do[json.RawMessage](w, "model.generate", object{"prompt": "Count.", "schema": object{"type": "object", "required": []string{"n"}}})
	assert.EqualValues(t, 2, gjson.GetBytes(data, "data.n").Int())

	request, tiny := w.Request(w.admin, "model.generate", object{"prompt": "Greet me."}), budget.Default
	tiny.Tokens = 1
	request.BudgetID, err = w.Budgets.Open(t.Context(), "", tiny)
	require.NoError(t, err)
	assert.Equal(t, fault.BudgetExceeded, w.Actions.Invoke(t.Context(), request).Error.Code)
	assert.Len(t, srv.Requests(), 2)
}
