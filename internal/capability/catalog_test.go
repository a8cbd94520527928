package capability_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/capability"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
)

type site struct {
	URL string `json:"url" doc:"The homepage."`
}

type spec = action.Spec[site, action.None]

var member = access.Caller{Asker: access.Principal{Kind: access.Person, Role: access.Member}}

func define(id, description string, adjust ...func(*spec)) *action.Action {
	s := spec{
		ID: id, Name: id, Description: description, Effect: action.Read, Level: action.Business, Who: action.Anyone,
		Run: func(context.Context, *action.Call, site) (action.None, error) { return action.None{}, nil },
	}
	for _, apply := range adjust {
		apply(&s)
	}
	return action.Define(s)
}

func forAdmins(s *spec) { s.Who = action.Admins }

func notSetUp(s *spec) {
	s.Available = func(context.Context) error { return fault.New(fault.Unavailable, "it is not set up") }
}

func catalogOf(t *testing.T, actions ...*action.Action) (*capability.Catalog, *action.Registry) {
	k := kerneltest.Open(t, storetest.Options(t))
	registry := &k.Actions.Registry
	registry.Register(actions...)
	return capability.New(k.Kernel), registry
}

func skill(id, description string) *capability.Entry {
	summary := capability.Summary{ID: id, Type: capability.Skill, Name: id, Description: description, Level: action.Business}
	return &capability.Entry{Detail: capability.Detail{Summary: summary}, Permits: func(access.Caller) error { return nil }}
}

func found(t *testing.T, c *capability.Catalog, caller access.Caller, q capability.Query) (ids []string) {
	t.Helper()
	matches, err := c.Search(t.Context(), caller, q)
	require.NoError(t, err)
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	return ids
}

func TestSearchFindsByMeaningfulWordsInBothLanguages(t *testing.T) {
	t.Parallel()
	c, _ := catalogOf(t,
		define("seo.website.scan", "Crawl a website and list its broken links.", func(s *spec) { s.Keywords = "audit 检查 网站" }),
		define("audit.list", "List who did what."),
		define("page.create", "Save a report as a page.", func(s *spec) { s.Keywords = "保存 报告" }),
	)
	for query, want := range map[string]string{
		"SEO audit":                      "seo.website.scan",
		"检查 http://127.0.0.1:8080 的 SEO": "seo.website.scan",
		"is any link broken?":            "seo.website.scan",
		"saving reports":                 "page.create",
		"帮我保存这份报告":                       "page.create",
	} {
		assert.Equal(t, []string{want}, found(t, c, member, capability.Query{Query: query, Limit: 1}), query)
	}
	assert.Len(t, found(t, c, member, capability.Query{Query: "homepage"}), 3, "the fields' descriptions count too")
	assert.Empty(t, found(t, c, member, capability.Query{Query: "the zebra"}))
}

func TestWhatCannotBeUsedDoesNotCrowdOutWhatCan(t *testing.T) {
	t.Parallel()
	c, registry := catalogOf(t, define("order.update", "Change an order, or refund it, among many other things."))
	for i := range 5 {
		registry.Register(
			define(fmt.Sprint("refund.admin", i), "Refund.", forAdmins),
			define(fmt.Sprint("refund.off", i), "Refund.", notSetUp),
			define(fmt.Sprint("refund.denied", i), "Refund."),
		)
		c.Supply(fmt.Sprint(i), skill(fmt.Sprint("refund.skill", i), "Refund."))
	}
	agent := member
	agent.Authority.Limits = []access.Limits{{Deny: []string{"refund.denied*"}}}
	matches, err := c.Search(t.Context(), agent, capability.Query{Query: "refund", Types: []capability.Type{capability.Action}, Limit: 1})
	require.NoError(t, err)
	require.Len(t, matches, 1)
	assert.Equal(t, "order.update", matches[0].ID)
	assert.InDelta(t, 1, matches[0].Score, 0, "a score does not hint at what is hidden")
}

func TestHigherLevelsRankFirstAmongEqualMatches(t *testing.T) {
	t.Parallel()
	at := func(level action.Level) func(*spec) { return func(s *spec) { s.Level = level } }
	c, _ := catalogOf(t, define("b.raw", "Deploy.", at(action.Raw)), define("c.system", "Deploy.", at(action.System)), define("e.business", "Deploy."))
	assert.Equal(t, []string{"e.business", "c.system", "b.raw"}, found(t, c, member, capability.Query{Query: "deploy"}))
}

func TestTheCatalogueFollowsWhatIsAdded(t *testing.T) {
	t.Parallel()
	c, registry := catalogOf(t)
	deploy := capability.Query{Query: "deploy"}
	assert.Empty(t, found(t, c, member, deploy))
	registry.Register(define("site.deploy", "Deploy."))
	assert.Len(t, found(t, c, member, deploy), 1)
	c.Supply("skill", skill("release", "Deploy."), skill("release", "Deploy again."), skill("site.deploy", "Other."))
	assert.ElementsMatch(t, []string{"release", "site.deploy"}, found(t, c, member, deploy))
	c.Supply("skill")
	assert.Len(t, found(t, c, member, deploy), 1)
}

func TestOnlyItsReadersFindWhatBelongsToAResource(t *testing.T) {
	t.Parallel()
	k := kerneltest.Open(t, storetest.Options(t))
	c := capability.New(k.Kernel)
	k.Actions.Register(c.Actions()...)
	ada, bob := k.Person("Ada", access.Member), k.Person("Bob", access.Member)
	entry := skill("layoffs", "Plan the layoffs.")
	entry.Resource = k.Space("Private", ada)
	c.Supply("skill", entry)

	query := capability.Query{Query: "layoffs"}
	assert.Equal(t, access.Sources{entry.Resource}, k.Call(ada, "capability.search", query).Sources)
	assert.Empty(t, found(t, c, k.Caller(bob), query))
	assert.Equal(t, fault.NotFound, k.Refusal(bob, "capability.get", action.ByID{ID: "layoffs"}))
}

func TestGetAndListHideTheForbiddenAndExplainTheUnavailable(t *testing.T) {
	t.Parallel()
	c, _ := catalogOf(t, define("a.secret", "Hidden.", forAdmins), define("b.search", "Off.", notSetUp), define("c.fetch", "On."))
	_, err := c.Get(t.Context(), member, "a.secret")
	assert.True(t, fault.Is(err, fault.NotFound))
	detail, err := c.Get(t.Context(), member, "b.search")
	require.NoError(t, err)
	assert.Equal(t, "it is not set up", detail.Unavailable)
	assert.Equal(t, "{url: string}", detail.Signature)
	assert.Contains(t, string(detail.InputSchema), "The homepage.")

	first, err := c.List(t.Context(), member, nil, action.Paging{Limit: 1})
	require.NoError(t, err)
	assert.Equal(t, []capability.Summary{detail.Summary}, first.Items)
	last, err := c.List(t.Context(), member, nil, action.Paging{Limit: 1, Cursor: first.Next})
	require.NoError(t, err)
	require.Len(t, last.Items, 1)
	assert.Equal(t, "c.fetch", last.Items[0].ID)
	assert.Empty(t, last.Next)
}
