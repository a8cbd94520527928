package table

import (
	"context"

	"atrium/internal/kernel/action"
)

// renamings goes with values that are given by column name, so that a script
// which was written before a column was renamed still finds them.
type renamings struct {
	FormerNames map[string]string `json:"formerNames,omitempty" doc:"The present name of each renamed column, by the names that it had."`
}

func (t *Table) renamings() renamings {
	names := map[string]string{}
	for i, c := range t.Columns {
		for _, former := range c.FormerNames {
			if found, _ := t.Position(former); found == i && former != c.Name {
				names[former] = c.Name
			}
		}
	}
	return renamings{names}
}

type groups struct {
	action.List[group]
	renamings
}

func (s *Tables) groups(ctx context.Context, c *action.Call, in aggregation) (out groups, err error) {
	if out.List, err = s.aggregate(ctx, c, in); err != nil || len(in.GroupBy) == 0 {
		return out, err
	}
	t, err := s.Open(ctx, in.Table)
	if err == nil {
		out.renamings = t.renamings()
	}
	return out, err
}
