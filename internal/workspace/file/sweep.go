package file

import (
	"context"
	"log/slog"
	"time"

	"atrium/internal/kernel/store"
)

// sweepInterval is the time between two sweeps. It is also how long a sweep
// leaves what has just expired, so that a call which still holds it can finish.
const sweepInterval = time.Hour

// Run clears away expired uploads and downloads until ctx ends.
func (f *Files) Run(ctx context.Context) {
	defer f.pdfs.Unload()
	for ctx.Err() == nil {
		if err := f.Sweep(ctx, time.Now().Add(-sweepInterval)); err != nil && ctx.Err() == nil {
			slog.Error("clear away expired uploads", "error", err)
		}
		select {
		case <-time.After(sweepInterval):
		case <-ctx.Done():
		}
	}
}

// Sweep removes the parcels that had expired by a time, with the contents that
// only they held. It never removes a blob that no row knows of, or starting on
// the wrong database would destroy every file.
func (f *Files) Sweep(ctx context.Context, before time.Time) error {
	cutoff := store.Time{Time: before}
	unused, err := store.All[string](ctx, f.DB, `SELECT DISTINCT sha256 FROM file_parcels p WHERE expires_at < ? AND sha256 <> ''
		AND NOT EXISTS (SELECT 1 FROM file_versions v WHERE v.sha256 = p.sha256)
		AND NOT EXISTS (SELECT 1 FROM file_parcels later WHERE later.sha256 = p.sha256 AND later.expires_at >= ?)`, cutoff, cutoff)
	if err != nil {
		return err
	}
	if err := f.blobs.Sweep(ctx, unused, before); err != nil {
		return err
	}
	return f.DB.Exec(ctx, "DELETE FROM file_parcels WHERE expires_at < ?", cutoff)
}
