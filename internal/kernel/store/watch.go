package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
)

// watch is one thing that a node keeps in memory.
type watch struct {
	topic  string
	reload func(context.Context) error
	loaded bool
	stamp  string
}

type watches struct {
	mu  sync.Mutex
	all []*watch
}

// Watch keeps something in memory in step with the database, on every node.
// reload runs in the first [DB.CatchUp], and in the first after each [DB.Touch]
// of the topic. It may only read the database, and must not call CatchUp.
func (db *DB) Watch(topic string, reload func(context.Context) error) {
	db.watches.mu.Lock()
	defer db.watches.mu.Unlock()
	db.watches.all = append(db.watches.all, &watch{topic: topic, reload: reload})
}

// Touch says that the transaction in ctx changes what a topic's watchers hold.
func (db *DB) Touch(ctx context.Context, topic string) error {
	return db.Exec(ctx, "INSERT INTO stamps (topic, stamp) VALUES (?, ?) ON CONFLICT (topic) DO UPDATE SET stamp = excluded.stamp", topic, rand.Text())
}

// CatchUp reloads whatever has been touched. It costs one small query when
// nothing has, so call it before each use of what is watched.
func (db *DB) CatchUp(ctx context.Context) error {
	// Memory is shared, so it must hold only what has been committed.
	ctx = context.WithValue(ctx, transactionKey{}, (*transaction)(nil))
	rows, err := All[struct{ Topic, Stamp string }](ctx, db, "SELECT topic, stamp FROM stamps")
	if err != nil {
		return err
	}
	stamps := map[string]string{}
	for _, row := range rows {
		stamps[row.Topic] = row.Stamp
	}
	db.watches.mu.Lock()
	defer db.watches.mu.Unlock()
	for _, w := range db.watches.all {
		if w.loaded && w.stamp == stamps[w.topic] {
			continue
		}
		if err := w.reload(ctx); err != nil {
			return fmt.Errorf("reload %s: %w", w.topic, err)
		}
		w.loaded, w.stamp = true, stamps[w.topic]
	}
	return nil
}
