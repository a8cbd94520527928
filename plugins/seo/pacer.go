package seo

import (
	"context"
	"sync"
	"time"
)

// pacer spaces out the requests of all of a crawl's workers.
type pacer struct {
	mu   sync.Mutex
	gap  time.Duration
	next time.Time
}

// wait returns when the caller may send one request.
func (p *pacer) wait(ctx context.Context) error {
	for {
		remaining := p.takeTurn()
		if remaining <= 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(remaining):
		}
	}
}

// takeTurn claims the next turn if it is due, and otherwise says how far off it is.
func (p *pacer) takeTurn() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	remaining := time.Until(p.next)
	if remaining <= 0 {
		p.next = time.Now().Add(p.gap)
	}
	return remaining
}

// pause holds every request back for at least d.
func (p *pacer) pause(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = time.Now().Add(max(d, time.Until(p.next)))
}

// keepApart leaves at least gap between requests from now on.
func (p *pacer) keepApart(gap time.Duration) {
	p.pause(gap)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gap = max(p.gap, gap)
}
