package a2a

import (
	"context"
	"fmt"
	"strings"
	"time"

	"atrium/internal/agent/goal"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

const (
	recallPeriod = 30 * 24 * time.Hour
	// mostSearched is how many of the latest requests are compared with what is asked.
	mostSearched = 30
	// mostRelated is how many are recalled beside the latest.
	mostRelated = 2
)

// recall lets a person follow up on their requests when they speak to the
// specialist themselves. It offers what was said, never the work behind that.
func (s *Requests) recall(ctx context.Context, caller access.Caller, asked string) ([]goal.Recollection, error) {
	if caller.Asker.Kind != access.Person || len(caller.Agents) != 1 || caller.Agents[0].Borrows {
		return nil, nil
	}
	past, err := store.All[*request](ctx, s.DB, `SELECT * FROM requests
		WHERE person_id = ? AND agent_id = ? AND outer_id = '' AND status = ? AND ended_at > ? ORDER BY ended_at DESC, id DESC LIMIT ?`,
		caller.Asker.ID, caller.AgentID(), Answered, store.In(-recallPeriod), mostSearched)
	if err != nil || len(past) == 0 {
		return nil, err
	}
	all, docs := make([]goal.Recollection, len(past)), make([][]lexical.Field, len(past))
	for i, r := range past {
		var words string
		if all[i], words, err = s.recollect(ctx, r); err != nil {
			return nil, err
		}
		docs[i] = []lexical.Field{{Text: words, Weight: 1}}
	}
	var related []goal.Recollection
	for _, hit := range lexical.NewIndex(docs).Search(asked) {
		all[hit.Doc].Sure = true
		if hit.Doc > 0 && len(related) < mostRelated {
			related = append(related, all[hit.Doc])
		}
	}
	return append(related, all[0]), nil
}

// recollect also gives the entries' words alone, to search in.
func (s *Requests) recollect(ctx context.Context, r *request) (_ goal.Recollection, words string, err error) {
	all, err := s.entries(ctx, r.ID)
	var text, bare strings.Builder
	fmt.Fprintf(&text, "The asker's request to you of %s.", r.CreatedAt.Format(time.DateOnly))
	for _, e := range all {
		fmt.Fprintf(&text, "\n%s: %s", e.Kind, e.Text)
		fmt.Fprintln(&bare, e.Text)
	}
	return goal.Recollection{
		Key: r.ID, Text: text.String(), Sources: r.sources(), Loans: []access.Loan{r.showing(r.AgentID, r.PersonID)},
	}, bare.String(), err
}
