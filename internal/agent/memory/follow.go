package memory

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"atrium/internal/agent/memory/index"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/search"
)

// A write only stores its items. Before the next search, or a moment later, someone
// analyses them and gives them numbers in commit order, as they do removals. Each
// node's index then follows those numbers.

const (
	// numberedAtOnce is how many items one transaction numbers.
	numberedAtOnce = 250
	// removalsKept is how far a node may fall behind before it must build its index anew.
	removalsKept = 100_000
)

// follower is a node's index, and how far it has come.
type follower struct {
	mu       sync.Mutex
	index    *index.Index
	position int64
}

type counter struct{ Seq, Pruned int64 }

// current gives the index once it has all the committed items that a search is among.
// A run's opening thus waits for no write on account of the very message that it answers.
func (m *Memory) current(ctx context.Context, among store.SQL) (*index.Index, error) {
	if err := m.CatchUp(ctx); err != nil {
		return nil, err
	}
	behind, err := m.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM memory_items i WHERE seq = 0 AND ?) OR EXISTS (SELECT 1 FROM memory_removals WHERE seq = 0)", among))
	for behind && err == nil {
		err = m.DB.Write(ctx, func(ctx context.Context) (err error) {
			behind, err = m.number(ctx)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	// Asked before the lock, so that one step of following serves all who queued meanwhile.
	needed, err := store.Get[int64](ctx, m.DB, "SELECT seq FROM memory_counter")
	if err != nil {
		return nil, err
	}
	f := &m.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.index != nil && f.position >= needed {
		return f.index, nil
	}
	err = m.DB.Snapshot(ctx, func(ctx context.Context) error { return f.follow(ctx, m.DB) })
	return f.index, err
}

// number numbers some items and all removals, and reports whether there may be more.
func (m *Memory) number(ctx context.Context) (more bool, err error) {
	if err := m.DB.Lock(ctx, catchUpLock); err != nil {
		return false, err
	}
	at, err := store.Get[counter](ctx, m.DB, "SELECT seq, pruned FROM memory_counter")
	if err != nil {
		return false, err
	}
	items, err := store.All[Item](ctx, m.DB, "SELECT "+itemColumns+" FROM memory_items i WHERE seq = 0 ORDER BY id LIMIT ?", numberedAtOnce)
	if err != nil {
		return false, err
	}
	names := m.Access.Names(ctx)
	for _, item := range items {
		text, err := m.indexed(ctx, names, item)
		if err != nil {
			return false, err
		}
		at.Seq++
		if err := m.DB.Exec(ctx, "UPDATE memory_items SET seq = ?, entry = ? WHERE id = ? AND seq = 0", at.Seq, index.Analyse(text), item.ID); err != nil {
			return false, err
		}
	}
	if err := names.Err(); err != nil {
		return false, err
	}
	at.Seq++
	if err := m.DB.Exec(ctx, "UPDATE memory_removals SET seq = ? WHERE seq = 0", at.Seq); err != nil {
		return false, err
	}
	at.Pruned = max(0, at.Seq-removalsKept)
	if err := m.DB.Exec(ctx, "DELETE FROM memory_removals WHERE seq > 0 AND seq <= ?", at.Pruned); err != nil {
		return false, err
	}
	return len(items) == numberedAtOnce, m.DB.Exec(ctx, "UPDATE memory_counter SET seq = ?, pruned = ?", at.Seq, at.Pruned)
}

// indexed is what the index is told of an item.
func (m *Memory) indexed(ctx context.Context, names *access.Names, item Item) (text index.Text, err error) {
	text = index.Text{Kind: string(item.Kind), Body: item.Text, Entities: item.Entities.V}
	if item.SpeakerID != "" {
		text.Speaker = names.Ref(item.SpeakerID).Name
	}
	if item.Kind != Passage {
		return text, nil
	}
	switch from := item.Evidence.V[0]; from.Kind {
	case search.Message, search.Comment:
		if text.Remark = true; item.Thread != "" {
			text.Root, _, err = store.Find[int64](ctx, m.DB, "SELECT seq FROM memory_items WHERE place_id = ? AND part = ?", item.PlaceID, item.Thread)
		}
	case search.Page, search.File:
		place, err := m.Access.Resource(ctx, item.PlaceID)
		text.Title = place.Title
		return text, err
	}
	return text, err
}

// follow adds and removes what has been numbered since it last did.
func (f *follower) follow(ctx context.Context, db *store.DB) error {
	at, err := store.Get[counter](ctx, db, "SELECT seq, pruned FROM memory_counter")
	if err != nil {
		return err
	}
	if f.index == nil || f.position < at.Pruned || f.index.Worn() {
		f.index, f.position = index.New(), 0
	}
	removed, err := store.All[int64](ctx, db, "SELECT item_seq FROM memory_removals WHERE seq > ?", f.position)
	if err != nil {
		return err
	}
	f.index.Remove(removed...)
	// If this is cut short, what it added cannot be added again, so the next one starts afresh.
	x := f.index
	f.index = nil
	err = db.Each(context.WithoutCancel(ctx), store.Expr("SELECT seq, at, sources, place_id, thread, entry FROM memory_items WHERE seq > ? ORDER BY seq", f.position), func(v []any) error {
		whole := func(i int) int64 { n, _ := v[i].(int64); return n }
		text := func(i int) string { s, _ := v[i].(string); return s }
		x.Add(index.Item{Number: whole(0), At: whole(1), Set: text(2), Place: text(3), Thread: text(4), Entry: text(5)})
		return nil
	})
	if err == nil {
		f.index, f.position = x, at.Seq
	}
	return err
}

// nudge has [Memory.Run] look for work soon.
func (m *Memory) nudge() {
	select {
	case m.nudged <- struct{}{}:
	default:
	}
}

// Run indexes and embeds shortly after each write, so that searches seldom have to, until ctx ends.
func (m *Memory) Run(ctx context.Context) {
	// pause lets a burst of writes share one transaction and one request.
	const pause = time.Second
	ctx = store.Yielding(ctx)
	for {
		if err := m.Settle(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("index memory", "error", err)
		}
		select {
		case <-m.nudged:
		case <-m.urged:
			continue
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(pause):
		case <-m.urged:
		case <-ctx.Done():
			return
		}
	}
}

// Settle indexes all that has been written and, if a model is set and answers, embeds it.
func (m *Memory) Settle(ctx context.Context) error {
	for {
		x, err := m.current(ctx, Query{}.among())
		if err != nil {
			return err
		}
		if more, err := m.embedSome(ctx, x); err != nil || !more {
			return err
		}
	}
}
