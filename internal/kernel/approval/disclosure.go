package approval

import (
	"context"

	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

// HostPrefix marks a destination as an outside host, and keeps it from ever
// being taken for a resource's id.
const HostPrefix = "host:"

// Consent is a person's standing answer that their agents may carry content
// from one source to one destination, which is a resource or an outside host.
type Consent struct {
	ID          string
	PersonID    string
	SourceID    string
	Destination string
	CreatedAt   store.Time
}

// Consented lists the sources that a person lets go to a destination.
func (d *Desk) Consented(ctx context.Context, person, destination string) ([]string, error) {
	return store.All[string](ctx, d.db, "SELECT source_id FROM disclosures WHERE person_id = ? AND destination = ?", person, destination)
}

// Consents lists a person's standing answers after an id.
func (d *Desk) Consents(ctx context.Context, person, after string, limit int) ([]Consent, error) {
	return store.All[Consent](ctx, d.db, "SELECT * FROM disclosures WHERE person_id = ? AND id > ? ORDER BY id LIMIT ?", person, after, limit)
}

// Revoke ends one of a person's standing answers, and reports whether they had it.
func (d *Desk) Revoke(ctx context.Context, person, id string) (bool, error) {
	return d.db.Change(ctx, "DELETE FROM disclosures WHERE person_id = ? AND id = ?", person, id)
}

func (d *Desk) rememberDisclosures(ctx context.Context, card Card) error {
	for _, reason := range card.Reasons.V {
		for _, source := range reason.Sources {
			err := d.db.Exec(ctx, `INSERT INTO disclosures (id, person_id, source_id, destination, created_at)
				VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
				ids.New("dis"), card.AskerID, source.ID, reason.Destination.ID, store.Now())
			if err != nil {
				return err
			}
		}
	}
	return nil
}
