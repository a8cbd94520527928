// Package tree is the shape of the workspace: spaces, what lies in them, and
// who it is shared with. Other packages hold what is inside each node.
package tree

import (
	"context"
	"slices"
	"strings"

	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/workspace/search"
)

// The kinds of node.
const (
	Space  = "space"
	Folder = "folder"
	Page   = "page"
	Table  = "table"
	File   = "file"
)

var kinds = []string{Space, Folder, Page, Table, File}

// Tree adds and lists nodes.
type Tree struct {
	*kernel.Kernel
	Index *search.Index
}

// New returns the tree, and tells the kernel how to undo its changes.
func New(k *kernel.Kernel, index *search.Index) *Tree {
	t := &Tree{k, index}
	action.OnRevert(k.Actions, spaceCreated, func(ctx context.Context, c *action.Call, id string, _ action.None) error {
		return t.TakeBack(ctx, c, id)
	})
	action.OnRevert(k.Actions, grantChanged, t.revertGrant)
	return t
}

const spaceCreated = "space.created"

type newSpace struct {
	Name string `json:"name" maxLength:"200" pattern:"\\S"`
}

type listing struct {
	Parent string `json:"parent,omitempty" maxLength:"200" doc:"The id of a space or page. Leave it out to list the spaces."`
	Title  string `json:"title,omitempty" maxLength:"200" doc:"Only titles that hold this text. Without a parent, it looks everywhere."`
	action.Paging
}

type node struct {
	access.Resource
	Role access.Role  `json:"role" enum:"viewer,commenter,editor,owner" doc:"What you may do with it."`
	Path []access.Ref `json:"path" doc:"The nodes above it that you can read, from the top."`
}

// Actions are the actions on the tree.
func (t *Tree) Actions() []*action.Action {
	return append(t.sharingActions(),
		action.Define(action.Spec[newSpace, action.Created]{
			ID: "space.create", Name: "Create a space", Keywords: "new project workspace 新建 创建 空间 项目",
			Description: "Make a space to hold a project's or a team's pages. It is private to its creator until shared.",
			Effect:      action.Write, Level: action.Business, Who: action.Members,
			Run: t.createSpace,
		}),
		action.Define(action.Spec[listing, action.List[access.Resource]]{
			ID: "resource.list", Name: "Find spaces and pages", Keywords: "browse look up documents 查找 列出 浏览 空间 页面 文档",
			Description: "Find spaces and pages by title, or list what is inside one, to get their ids.",
			Effect:      action.Read, Level: action.Business, Who: action.Anyone,
			Needs: func(in listing) []action.Need { return action.NeedsIfSet(in.Parent, access.Viewer) },
			Run:   t.list,
		}),
		action.Define(action.Spec[action.ByID, node]{
			ID: "resource.get", Name: "Locate a resource", Keywords: "where path 位置 路径",
			Description: "Get the title, kind and place of a space or page, and your role on it.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone,
			Needs: action.Holding(access.Viewer),
			Run:   t.get,
		}),
	)
}

// Add makes a node under a parent. The action must need the editor role there.
func (t *Tree) Add(ctx context.Context, c *action.Call, r access.Resource) error {
	if _, err := t.Access.ResourceOf(ctx, r.ParentID, kinds...); err != nil {
		return err
	}
	r.Title, r.CreatedBy = strings.TrimSpace(r.Title), c.Asker.ID
	if err := t.Access.AddResource(ctx, r); err != nil {
		return err
	}
	return t.Events.Publish(ctx, event.On(r.ID, r.Kind+".created"))
}

// TakeBack undoes the making of a node, by moving it to the trash.
func (t *Tree) TakeBack(ctx context.Context, c *action.Call, id string) error {
	if err := t.Access.Require(ctx, c.Caller, id, access.Editor); err != nil {
		return err
	}
	if used, err := t.Access.HasChildren(ctx, id); err != nil {
		return err
	} else if used {
		return fault.New(fault.Conflict, "something has been put inside it since")
	}
	if err := t.Access.SetState(ctx, id, access.Trashed); err != nil {
		return err
	}
	return t.Events.Publish(ctx, event.On(id, "resource.trashed"))
}

func (t *Tree) createSpace(ctx context.Context, c *action.Call, in newSpace) (action.Created, error) {
	space := access.Resource{ID: ids.New("spc"), Kind: Space, Title: strings.TrimSpace(in.Name), CreatedBy: c.Asker.ID}
	if err := t.Access.AddRoot(ctx, space, c.Holders()...); err != nil {
		return action.Created{}, err
	}
	if err := c.Journal(ctx, spaceCreated, space.ID, action.None{}); err != nil {
		return action.Created{}, err
	}
	return action.Created{ID: space.ID}, t.Events.Publish(ctx, event.On(space.ID, spaceCreated))
}

func (t *Tree) list(ctx context.Context, c *action.Call, in listing) (action.List[access.Resource], error) {
	found, err := t.Access.Resources(ctx, c.Caller, access.Filter{
		Kinds: kinds, ParentID: in.Parent, TitleHas: in.Title, Tops: in.Parent == "" && in.Title == "",
		After: in.Cursor, Limit: in.Fetch(),
	})
	page := action.Page(in.Paging, found, func(r access.Resource) string { return r.ID })
	for _, r := range page.Items {
		c.Read(r.ID)
	}
	return page, err
}

func (t *Tree) get(ctx context.Context, c *action.Call, in action.ByID) (n node, err error) {
	if n.Resource, err = t.Access.ResourceOf(ctx, in.ID, kinds...); err != nil {
		return n, err
	}
	for id := n.ParentID; id != ""; {
		if role, err := t.Access.RoleOn(ctx, c.Caller, id); err != nil {
			return n, err
		} else if role == access.NoRole {
			break
		}
		above, err := t.Access.Resource(ctx, id)
		if err != nil {
			return n, err
		}
		c.Read(id)
		n.Path, id = slices.Insert(n.Path, 0, access.Ref{ID: id, Name: above.Title}), above.ParentID
	}
	n.Role, err = t.Access.RoleOn(ctx, c.Caller, in.ID)
	return n, err
}
