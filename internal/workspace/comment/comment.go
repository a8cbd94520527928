// Package comment keeps the comments on pages and files.
package comment

import (
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/tree"
)

// Actions are the actions on comments.
func Actions(_ *tree.Tree) []*action.Action { return nil }
