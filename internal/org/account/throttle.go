package account

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"atrium/internal/kernel/fault"
)

// RetryAfter is how long a throttled person waits for one more attempt.
const RetryAfter = time.Minute

// throttle limits wrong passwords. The tightest limit is on one account from
// one address, so that a stranger cannot easily lock its owner out.
type throttle struct {
	mu      sync.Mutex
	buckets *lru.Cache[string, *rate.Limiter]
}

func newThrottle() *throttle {
	buckets, _ := lru.New[string, *rate.Limiter](100_000) // Fails only for a size below one.
	return &throttle{buckets: buckets}
}

// take spends one attempt, which forgive gives back.
func (t *throttle) take(email, client string) (forgive func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	var taken []*rate.Reservation
	forgive = func() {
		for _, r := range taken {
			r.CancelAt(now)
		}
	}
	for _, limit := range []struct {
		key   string
		burst int
	}{{"client " + client, 50}, {"pair " + client + " " + email, 5}, {"account " + email, 20}} {
		bucket, known := t.buckets.Get(limit.key)
		if !known {
			bucket = rate.NewLimiter(rate.Every(RetryAfter), limit.burst)
			t.buckets.Add(limit.key, bucket)
		}
		if bucket.TokensAt(now) < 1 {
			forgive()
			return nil, fault.New(fault.RateLimited, "too many wrong passwords: wait a minute and try again")
		}
		taken = append(taken, bucket.ReserveN(now, 1))
	}
	return forgive, nil
}
