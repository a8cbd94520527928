package action_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// sharedSpace is a space of Ada's that all members can write in.
func (o *office) sharedSpace(title string) string {
	id := o.Space(title, o.ada)
	o.Grant(id, access.Everyone, access.Editor)
	return id
}

func TestCarryingASourceToNewReadersAsksUntilItIsAllowed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	bob := o.Person("Bob", access.Member)
	wiki, board := o.sharedSpace("Wiki"), o.sharedSpace("Board")
	write := func(to string, sources ...string) action.Result {
		return o.invoke(o.agent, "note.add", note{Space: to}, havingRead(sources...))
	}
	assert.Equal(t, action.Completed, write(o.space, wiki, o.space).Status, "to a narrower place")
	assert.Equal(t, action.Completed, write(wiki, board).Status, "to the same readers")

	require.NoError(t, o.Decide(o.ada, write(wiki, o.space).ApprovalID, false))
	call := write(wiki, board, o.space)
	require.Equal(t, action.Waiting, call.Status, "a refusal is no consent")
	assert.Equal(t, "It may carry content from “Salaries” to “Wiki”, where “Bob” would see it.", o.inbox(o.ada)[0].Reasons.V[0].Text)

	require.NoError(t, o.Decide(o.ada, call.ApprovalID, true))
	assert.Equal(t, action.Completed, write(wiki, o.space).Status)
	assert.Equal(t, action.Waiting, write(board, o.space).Status, "another destination")
	assert.Equal(t, action.Waiting, write(wiki, o.Space("Diary", o.ada)).Status, "another source")

	consents, err := o.Access.Consents(t.Context(), o.ada.Chain[0], "", 10)
	require.NoError(t, err)
	require.Len(t, consents, 1)
	for _, person := range []string{bob.Chain[0], o.ada.Chain[0]} {
		revoked, err := o.Access.RevokeConsent(t.Context(), person, consents[0].ID)
		require.NoError(t, err)
		assert.Equal(t, person == o.ada.Chain[0], revoked)
	}
	assert.Equal(t, action.Waiting, write(wiki, o.space).Status)
}

func TestOnePersonsConsentIsNotAnothers(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	bob, fetch := o.Person("Bob", access.Member), address{"https://example.com"}
	o.Grant(o.space, bob.Chain[0], access.Viewer)
	require.NoError(t, o.Decide(o.ada, o.waiting(o.agent, "web.fetch", fetch, havingRead(o.space)).ApprovalID, true))

	assert.Equal(t, action.Completed, o.invoke(o.agent, "web.fetch", fetch, havingRead(o.space)).Status)
	o.waiting(bob.Through(o.agent.Chain[1]), "web.fetch", fetch, havingRead(o.space))
}

func TestACopyCarriesWhatItReadsItself(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Person("Bob", access.Member)
	copying := note{Space: o.sharedSpace("Wiki"), From: o.space}
	o.waiting(o.agent, "note.add", copying)
	assert.Equal(t, action.Completed, o.invoke(o.ada, "note.add", copying).Status)
}

func TestADestinationSharedWhileTheCallWaitedStopsIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Start()
	drafts, careful := o.Space("Drafts", o.ada), o.agentWith(access.Limits{Approve: []string{"note.add"}})
	call := o.waiting(careful, "note.add", note{Space: drafts}, havingRead(o.space))
	o.Grant(drafts, o.Person("Bob", access.Member).Chain[0], access.Viewer)
	require.NoError(t, o.Decide(o.ada, call.ApprovalID, true))
	requireFault(t, fault.Conflict, o.ended(call).Error.V)
	assert.Empty(t, o.notes())

	call = o.waiting(careful, "note.add", note{Space: drafts}, havingRead(o.space))
	require.NoError(t, o.Decide(o.ada, call.ApprovalID, true))
	assert.Equal(t, action.Completed, o.ended(call).Status)
}

func TestSourcesGoUnaskedOnlyToHostsThatTheAskerNamed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for url, want := range map[string]action.Status{
		"https://WWW.example.com/a?b=c":          action.Completed,
		"example.com/a":                          action.Completed,
		"https://example.com:8443/":              action.Waiting,
		"https://example.com.other.test/":        action.Waiting,
		"https://example.com@other.test/":        action.Waiting,
		"other.test/?next=https://example.com/a": action.Waiting,
		"https://other.test/%zz":                 action.Waiting,
	} {
		got := o.invoke(o.agent, "web.fetch", address{url}, havingRead(o.space), askedWith("compare with example.com"))
		assert.Equal(t, want, got.Status, url)
	}
	assert.Equal(t, action.Completed, o.invoke(o.agent, "web.fetch", address{"https://other.test/"}).Status, "nothing has been read")
}

func TestHostsInFindsWholeHostsOnly(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"检查 http://127.0.0.1:8080 的 SEO":                {"127.0.0.1:8080"},
		"检查example.com的SEO":                             {"example.com"},
		"See https://WWW.Example.com/50%, then b.test.": {"example.com", "b.test"},
		"localhost:3000 and http://[::1]:80/":           {"localhost:3000", "[::1]:80"},
		"https://a.test/go?to=b.test":                   {"a.test"},
		"localhost.a.test, not mylocalhost":             {"localhost.a.test"},
		"münchen.test and my_site.a.test":               {"münchen.test", "my_site.a.test"},
		"write to bob.smith@a.test":                     nil,
		"no host here":                                  nil,
	} {
		assert.Equal(t, want, action.HostsIn(text), text)
	}
}
