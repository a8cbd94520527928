package seo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"html"
	"net/http"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type publication struct {
	Article
	Parent     string `json:"parent,omitempty" maxLength:"200" doc:"Where to save it as a page. With no connection either, it goes in your own space."`
	Connection string `json:"connection,omitempty" maxLength:"200" doc:"The name of the site to publish it on, in place of a page."`
	Format     string `json:"format,omitempty" enum:"json,wordpress" doc:"What the connection takes. The default is json."`
	Path       string `json:"path,omitempty" maxLength:"500" doc:"Where to post it, under the connection's address."`
	Draft      bool   `json:"draft,omitempty" doc:"Asks the site to keep it as a draft."`
}

func (in publication) needs() []action.Need { return action.NeedsIfSet(in.Parent, access.Editor) }
func (in publication) staysInside() bool    { return in.Connection == "" }

func (in publication) path() string {
	if in.Format == "wordpress" {
		return cmp.Or(in.Path, "/wp-json/wp/v2/posts")
	}
	return in.Path
}

// vetPublication spares people the approval of what cannot be sent.
func (p plugin) vetPublication(ctx context.Context, call *action.Call, in publication) ([]action.Ask, error) {
	switch {
	case in.staysInside() && (in.Format != "" || in.Path != "" || in.Draft):
		return nil, invalid("format, path and draft need a connection")
	case in.staysInside():
		return nil, nil
	case in.Parent != "":
		return nil, invalid("give a parent or a connection, not both")
	}
	return nil, p.canPost(ctx, call, in.Connection, in.path())
}

func publish(ctx context.Context, call *action.Call, in publication) (placed, error) {
	if in.staysInside() {
		markdown := in.Markdown
		if in.Description != "" {
			markdown = "> " + plain(in.Description) + "\n\n" + markdown
		}
		return savePage(ctx, call, in.Parent, in.Title, markdown)
	}
	// By default goldmark leaves out raw HTML and script links, which a model may have been led to write.
	var rendered bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(in.Markdown), &rendered); err != nil {
		return placed{}, err
	}
	body := object{"title": in.Title, "description": in.Description, "markdown": in.Markdown, "html": rendered.String(), "draft": in.Draft}
	if in.Format == "wordpress" {
		body = object{"title": html.EscapeString(in.Title), "excerpt": html.EscapeString(in.Description), "content": rendered.String(), "status": "publish"}
		if in.Draft {
			body["status"] = "draft"
		}
	}
	return post(ctx, call, in.Connection, in.path(), body)
}

func (p plugin) canPost(ctx context.Context, call *action.Call, name, path string) error {
	return p.connections.CanSend(ctx, call, name, connection.Request{Method: http.MethodPost, Path: path})
}

// post sends what the call's own card has shown, so the request needs no other.
func post(ctx context.Context, call *action.Call, name, path string, body object) (placed, error) {
	step := only("connection.request")
	step.Terms.Approved = []string{step.Action}
	answer, err := take[struct {
		Status  int
		Headers map[string]string
		Body    json.RawMessage
	}](ctx, call, step, object{"connection": name, "method": http.MethodPost, "path": path, "body": body})
	switch status := answer.Status; {
	case err != nil:
		return placed{}, err
	case status/100 == 4:
		return placed{}, fault.New(fault.Conflict, "%q refused it with %s: %.300s", name, statusText(status), answer.Body)
	case status/100 != 2:
		return placed{}, fault.New(fault.OutcomeUnknown,
			"%q answered %s, so it may or may not have taken it; a person must check before it is sent again", name, statusText(status))
	}
	said := gjson.ParseBytes(answer.Body)
	return placed{ID: said.Get("id").String(), URL: cmp.Or(said.Get("link").Str, said.Get("url").Str, answer.Headers["location"])}, nil
}
