package script

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

// runs makes a script the body of the action test.script.
func runs(p *Pool, source string, uses ...Use) *action.Action {
	return action.Define(action.Spec[map[string]any, json.RawMessage]{
		ID: "test.script", Name: "N", Description: "D", Effect: action.Read, Level: action.System, Who: action.Anyone, Composite: true,
		Run: func(ctx context.Context, c *action.Call, in map[string]any) (json.RawMessage, error) {
			input, err := json.Marshal(in)
			if err != nil {
				return nil, err
			}
			return p.Invoke(ctx, c, Invocation{Code: Module(source), Function: "main", Input: input, Uses: uses})
		},
	})
}

func TestAUseIsConfinedToItsResource(t *testing.T) {
	p, k := newPool(t), kerneltest.New(t)
	ann := k.Person("Ann", access.Member)
	named, other := k.Space("Named", ann), k.Space("Other", ann)
	k.Actions.Register(
		runs(p, `export const main = (input, {call}) => call("test.peek", input)`, Use{Capability: "test.peek", Resource: named}),
		action.Define(action.Spec[action.ByID, action.None]{
			ID: "test.peek", Name: "N", Description: "D", Effect: action.Read, Level: action.System, Who: action.Anyone, Needs: action.Holding(access.Viewer),
			Run: func(context.Context, *action.Call, action.ByID) (action.None, error) { return action.None{}, nil },
		}))
	kerneltest.Must[action.None](k, ann, "test.script", action.ByID{ID: named})
	assert.Equal(t, fault.NotFound, k.Refusal(ann, "test.script", action.ByID{ID: other}))
}

func TestScriptsThatCallScriptsNeitherStarveNorNestWithoutEnd(t *testing.T) {
	p, k := newPool(t), kerneltest.New(t)
	for depth := range p.running {
		p.running[depth] = make(chan struct{}, 1)
	}
	ann := k.Person("Ann", access.Member)
	k.Actions.Register(runs(p, `export const main = async ({n}, {call}) => n ? 1 + await call("test.script", {n: n - 1}) : 0`, Use{Capability: "test.*"}))
	assert.Equal(t, 3, kerneltest.Must[int](k, ann, "test.script", map[string]int{"n": 3}))
	assert.Contains(t, k.Call(ann, "test.script", map[string]int{"n": -1}).Error.Message, "nested more than 8 deep")
}
