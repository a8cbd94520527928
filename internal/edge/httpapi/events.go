package httpapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/drain"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
)

// DefaultHeartbeat keeps the usual proxies from closing a quiet stream.
const DefaultHeartbeat = 15 * time.Second

// streamEvents sends the log as Server-Sent Events, from now or from where the
// client left off.
func (api *API) streamEvents(w http.ResponseWriter, r *http.Request) {
	ctx, stop := drain.Stream(r.Context())
	defer stop()
	events := api.Kernel.Events
	position, err := api.startOfStream(r)
	if err != nil {
		refuse(w, err)
		return
	}
	end, ok := api.Limiter.OpenStream(w, originOf(r))
	if !ok {
		return
	}
	defer end()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")

	// The client learns of any error by the stream's end, and of its cause when it reconnects.
	_ = events.Follow(ctx, originOf(r).Authority.Chain[0], api.Heartbeat, func(news event.News) error {
		for behind := true; behind; {
			var batch []event.Event
			if batch, position, behind, err = api.nextEvents(r, news, position); err != nil {
				return err
			}
			if err := sendEvents(w, batch, position); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	})
}

func (api *API) startOfStream(r *http.Request) (int64, error) {
	head, err := api.Kernel.Events.Head(r.Context())
	after := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after"))
	if err != nil || after == "" {
		return head, err
	}
	seen, err := strconv.ParseInt(after, 10, 64)
	if err != nil || seen < 0 {
		return 0, fault.New(fault.InvalidInput, "after: give the seq of the last event that you saw")
	}
	// A client is ahead of the log once the data has been restored from a backup.
	return min(seen, head), nil
}

// nextEvents gives one batch. It checks the credential each time, and gives only what had
// happened by then, so a stream tells of nothing that follows a revocation.
func (api *API) nextEvents(r *http.Request, news event.News, position int64) (batch []event.Event, next int64, behind bool, _ error) {
	caller, err := api.callerNow(r)
	if err != nil {
		return nil, 0, false, err
	}
	if batch, next, ok := news.For(caller, position); ok {
		return batch, next, false, nil
	}
	head, err := api.Kernel.Events.Head(r.Context())
	if err != nil {
		return nil, 0, false, err
	}
	// Again, since the head may have moved past a revocation.
	if caller, err = api.callerNow(r); err != nil {
		return nil, 0, false, err
	}
	batch, next, err = api.Kernel.Events.Read(r.Context(), caller, news.Skip(position))
	return slices.DeleteFunc(batch, func(e event.Event) bool { return e.Seq > head }), min(next, head), next < head, err
}

func (api *API) callerNow(r *http.Request) (access.Caller, error) {
	origin, err := api.authenticate(r)
	if err != nil {
		return access.Caller{}, err
	}
	if origin.Authority.Chain[0] != originOf(r).Authority.Chain[0] {
		return access.Caller{}, fault.New(fault.Conflict, "this session now acts as someone else")
	}
	return api.Kernel.Access.Resolve(r.Context(), origin.Authority)
}

func sendEvents(w io.Writer, batch []event.Event, next int64) error {
	for _, e := range batch {
		data, err := json.Marshal(e)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "id: %d\ndata: %s\n\n", e.Seq, data)
	}
	// A block with no data is no event, but it moves the client's place on.
	_, err := fmt.Fprintf(w, "retry: 1000\nid: %d\n\n", next)
	return err
}
