package skill

import (
	"context"
	"slices"

	"atrium/internal/capability"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// library is all that is live at one moment. It never changes.
type library struct {
	global      []*skill
	stored      []*skill // Removed and broken ones too, by name.
	rules       map[scope]string
	assignments map[string]assignment // By agent.

	usable map[string][]*skill // By name.
}

// skill is the newest version of a skill. A global one has no id and no versions.
type skill struct {
	record
	source   capability.Source
	manifest manifest
	files    inventory
	// contents are at hand only for a global skill.
	contents bundle
	// problem says why it cannot be used.
	problem error
}

func (k *skill) removed() bool { return len(k.files) == 0 }

func named(skills []*skill, name string) *skill {
	if i := slices.IndexFunc(skills, func(k *skill) bool { return k.Name == name }); i >= 0 {
		return skills[i]
	}
	return nil
}

// in finds the usable skill with a name in one scope.
func (l *library) in(sc scope, name string) *skill {
	if i := slices.IndexFunc(l.usable[name], func(k *skill) bool { return k.scope == sc }); i >= 0 {
		return l.usable[name][i]
	}
	return nil
}

// common finds the skill with a name that everyone has.
func (l *library) common(name string) *skill {
	if k := l.in(scope{Kind: organization}, name); k != nil {
		return k
	}
	return l.in(scope{Kind: global}, name)
}

// library catches up with every node. Call it outside a transaction.
func (s *Skills) library(ctx context.Context) (*library, error) {
	err := s.DB.CatchUp(ctx)
	return s.live.Load(), err
}

func (s *Skills) reload(ctx context.Context) error {
	rows, err := store.All[headRow](ctx, s.DB, selectHeads+" ORDER BY s.name, s.id")
	if err != nil {
		return err
	}
	assigned, err := store.All[assignment](ctx, s.DB, "SELECT * FROM skill_assignments")
	if err != nil {
		return err
	}
	s.update(func(l *library) {
		l.stored, l.rules, l.assignments = nil, map[scope]string{}, map[string]assignment{}
		for _, row := range rows {
			if row.Name == rulesFile {
				l.rules[row.scope] = string(row.Content)
			} else {
				l.stored = append(l.stored, row.skill())
			}
		}
		for _, a := range assigned {
			l.assignments[a.AgentID] = a
		}
	})
	return nil
}

// update replaces the library with a changed copy, and supplies the catalogue from it.
func (s *Skills) update(change func(*library)) {
	s.updating.Lock()
	defer s.updating.Unlock()
	l := *s.live.Load()
	change(&l)
	l.usable = map[string][]*skill{}
	for _, k := range slices.Concat(l.global, l.stored) {
		if k.problem == nil && !k.removed() && l.in(k.scope, k.Name) == nil {
			l.usable[k.Name] = append(l.usable[k.Name], k)
		}
	}
	var entries []*capability.Entry
	for _, name := range sortedKeys(l.usable) {
		entries = append(entries, s.entries(&l, name)...)
	}
	s.live.Store(&l)
	s.options.Catalog.Supply("skill", entries...)
}

// entries are the skills with one name. At most one of them applies to any caller.
func (s *Skills) entries(l *library, name string) (entries []*capability.Entry) {
	contested := slices.ContainsFunc(l.usable[name], func(k *skill) bool { return k.Holder != "" })
	offer := func(k *skill, source string) {
		entry := &capability.Entry{
			Detail: k.detail(), Keywords: k.manifest.text("keywords"), Resource: source,
			Permits: func(caller access.Caller) error { return permits(caller, name) },
		}
		if contested {
			entry.Applies = func(ctx context.Context, caller access.Caller) (bool, error) {
				chosen, via, err := s.choose(ctx, l, caller, name)
				return chosen == k && via == source, err
			}
		}
		entries = append(entries, entry)
	}
	for _, k := range l.usable[name] {
		if k.Holder != "" {
			offer(k, k.resource())
		}
		if k == l.common(name) || l.isPublished(k.Holder) {
			offer(k, "")
		}
	}
	return entries
}

func (k *skill) detail() capability.Detail {
	m := k.manifest
	return capability.Detail{
		Summary: capability.Summary{
			ID: k.Name, Type: capability.Skill, Name: m.title(), Description: m.text("description"), Level: action.Business,
		},
		Source: k.source, Version: m.text("version"), Instructions: m.body,
		RequiredCapabilities: m.words("capabilities"), RecommendedWorkflows: m.words("workflows"),
		Inputs: m.data("inputs"), Outputs: m.data("outputs"), Examples: m.examples(),
		Files: slices.DeleteFunc(sortedKeys(k.files), func(name string) bool { return name == manifestFile }),
	}
}

// permits looks only at the agent that acts: skills belong to it.
func permits(caller access.Caller, name string) error {
	if len(caller.Agents) == 0 {
		return nil
	}
	allowed := caller.Agents[len(caller.Agents)-1].Limits.V.Skills
	if len(allowed) > 0 && !access.Matches(allowed, name) {
		return fault.New(fault.Forbidden, "%s is not one of this agent's skills", name)
	}
	return nil
}
