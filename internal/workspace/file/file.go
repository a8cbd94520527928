// Package file keeps uploaded files and their versions.
package file

import (
	"context"

	"atrium/internal/kernel/action"
	"atrium/internal/workspace/tree"
)

// Files keeps the files.
type Files struct{ *tree.Tree }

// Open keeps the files' contents under a data folder.
func Open(_ context.Context, t *tree.Tree, _, _ string) (*Files, error) { return &Files{t}, nil }

// Actions are the actions on files.
func (f *Files) Actions() []*action.Action { return nil }
