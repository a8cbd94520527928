package page

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/search"
	"atrium/internal/workspace/tree"
)

type in = map[string]any

// office is a space that Ada owns and Bob edits.
type office struct {
	*kerneltest.Kernel
	t                *testing.T
	tree             *tree.Tree
	ada, bob, helper access.Authority
	space            string
}

func open(t *testing.T) *office {
	t.Helper()
	k := kerneltest.Open(t, storetest.Options(t))
	o := &office{Kernel: k, t: t, tree: tree.New(k.Kernel, search.New(k.Kernel))}
	k.Actions.Register(Actions(o.tree, "https://atrium.test")...)
	k.Actions.Register(o.tree.Actions()...)
	k.Actions.Register(inbox.New(k.Kernel).Actions()...)
	k.Actions.Register(o.tree.Index.Actions()...)
	k.Actions.Register(action.Define(action.Spec[action.None, action.Undone]{
		ID: "run.undo", Name: "Undo", Description: "Undo.", Effect: action.Write, Level: action.System, Who: action.Anyone,
		Run: func(ctx context.Context, c *action.Call, _ action.None) (action.Undone, error) {
			return k.Actions.Undo(ctx, c, []string{"run_1"}, false)
		},
	}))
	o.ada, o.bob = k.Person("Ada", access.Member), k.Person("Bob", access.Member)
	o.helper = o.ada.Through(k.Agent("Helper", access.Limits{}))
	o.space = k.Space("Reports", o.ada)
	k.Grant(o.space, o.bob.Chain[0], access.Editor)
	return o
}

func (o *office) page(markdown string) string {
	o.t.Helper()
	return kerneltest.Must[created](o.Kernel, o.ada, "page.create", creation{Parent: o.space, Title: "Plan", Markdown: markdown}).ID
}

func (o *office) save(who access.Authority, id string, base int64, markdown string) saved {
	o.t.Helper()
	return kerneltest.Must[saved](o.Kernel, who, "page.save", saving{ID: id, BaseVersion: base, Markdown: markdown})
}

func (o *office) read(id string, version int64) page {
	o.t.Helper()
	return kerneltest.Must[page](o.Kernel, o.ada, "page.get", lookup{id, version})
}

// run makes a call as Ada's agent in the run that undo takes back, and returns any id.
func (o *office) run(id string, input any) string {
	o.t.Helper()
	request := o.Request(o.helper, id, input)
	request.RunID = "run_1"
	result := o.Actions.Invoke(o.t.Context(), request)
	require.Equal(o.t, action.Completed, result.Status, "%s: %v", id, result.Error)
	var made action.Created
	require.NoError(o.t, json.Unmarshal(result.Data, &made))
	return made.ID
}

func (o *office) undo() action.Undone {
	o.t.Helper()
	return kerneltest.Must[action.Undone](o.Kernel, o.ada, "run.undo", action.None{})
}

// events are those of one type that a person can see.
func (o *office) events(who access.Authority, kind string) (found []event.Event) {
	o.t.Helper()
	all, _, err := o.Events.Read(o.t.Context(), o.Caller(who), 0)
	require.NoError(o.t, err)
	for _, e := range all {
		if e.Type == kind {
			found = append(found, e)
		}
	}
	return found
}
