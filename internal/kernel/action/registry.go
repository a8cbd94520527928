package action

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"atrium/internal/kernel/fault"
)

// Registry holds every action. The zero value is empty and ready.
type Registry struct {
	mu      sync.RWMutex
	actions map[string]*Action
	version int
}

// Register adds actions. It panics if an id is taken.
func (r *Registry) Register(actions ...*Action) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.actions == nil {
		r.actions = map[string]*Action{}
	}
	for _, a := range actions {
		if r.actions[a.ID] != nil {
			panic("action " + a.ID + " is registered twice")
		}
		r.actions[a.ID] = a
	}
	r.version++
}

// Supply replaces all the actions that come from suppliers of one kind, each
// of which names its own. It leaves out, and returns, those whose id is taken.
func (r *Registry) Supply(kind string, actions ...*Action) (taken []*Action) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.actions == nil {
		r.actions = map[string]*Action{}
	}
	maps.DeleteFunc(r.actions, func(_ string, a *Action) bool { return a.Supplier.Kind == kind })
	for _, a := range actions {
		if r.actions[a.ID] != nil {
			taken = append(taken, a)
			continue
		}
		r.actions[a.ID] = a
	}
	r.version++
	return taken
}

// Find returns an action, whoever asks.
func (r *Registry) Find(id string) (*Action, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if a := r.actions[id]; a != nil {
		return a, nil
	}
	return nil, fault.New(fault.NotFound, "there is no capability %.100q: search for the one that you need", id)
}

// All lists the actions by id.
func (r *Registry) All() []*Action {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.SortedFunc(maps.Values(r.actions), func(a, b *Action) int { return cmp.Compare(a.ID, b.ID) })
}

// Version changes whenever the set of actions does.
func (r *Registry) Version() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.version
}
