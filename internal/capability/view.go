package capability

import (
	"context"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

// view decides what one caller may know of the catalogue, for one request.
type view struct {
	caller  access.Caller
	reaches map[string]access.Reach
}

// viewOf can judge the entries that belong to the given resources, or to none.
func (c *Catalog) viewOf(ctx context.Context, caller access.Caller, resources ...string) (v *view, err error) {
	v = &view{caller: caller}
	if slices.ContainsFunc(resources, func(id string) bool { return id != "" }) {
		v.reaches, err = c.k.Access.Reaches(ctx, caller, resources...)
	}
	return v, err
}

func (v *view) shows(ctx context.Context, e *Entry) (bool, error) {
	if !v.permits(e) {
		return false, nil
	}
	return v.applies(ctx, e)
}

// permits is the part of shows that is cheap enough to ask of every entry.
func (v *view) permits(e *Entry) bool {
	return (e.Resource == "" || v.reaches[e.Resource] != access.Closed) && (e.Permits == nil || e.Permits(v.caller) == nil)
}

func (v *view) applies(ctx context.Context, e *Entry) (bool, error) {
	if e.Applies == nil {
		return true, nil
	}
	return e.Applies(ctx, v.caller)
}

func (v *view) summary(ctx context.Context, e *Entry) Summary {
	summary := e.Summary
	// A tool that an admin has given to everyone is installed software, like a
	// plugin's action: its results have a source, but its definition has none.
	if e.Type != MCPTool || v.reaches[e.Resource] != access.Common {
		summary.Origin = e.Resource
	}
	if e.Available != nil {
		if err := e.Available(ctx); err != nil {
			summary.Unavailable = fault.From(err).Message
		}
	}
	return summary
}
