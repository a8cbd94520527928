// Package transfer imports files into tables, and exports tables as files.
package transfer

import (
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/file"
	"atrium/internal/workspace/table"
)

// Actions are the actions that import and export.
func Actions(_ *table.Tables, _ *file.Files) []*action.Action { return nil }
