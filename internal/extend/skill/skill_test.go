package skill_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/capability"
	"atrium/internal/extend/skill"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

const audit = `---
name: seo.audit
description: >
  Audit a website.
license: Apache-2.0
metadata:
  title: SEO audit
  version: "1.10"
  keywords: 检查 网站
  capabilities: seo.website.scan page.create
---

Scan it.

---

Then report.
`

func load(t *testing.T, texts ...string) (*capability.Catalog, error) {
	files := fstest.MapFS{"skills/notes.md": {Data: []byte("not a skill")}}
	for i, text := range texts {
		files["skills/"+string(rune('a'+i))+"/SKILL.md"] = &fstest.MapFile{Data: []byte(text)}
	}
	catalog := capability.New(kerneltest.Open(t, storetest.Options(t)).Kernel)
	return catalog, skill.Load(catalog, files, capability.SourceOf("seo"))
}

func TestASkillReadsTheSameFromAnyEditor(t *testing.T) {
	t.Parallel()
	for _, text := range []string{audit, "\uFEFF" + strings.ReplaceAll(audit, "\n", "\r\n"), "\n" + strings.TrimSpace(audit)} {
		catalog, err := load(t, text)
		require.NoError(t, err)
		detail, err := catalog.Get(t.Context(), access.Caller{}, "seo.audit")
		require.NoError(t, err)
		assert.Equal(t, capability.Detail{
			Summary: capability.Summary{
				ID: "seo.audit", Type: capability.Skill, Name: "SEO audit", Description: "Audit a website.", Level: action.Business,
			},
			Namespace: "seo", Source: capability.SourceOf("seo"), Version: "1.10",
			RequiredCapabilities: []string{"seo.website.scan", "page.create"}, Instructions: "Scan it.\n\n---\n\nThen report.",
		}, detail)
	}
}

func TestABadSkillIsRefusedWithItsPathAndTheCause(t *testing.T) {
	t.Parallel()
	for cause, text := range map[string]string{
		"two lines of ---":    "# Just Markdown",
		"not valid":           "---\nname: [\n---\nDo it.",
		"lower-case":          "---\nname: My Skill\ndescription: x\n---\nDo it.",
		"needs a description": "---\nname: mine\ndescription: ' '\n---\nDo it.",
		"no instructions":     "---\nname: mine\ndescription: x\n---",
		"at most 64 KiB":      audit + strings.Repeat("x", 64<<10),
	} {
		_, err := load(t, audit, text)
		require.ErrorContains(t, err, "skills/b/SKILL.md: ", cause)
		require.ErrorContains(t, err, cause)
	}
}

func TestOnlyTheActingAgentsListOfSkillsCounts(t *testing.T) {
	t.Parallel()
	catalog, err := load(t, audit)
	require.NoError(t, err)
	finds := func(lists ...[]string) bool {
		var caller access.Caller
		for _, skills := range lists {
			caller.Agents = append(caller.Agents, access.Principal{Limits: store.AsJSON(access.Limits{Skills: skills})})
		}
		matches, err := catalog.Search(t.Context(), caller, capability.Query{Query: "检查网站"})
		require.NoError(t, err)
		return len(matches) == 1
	}
	seo, writing := []string{"seo.*"}, []string{"content.*"}
	assert.True(t, finds(nil))
	assert.True(t, finds(writing, seo))
	assert.False(t, finds(seo, writing))
}
