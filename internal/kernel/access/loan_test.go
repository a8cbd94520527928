package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
)

// firm has a draft in Ada's space, and two specialists with no grants.
type firm struct {
	*kerneltest.Kernel
	t                            *testing.T
	ada                          access.Authority
	space, draft, legal, finance string
}

func newFirm(t *testing.T) firm {
	f := firm{Kernel: kerneltest.Open(t, storetest.Options(t)), t: t, draft: "pag_draft", legal: "agt_legal", finance: "agt_finance"}
	f.ada = f.Person("Ada", access.Member)
	f.space = f.Space("Deals", f.ada)
	require.NoError(t, f.Access.AddResource(t.Context(), access.Resource{ID: f.draft, Kind: "page", ParentID: f.space}))
	for _, id := range []string{f.legal, f.finance} {
		require.NoError(t, f.Access.SavePrincipal(t.Context(), access.Principal{ID: id, Kind: access.Agent, Active: true}))
	}
	return f
}

func (f firm) role(who access.Authority, id string) access.Role {
	role, err := f.Access.RoleOn(f.t.Context(), f.Caller(who), id)
	require.NoError(f.t, err)
	return role
}

func (f firm) sees(who access.Authority, sources access.Sources) bool {
	set, err := f.Access.Intern(f.t.Context(), sources)
	require.NoError(f.t, err)
	visible, err := f.Access.Visible(f.t.Context(), f.Caller(who), []access.SetID{set})
	require.NoError(f.t, err)
	return visible[set]
}

func (f firm) lend(from access.Authority, to string, role access.Role, resource string) access.Authority {
	loans, err := f.Access.Lend(f.t.Context(), f.Caller(from), to, role, resource)
	require.NoError(f.t, err)
	return access.As(to).Borrowing(loans...)
}

func TestALoanLastsWhileItsLenderHoldsTheRole(t *testing.T) {
	t.Parallel()
	f := newFirm(t)
	legal := f.lend(f.ada, f.legal, access.Commenter, f.space)
	finance := f.lend(legal, f.finance, access.Commenter, f.draft)
	assert.Equal(t, access.Commenter, f.role(legal, f.draft))
	assert.Equal(t, access.Commenter, f.role(finance, f.draft))
	assert.Equal(t, access.NoRole, f.role(finance, f.space))
	assert.Equal(t, access.NoRole, f.role(access.As(f.legal), f.draft), "it reaches no other work")
	assert.Equal(t, access.NoRole, f.role(legal.Through(f.finance), f.draft), "nor any other holder")

	f.Grant(f.space, f.ada.Chain[0], access.Viewer)
	assert.Equal(t, access.Viewer, f.role(finance, f.draft))
	f.Grant(f.space, f.ada.Chain[0], access.NoRole)
	assert.Equal(t, access.NoRole, f.role(finance, f.draft))
}

func TestALoanOfNoRoleShowsOnlyWhatDerivesFromIt(t *testing.T) {
	t.Parallel()
	f := newFirm(t)
	legal := access.As(f.legal).Borrowing(access.Loan{To: f.legal, Resources: []string{f.draft}})
	assert.True(t, f.sees(legal, access.Sources{f.draft}))
	assert.Equal(t, access.NoRole, f.role(legal, f.draft))

	require.NoError(t, f.Access.Withdraw(t.Context(), f.draft, "rem_1"))
	assert.False(t, f.sees(legal, access.Sources{f.draft}))
}

func TestReadOnlyLeavesOnlyLoansAboveViewer(t *testing.T) {
	t.Parallel()
	f := newFirm(t)
	f.Grant(f.space, f.legal, access.Editor)
	legal := f.lend(f.ada, f.legal, access.Commenter, f.draft)
	legal.Limits = []access.Limits{{ReadOnly: true}}
	assert.Equal(t, []access.Role{access.Viewer, access.Commenter}, []access.Role{f.role(legal, f.space), f.role(legal, f.draft)})
}

func TestWhatIsCarriedWithConsentIsSeenUntilItIsWithdrawn(t *testing.T) {
	t.Parallel()
	f := newFirm(t)
	bob := f.Person("Bob", access.Member)
	room := f.Space("Room", f.ada)
	f.Grant(room, bob.Chain[0], access.Viewer)
	inRoom := access.Authority{Chain: f.ada.Chain, Audience: room}
	carried := func() access.Sources {
		sources, err := f.Access.Carry(t.Context(), f.ada.Chain[0], room, access.Sources{f.draft})
		require.NoError(t, err)
		return sources
	}
	assert.Equal(t, access.NoRole, f.role(inRoom, f.draft))
	assert.False(t, f.sees(bob, carried()))

	require.NoError(t, f.Access.AddConsent(t.Context(), f.ada.Chain[0], f.draft, room))
	assert.Equal(t, access.Owner, f.role(inRoom, f.draft))
	assert.True(t, f.sees(bob, carried()))
	assert.False(t, f.sees(f.Person("Cy", access.Member), carried()), "it went to the room, and no further")

	require.NoError(t, f.Access.Withdraw(t.Context(), f.draft, "rem_1"))
	assert.False(t, f.sees(bob, carried()))
}
