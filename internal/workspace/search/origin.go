package search

import (
	"context"

	"atrium/internal/kernel/store"
)

// The kinds of [Origin].
const (
	Message = "message"
	Comment = "comment"
	Page    = "page"
	File    = "file"
)

// Origin says where the text of a part came from. It is zero for a part that
// nobody wrote as such.
type Origin struct {
	Kind string
	// Version is that of a page or a file.
	Version int64
	// Person is who wrote it, or for whom Agent did, or the code that Via names.
	Person, Agent, Via string
	At                 store.Time
}

// Listener hears of a part's new text, in the transaction that sets it.
type Listener func(ctx context.Context, part Part, text string) error

// OnPut adds a listener. Call it at start-up.
func (x *Index) OnPut(listener Listener) { x.listeners = append(x.listeners, listener) }

// OnAwait adds a wait for text that is being read, and that listeners will hear of. Call it at start-up.
func (x *Index) OnAwait(await func(context.Context) error) {
	x.awaits = append(x.awaits, await)
	x.BeforeSearch(await)
}

// AwaitTexts gives the text that is being read a moment to come.
func (x *Index) AwaitTexts(ctx context.Context) error { return x.awaits.run(ctx) }

type hooks []func(context.Context) error

func (all hooks) run(ctx context.Context) error {
	for _, hook := range all {
		if err := hook(ctx); err != nil {
			return err
		}
	}
	return nil
}
