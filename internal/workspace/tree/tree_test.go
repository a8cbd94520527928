package tree

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/workspace/search"
)

// workspace is Ada's space Company, with Plans in it and Budget in that.
type workspace struct {
	*kerneltest.Kernel
	t                      *testing.T
	ada, bob               access.Authority
	company, plans, budget string
}

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	k := kerneltest.Open(t, storetest.Options(t))
	index := search.New(k.Kernel)
	k.Actions.Register(index.Actions()...)
	k.Actions.Register(New(k.Kernel, index).Actions()...)
	k.Actions.Register(action.Define(action.Spec[action.ByID, action.Undone]{
		ID: "run.undo", Name: "Undo", Description: "Undo.", Effect: action.Write, Level: action.System, Who: action.Anyone,
		Run: func(ctx context.Context, c *action.Call, in action.ByID) (action.Undone, error) {
			return k.Actions.Undo(ctx, c, []string{in.ID}, false)
		},
	}))
	w := workspace{Kernel: k, t: t, ada: k.Person("Ada", access.Member), bob: k.Person("Bob", access.Admin)}
	w.company = kerneltest.Must[action.Created](k, w.ada, "space.create", newSpace{" Company "}).ID
	w.plans = w.page(w.company, "Plans")
	w.budget = w.page(w.plans, "Budget 100%")
	return w
}

func (w workspace) page(parent, title string) string {
	id := ids.New("pag")
	require.NoError(w.t, w.Access.AddResource(w.t.Context(), access.Resource{ID: id, Kind: Page, ParentID: parent, Title: title}))
	return id
}

func (w workspace) folder(parent, name string) string {
	return kerneltest.Must[action.Created](w.Kernel, w.ada, "folder.create", newFolder{parent, name}).ID
}

// inRun makes a call by Ada that [workspace.undo] takes back, and returns any new id.
func (w workspace) inRun(id string, input any) string {
	request := w.Request(w.ada, id, input)
	request.RunID = "run_1"
	result := w.Actions.Invoke(w.t.Context(), request)
	require.Nil(w.t, result.Error)
	var made action.Created
	require.NoError(w.t, json.Unmarshal(result.Data, &made))
	return made.ID
}

func (w workspace) undo(who access.Authority) action.Undone {
	return kerneltest.Must[action.Undone](w.Kernel, who, "run.undo", byID("run_1"))
}

// approve has Ada allow a waiting call, and returns how it ends.
func (w workspace) approve(caller access.Authority, asked action.Result) action.Result {
	require.Equal(w.t, action.Waiting, asked.Status)
	require.NoError(w.t, w.Decide(w.ada, asked.ApprovalID, true))
	return w.Actions.Wait(w.t.Context(), caller, asked, kerneltest.Patience)
}

func (w workspace) found(who access.Authority, query string) (ids []string) {
	for _, hit := range kerneltest.Must[action.List[action.Created]](w.Kernel, who, "search.query", map[string]string{"query": query}).Items {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (w workspace) entries(who access.Authority, in listing) []access.Entry {
	return kerneltest.Must[action.List[access.Entry]](w.Kernel, who, "resource.list", in).Items
}

func (w workspace) titles(who access.Authority, in listing) (titles []string) {
	for _, r := range w.entries(who, in) {
		titles = append(titles, r.Title)
	}
	return titles
}

func (w workspace) role(who access.Authority, id string) access.Role {
	role, err := w.Access.RoleOn(w.t.Context(), w.Caller(who), id)
	require.NoError(w.t, err)
	return role
}

func (w workspace) do(who access.Authority, id string, input any) {
	w.t.Helper()
	kerneltest.Must[action.None](w.Kernel, who, id, input)
}

func byID(id string) action.ByID { return action.ByID{ID: id} }

func with(who access.Authority, resource string) share { return share{target{resource}, who.Chain[0]} }

func TestSharingAPageShowsNothingAboveIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	assert.Equal(t, []string{"Company"}, w.titles(w.ada, listing{}))
	assert.Empty(t, w.titles(w.bob, listing{Title: "plans"}), "an admin reads no private space")

	w.do(w.ada, "access.grant", grant{with(w.bob, w.plans), access.Commenter})
	assert.Equal(t, []string{"Plans"}, w.titles(w.bob, listing{}))
	assert.Equal(t, []string{"Budget 100%"}, w.titles(w.bob, listing{Title: "%"}))
	assert.Equal(t, []string{"Plans"}, w.titles(w.bob, listing{Title: "AN"}))
	assert.Equal(t, fault.NotFound, w.Refusal(w.bob, "resource.list", listing{Parent: w.company}))
	assert.Equal(t, access.Sources{w.plans}, w.Call(w.bob, "resource.list", listing{}).Sources, "a title is content too")

	found := kerneltest.Must[node](w.Kernel, w.bob, "resource.get", action.ByID{ID: w.budget})
	assert.Equal(t, access.Commenter, found.Role)
	assert.Equal(t, []access.Ref{{ID: w.plans, Name: "Plans"}}, found.Path)
}

func TestOnlyAnOwnerSharesAndAnAgentMustAsk(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	agent := w.Agent("Scout", access.Limits{})
	assert.Equal(t, action.Waiting, w.Call(w.ada.Through(agent), "access.grant", grant{with(w.bob, w.plans), access.Viewer}).Status)
	assert.Equal(t, fault.Forbidden, w.Refusal(w.ada.Through(agent), "access.inherit", inheritance{target{w.plans}, true}))
	assert.Equal(t, access.NoRole, w.role(w.bob, w.plans))

	w.Grant(w.plans, w.bob.Chain[0], access.Editor)
	assert.Equal(t, fault.Forbidden, w.Refusal(w.bob, "access.grant", grant{with(w.bob, w.plans), access.Owner}))
	assert.Equal(t, fault.InvalidInput, w.Refusal(w.ada, "access.grant", grant{share{target{w.plans}, agent}, access.Viewer}))

	goal := access.Resource{ID: "gol_1", Kind: "goal"}
	require.NoError(t, w.Access.AddRoot(t.Context(), goal, w.ada.Chain...))
	assert.Equal(t, fault.InvalidInput, w.Refusal(w.ada, "access.grant", grant{with(w.bob, goal.ID), access.Viewer}))
}

func TestAnInheritedRoleEndsOnlyWhereItWasGivenOrByStoppingInheritance(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.Grant(w.company, w.bob.Chain[0], access.Editor)
	assert.Equal(t, fault.Conflict, w.Refusal(w.ada, "access.revoke", with(w.bob, w.plans)))
	grants := kerneltest.Must[action.List[access.Grant]](w.Kernel, w.bob, "access.list", target{w.plans}).Items
	assert.Contains(t, grants, access.Grant{Principal: access.Ref{ID: w.bob.Chain[0], Name: "Bob"}, Kind: access.Person, Role: access.Editor, On: w.company})

	w.do(w.ada, "access.inherit", inheritance{target{w.plans}, false})
	assert.Equal(t, access.NoRole, w.role(w.bob, w.budget))
	assert.Equal(t, access.Owner, w.role(w.ada, w.budget))

	w.do(w.ada, "access.inherit", inheritance{target{w.plans}, true})
	assert.Equal(t, access.Editor, w.role(w.bob, w.budget))
	w.do(w.ada, "access.revoke", with(w.bob, w.company))
	assert.Equal(t, access.NoRole, w.role(w.bob, w.budget))
}

func TestTwoOwnersCannotBothLeave(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	assert.Equal(t, fault.Conflict, w.Refusal(w.ada, "access.grant", grant{with(w.ada, w.company), access.Editor}))
	w.Grant(w.company, w.bob.Chain[0], access.Owner)
	var leaving sync.WaitGroup
	for _, owner := range []access.Authority{w.ada, w.bob} {
		leaving.Go(func() { w.Call(owner, "access.revoke", with(owner, w.company)) })
	}
	leaving.Wait()
	assert.ElementsMatch(t, []access.Role{access.Owner, access.NoRole}, []access.Role{w.role(w.ada, w.company), w.role(w.bob, w.company)})
}

func TestUndoKeepsWhatPeopleHaveBuiltOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.inRun("space.create", newSpace{"Unused"})
	w.page(w.inRun("space.create", newSpace{"Used"}), "Added since")
	w.inRun("access.grant", grant{with(w.bob, w.plans), access.Viewer})
	w.inRun("access.grant", grant{with(w.bob, w.budget), access.Viewer})
	w.Grant(w.budget, w.bob.Chain[0], access.Editor)

	assert.Empty(t, w.undo(w.bob).Reverted, "undoing takes the right to make the change")
	undone := w.undo(w.ada)
	assert.Len(t, undone.Reverted, 2)
	assert.Len(t, undone.Kept, 2)
	assert.Equal(t, []string{"Company", "Used"}, w.titles(w.ada, listing{}))
	assert.Equal(t, access.NoRole, w.role(w.bob, w.plans))
	assert.Equal(t, access.Editor, w.role(w.bob, w.budget))
}
