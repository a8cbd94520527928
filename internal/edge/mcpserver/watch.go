package mcpserver

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
)

const (
	maxSubscriptions = 1000
	longestURI       = 2000
	// lookGap keeps a busy log from making each open stream busy too.
	lookGap = 500 * time.Millisecond
	// lookAnyway bounds how late a stream learns of a change whose event is for others, such as a connected server's new tool.
	lookAnyway = 5 * time.Second
)

// subscribe checks no right, since the events that it waits for are filtered by rights.
func (c *client) subscribe(_ context.Context, r *mcp.SubscribeRequest) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.followed) >= maxSubscriptions || len(r.Params.URI) > longestURI {
		return protocolError(fault.New(fault.TooLarge, "a client may subscribe to %d resources, each with a URI of at most %d bytes", maxSubscriptions, longestURI))
	}
	c.followed[r.Params.URI] = true
	return nil
}

func (c *client) unsubscribe(_ context.Context, r *mcp.UnsubscribeRequest) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.followed, r.Params.URI)
	return nil
}

// sight is what a listening client has last been told of.
type sight struct {
	position       int64
	tools, prompts string
}

// watch sends notifications for as long as a stream is open, and hangs up once
// the request's token no longer works.
func (c *client) watch(ctx context.Context, r *http.Request, hangUp func()) error {
	position, err := c.Kernel.Events.Head(ctx)
	if err != nil {
		return err
	}
	seen, err := c.look(ctx, position)
	if err != nil {
		return err
	}
	go func() {
		defer hangUp()
		// The client learns of any error by the stream's end, and of its cause when it reconnects.
		_ = c.Kernel.Events.Follow(ctx, c.origin.Authority.Chain[0], lookAnyway, func(news event.News) error {
			head, err := c.Kernel.Events.Head(ctx)
			if err != nil || head == seen.position {
				return err
			}
			if _, err := c.authenticate(r); err != nil {
				return err
			}
			if err := c.hear(ctx); err != nil {
				return err
			}
			seen.position = news.Skip(seen.position)
			seen, err = c.catchUp(ctx, seen, head)
			time.Sleep(lookGap)
			return err
		})
	}()
	return nil
}

func (c *client) look(ctx context.Context, position int64) (sight, error) {
	tools, err := c.listTools(ctx)
	if err != nil {
		return sight{}, err
	}
	prompts, err := c.listPrompts(ctx, "")
	if err != nil {
		return sight{}, err
	}
	// Both are about to be sent as JSON, or have been.
	toolsText, _ := json.Marshal(tools)
	promptsText, _ := json.Marshal(prompts)
	return sight{position, string(toolsText), string(promptsText)}, nil
}

func (c *client) catchUp(ctx context.Context, before sight, head int64) (sight, error) {
	caller, err := c.caller(ctx)
	if err != nil {
		return before, err
	}
	position := before.position
	for position < head {
		var events []event.Event
		if events, position, err = c.Kernel.Events.Read(ctx, caller, position); err != nil {
			return before, err
		}
		for _, uri := range c.touchedBy(events) {
			_ = c.server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri}) // It never fails.
		}
	}
	now, err := c.look(ctx, position)
	if err != nil {
		return before, err
	}
	if now.tools != before.tools {
		c.announceTools()
	}
	if now.prompts != before.prompts {
		c.announcePrompts()
	}
	return now, nil
}

func (c *client) touchedBy(events []event.Event) (uris []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for uri := range c.followed {
		path, own := strings.CutPrefix(uri, scheme)
		path, _, _ = strings.Cut(path, "?")
		_, id, _ := strings.Cut(path, "/")
		if own && id != "" && slices.ContainsFunc(events, func(e event.Event) bool { return e.Subject == id }) {
			uris = append(uris, uri)
		}
	}
	return uris
}
