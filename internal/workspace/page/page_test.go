package page

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/workspace/search"
	"atrium/internal/workspace/tree"
)

func open(t *testing.T) (k *kerneltest.Kernel, ada access.Authority, space string) {
	t.Helper()
	k = kerneltest.Open(t, storetest.Options(t))
	k.Actions.Register(Actions(tree.New(k.Kernel, search.New(k.Kernel)), "https://atrium.test")...)
	ada = k.Person("Ada", access.Member)
	return k, ada, k.Space("Reports", ada)
}

func TestAPageIsReadByThoseWhoCanReadItsParent(t *testing.T) {
	t.Parallel()
	k, ada, space := open(t)
	const markdown = "# 退货率\r\n\n<b>\"up\"</b> 3%  \n"
	made := kerneltest.Must[created](k, ada, "page.create", creation{space, " Returns ", markdown})
	assert.Equal(t, created{made.ID, 1, "https://atrium.test/pages/" + made.ID}, made)

	guest := k.Person("Gus", access.Guest)
	k.Grant(space, access.Everyone, access.Editor)
	assert.Equal(t, fault.NotFound, k.Refusal(guest, "page.get", action.ByID{ID: made.ID}))

	k.Grant(space, guest.Chain[0], access.Commenter)
	read := kerneltest.Must[page](k, guest, "page.get", action.ByID{ID: made.ID})
	assert.Equal(t, page{made.ID, "Returns", 1, read.UpdatedAt, markdown}, read)
	assert.Equal(t, fault.Forbidden, k.Refusal(guest, "page.create", creation{made.ID, "Mine", ""}))
}

func TestAPageNeedsATitleAndAPlaceInTheTree(t *testing.T) {
	t.Parallel()
	k, ada, space := open(t)
	require.NoError(t, k.Access.AddRoot(t.Context(), access.Resource{ID: "gol_1", Kind: "goal"}, ada.Chain...))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.create", creation{"gol_1", "Report", ""}))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.create", creation{space, " \t", ""}))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.get", action.ByID{ID: space}))
}

func TestUndoingARunTrashesItsPagesFromTheInsideOut(t *testing.T) {
	t.Parallel()
	k, ada, parent := open(t)
	k.Actions.Register(action.Define(action.Spec[action.None, action.Undone]{
		ID: "run.undo", Name: "Undo", Description: "Undo.", Effect: action.Write, Level: action.System, Who: action.Anyone,
		Run: func(ctx context.Context, c *action.Call, _ action.None) (action.Undone, error) {
			return k.Actions.Undo(ctx, c, []string{"run_1"}, false)
		},
	}))
	for range 2 {
		request := k.Request(ada, "page.create", creation{parent, "Report", ""})
		request.RunID = "run_1"
		var made created
		require.NoError(t, json.Unmarshal(k.Actions.Invoke(t.Context(), request).Data, &made))
		parent = made.ID
	}
	assert.Len(t, kerneltest.Must[action.Undone](k, ada, "run.undo", action.None{}).Reverted, 2)
	assert.Equal(t, fault.NotFound, k.Refusal(ada, "page.get", action.ByID{ID: parent}))
}
