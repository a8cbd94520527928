package page

import (
	"context"

	"github.com/klauspost/compress/snappy"

	"atrium/internal/kernel/store"
	"atrium/internal/workspace/tree"
)

// Copy puts a page's newest version in another database, whoever asks. Its node
// must be there already.
func Copy(ctx context.Context, from, to *tree.Tree, id string) error {
	head, err := pages{Tree: from}.head(ctx, id)
	if err != nil {
		return err
	}
	return to.DB.Write(ctx, func(ctx context.Context) error {
		err := to.DB.Insert(ctx, "pages", store.Row{"id": id, "markdown": head.Markdown, "version": head.Version, "updated_at": head.UpdatedAt})
		if err != nil {
			return err
		}
		// It is the first version there, so it replaces nothing.
		return to.DB.Insert(ctx, "page_versions", store.Row{
			"page_id": id, "version": head.Version, "prefix": 0, "suffix": 0, "middle": snappy.Encode(nil, []byte(head.Markdown)),
			"kind": kindCreated, "first_version": head.Version, "folded": false, "asker_id": "", "agent_id": "", "run_id": "", "execution_id": "", "at": head.UpdatedAt,
		})
	})
}
