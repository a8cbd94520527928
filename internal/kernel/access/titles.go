package access

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
)

// TitlesIn names the resources and principals in an input, since nobody can judge
// "share spc_01… with usr_01…".
func (g *Graph) TitlesIn(ctx context.Context, c Caller, input json.RawMessage) (map[string]string, error) {
	titles := map[string]string{}
	for _, id := range idsIn(input) {
		title, err := g.Title(ctx, c, id)
		if err != nil {
			return nil, err
		}
		principals, err := g.Principals(ctx, id)
		if err != nil {
			return nil, err
		}
		if title = cmp.Or(title, principals[id].Name); title != "" {
			titles[id] = title
		}
	}
	return titles, nil
}

var idLike = regexp.MustCompile(`"([a-z]{2,4}_\w{1,36}|` + Everyone + `|` + Admins + `)"`)

// idsIn finds ids at any depth, since a batch has them in each job.
func idsIn(input json.RawMessage) (ids []string) {
	const most = 1000
	for _, match := range idLike.FindAllSubmatch(input, -1) {
		if id := string(match[1]); len(ids) < most && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
