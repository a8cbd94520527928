package profile

import (
	"context"

	"atrium/internal/kernel/store"
)

// General is the agent that takes a goal when none is named.
const General = "agt_general"

var builtIn = []Profile{
	{
		ID: General, Name: "General",
		Description: "Takes any goal, with everything that you can do yourself.",
	},
	{
		ID: "agt_seo", Name: "SEO",
		Description:         "Audits websites and reports what to fix first.",
		Instructions:        "You are a technical SEO specialist. Base every finding on a scan, put what costs the most traffic first, and give a concrete fix for each.",
		AllowedCapabilities: withWorkspace("seo.*", "workflow.run", "batch.*", "connection.list"),
		AllowedSkills:       []string{"seo.*"},
	},
	{
		ID: "agt_devops", Name: "DevOps",
		Description:         "Checks on services and writes up what it finds.",
		Instructions:        "You are a careful operations engineer. Look before you change anything, prefer the highest-level action that does the job, and check the result afterwards.",
		AllowedCapabilities: withWorkspace("application.*", "server.*", "docker.*", "deployment.*", "monitoring.*", "connection.list"),
		AllowedSkills:       []string{"application.*", "server.*", "docker.*", "deployment.*", "monitoring.*"},
	},
	{
		ID: "agt_content", Name: "Content",
		Description:         "Researches a subject and drafts articles and briefs.",
		Instructions:        "You are a writer and editor. Read the sources first, write plainly for the stated reader, link what you rely on, and save drafts as pages.",
		AllowedCapabilities: withWorkspace("content.*", "seo.content.*"),
		AllowedSkills:       []string{"content.*", "seo.content.*"},
	},
}

// withWorkspace adds what every such agent needs to read up and to write its results down.
func withWorkspace(patterns ...string) []string {
	return append(patterns, "web.*", "search.query", "resource.list", "resource.get", "page.*", "table.*", "file.*", "comment.*", "skill.propose", "rules.propose")
}

// addBuiltIn leaves alone those that exist, since an admin may have changed them.
func (p *Profiles) addBuiltIn(ctx context.Context) error {
	if err := p.DB.Lock(ctx, "profile.builtin"); err != nil {
		return err
	}
	for _, profile := range builtIn {
		exists, err := p.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM profiles WHERE id = ?)", profile.ID))
		if err == nil && !exists {
			profile.Active = true
			err = p.add(ctx, profile, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
