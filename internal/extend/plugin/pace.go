package plugin

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
)

const (
	// A read waits out a rate limit this short by itself, a few times.
	shortWait  = 10 * time.Second
	maxRetries = 2
	// usualWait is for a host that names no time. No pause is kept for longer,
	// since the connection may be given other credentials.
	usualWait = time.Minute
)

// pauses remembers which hosts have asked to be left alone, since some ban those who keep on.
type pauses struct{ byRoute sync.Map }

// Hosts count their limits by kind of request, so one action's pause holds up no other.
type route struct{ connection, action string }

type pause struct{ until, lifted time.Time }

// pace sends a request unless its route is paused, and turns a rate limit into a fault.
func (p *pauses) pace(ctx context.Context, conn connection.Connection, r request, send func() (connection.Response, error)) (connection.Response, error) {
	key := route{conn.ID, r.id}
	if kept, paused := p.byRoute.Load(key); paused {
		if kept := kept.(pause); time.Now().Before(kept.until) {
			return connection.Response{}, errRateLimited(conn, time.Until(kept.lifted))
		}
		p.byRoute.Delete(key)
	}
	for try := 0; ; try++ {
		answer, err := send()
		wait, limited := rateLimit(answer)
		if err != nil || !limited {
			return answer, err
		}
		if r.effect != action.Read || wait > shortWait || try == maxRetries {
			p.byRoute.Store(key, pause{time.Now().Add(min(wait, usualWait)), time.Now().Add(wait)})
			return answer, errRateLimited(conn, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}

// rateLimit reads how long a host wants to be left alone. Some say so with a 403.
func rateLimit(answer connection.Response) (wait time.Duration, limited bool) {
	if answer.Status != http.StatusTooManyRequests && answer.Status != http.StatusForbidden {
		return 0, false
	}
	if wait, asked := egress.RetryAfter(answer.Header); asked {
		return wait, true
	}
	now := egress.HostTime(answer.Header)
	if reset, err := strconv.ParseInt(answer.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && answer.Header.Get("X-RateLimit-Remaining") == "0" {
		const longestInterval = 1_000_000 // Anything larger is a moment, in Unix seconds.
		if reset < longestInterval {
			reset += now.Unix()
		}
		return max(time.Unix(reset, 0).Sub(now), time.Second), true
	}
	return usualWait, answer.Status == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(answer.Body), []byte("rate limit"))
}

func errRateLimited(conn connection.Connection, wait time.Duration) error {
	wait = max(wait.Round(time.Second), time.Second)
	return fault.New(fault.RateLimited, "the rate limit of %s is used up: try again in %s", conn.Name, wait).
		With(map[string]int{"retryAfterSeconds": int(wait.Seconds())})
}
