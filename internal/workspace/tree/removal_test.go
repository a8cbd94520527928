package tree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func (w workspace) trashOf(who access.Authority) (titles []string) {
	for in := (action.Paging{Limit: 1}); ; {
		page := kerneltest.Must[action.List[access.Discarded]](w.Kernel, who, "resource.trash.list", in)
		for _, d := range page.Items {
			titles = append(titles, d.Title+" by "+d.TrashedBy.Name)
		}
		if in.Cursor = page.Next; in.Cursor == "" {
			return titles
		}
	}
}

func (w workspace) restore(who access.Authority, id string) (parent string) {
	return kerneltest.Must[whereabouts](w.Kernel, who, "resource.restore", byID(id)).Parent
}

// seesDerived reports whether someone may see what was derived from a source.
func (w workspace) seesDerived(who access.Authority, source string) bool {
	set, err := w.Access.Intern(w.t.Context(), access.Sources{source})
	require.NoError(w.t, err)
	visible, err := w.Access.CanSee(w.t.Context(), w.Caller(who), set)
	require.NoError(w.t, err)
	return visible
}

func TestRestoreBringsBackExactlyWhatThatTrashTook(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Grant(w.company, w.bob.Chain[0], access.Editor)
	private := w.page(w.plans, "Private")
	w.do(w.ada, "access.inherit", inheritance{target{private}, false})
	w.do(w.ada, "resource.trash", byID(w.budget))
	w.do(w.bob, "resource.trash", byID(w.plans))

	assert.Equal(t, fault.NotFound, w.Refusal(w.ada, "resource.get", byID(private)))
	assert.True(t, w.seesDerived(w.bob, w.budget), "a trashed source answers by its grants")
	assert.Equal(t, []string{"Plans by Bob", "Budget 100% by Ada"}, w.trashOf(w.bob))

	assert.Equal(t, w.company, w.restore(w.bob, w.plans))
	assert.Equal(t, []string{"Private"}, w.titles(w.ada, listing{Parent: w.plans}))
	assert.Equal(t, []string{"Budget 100% by Ada"}, w.trashOf(w.ada))
	assert.Equal(t, fault.Conflict, w.Refusal(w.bob, "resource.restore", byID(w.plans)))
}

func TestRemovalTakesTheRightRole(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	cy := w.Person("Cy", access.Member)
	w.Grant(w.company, w.bob.Chain[0], access.Editor)
	w.Grant(w.company, cy.Chain[0], access.Commenter)
	assert.Equal(t, fault.Forbidden, w.Refusal(cy, "resource.trash", byID(w.plans)))
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.trash", byID(w.company)))
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.withdraw", byID(w.plans)))
	w.do(w.bob, "resource.trash", byID(w.plans))
	assert.Empty(t, w.trashOf(cy))
	assert.Equal(t, fault.Forbidden, w.Refusal(cy, "resource.restore", byID(w.plans)))
}

func TestRestoringWithoutTheOldParentChangesNobodysRole(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Grant(w.company, w.bob.Chain[0], access.Viewer)
	closed := w.folder(w.company, "Closed")
	salaries := w.page(closed, "Salaries")
	w.do(w.ada, "access.inherit", inheritance{target{closed}, false})
	w.do(w.ada, "resource.trash", byID(w.plans))
	w.do(w.ada, "resource.trash", byID(closed))

	assert.Equal(t, w.company, w.restore(w.ada, w.budget))
	assert.Empty(t, w.restore(w.ada, salaries))
	assert.Equal(t, access.NoRole, w.role(w.bob, salaries))
	assert.Equal(t, []string{"Company", "Salaries"}, w.titles(w.ada, listing{}))
	assert.Empty(t, kerneltest.Must[node](w.Kernel, w.ada, "resource.get", byID(salaries)).Path)

	w.restore(w.ada, closed)
	assert.Equal(t, []string{"Salaries"}, w.titles(w.ada, listing{Parent: closed}))
}

func TestAnAgentsRestoreWaitsOnlyIfReadersWereAddedMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Start()
	agent := w.ada.Through(w.Agent("Scout", access.Limits{}))
	w.Grant(w.company, w.bob.Chain[0], access.Viewer)
	w.Grant(w.budget, access.Everyone, access.Viewer)
	w.do(agent, "resource.trash", byID(w.plans))
	w.restore(agent, w.plans)

	w.do(agent, "resource.trash", byID(w.plans))
	cy := w.Person("Cy", access.Member)
	asked := w.Call(agent, "resource.restore", byID(w.plans))
	assert.Empty(t, w.titles(cy, listing{}))
	assert.Equal(t, action.Completed, w.approve(agent, asked).Status)
	assert.Equal(t, []string{"Budget 100%"}, w.titles(cy, listing{}))
}

func TestWhatIsWithdrawnIsReadableByNobodyUntilItsOwnerUndoesThat(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	draft := w.page(w.plans, "Draft")
	w.Grant(w.budget, w.bob.Chain[0], access.Owner)
	w.do(w.ada, "resource.trash", byID(draft))
	before, err := w.Events.Head(t.Context())
	require.NoError(t, err)
	w.inRun("resource.withdraw", byID(w.plans))

	for _, id := range []string{w.plans, w.budget, draft} {
		assert.False(t, w.seesDerived(w.ada, id))
		assert.Equal(t, fault.NotFound, w.Refusal(w.ada, "resource.restore", byID(id)))
	}
	assert.Empty(t, w.trashOf(w.ada))
	events, _, err := w.Events.Read(t.Context(), w.Caller(w.bob), before)
	require.NoError(t, err)
	require.Len(t, events, 1, "an open screen learns that it has gone")
	assert.Equal(t, w.budget, events[0].Subject)

	refused := w.undo(w.bob)
	require.Len(t, refused.Kept, 1)
	assert.Empty(t, refused.Kept[0].Title)
	assert.False(t, w.seesDerived(w.bob, w.budget))

	assert.Empty(t, w.undo(w.ada).Kept)
	assert.Equal(t, []string{"Budget 100%"}, w.titles(w.ada, listing{Parent: w.plans}))
	assert.Equal(t, []string{"Draft by Ada"}, w.trashOf(w.ada))
}

func TestUndoRetracesTrashingAndRestoring(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	reused, retrashed := w.page(w.company, "Reused"), w.page(w.company, "Retrashed")
	w.do(w.ada, "resource.trash", byID(reused))
	w.inRun("resource.trash", byID(w.plans))
	w.inRun("resource.restore", byID(w.budget))
	w.inRun("resource.restore", byID(reused))
	w.inRun("resource.trash", byID(retrashed))

	w.page(reused, "Added since")
	w.restore(w.ada, retrashed)
	w.do(w.ada, "resource.trash", byID(retrashed))

	assert.Len(t, w.undo(w.ada).Kept, 2)
	assert.Equal(t, []string{"Plans", "Reused"}, w.titles(w.ada, listing{Parent: w.company}))
	assert.Equal(t, []string{"Budget 100%"}, w.titles(w.ada, listing{Parent: w.plans}))
}

func TestUndoKeepsARestoredNodeThatHasBeenWorkedOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.do(w.ada, "resource.trash", byID(w.plans))
	w.inRun("resource.restore", byID(w.plans))
	w.do(w.ada, "access.grant", grant{with(w.bob, w.budget), access.Viewer})
	assert.Empty(t, w.undo(w.ada).Reverted)
	assert.Equal(t, []string{"Budget 100%"}, w.titles(w.bob, listing{}))
}
