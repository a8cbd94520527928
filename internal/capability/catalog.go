// Package capability is the one catalogue of what can be done, and the search
// that finds the few entries a goal needs among thousands.
//
// It discloses in steps: search gives summaries, and the schema or a skill's
// instructions come only on request.
package capability

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

// Type is the kind of a capability.
type Type string

// An MCP tool is called like an action, and a workflow with workflow.run.
const (
	Action   Type = "action"
	Skill    Type = "skill"
	Workflow Type = "workflow"
	MCPTool  Type = "mcp_tool"
	Resource Type = "resource"
)

// Entry is one capability.
type Entry struct {
	Detail
	// Keywords are more words that should find it.
	Keywords string
	// Resource, if set, is what it belongs to. Only those who can read that find it.
	Resource string
	// Permits, if set, says why a caller may not know of it, or returns nil.
	Permits func(access.Caller) error
	// Applies, if set, says whether it is the one of its id for a caller. Such
	// entries may share an id, and at most one of them applies to anyone.
	Applies func(context.Context, access.Caller) (bool, error)
	// Available, if set, says why it cannot be used at present.
	Available func(context.Context) error

	parameters string
}

func (e *Entry) unavailable(ctx context.Context) error {
	if e.Available == nil {
		return nil
	}
	return e.Available(ctx)
}

// Catalog holds every action of a registry, and the entries added to it.
type Catalog struct {
	k *kernel.Kernel

	mu      sync.Mutex
	others  map[string][]*Entry // By the kind that supplied them.
	current *snapshot           // Nil when it must be built again.
}

// snapshot is the catalogue at one moment. It never changes.
type snapshot struct {
	version int
	entries []*Entry // By id.
	index   *lexical.Index
}

// New returns a catalogue that follows a kernel's actions.
func New(k *kernel.Kernel) *Catalog { return &Catalog{k: k, others: map[string][]*Entry{}} }

// Supply replaces all the entries of one kind, such as "skill". Where two have
// one id, an action wins, and then the first by kind and order.
func (c *Catalog) Supply(kind string, entries ...*Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.others[kind], c.current = entries, nil
}

// snapshot catches up with what any node has supplied.
func (c *Catalog) snapshot(ctx context.Context) (*snapshot, error) {
	if err := c.k.DB.CatchUp(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	version := c.k.Actions.Version()
	if c.current != nil && c.current.version == version {
		return c.current, nil
	}
	var entries []*Entry
	for _, a := range c.k.Actions.All() {
		entries = append(entries, entryFor(a))
	}
	for _, kind := range slices.Sorted(maps.Keys(c.others)) {
		entries = append(entries, c.others[kind]...)
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return strings.Compare(a.ID, b.ID) })
	entries = slices.CompactFunc(entries, func(a, b *Entry) bool { return a.ID == b.ID && (a.Applies == nil || b.Applies == nil) })
	docs := make([][]lexical.Field, len(entries))
	for i, e := range entries {
		docs[i] = []lexical.Field{
			{Text: e.ID + " " + e.Name, Weight: 2}, {Text: e.Keywords, Weight: 1.5},
			{Text: e.Description, Weight: 1}, {Text: e.parameters, Weight: 0.5},
		}
	}
	c.current = &snapshot{version, entries, lexical.NewIndex(docs)}
	return c.current, nil
}

// shows reports whether the caller may know of an entry.
func (c *Catalog) shows(ctx context.Context, caller access.Caller, e *Entry) (bool, error) {
	if e.Permits != nil && e.Permits(caller) != nil {
		return false, nil //nolint:nilerr // A refusal is the answer.
	}
	if e.Applies != nil {
		if applies, err := e.Applies(ctx, caller); err != nil || !applies {
			return false, err
		}
	}
	if e.Resource == "" {
		return true, nil
	}
	return c.k.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM (SELECT CAST(? AS TEXT) AS id) r WHERE ?)", e.Resource, caller.CanOpen("r.id")))
}

func entryFor(a *action.Action) *Entry {
	kind := Action
	if a.Supplier.Kind == "mcp" {
		kind = MCPTool
	}
	return &Entry{
		Detail: Detail{
			Summary: Summary{
				ID: a.ID, Type: kind, Name: a.Name, Description: a.Description,
				Signature: a.Input.Signature(), Effect: a.Effect, Level: a.Level,
			},
			Source: SourceOf(a.Supplier.Name), Who: a.Who, PeopleOnly: a.PeopleOnly, Basic: a.Basic, Long: a.Long,
			InputSchema: a.Input.JSON, OutputSchema: a.Output.JSON,
		},
		Keywords: a.Keywords, Resource: a.Resource, Permits: a.Permits, Available: a.Available, parameters: a.Input.Words(),
	}
}

// Get describes one capability in full. One that the caller may not use looks
// like one that does not exist.
func (c *Catalog) Get(ctx context.Context, caller access.Caller, id string) (Detail, error) {
	s, err := c.snapshot(ctx)
	if err != nil {
		return Detail{}, err
	}
	entries := s.entries
	i, _ := slices.BinarySearchFunc(entries, id, func(e *Entry, id string) int { return strings.Compare(e.ID, id) })
	found := false
	for ; i < len(entries) && entries[i].ID == id; i++ {
		if found, err = c.shows(ctx, caller, entries[i]); err != nil {
			return Detail{}, err
		} else if found {
			break
		}
	}
	if !found {
		return Detail{}, fault.New(fault.NotFound, "there is no capability %q that you may use: search for the one that you need", id)
	}
	detail := entries[i].Detail
	detail.Summary = entries[i].summary(ctx)
	detail.Namespace, _, _ = strings.Cut(id, ".")
	return detail, nil
}

func (e *Entry) summary(ctx context.Context) Summary {
	summary := e.Summary
	summary.Origin = e.Resource
	if err := e.unavailable(ctx); err != nil {
		summary.Unavailable = fault.From(err).Message
	}
	return summary
}

// List returns the capabilities that the caller may use, in id order, and says
// of each if it is unavailable.
func (c *Catalog) List(ctx context.Context, caller access.Caller, types []Type, paging action.Paging) (action.List[Summary], error) {
	s, err := c.snapshot(ctx)
	if err != nil {
		return action.List[Summary]{}, err
	}
	var items []Summary
	for _, e := range s.entries {
		if e.ID <= paging.Cursor || len(items) == paging.Fetch() || !e.isOneOf(types) {
			continue
		}
		if shown, err := c.shows(ctx, caller, e); err != nil {
			return action.List[Summary]{}, err
		} else if shown {
			items = append(items, e.summary(ctx))
		}
	}
	return action.Page(paging, items, func(s Summary) string { return s.ID }), nil
}

func (e *Entry) isOneOf(types []Type) bool { return len(types) == 0 || slices.Contains(types, e.Type) }
