package profile

import "context"

// usualTools names no pattern, so that it stays short whatever is installed.
var usualTools = []string{
	"search.query", "resource.list", "page.get", "page.create", "page.save", "table.get", "table.query", "table.upsert",
	"workflow.run", "seo.website.scan", "application.deploy", "server.health_check",
}

// MCPTools are the patterns of the actions that an MCP client lists when it acts
// as the agent. They choose what is at hand, and give no right to anything.
func (p *Profiles) MCPTools(ctx context.Context, agent string) ([]string, error) {
	profile, err := p.Get(ctx, agent)
	if len(profile.MCPTools) == 0 {
		return usualTools, err
	}
	return profile.MCPTools, err
}
