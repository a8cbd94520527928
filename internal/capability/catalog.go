// Package capability is the one catalogue of what can be done, and the search
// that finds the few entries a goal needs among thousands.
//
// It discloses in steps: search gives summaries, and the schema or a skill's
// instructions come only on request.
package capability

import (
	"context"
	"slices"
	"strings"
	"sync"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/lexical"
)

// Type is the kind of a capability.
type Type string

// The types that exist so far.
const (
	Action Type = "action"
	Skill  Type = "skill"
)

// Entry is one capability.
type Entry struct {
	Detail
	// Keywords are more words that should find it.
	Keywords string
	// Permits says why a caller may not know of it, or returns nil.
	Permits func(access.Caller) error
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
	actions *action.Registry

	mu      sync.Mutex
	others  []*Entry
	current *snapshot // Nil when it must be built again.
}

// snapshot is the catalogue at one moment. It never changes.
type snapshot struct {
	version int
	entries []*Entry // By id.
	index   *lexical.Index
}

// New returns a catalogue that follows a registry.
func New(actions *action.Registry) *Catalog { return &Catalog{actions: actions} }

// Add puts in a capability that is not an action.
func (c *Catalog) Add(entry *Entry) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, free := c.actions.Find(entry.ID)
	if free == nil || slices.ContainsFunc(c.others, func(e *Entry) bool { return e.ID == entry.ID }) {
		return fault.New(fault.Conflict, "the name %s is taken by another capability", entry.ID)
	}
	c.others, c.current = append(c.others, entry), nil
	return nil
}

func (c *Catalog) snapshot() *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	version := c.actions.Version()
	if c.current != nil && c.current.version == version {
		return c.current
	}
	entries := slices.Clone(c.others)
	for _, a := range c.actions.All() {
		entries = append(entries, entryFor(a))
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return strings.Compare(a.ID, b.ID) })
	docs := make([][]lexical.Field, len(entries))
	for i, e := range entries {
		docs[i] = []lexical.Field{
			{Text: e.ID + " " + e.Name, Weight: 2}, {Text: e.Keywords, Weight: 1.5},
			{Text: e.Description, Weight: 1}, {Text: e.parameters, Weight: 0.5},
		}
	}
	c.current = &snapshot{version, entries, lexical.NewIndex(docs)}
	return c.current
}

func entryFor(a *action.Action) *Entry {
	return &Entry{
		Detail: Detail{
			Summary: Summary{
				ID: a.ID, Type: Action, Name: a.Name, Description: a.Description,
				Signature: a.Input.Signature(), Effect: a.Effect, Level: a.Level,
			},
			Source: SourceOf(a.Supplier.Name), Who: a.Who, PeopleOnly: a.PeopleOnly, Basic: a.Basic, Long: a.Long,
			InputSchema: a.Input.JSON, OutputSchema: a.Output.JSON,
		},
		Keywords: a.Keywords, Permits: a.Permits, Available: a.Available, parameters: a.Input.Words(),
	}
}

// Get describes one capability in full. One that the caller may not use looks
// like one that does not exist.
func (c *Catalog) Get(ctx context.Context, caller access.Caller, id string) (Detail, error) {
	entries := c.snapshot().entries
	i, found := slices.BinarySearchFunc(entries, id, func(e *Entry, id string) int { return strings.Compare(e.ID, id) })
	if !found || entries[i].Permits(caller) != nil {
		return Detail{}, fault.New(fault.NotFound, "there is no capability %q that you may use: search for the one that you need", id)
	}
	detail := entries[i].Detail
	detail.Summary = entries[i].summary(ctx)
	detail.Namespace, _, _ = strings.Cut(id, ".")
	return detail, nil
}

func (e *Entry) summary(ctx context.Context) Summary {
	summary := e.Summary
	if err := e.unavailable(ctx); err != nil {
		summary.Unavailable = fault.From(err).Message
	}
	return summary
}

// List returns the capabilities that the caller may use, in id order, and says
// of each if it is unavailable.
func (c *Catalog) List(ctx context.Context, caller access.Caller, types []Type, paging action.Paging) action.List[Summary] {
	var items []Summary
	for _, e := range c.snapshot().entries {
		if e.ID > paging.Cursor && len(items) < paging.Fetch() && e.isOneOf(types) && e.Permits(caller) == nil {
			items = append(items, e.summary(ctx))
		}
	}
	return action.Page(paging, items, func(s Summary) string { return s.ID })
}

func (e *Entry) isOneOf(types []Type) bool { return len(types) == 0 || slices.Contains(types, e.Type) }
