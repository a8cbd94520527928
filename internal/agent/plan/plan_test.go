package plan_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/agent/plan"
)

func read(t *testing.T, steps string) plan.Plan {
	t.Helper()
	var p plan.Plan
	require.NoError(t, json.Unmarshal([]byte(`{"steps": `+steps+`}`), &p))
	return p
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for steps, want := range map[string]string{
		`[{"id": "a", "capabilityId": "x.y"}, {"id": "a", "capabilityId": "x.y"}]`: "two steps have the id",
		`[{"id": "a"}]`:                      "needs a capabilityId",
		`[{"id": "a", "type": "condition"}]`: "needs a condition",
		`[{"id": "a", "capabilityId": "x.y", "condition": "true"}]`:               "step of type condition",
		`[{"id": "a", "capabilityId": "x.y", "dependsOn": ["b"]}]`:                "not a step of this plan",
		`[{"id": "a", "capabilityId": "x.y", "input": {"v": "${steps.b.id}"}}]`:   "not a step of this plan",
		`[{"id": "a", "capabilityId": "x.y", "input": {"v": "${steps.a.id}"}}]`:   "wait for each other",
		`[{"id": "a", "capabilityId": "x.y", "input": {"v": "${steps.a.id +}"}}]`: "not valid CEL",
	} {
		p := read(t, steps)
		assert.ErrorContains(t, p.Check(), want, steps)
	}
}

func TestUsingAnOutputIsADependency(t *testing.T) {
	t.Parallel()
	p := read(t, `[
		{"id": "c", "capabilityId": "x.y", "input": "{\"v\": [\"${steps.a.id} and ${steps['step-2'].id}\"]}"},
		{"id": "a", "capabilityId": "x.y"}, {"id": "step-2", "capabilityId": "x.y"}]`)
	require.NoError(t, p.Check())
	assert.Equal(t, []string{"a", "step-2"}, p.Steps[0].DependsOn)
}

var outputs = plan.Outputs{"a": json.RawMessage(`{"id": 9007199254740993, "price": 1.5, "none": null, "text": "${steps.a.id}", "items": [{"n": 1}, {"n": 2}]}`)}

func TestFill(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		`{"v":"${steps.a.id}"}`:                         `{"v":9007199254740993}`,
		`{"v":9007199254740993}`:                        `{"v":9007199254740993}`,
		`{"v":"No. ${steps.a.id} at ${steps.a.price}"}`: `{"v":"No. 9007199254740993 at 1.5"}`,
		`{"v":"${steps.a.items.map(i, i.n * 2)}"}`:      `{"v":[2,4]}`,
		`{"v":["${steps.a.items[0]}"]}`:                 `{"v":[{"n":1}]}`,
		`{"v":"${steps.a.none}"}`:                       `{"v":null}`,
		`{"v":"echo ${HOME} <b>"}`:                      `{"v":"echo ${HOME} <b>"}`,
		`{"v":"Quoting ${steps.a.text}"}`:               `{"v":"Quoting ${steps.a.id}"}`,
	} {
		filled, err := outputs.Fill(plan.Input(input))
		require.NoError(t, err, input)
		assert.Equal(t, want, string(filled))
	}
	_, err := outputs.Fill(plan.Input(`{"v": "It is ${steps.a.missing}"}`))
	assert.ErrorContains(t, err, "no such key")
}

func TestHolds(t *testing.T) {
	t.Parallel()
	holds, err := outputs.Holds("steps.a.price > 1 && size(steps.a.items) == 2")
	require.NoError(t, err)
	assert.True(t, holds)

	_, err = outputs.Holds("steps.a.price")
	require.ErrorContains(t, err, "true or false")

	endless := "true"
	for range 8 {
		endless = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(x, " + endless + ")"
	}
	_, err = outputs.Holds(endless)
	assert.ErrorContains(t, err, "cost limit")
}
