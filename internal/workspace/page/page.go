// Package page keeps pages, as Markdown.
package page

import (
	"context"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/tree"
)

type pages struct {
	*tree.Tree
	publicURL string
}

type creation struct {
	Parent   string `json:"parent" maxLength:"200" doc:"The id of the space or page to put it in."`
	Title    string `json:"title" maxLength:"200" pattern:"\\S"`
	Markdown string `json:"markdown" maxLength:"1000000"`
}

type created struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
	URL     string `json:"url" doc:"Where a person opens it."`
}

type page struct {
	ID        string     `json:"id"`
	Title     string     `json:"title"`
	Version   int64      `json:"version"`
	UpdatedAt store.Time `json:"updatedAt"`
	Markdown  string     `json:"markdown"`
}

const pageCreated = "page.created"

// Actions are the actions on pages. Their links start with publicURL.
func Actions(t *tree.Tree, publicURL string) []*action.Action {
	p := pages{t, publicURL}
	action.OnRevert(t.Kernel.Actions, pageCreated, func(ctx context.Context, c *action.Call, id string, _ action.None) error {
		return t.TakeBack(ctx, c, id)
	})
	return []*action.Action{
		action.Define(action.Spec[creation, created]{
			ID: "page.create", Name: "Create a page", Keywords: "write draft note article 新建 创建 保存 撰写 页面 文档 报告 笔记 文章",
			Description: "Save a document, report or note as a new Markdown page in the workspace.",
			Effect:      action.Write, Level: action.Business, Who: action.Anyone,
			Needs: func(in creation) []action.Need { return action.Needs(in.Parent, access.Editor) },
			Run:   p.create,
		}),
		action.Define(action.Spec[action.ByID, page]{
			ID: "page.get", Name: "Read a page", Keywords: "open document note summarise 读取 打开 查看 总结 页面 文档",
			Description: "Read a workspace page's title and Markdown by its id.",
			Effect:      action.Read, Level: action.Business, Who: action.Anyone,
			Needs: action.Holding(access.Viewer),
			Run:   p.get,
		}),
	}
}

func (p pages) create(ctx context.Context, c *action.Call, in creation) (created, error) {
	id := ids.New("pag")
	if err := p.Add(ctx, c, access.Resource{ID: id, Kind: tree.Page, ParentID: in.Parent, Title: in.Title}); err != nil {
		return created{}, err
	}
	if err := p.DB.Insert(ctx, "pages", store.Row{"id": id, "markdown": in.Markdown, "version": 1, "updated_at": store.Now()}); err != nil {
		return created{}, err
	}
	return created{ID: id, Version: 1, URL: p.publicURL + "/pages/" + id}, c.Journal(ctx, pageCreated, id, action.None{})
}

func (p pages) get(ctx context.Context, _ *action.Call, in action.ByID) (page, error) {
	r, err := p.Access.ResourceOf(ctx, in.ID, tree.Page)
	if err != nil {
		return page{}, err
	}
	found, err := store.Get[page](ctx, p.DB, "SELECT * FROM pages WHERE id = ?", in.ID)
	found.Title = r.Title
	return found, err
}
