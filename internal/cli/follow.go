package cli

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
)

const (
	// outageLimit is how long a server may be away before a client gives up.
	outageLimit = 2 * time.Minute
	// settle lets a burst of events become one look.
	settle = 50 * time.Millisecond
)

// follow calls look now, and again after each event, until it reports that it
// is done. It rides out a restart of the server.
func (c *client) follow(ctx context.Context, look func() (done bool, err error)) error {
	for seen := time.Now(); ; {
		err := c.followStream(ctx, func() (bool, error) {
			done, err := look()
			if err == nil {
				seen = time.Now()
			}
			return done, err
		})
		if ctx.Err() != nil || !errors.Is(err, errUnreachable) || time.Since(seen) > outageLimit {
			return err
		}
		time.Sleep(10 * settle)
	}
}

func (c *client) followStream(ctx context.Context, look func() (bool, error)) error {
	stream, err := c.send(ctx, http.MethodGet, "/api/events", nil)
	if err != nil {
		return err
	}
	defer stream.Body.Close()
	lines, news := bufio.NewScanner(stream.Body), make(chan struct{}, 1)
	go func() {
		defer close(news)
		// Every event and heartbeat has an id line, and its content does not matter.
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), "id:") && len(news) == 0 {
				news <- struct{}{}
			}
		}
	}()
	for range news {
		if done, err := look(); done || err != nil {
			return err
		}
		time.Sleep(settle)
	}
	return errUnreachable
}
