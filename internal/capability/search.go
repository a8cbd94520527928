package capability

import (
	"cmp"
	"context"
	"math"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/lexical"
)

// Query is a search of the catalogue.
type Query struct {
	Query string `json:"query" minLength:"1" maxLength:"20000" doc:"What you want to do, in a few words."`
	Types []Type `json:"types,omitempty" enum:"action,skill,workflow,mcp_tool,resource"`
	Limit int    `json:"limit,omitempty" minimum:"1" maximum:"100" doc:"The default is 10."`
}

// Match is a capability that a search found.
type Match struct {
	Summary
	Score float64 `json:"score" doc:"From 0 to 1, relative to the best match."`
}

// levelWeight makes a business action win over a raw tool that matches about as well.
var levelWeight = map[action.Level]float64{action.Business: 1, action.System: 0.8, action.Raw: 0.65}

// Search ranks the capabilities that the caller can use now. It filters before
// it counts, so that what they cannot use never crowds out what they can.
func (c *Catalog) Search(ctx context.Context, caller access.Caller, q Query) ([]Match, error) {
	s, err := c.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	hits := s.index.Search(q.Query)
	for i, hit := range hits {
		hits[i].Score *= levelWeight[s.entries[hit.Doc].Level]
	}
	slices.SortStableFunc(hits, func(a, b lexical.Hit) int { return cmp.Compare(b.Score, a.Score) })

	var (
		matches []Match
		best    float64
	)
	for _, hit := range hits {
		e := s.entries[hit.Doc]
		if !e.isOneOf(q.Types) || e.unavailable(ctx) != nil {
			continue
		}
		if shown, err := c.shows(ctx, caller, e); err != nil {
			return nil, err
		} else if !shown {
			continue
		}
		best = max(best, hit.Score)
		matches = append(matches, Match{e.summary(ctx), math.Round(1000*hit.Score/best) / 1000})
		if len(matches) == cmp.Or(q.Limit, 10) {
			break
		}
	}
	return matches, nil
}
