package room

import (
	"context"
	"fmt"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/remark"
	"atrium/internal/workspace/talk"
)

// address has agents answer a new message: those that it mentions, and any
// that a person is already talking to.
func (s *Rooms) address(ctx context.Context, c *action.Call, r *record, t talk.Thread, said talk.Remark, n named) error {
	if c.Asker.Kind != access.Person {
		return nil
	}
	wanted := slices.DeleteFunc(slices.Clone(n.agents), func(agent access.Principal) bool { return agent.ID == c.AgentID() })
	if len(wanted) > remark.MostCalled {
		return fault.New(fault.TooLarge, "a message calls on at most %d agents", remark.MostCalled)
	}
	if c.IsPerson() {
		partner, err := s.partner(ctx, c.Asker, *r, t, said, n)
		if err != nil {
			return err
		}
		if partner.ID != "" && !slices.ContainsFunc(wanted, func(agent access.Principal) bool { return agent.ID == partner.ID }) {
			wanted = append(wanted, partner)
		}
	}
	agents, refusing, err := s.callable(ctx, c.Asker, r.ID, wanted)
	if err != nil {
		return err
	}
	for _, agent := range refusing {
		why := fmt.Sprintf("%s has not been shared with %s, so it does not answer.", agent.Name, c.Asker.Name)
		if !agent.Active {
			why = fmt.Sprintf("%s has been switched off, so it does not answer.", agent.Name)
		}
		notice := entry{ThreadID: t.ID, Kind: talk.Notice, AskerID: c.Asker.ID, content: content{Text: why, AgentID: agent.ID}}
		if err := s.append(ctx, r, &notice); err != nil {
			return err
		}
	}
	if len(agents) == 0 {
		return nil
	}
	return s.agents.Address(ctx, c, t, said, agents)
}

// partner is the agent that answers a person without being mentioned, if one does.
func (s *Rooms) partner(ctx context.Context, asker access.Principal, r record, t talk.Thread, said talk.Remark, n named) (none access.Principal, err error) {
	if circle := r.circle(); len(circle) == 2 {
		other, err := s.Access.Principal(ctx, circle[1-max(slices.Index(circle, asker.ID), 0)])
		if err != nil || other.Kind == access.Agent {
			return other, err
		}
	}
	if t.ID == "" || t.ID == said.ID || n.all || len(n.people)+len(n.agents) > 0 {
		return none, nil
	}
	engaged, err := s.agents.Engaged(ctx, t)
	if err != nil || engaged == "" {
		return none, err
	}
	agent, err := s.Access.Principal(ctx, engaged)
	if err != nil {
		return none, err
	}
	// One who chats on in a thread has not asked for the agent, and needs no word of why it is silent.
	if usable, _, err := s.callable(ctx, asker, r.ID, []access.Principal{agent}); err != nil || len(usable) == 0 {
		return none, err
	}
	return agent, nil
}

// callable picks the agents that a person may call on in a room. Of the rest,
// those in the room refuse aloud; any other must not even give its name away.
func (s *Rooms) callable(ctx context.Context, asker access.Principal, room string, wanted []access.Principal) (agents []string, refusing []access.Principal, err error) {
	for _, agent := range wanted {
		usable, err := remark.MayUse(ctx, s.Access, asker, agent)
		if err == nil && !usable {
			var present bool
			if present, usable, err = s.welcomes(ctx, asker, room, agent); present && !usable {
				refusing = append(refusing, agent)
			}
		}
		if err != nil {
			return nil, nil, err
		}
		if usable {
			agents = append(agents, agent.ID)
		}
	}
	return agents, refusing, nil
}

// welcomes reports whether an agent is in a room and, if so, whether it answers
// the asker as a guest there, which it does if every member may use it.
func (s *Rooms) welcomes(ctx context.Context, asker access.Principal, room string, agent access.Principal) (present, welcome bool, err error) {
	all, err := s.present(ctx, room)
	present = slices.ContainsFunc(all, func(p access.Principal) bool { return p.ID == agent.ID })
	if err != nil || !present || !agent.Active || asker.Role != access.Guest {
		return present, false, err
	}
	grants, err := s.Access.Grants(ctx, agent.ID)
	return true, slices.ContainsFunc(grants, func(g access.Grant) bool { return g.Principal.ID == access.Everyone }), err
}
