package expr_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/expr"
)

var vars = expr.Vars{
	"steps": json.RawMessage(`{"a": {"id": 9007199254740993, "price": 1.5, "none": null, "text": "${steps.a.id}", "items": [{"n": 1}, {"n": 2}]}}`),
	"item":  json.RawMessage(`" Tea, 茶/x "`),
}

func TestFill(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`{"v":"${steps.a.id}"}`:                               `{"v":9007199254740993}`,
		`{"v":9007199254740993}`:                              `{"v":9007199254740993}`,
		`{"v":"No. ${steps.a.id} at $${steps.a.price}"}`:      `{"v":"No. 9007199254740993 at $1.5"}`,
		`{"v":"${steps.a.items.map(i, i.n * 2)}"}`:            `{"v":[2,4]}`,
		`{"v":"${steps.a.items.take(1).map(i, {'}': i.n})}"}`: `{"v":[{"}":1}]}`,
		`{"v":["${steps.a.items[0]}"]}`:                       `{"v":[{"n":1}]}`,
		`{"v":"${steps.a.none}"}`:                             `{"v":null}`,
		`{"v":"${steps.a.?gone}","w":["${steps.?b}",1]}`:      `{"w":[1]}`,
		`{"v":"[${steps.a.?gone}] ${steps.?b.orValue(7)}"}`:   `{"v":"[] 7"}`,
		`"${item.trim().upper().split(', ').join('+')}"`:      `"TEA+茶/X"`,
		`"${size(item)}"`:                                     `10`,
		`"echo ${HOME} ${number of steps} ${a.item} <b>"`:     `"echo ${HOME} ${number of steps} ${a.item} <b>"`,
		`"${'$'}{item}"`:                                      `"${item}"`,
		`"Quoting ${steps.a.text}"`:                           `"Quoting ${steps.a.id}"`,
	} {
		filled, err := vars.Fill(json.RawMessage(template))
		require.NoError(t, err, template)
		assert.Equal(t, want, string(filled))
	}
	_, err := vars.Fill(json.RawMessage(`"It is ${steps.a.missing}"`))
	require.ErrorContains(t, err, "no such key")

	path, err := vars.FillText("/find/${item.trim()}", url.PathEscape)
	require.NoError(t, err)
	assert.Equal(t, "/find/Tea%2C%20%E8%8C%B6%2Fx", path)
}

func TestAWholeNumberPast64BitsStaysANumber(t *testing.T) {
	t.Parallel()
	order := expr.Vars{"input": json.RawMessage(`{"id": 123456789012345678901234567890, "ids": [123456789012345678901234567890, -9223372036854775809]}`)}
	for template, want := range map[string]string{
		`"${input.id}"`:         `123456789012345678901234567890`,
		`"${input.ids}"`:        `[123456789012345678901234567890,-9223372036854775809]`,
		`"No. ${input.id}"`:     `"No. 123456789012345678901234567890"`,
		`"${string(input.id)}"`: `"123456789012345678901234567890"`,
		`"${[input.id == input.ids[0], input.id == input.ids[1], input.id in input.ids]}"`: `[true,false,true]`,
	} {
		filled, err := order.Fill(json.RawMessage(template))
		require.NoError(t, err, template)
		assert.Equal(t, want, string(filled))
	}
	_, err := order.Evaluate("input.id + 1")
	require.ErrorContains(t, err, "no such overload")
}

func TestHolds(t *testing.T) {
	t.Parallel()
	holds, err := vars.Holds("steps.a.price > 1 && size(steps.a.items) == 2")
	require.NoError(t, err)
	assert.True(t, holds)

	_, err = vars.Holds("steps.a.price")
	require.ErrorContains(t, err, "true or false")
}

func TestCheckNamesTheSlip(t *testing.T) {
	t.Parallel()
	require.NoError(t, expr.Check(json.RawMessage(`["${input.url} ${HOME}"]`), "input"))
	require.ErrorContains(t, expr.Check(json.RawMessage(`["${inptu.url}"]`), "input"), "uses inptu")
	require.ErrorContains(t, expr.Check(json.RawMessage(`["${input.url +}"]`), "input"), "not valid CEL")
	require.ErrorContains(t, expr.CheckExpression("item > 1", "input"), "undeclared reference to 'item'")
}

func TestFields(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"a", "b-2", "c", "d"},
		expr.Fields(`steps.a.n+steps['b-2'].n+steps.?c.orValue(steps.d)+steps.size()+x.steps.e+size("see steps.f")`, "steps"))
}

func TestWhatWouldTakeTooMuchIsStopped(t *testing.T) {
	t.Parallel()
	endless := "true"
	for range 8 {
		endless = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(x, " + endless + ")"
	}
	large := expr.Vars{"text": json.RawMessage(`"` + strings.Repeat("x", 1<<20) + `"`)}
	for expression, want := range map[string]string{
		endless: "cost limit",
		"[text]" + strings.Repeat(".map(x, x + x)", 40):  "cost limit",
		"[text]" + strings.Repeat(".map(x, [x, x])", 40): "cost limit",
		"text.replace('x', text)":                        "larger than",
		"[" + strings.Repeat("text, ", 20) + "text]":     "larger than",
		"1.0 / 0.0":                        "JSON cannot hold",
		strings.Repeat("1 + ", 2000) + "1": "at most",
	} {
		_, err := large.Evaluate(expression)
		assert.ErrorContains(t, err, want, expression)
	}
}
