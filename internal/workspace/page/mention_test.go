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

type mention struct {
	Place, From access.Ref
	Excerpt     string
}

func (o *office) mentions(who access.Authority) []mention {
	o.t.Helper()
	return kerneltest.Must[action.List[mention]](o.Kernel, who, "inbox.list", action.Paging{}).Items
}

func at(who access.Authority) string { return "[@Name](/people/" + who.Chain[0] + ")" }

func TestEachNewMentionIsToldOnce(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("`" + at(o.bob) + "`\n\n```\n" + at(o.bob) + "\n```\n\n[@Nobody](/people/usr_0) " + at(o.ada))
	assert.Empty(t, o.mentions(o.bob), "code mentions nobody")
	assert.Empty(t, o.mentions(o.ada), "nor does one mention oneself")

	o.save(o.ada, id, 1, "Ask "+at(o.bob))
	o.save(o.ada, id, 2, "Ask "+at(o.bob)+" today")
	told := o.mentions(o.bob)
	require.Len(t, told, 1)
	assert.Equal(t, []any{access.Ref{ID: id, Name: "Plan"}, "Ask @Name today", "Ada"}, []any{told[0].Place, told[0].Excerpt, told[0].From.Name})
	assert.Len(t, o.events(o.bob, "inbox.changed"), 2, "once for the mention, and once for its new words")
	assert.Empty(t, o.events(o.ada, "inbox.changed"))

	o.run("page.append", in{"id": id, "markdown": at(o.bob) + at(o.ada)})
	assert.Len(t, o.events(o.bob, "inbox.changed"), 3)
	assert.Equal(t, "Helper", o.mentions(o.ada)[0].From.Name)

	o.save(o.ada, id, 4, "Nobody")
	assert.Empty(t, o.mentions(o.bob))
}

func TestAMentionFollowsRightsAndGivesNone(t *testing.T) {
	t.Parallel()
	o := open(t)
	cy := o.Person("Cy", access.Member)
	id := o.page(at(cy) + at(o.bob))
	assert.Empty(t, o.mentions(cy))
	assert.Empty(t, o.events(cy, "inbox.changed"))
	assert.Equal(t, fault.NotFound, o.Refusal(cy, "page.get", lookup{ID: id}))

	o.Grant(id, cy.Chain[0], access.Viewer)
	assert.Len(t, o.mentions(cy), 1)
	o.Grant(o.space, o.bob.Chain[0], access.NoRole)
	assert.Empty(t, o.mentions(o.bob))
	kerneltest.Must[action.None](o.Kernel, o.ada, "resource.trash", action.ByID{ID: id})
	assert.Empty(t, o.mentions(cy))
}
