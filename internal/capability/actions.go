package capability

import (
	"context"

	"atrium/internal/kernel/action"
	"atrium/internal/model/embedding"
)

type listing struct {
	Types []Type `json:"types,omitempty" enum:"action,skill,workflow,app,mcp_tool,resource"`
	action.Paging
}

// Actions are the actions on the catalogue.
func (c *Catalog) Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[Query, action.List[Match]]{
			ID: "capability.search", Name: "Search capabilities", Keywords: "tools 能力 工具",
			Description: "Find the actions, tools, skills and workflows that fit a need, best first.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in Query) (action.List[Match], error) {
				matches, err := c.Search(ctx, call.Caller, in)
				for _, match := range matches {
					match.noteIn(call)
				}
				return action.List[Match]{Items: matches}, err
			},
		}),
		action.Define(action.Spec[listing, action.List[Summary]]{
			ID: "capability.list", Name: "List capabilities", Keywords: "tools 能力 工具",
			Description: "List every capability that you may use.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in listing) (action.List[Summary], error) {
				return c.list(ctx, call, in.Types, in.Paging)
			},
		}),
		action.Define(action.Spec[action.ByID, Detail]{
			ID: "capability.get", Name: "Describe a capability", Keywords: "能力 参数",
			Description: "Get an action's full schemas, or a skill's instructions.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in action.ByID) (Detail, error) {
				detail, err := c.Get(ctx, call.Caller, in.ID)
				detail.noteIn(call)
				return detail, err
			},
		}),
		action.Define(action.Spec[action.None, embedding.Progress]{
			ID: "capability.status", Name: "Check the search of capabilities", Keywords: "embeddings 能力 向量",
			Description: "Show how many capabilities have been embedded, and why the embedding model failed if it did.",
			Effect:      action.Read, Level: action.System, Who: action.Admins, Run: c.status,
		}),
	}
}

func (c *Catalog) list(ctx context.Context, call *action.Call, types []Type, paging action.Paging) (action.List[Summary], error) {
	list, err := c.List(ctx, call.Caller, types, paging)
	for _, summary := range list.Items {
		summary.noteIn(call)
	}
	return list, err
}

func (s Summary) noteIn(call *action.Call) {
	if s.Origin != "" {
		call.Read(s.Origin)
	}
}
