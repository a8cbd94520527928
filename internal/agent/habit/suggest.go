package habit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/agent/goal"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/store"
)

const (
	// repeats is how often a pattern must have run before it is suggested.
	repeats = 3
	// maxSuggestions is how many are shown at a time.
	maxSuggestions = 5
)

// Suggestion is work that a person has had an agent do the same way several times.
type Suggestion struct {
	Goal         string   `json:"goal" doc:"The latest of the goals, to draft from."`
	Capabilities []string `json:"capabilities"`
	Runs         int64    `json:"runs"`
	Spent        Spending `json:"spent" doc:"By all those runs."`
}

// notice files a completed run under its pattern.
func (h *Habits) notice(ctx context.Context, r goal.Recording) error {
	t := slices.DeleteFunc(h.tapeOf(r), func(c call) bool { return c.Status != action.Completed })
	if len(t) == 0 || len(t) > maxCalls {
		return nil
	}
	pattern, capabilities, err := h.patternOf(ctx, t)
	if err != nil {
		return err
	}
	// A run that only read has nothing to show but its report, which is a model's work.
	changes := slices.ContainsFunc(t, func(c call) bool { return c.Effect != action.Read })
	return h.DB.Insert(ctx, "habit_runs", store.Row{
		"goal_id": r.GoalID, "person_id": r.AskerID, "pattern": pattern, "capabilities": store.AsJSON(capabilities),
		"counts": changes && !r.Delegated, "tokens": r.Tokens, "money": r.Money, "sources": r.Sources,
	})
}

// patternOf names a sequence of capabilities on resources. The order of calls made
// side by side does not count, and nor does how often a call is made in a row.
func (h *Habits) patternOf(ctx context.Context, t tape) (pattern string, capabilities []string, err error) {
	places, err := h.places(ctx, t, func(from call, _ string) bool { return from.required })
	if err != nil {
		return "", nil, err
	}
	type move struct {
		round             int
		capability, where string
	}
	moves := make([]move, len(t))
	for i, c := range t {
		moves[i] = move{c.Round, c.CapabilityID, strings.Join(append(places[i], c.Host, c.connection()), " ")}
		capabilities = append(capabilities, c.CapabilityID)
	}
	slices.SortFunc(moves, func(a, b move) int {
		return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.capability, b.capability), cmp.Compare(a.where, b.where))
	})
	var lines []string
	for _, m := range moves {
		lines = append(lines, m.capability+" "+m.where)
	}
	return fmt.Sprintf("%x", sha256.Sum256(encode(slices.Compact(lines)))), slices.Compact(capabilities), nil
}

func (h *Habits) suggestions(ctx context.Context, c *action.Call, _ action.None) (action.List[Suggestion], error) {
	list := action.List[Suggestion]{Items: []Suggestion{}}
	rows, err := store.All[struct {
		GoalID                        string
		Capabilities                  store.JSON[[]string]
		Runs, Tokens, Money, Unpriced int64
	}](ctx, h.DB, `SELECT latest.goal_id, latest.capabilities, habit.runs, habit.tokens, habit.money, habit.unpriced FROM (
			SELECT MAX(r.goal_id) AS goal_id, `+tallied+` FROM habit_runs r
			WHERE r.person_id = ? AND r.counts AND NOT EXISTS (SELECT 1 FROM habits_settled s WHERE s.person_id = r.person_id AND s.pattern = r.pattern)
			GROUP BY r.pattern HAVING COUNT(*) >= ?
		) habit JOIN habit_runs latest ON latest.goal_id = habit.goal_id WHERE ? AND ? ORDER BY habit.tokens DESC, habit.goal_id LIMIT ?`,
		c.Asker.ID, repeats, c.CanSee("latest.sources"), c.Can("latest.goal_id", access.Owner), maxSuggestions)
	for _, row := range rows {
		spent := tally{row.Runs, row.Tokens, row.Money, row.Unpriced}
		list.Items = append(list.Items, Suggestion{row.GoalID, row.Capabilities.V, row.Runs, spent.over(row.Runs)})
	}
	return list, err
}

// settle ends the suggestion of a goal's pattern for good.
func (h *Habits) settle(ctx context.Context, goal string) error {
	return h.DB.Exec(ctx, "INSERT INTO habits_settled (person_id, pattern) SELECT person_id, pattern FROM habit_runs WHERE goal_id = ? ON CONFLICT DO NOTHING", goal)
}

// usual is what an agent has spent on a goal and on those like it.
func (h *Habits) usual(ctx context.Context, goal string) (tally, error) {
	return store.Get[tally](ctx, h.DB, "SELECT "+tallied+` FROM habit_runs own
		JOIN habit_runs r ON r.person_id = own.person_id AND r.pattern = own.pattern WHERE own.goal_id = ?`, goal)
}
