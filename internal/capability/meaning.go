package capability

import (
	"context"
	"log/slog"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/model/embedding"
)

// MatchMeanings makes searches use embeddings as well as words. Call it before
// the first search, and have [Catalog.Run] running.
func (c *Catalog) MatchMeanings(vectors *embedding.Collection) { c.vectors = vectors }

// Run keeps the entries embedded until ctx ends, so that no search waits for that.
func (c *Catalog) Run(ctx context.Context) {
	// Looking now and then finds a new model, and what another node has installed.
	ticks := time.Tick(3 * time.Second)
	for c.vectors != nil && ctx.Err() == nil {
		if err := c.vectors.Keep(ctx, c.texts); err != nil && ctx.Err() == nil {
			slog.Warn("embed the capabilities", "error", err)
		}
		select {
		case <-c.supplied:
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func (c *Catalog) texts(ctx context.Context) ([]embedding.Text, error) {
	s, err := c.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return s.texts(), nil
}

func (c *Catalog) status(ctx context.Context, _ *action.Call, _ action.None) (embedding.Progress, error) {
	texts, err := c.texts(ctx)
	if err != nil || c.vectors == nil {
		return embedding.Progress{Total: len(texts)}, err
	}
	return c.vectors.Progress(ctx, texts)
}
