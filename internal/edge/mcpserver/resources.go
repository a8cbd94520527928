package mcpserver

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

const (
	scheme   = "atrium://"
	markdown = "text/markdown"
	jsonType = "application/json"
	pageSize = 500
)

var ownTemplates = []*mcp.ResourceTemplate{
	{URITemplate: scheme + "pages/{id}", Name: "page", Description: "A page, in Markdown.", MIMEType: markdown},
	{URITemplate: scheme + "tables/{id}{?cursor}", Name: "table", Description: "A table's columns and 100 of its rows. Its next is the cursor of those that follow.", MIMEType: jsonType},
	{URITemplate: scheme + "tasks/{id}", Name: "task", Description: "A task's status, progress, log and result.", MIMEType: jsonType},
}

type entry struct{ ID, Kind, Title string }

type pluginResource struct {
	URI, Name, Description, MIMEType string
	Template                         bool
}

// unlessForbidden takes a list that the agent may not use for an empty one.
func unlessForbidden(err error) error {
	if fault.Is(err, fault.Forbidden) {
		return nil
	}
	return err
}

func (c *client) pluginResources(ctx context.Context) (all []pluginResource, err error) {
	for paging := (action.Paging{Limit: pageSize}); ; {
		page, err := browse[action.List[pluginResource]](ctx, c, "plugin.resource.list", paging)
		if all, paging.Cursor = append(all, page.Items...), page.Next; page.Next == "" {
			return all, unlessForbidden(err)
		}
	}
}

func (c *client) listResources(ctx context.Context, cursor string) (*mcp.ListResourcesResult, error) {
	list := &mcp.ListResourcesResult{Cacheable: private, Resources: []*mcp.Resource{}}
	if cursor == "" {
		offered, err := c.pluginResources(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range offered {
			if !r.Template {
				list.Resources = append(list.Resources, &mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType})
			}
		}
	}
	page, err := browse[action.List[entry]](ctx, c, "resource.list", fields{"kinds": []string{"page", "table"}, "limit": pageSize, "cursor": cursor})
	for _, r := range page.Items {
		mime := map[string]string{"page": markdown, "table": jsonType}[r.Kind]
		list.Resources = append(list.Resources, &mcp.Resource{URI: scheme + r.Kind + "s/" + r.ID, Name: r.Title, MIMEType: mime})
	}
	list.NextCursor = page.Next
	return list, unlessForbidden(err)
}

func (c *client) listTemplates(ctx context.Context) (*mcp.ListResourceTemplatesResult, error) {
	list := &mcp.ListResourceTemplatesResult{Cacheable: private}
	list.ResourceTemplates = append(list.ResourceTemplates, ownTemplates...)
	offered, err := c.pluginResources(ctx)
	for _, r := range offered {
		if r.Template {
			list.ResourceTemplates = append(list.ResourceTemplates, &mcp.ResourceTemplate{URITemplate: r.URI, Name: r.Name, Description: r.Description, MIMEType: r.MIMEType})
		}
	}
	return list, err
}

func (c *client) readResource(ctx context.Context, uri string) (*mcp.ReadResourceResult, error) {
	contents, err := c.contents(ctx, uri)
	if fault.Is(err, fault.NotFound) {
		err = mcp.ResourceNotFoundError(uri)
	}
	return &mcp.ReadResourceResult{Cacheable: private, Contents: []*mcp.ResourceContents{contents}}, err
}

func (c *client) contents(ctx context.Context, uri string) (*mcp.ResourceContents, error) {
	u, err := url.Parse(uri)
	if err != nil || !strings.HasPrefix(uri, scheme) {
		return read[*mcp.ResourceContents](ctx, c, "plugin.resource.read", fields{"uri": uri})
	}
	id := action.ByID{ID: strings.TrimPrefix(u.Path, "/")}
	var data json.RawMessage
	switch u.Host {
	case "pages":
		page, err := read[struct{ Title, Markdown string }](ctx, c, "page.get", id)
		return &mcp.ResourceContents{URI: uri, MIMEType: markdown, Text: "# " + page.Title + "\n\n" + page.Markdown}, err
	case "tables":
		data, err = c.table(ctx, id, u.Query().Get("cursor"))
	case "tasks":
		data, err = read[json.RawMessage](ctx, c, "task.get", id)
	default:
		err = mcp.ResourceNotFoundError(uri)
	}
	return &mcp.ResourceContents{URI: uri, MIMEType: jsonType, Text: string(data)}, err
}

func (c *client) table(ctx context.Context, id action.ByID, cursor string) (json.RawMessage, error) {
	table, err := read[json.RawMessage](ctx, c, "table.get", id)
	if err != nil {
		return nil, err
	}
	rows, err := read[action.List[json.RawMessage]](ctx, c, "table.query", fields{"table": id.ID, "cursor": cursor})
	if err != nil {
		return nil, err
	}
	return schema.Marshal(struct {
		Table json.RawMessage `json:"table"`
		action.List[json.RawMessage]
	}{table, rows})
}

// completeResource gives the ids of the pages or tables whose titles hold what was typed.
func (c *client) completeResource(ctx context.Context, template, typed string) (ids []string, err error) {
	for _, kind := range []string{"page", "table"} {
		if strings.HasPrefix(template, scheme+kind+"s/") {
			found, err := browse[action.List[entry]](ctx, c, "resource.list", fields{"kinds": []string{kind}, "title": typed})
			for _, r := range found.Items {
				ids = append(ids, r.ID)
			}
			return ids, unlessForbidden(err)
		}
	}
	return nil, nil
}
