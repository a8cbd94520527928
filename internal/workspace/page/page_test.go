package page

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestAPageIsReadByThoseWhoCanReadItsParent(t *testing.T) {
	t.Parallel()
	k := open(t)
	ada, space := k.ada, k.space
	const markdown = "# 退货率\r\n\n<b>\"up\"</b> 3%  \n"
	made := kerneltest.Must[created](k.Kernel, ada, "page.create", creation{Parent: space, Title: " Returns ", Markdown: markdown})
	assert.Equal(t, created{made.ID, 1, "https://atrium.test/pages/" + made.ID}, made)

	guest := k.Person("Gus", access.Guest)
	k.Grant(space, access.Everyone, access.Editor)
	assert.Equal(t, fault.NotFound, k.Refusal(guest, "page.get", action.ByID{ID: made.ID}))

	k.Grant(space, guest.Chain[0], access.Commenter)
	read := kerneltest.Must[page](k.Kernel, guest, "page.get", action.ByID{ID: made.ID})
	assert.Equal(t, page{made.ID, "Returns", 1, read.UpdatedAt, markdown}, read)
	assert.Equal(t, fault.Forbidden, k.Refusal(guest, "page.create", creation{Parent: made.ID, Title: "Mine"}))
}

func TestAPageNeedsATitleAndAPlaceInTheTree(t *testing.T) {
	t.Parallel()
	k := open(t)
	ada, space := k.ada, k.space
	require.NoError(t, k.Access.AddRoot(t.Context(), access.Resource{ID: "gol_1", Kind: "goal"}, ada.Chain...))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.create", creation{Parent: "gol_1", Title: "Report"}))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.create", creation{Parent: space, Title: " \t"}))
	assert.Equal(t, fault.InvalidInput, k.Refusal(ada, "page.get", action.ByID{ID: space}))
}
