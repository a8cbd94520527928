package embedding

import (
	"context"

	"atrium/internal/kernel/fault"
	"atrium/internal/rank"
)

// query is remembered for one asker, or a quick answer would tell what others had asked.
type query struct{ model, asker, digest string }

// InUse reports whether it holds any vectors. Until then there is nothing to compare.
func (c *Collection) InUse() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.vectors) > 0
}

// Compare gives each query's similarity to each of the texts that among picks.
// The others, and those that have no vector yet, are [rank.Unknown]. It returns
// nil if the model cannot help in time.
func (c *Collection) Compare(ctx context.Context, asker string, queries []string, texts []Text, among []bool) []rank.Scores {
	name, held := c.lookUp(texts, among)
	if present, err := c.models.Embedder(ctx); err != nil || present != name || name == "" {
		return nil
	}
	asked := c.ask(ctx, name, asker, queries)
	if asked == nil {
		return nil
	}
	similarities := make([]rank.Scores, len(asked))
	for q := range asked {
		similarities[q] = make(rank.Scores, len(held))
	}
	for i, vector := range held {
		for q := range asked {
			similarities[q][i] = vector.Similarity(asked[q])
		}
	}
	return similarities
}

func (c *Collection) lookUp(texts []Text, among []bool) (model string, held []rank.Vector) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	held = make([]rank.Vector, len(texts))
	for i, text := range texts {
		if among[i] {
			held[i] = c.vectors[text.digest]
		}
	}
	return c.model, held
}

// ask embeds the queries in one request, unless they are all remembered.
func (c *Collection) ask(ctx context.Context, name, asker string, queries []string) []rank.Vector {
	var (
		texts   []Text
		vectors []rank.Vector
	)
	for _, q := range queries {
		text := NewText(q)
		if text.body == "" {
			return nil
		}
		texts = append(texts, text)
		if vector, known := c.queries.Get(query{name, asker, text.digest}); known {
			vectors = append(vectors, vector)
		}
	}
	if len(vectors) == len(texts) {
		return vectors
	}
	if c.resting() {
		return nil
	}
	brief, stop := context.WithTimeout(ctx, c.limits.Patience)
	defer stop()
	vectors, err := c.embed(brief, name, texts)
	if ctx.Err() != nil {
		return nil // The caller has gone, which is no fault of the model's.
	}
	if err != nil && brief.Err() != nil {
		err = fault.New(fault.Unavailable, "%s did not embed a query within %s", name, c.limits.Patience)
	}
	c.note(err)
	for i, vector := range vectors {
		c.queries.Add(query{name, asker, texts[i].digest}, vector)
	}
	return vectors
}
