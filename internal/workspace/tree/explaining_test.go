package tree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func (w workspace) explain(asker, about access.Authority, id string) (e explanation, obstacles []string) {
	e = kerneltest.Must[explanation](w.Kernel, asker, "access.explain", inquiry{id, about.Chain[0]})
	for _, o := range e.Obstacles {
		obstacles = append(obstacles, o.Kind)
	}
	return e, obstacles
}

func TestExplainNamesTheGrantOrWhatIsMissing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	cy, guest := w.Person("Cy", access.Member), w.Person("Gus", access.Guest)
	w.Grant(w.company, access.Everyone, access.Commenter)
	why := func(about access.Authority) []string {
		e, obstacles := w.explain(w.ada, about, w.budget)
		assert.False(t, e.CanSee)
		return obstacles
	}

	e, _ := w.explain(w.ada, cy, w.budget)
	everyone := access.Grant{Principal: access.Ref{ID: access.Everyone, Name: "Everyone"}, Kind: access.Group, Role: access.Commenter, On: w.company}
	assert.Equal(t, explanation{true, access.Commenter, []reason{{everyone, "Company"}}, []obstacle{}}, e)
	assert.Equal(t, []string{"guest", "no_grant"}, why(guest))

	w.do(w.ada, "access.inherit", inheritance{target{w.plans}, false})
	e, obstacles := w.explain(w.ada, cy, w.budget)
	require.Equal(t, []string{"inheritance_stopped", "no_grant"}, obstacles)
	assert.Equal(t, "Plans", e.Obstacles[0].Title)

	w.Grant(w.budget, guest.Chain[0], access.Viewer)
	require.NoError(t, w.Access.SavePrincipal(t.Context(), access.Principal{ID: guest.Chain[0], Kind: access.Person, Role: access.Guest}))
	w.do(w.ada, "resource.trash", byID(w.plans))
	assert.Equal(t, []string{"deactivated", "trashed"}, why(guest))
}

func TestAnAdminLearnsWhichGrantIsMissingAndNoTitle(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	cy, dee := w.Person("Cy", access.Member), w.Person("Dee", access.Member)
	w.Grant(w.company, cy.Chain[0], access.Viewer)
	w.do(w.ada, "access.inherit", inheritance{target{w.plans}, false})

	_, obstacles := w.explain(w.bob, cy, w.budget)
	assert.Equal(t, []string{"inheritance_stopped", "no_grant"}, obstacles)
	for _, about := range []access.Authority{cy, w.ada} {
		assert.NotRegexp(t, "Company|Plans|Budget", string(w.Call(w.bob, "access.explain", inquiry{w.budget, about.Chain[0]}).Data))
	}
	for _, outsider := range []access.Authority{cy, w.bob.Through(w.Agent("Scout", access.Limits{}))} {
		assert.Equal(t, fault.NotFound, w.Refusal(outsider, "access.explain", inquiry{w.budget, cy.Chain[0]}))
	}

	w.Grant(w.budget, dee.Chain[0], access.Viewer)
	_, obstacles = w.explain(dee, cy, w.budget)
	assert.Equal(t, []string{"no_grant"}, obstacles, "who is in a space is not for those outside it")
}
