package action

import (
	"maps"

	"atrium/internal/kernel/fault"
)

// Editions are the things that a call names and that can be changed under it, such
// as a plugin's action or a connection, each as it was when the call first met it.
// A value is never changed in place, since a call shares it with its steps.
type Editions map[string]string

// RelyOn binds the call and its steps to a thing as it is now. It refuses if they
// have met it in another edition, so that an approval cannot come to stand for
// something else. The name is shown to the caller.
func (c *Call) RelyOn(name, edition string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	editions := &c.execution.Origin.V.Editions
	met, known := (*editions)[name]
	switch {
	case !known:
		more := Editions{name: edition}
		maps.Copy(more, *editions)
		*editions = more
	case met != edition:
		return fault.New(fault.Conflict, "%s has been changed since this call was made, so the call goes no further", name)
	}
	return nil
}

func (c *Call) editions() Editions {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.execution.Origin.V.Editions
}

// relyOnAll binds a call to all that one of its steps would rely on.
func (c *Call) relyOnAll(editions Editions) error {
	for name, edition := range editions {
		if err := c.RelyOn(name, edition); err != nil {
			return err
		}
	}
	return nil
}

// relyOnAction binds a call to a supplied action, and to those that it works through.
func (p *Pipeline) relyOnAction(c *Call, a *Action, seen map[string]bool) error {
	if seen[a.ID] = true; a.Supplier.Edition == "" {
		return nil
	}
	if err := c.RelyOn(a.ID, a.Supplier.Edition); err != nil {
		return err
	}
	for _, id := range a.Supplier.Through {
		if inner, err := p.Find(id); err == nil && !seen[id] {
			if err := p.relyOnAction(c, inner, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
