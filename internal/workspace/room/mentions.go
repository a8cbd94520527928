package room

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/page"
)

// named is whom a message mentions.
type named struct {
	people, agents []access.Principal
	all            bool
}

func (n named) ids() (ids []string) {
	for _, p := range slices.Concat(n.people, n.agents) {
		ids = append(ids, p.ID)
	}
	return ids
}

// linked finds the people and agents among those that a text links to, and some more.
func (s *Rooms) linked(ctx context.Context, text string, more []string) (n named, err error) {
	links, err := page.FindMentions(text)
	if err != nil {
		return n, err
	}
	all, err := s.principals(ctx, distinct(slices.Collect(maps.Keys(links)), more))
	for _, p := range all {
		switch p.Kind {
		case access.Person:
			n.people = append(n.people, p)
		case access.Agent:
			n.agents = append(n.agents, p)
		case access.Group:
		}
	}
	return n, err
}

// named finds whom a call's text mentions. Only a person's plain "@name" and "@all"
// count, so that an agent which quotes a message sets nothing off.
func (s *Rooms) named(ctx context.Context, c *action.Call, room, text string, more []string) (named, error) {
	if !c.IsPerson() || !strings.Contains(text, "@") {
		return s.linked(ctx, text, more)
	}
	present, err := s.present(ctx, room)
	if err != nil {
		return named{}, err
	}
	// The longest name wins, so that "@SEO writer" does not call on "SEO".
	slices.SortStableFunc(present, func(a, b access.Principal) int { return cmp.Compare(len(b.Name), len(a.Name)) })
	all, more := false, slices.Clone(more)
	for _, rest := range afterSigns(page.Prose(text)) {
		if i := slices.IndexFunc(present, func(agent access.Principal) bool { return startsWithWord(rest, agent.Name) }); i >= 0 {
			more = append(more, present[i].ID)
		} else if startsWithWord(rest, "all") || strings.HasPrefix(rest, "所有人") {
			all = true
		}
	}
	n, err := s.linked(ctx, text, more)
	n.all = all
	return n, err
}

// afterSigns lists what follows each "@" that is not inside a word or an address.
func afterSigns(text string) (rests []string) {
	for i := range len(text) {
		if text[i] == '@' && (i == 0 || !inWord(text[i-1]) && text[i-1] != '/') {
			rests = append(rests, text[i+1:])
		}
	}
	return rests
}

// startsWithWord looks at ASCII alone for the word's end, since Chinese has no spaces.
func startsWithWord(text, word string) bool {
	end := len(word)
	return end > 0 && len(text) >= end && strings.EqualFold(text[:end], word) && (len(text) == end || !inWord(word[end-1]) || !inWord(text[end]))
}

func inWord(b byte) bool {
	return b == '_' || b == '-' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func (e entry) notice(person string, kind inbox.Kind) inbox.Notice {
	return inbox.Notice{
		Person: person, Kind: kind, Place: e.RoomID, Thread: e.ThreadID, Subject: e.ID,
		Excerpt: page.Searchable(e.Text), From: e.author(), Sources: e.Sources,
	}
}

// tellMentioned tells those whom a message mentions and did not before, and
// takes back what it told those whom it mentions no longer.
func (s *Rooms) tellMentioned(ctx context.Context, e entry, before extras) error {
	were, err := s.mentioned(ctx, e.RoomID, before)
	if err != nil {
		return err
	}
	are, err := s.mentioned(ctx, e.RoomID, e.Extras.V)
	if err != nil {
		return err
	}
	for person := range were {
		if !are[person] {
			if err := s.inbox.Clear(ctx, e.ID, person); err != nil {
				return err
			}
		}
	}
	for person := range are {
		if !were[person] && person != e.author() {
			if err := s.inbox.Add(ctx, e.notice(person, inbox.Mention)); err != nil {
				return err
			}
		}
	}
	return nil
}

// mentioned is those whom a message names, and with "@all" every person in the room.
func (s *Rooms) mentioned(ctx context.Context, room string, x extras) (map[string]bool, error) {
	mentioned := map[string]bool{}
	for _, id := range x.Mentions {
		mentioned[id] = true
	}
	if !x.All {
		return mentioned, nil
	}
	grants, err := s.Access.Grants(ctx, room)
	for _, g := range grants {
		people, err := s.Access.Members(ctx, g.Principal.ID) // A person is their own only member.
		if err != nil {
			return nil, err
		}
		for _, person := range people {
			mentioned[person.ID] = true
		}
	}
	return mentioned, err
}
