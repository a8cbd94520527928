package skill

import (
	"context"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
)

// assignment gives an agent the skills and rules of a space.
type assignment struct {
	AgentID, SpaceID string
	// Published means that an owner of the space gave them to all who use the agent.
	Published bool
}

// layer is a scope that applies to a caller.
type layer struct {
	scope
	// source is the resource that whatever follows it derives from, if any.
	source string
}

// spaces lists the spaces whose skills and rules apply, the narrowest first: the
// one that the work is in, and then the agent's own.
//
// Being able to read a space is not enough. Anyone can share a space with
// anyone, and would then be giving orders to that person's agents.
func (s *Skills) spaces(ctx context.Context, l *library, c access.Caller) (layers []layer, err error) {
	here := c.Authority.Space
	if here == "" && c.Authority.Audience != "" {
		above, err := s.Access.Ancestors(ctx, c.Authority.Audience)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(above, func(r access.Resource) bool { return r.Kind == space }); i >= 0 {
			here = above[i].ID
		}
	}
	own := l.assignments[c.AgentID()]
	for _, id := range slices.Compact([]string{here, own.SpaceID}) {
		var applies bool
		source := id
		switch {
		case id == "":
		case id == own.SpaceID && own.Published:
			source = ""
			applies, err = s.isLive(ctx, id)
		default:
			applies, err = s.openToAllPresent(ctx, c, id)
		}
		if err != nil {
			return nil, err
		}
		if applies {
			layers = append(layers, layer{scope{space, id}, source})
		}
	}
	return layers, nil
}

func (s *Skills) isLive(ctx context.Context, id string) (bool, error) {
	r, err := s.Access.Resource(ctx, id)
	return r.State == access.Live, err
}

// openToAllPresent gives the same answer whichever of those present is asking,
// so it does not count what one of them has agreed to disclose.
func (s *Skills) openToAllPresent(ctx context.Context, c access.Caller, id string) (bool, error) {
	readable, err := passes(s.Access.Require(ctx, c, id, access.Viewer))
	if !readable || c.Authority.Audience == "" {
		return readable, err
	}
	outsiders, err := s.Access.Outsiders(ctx, c.Authority.Audience, id)
	return len(outsiders) == 0, err
}

// choose finds the narrowest skill with a name that applies to a caller, and its source.
func (s *Skills) choose(ctx context.Context, l *library, c access.Caller, name string) (_ *skill, source string, _ error) {
	if k := l.in(scope{user, c.Asker.ID}, name); k != nil {
		if alone, err := s.openToAllPresent(ctx, c, k.resource()); alone || err != nil {
			return k, k.resource(), err
		}
	}
	if slices.ContainsFunc(l.usable[name], func(k *skill) bool { return k.Kind == space }) {
		layers, err := s.spaces(ctx, l, c)
		if err != nil {
			return nil, "", err
		}
		for _, layer := range layers {
			if k := l.in(layer.scope, name); k != nil {
				return k, layer.source, nil
			}
		}
	}
	return l.common(name), "", nil
}

func (l *library) isPublished(space string) bool {
	for _, a := range l.assignments {
		if a.Published && a.SpaceID == space {
			return true
		}
	}
	return false
}

// publishedTo reports whether a space's skills and rules were given to the agent
// that calls or, for a person, to one that they may use.
func (s *Skills) publishedTo(ctx context.Context, c access.Caller, space string) (bool, error) {
	through := store.Expr("a.agent_id = ?", c.AgentID())
	if c.IsPerson() {
		through = c.Can("a.agent_id", access.Viewer)
	}
	published, err := s.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM skill_assignments a WHERE a.space_id = ? AND a.published AND ?)", space, through))
	if !published {
		return false, err
	}
	return s.isLive(ctx, space)
}

// Rules are the AGENTS.md files that an agent works under.
type Rules struct {
	Company string
	// Spaces come widest first.
	Spaces []string
	Agent  string
	// Sources are those of anything that is said under them.
	Sources access.Sources
}

// RulesFor gathers the rules for a caller's agent, as they are now.
func (s *Skills) RulesFor(ctx context.Context, c access.Caller) (Rules, error) {
	l, err := s.library(ctx)
	if err != nil || len(l.rules) == 0 {
		return Rules{}, err
	}
	rules := Rules{Company: l.rules[scope{Kind: organization}], Agent: l.rules[scope{agent, c.AgentID()}]}
	layers, err := s.spaces(ctx, l, c)
	for _, layer := range slices.Backward(layers) {
		if text := l.rules[layer.scope]; text != "" {
			rules.Spaces = append(rules.Spaces, text)
			rules.Sources = rules.Sources.With(layer.source).Without("")
		}
	}
	return rules, err
}
