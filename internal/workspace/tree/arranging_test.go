package tree

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func into(id, parent string) moving { return moving{byID(id), parent} }

func TestAListPutsFoldersFirstAndPagesThrough(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, title := range []string{"week 10", "Week 2", "张三", "李四", "Plan"} {
		w.page(w.company, title)
	}
	w.folder(w.company, "Zoo")
	w.do(w.ada, "access.inherit", inheritance{target{w.budget}, false})
	w.Grant(w.company, w.bob.Chain[0], access.Viewer)

	list := func(who access.Authority) (titles, holding []string) {
		for in := (listing{Parent: w.company, Paging: action.Paging{Limit: 3}}); ; {
			page := kerneltest.Must[action.List[access.Entry]](w.Kernel, who, "resource.list", in)
			for _, e := range page.Items {
				if titles = append(titles, e.Title); e.HasChildren {
					holding = append(holding, e.Title)
				}
			}
			if in.Cursor = page.Next; in.Cursor == "" {
				return titles, holding
			}
		}
	}
	titles, holding := list(w.ada)
	assert.Equal(t, []string{"Zoo", "Plan", "Plans", "Week 2", "week 10", "李四", "张三"}, titles)
	assert.Equal(t, []string{"Plans"}, holding)
	_, holding = list(w.bob)
	assert.Empty(t, holding, "a private child does not show")
	assert.Equal(t, []string{"Zoo"}, w.titles(w.ada, listing{Kinds: []string{Folder}}))
}

func TestAMoveKeepsTheTreeATree(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	require.NoError(t, w.Access.AddResource(t.Context(), access.Resource{ID: "tbl_1", Kind: Table, ParentID: w.company}))
	w.do(w.ada, "access.inherit", inheritance{target{w.budget}, false})
	for _, bad := range []moving{into(w.plans, w.plans), into(w.plans, w.budget), into(w.plans, "tbl_1"), into(w.company, w.Space("Other", w.ada))} {
		assert.Equal(t, fault.InvalidInput, w.Refusal(w.ada, "resource.move", bad))
	}
	assert.Equal(t, fault.InvalidInput, w.Refusal(w.ada, "folder.create", newFolder{"tbl_1", "Inside a table"}))

	a, b := w.folder(w.company, "A"), w.folder(w.company, "B")
	var crossing sync.WaitGroup
	crossing.Go(func() { w.Call(w.ada, "resource.move", into(a, b)) })
	crossing.Go(func() { w.Call(w.ada, "resource.move", into(b, a)) })
	crossing.Wait()
	assert.Len(t, w.titles(w.ada, listing{Parent: w.company, Kinds: []string{Folder}}), 1)
}

func TestAnEditorTidiesButOnlyAnOwnerChangesAccessByMoving(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Grant(w.company, w.bob.Chain[0], access.Editor)
	archive, public, bobs := w.folder(w.company, "Archive"), w.folder(w.company, "Public"), w.Space("Bob's", w.bob)
	cy := w.Person("Cy", access.Member)
	w.Grant(public, cy.Chain[0], access.Viewer)

	w.do(w.bob, "resource.move", into(w.plans, archive))
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.move", into(w.plans, public)))
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.move", into(w.plans, bobs)))
	assert.Equal(t, fault.NotFound, w.Refusal(w.ada, "resource.move", into(w.plans, bobs)))

	w.do(w.ada, "resource.move", into(w.plans, public))
	assert.Equal(t, access.Viewer, w.role(cy, w.budget))
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.move", into(w.plans, archive)), "nor may an editor shut others out")

	w.do(w.ada, "access.inherit", inheritance{target{w.budget}, false})
	w.Grant(w.budget, w.bob.Chain[0], access.Editor)
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "resource.move", into(w.budget, bobs)))
}

func TestAnAgentsMoveWaitsOnlyIfItAddsReaders(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Start()
	agent := w.ada.Through(w.Agent("Scout", access.Limits{}))
	w.Grant(w.company, w.Person("Cy", access.Member).Chain[0], access.Viewer)
	archive, public := w.folder(w.company, "Archive"), w.folder(w.company, "Public")
	w.Grant(public, access.Everyone, access.Viewer)

	tidying := w.Request(agent, "resource.move", into(w.plans, archive))
	tidying.Sources = access.Sources{w.Space("Diary", w.ada)}
	assert.Equal(t, action.Completed, w.Actions.Invoke(t.Context(), tidying).Status, "what else it has read is not carried by a move")

	asked := w.Call(agent, "resource.move", into(w.plans, public))
	assert.Equal(t, access.NoRole, w.role(w.bob, w.budget))
	assert.Equal(t, action.Completed, w.approve(agent, asked).Status)
	assert.Equal(t, access.Viewer, w.role(w.bob, w.budget))
}

func TestAMoveThatComesToAddReadersWhileItWaitsIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Start()
	agent := w.ada.Through(w.Agent("Careful", access.Limits{Approve: []string{"resource.*"}}))
	archive := w.folder(w.company, "Archive")
	asked := w.Call(agent, "resource.move", into(w.plans, archive))
	w.Grant(archive, access.Everyone, access.Viewer)

	result := w.approve(agent, asked)
	require.NotNil(t, result.Error)
	assert.Equal(t, fault.Conflict, result.Error.Code)
	assert.Equal(t, access.NoRole, w.role(w.bob, w.plans))
}

func TestAnOwnerCanUndoAMoveIntoSomeoneElsesSpace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	bobs := w.Space("Bob's", w.bob)
	w.Grant(bobs, w.ada.Chain[0], access.Editor)
	w.inRun("resource.move", into(w.plans, bobs))
	assert.Equal(t, access.Owner, w.role(w.ada, w.budget))
	assert.Equal(t, access.Owner, w.role(w.bob, w.budget))

	assert.Empty(t, w.undo(w.ada).Kept)
	assert.Equal(t, access.NoRole, w.role(w.bob, w.budget))
	assert.Len(t, kerneltest.Must[action.List[access.Grant]](w.Kernel, w.ada, "access.list", target{w.plans}).Items, 1)
}

func TestUndoKeepsLaterRenamesAndMoves(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	unused, adopted := w.inRun("folder.create", newFolder{w.company, "Unused"}), w.inRun("folder.create", newFolder{w.company, "New"})
	w.inRun("resource.rename", renaming{byID(unused), "Still unused"})
	w.inRun("resource.rename", renaming{byID(w.plans), "Roadmap"})
	w.inRun("resource.rename", renaming{byID(w.budget), "Costs"})
	w.inRun("resource.move", into(w.budget, unused))
	assert.Equal(t, []string{w.plans}, w.found(w.ada, "roadmap"))

	w.do(w.ada, "resource.rename", renaming{byID(adopted), "Adopted"})
	w.do(w.ada, "resource.rename", renaming{byID(w.budget), "Spending"})
	w.do(w.ada, "resource.move", into(w.budget, w.company))

	assert.Len(t, w.undo(w.ada).Kept, 3)
	assert.Equal(t, []string{"Adopted", "Plans", "Spending"}, w.titles(w.ada, listing{Parent: w.company}))
	assert.Empty(t, w.found(w.ada, "roadmap"))
}
