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
