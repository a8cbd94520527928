package test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestGoalBecomesReportOnEveryVendor(t *testing.T) {
	t.Parallel()
	for _, vendor := range scripted.Vendors {
		t.Run(string(vendor), func(t *testing.T) {
			t.Parallel()
			website := newSite(t, nil)
			model := scripted.Start(t, vendor, audits(website.URL))
			ann := rig.Start(t, model.Env("scripted")).Admin

			goal := ann.Ask("检查 " + website.URL + " 的 SEO")
			report := goal.Reach("completed").Get("report").Str

			page := ann.Must("page.get", in{"id": path.Base(report)})
			assert.Equal(t, "SEO 报告", page.Get("title").Str)
			assert.Regexp(t, `^3 pages: .*broken-link.*missing-title`, page.Get("markdown").Str)

			steps := goal.Steps()
			assert.Equal(t, []string{"observation", "thought", "tool_call", "thought", "tool_call", "thought", "evaluation"}, rig.Strings(steps.Get("#.type")))
			assert.Equal(t, "seo.website.audit", steps.Get("0.output.skill").Str)
			assert.Equal(t, "seo.website.scan", steps.Get(`0.output.capabilities.#(type=="action").id`).Str)

			task := ann.Must("task.get", in{"id": steps.Get("2.taskId").Str})
			assert.Equal(t, "completed", task.Get("status").Str)
			assert.Positive(t, task.Get("progress.done").Int())
			assert.NotEmpty(t, task.Get("logs").Array())

			record := ann.Must("execution.get", in{"id": steps.Get("2.executionId").Str})
			assert.Equal(t, []string{ann.ID, "agt_general"}, rig.Strings(record.Get("chain.#.id")))

			requests := model.Requests()
			require.Len(t, requests, 3)
			assert.Empty(t, model.Rejections())
			assert.Len(t, requests[0].Tools, 5)
			assert.Contains(t, requests[0].Messages[0].Text, "never invent a finding")
			for i, later := range requests[1:] {
				assert.Equal(t, requests[i].System, later.System)
				assert.Equal(t, requests[i].Messages, later.Messages[:len(requests[i].Messages)], "the prompt only grows")
			}
		})
	}
}

func TestCapabilitiesAndSkillsAreFound(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	for query, want := range map[string]string{
		"SEO audit":              "seo.website.audit",
		"save a report":          "page.create",
		"邀请同事":                   "user.invite",
		"share with a colleague": "access.grant",
	} {
		found := ann.Do(http.MethodPost, "/api/capabilities/search", in{"query": query, "limit": 3})
		assert.Contains(t, rig.Strings(found.Get("items.#.id")), want, query)
		assert.NotContains(t, found.Body, "inputSchema", "search gives only summaries")
	}
	first := ann.Do(http.MethodPost, "/api/capabilities/search", in{"query": "SEO audit", "limit": 1})
	assert.Equal(t, "seo.website.audit", first.Get("items.0.id").Str)

	assert.Equal(t, []string{"url"}, rig.Strings(ann.Do(http.MethodGet, "/api/capabilities/seo.website.scan", nil).Get("inputSchema.required")))
	assert.Contains(t, ann.Do(http.MethodGet, "/api/skills/seo.website.audit", nil).Get("instructions").Str, "seo.website.scan")

	devops := ann.Through("agt_devops")
	assert.NotContains(t, devops.Do(http.MethodPost, "/api/capabilities/search", in{"query": "SEO audit"}).Body, "seo.website")
}

func TestGoalWithoutAModelSaysHowToAddOne(t *testing.T) {
	t.Parallel()
	goal := rig.Start(t).Admin.Ask("Check the SEO of my website").Reach("failed")
	assert.Equal(t, "unavailable", goal.Get("error.code").Str)
	assert.Contains(t, goal.Get("report").Str, "ATRIUM_MODEL")
	assert.Contains(t, goal.Get("report").Str, "seo.website.scan")
}
