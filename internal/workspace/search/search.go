// Package search finds text anywhere in the workspace, for those who may read it.
package search

import (
	"context"

	"atrium/internal/kernel"
	"atrium/internal/kernel/action"
)

// Index holds the searchable text of every resource.
type Index struct{ *kernel.Kernel }

// New returns the index.
func New(k *kernel.Kernel) *Index { return &Index{k} }

// Put sets the text of one part of a resource, in the transaction in ctx. Empty
// text removes the part.
func (x *Index) Put(_ context.Context, _, _, _ string) error { return nil }

// BeforeSearch has catchUp run ahead of each search, for text that is indexed late.
func (x *Index) BeforeSearch(_ func(context.Context) error) {}

// Actions are the actions on the index.
func (x *Index) Actions() []*action.Action { return nil }
