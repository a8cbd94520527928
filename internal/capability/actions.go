package capability

import (
	"context"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type listing struct {
	Types []Type `json:"types,omitempty" enum:"action,skill,workflow,mcp_tool,resource"`
	action.Paging
}

// Actions are the actions on the catalogue.
func (c *Catalog) Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[Query, action.List[Match]]{
			ID: "capability.search", Name: "Search capabilities", Keywords: "tools 能力 工具",
			Description: "Find the actions and skills that fit a need, best first.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in Query) (action.List[Match], error) {
				return action.List[Match]{Items: c.Search(ctx, call.Caller, in)}, nil
			},
		}),
		action.Define(action.Spec[listing, action.List[Summary]]{
			ID: "capability.list", Name: "List capabilities", Keywords: "tools 能力 工具",
			Description: "List every action and skill that you may use.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in listing) (action.List[Summary], error) {
				return c.List(ctx, call.Caller, in.Types, in.Paging), nil
			},
		}),
		action.Define(action.Spec[action.ByID, Detail]{
			ID: "capability.get", Name: "Describe a capability", Keywords: "能力 参数",
			Description: "Get an action's full schemas, or a skill's instructions.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in action.ByID) (Detail, error) {
				return c.Get(ctx, call.Caller, in.ID)
			},
		}),
		action.Define(action.Spec[action.Paging, action.List[Summary]]{
			ID: "skill.list", Name: "List skills", Keywords: "技能",
			Description: "List the skills, each a method for one kind of goal.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in action.Paging) (action.List[Summary], error) {
				return c.List(ctx, call.Caller, []Type{Skill}, in), nil
			},
		}),
		action.Define(action.Spec[action.ByID, Detail]{
			ID: "skill.get", Name: "Read a skill", Keywords: "技能",
			Description: "Get a skill's instructions and the actions that it uses.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: func(ctx context.Context, call *action.Call, in action.ByID) (Detail, error) {
				detail, err := c.Get(ctx, call.Caller, in.ID)
				if err == nil && detail.Type != Skill {
					err = fault.New(fault.NotFound, "%s is not a skill: use capability.get", in.ID)
				}
				return detail, err
			},
		}),
	}
}
