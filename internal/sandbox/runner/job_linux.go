package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"atrium/internal/sandbox/wire"
)

// job is one command, from its order to the acknowledgement of its end.
type job struct {
	wire.Command
	sandbox *sandbox
	output  *spool
	// stop kills it, and stopped says that the control plane asked for that.
	stop    context.CancelFunc
	stopped bool
	// sending keeps its reports in order.
	sending sync.Mutex
}

// work runs the command until ctx ends, and reports on it until life does.
func (j *job) work(ctx, life context.Context, slots chan struct{}) {
	s := j.sandbox
	s.turn.Lock()
	defer s.turn.Unlock()
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return
	}
	exit, err := j.execute(ctx)
	<-slots
	last := wire.Report{Exit: exit}
	switch {
	case ctx.Err() != nil:
		last.Exit = nil // The control plane has ended it, and needs only what it saw.
	case err != nil:
		last = wire.Report{Failure: err.Error()}
	}
	if err := j.report(life, last); err != nil && life.Err() == nil {
		slog.Warn("the end of a command was refused", "command", j.ID, "error", err)
	}
}

func (j *job) execute(ctx context.Context) (*wire.Exit, error) {
	s := j.sandbox
	if err := s.open(); err != nil {
		return nil, err
	}
	whole, release := context.WithCancel(ctx)
	defer release()
	s.ticket.Store(&ticket{j.ID, whole})
	if err := s.mount.Begin(ctx); err != nil {
		return nil, err
	}
	streaming, stopStreaming := context.WithCancel(ctx)
	defer stopStreaming()
	var streamer sync.WaitGroup
	streamer.Go(func() { j.stream(streaming) })
	end, err := s.run(ctx, j.Command, j.output, j.forward)
	stopStreaming()
	streamer.Wait()

	s.ticket.Store(&ticket{j.ID, whole})
	keep := err == nil && ctx.Err() == nil && end.clean()
	exit := &wire.Exit{Code: end.code, Took: end.took, Limit: end.limit.kind()}
	if end.limit != "" {
		exit.Notes = append(exit.Notes, end.limit.explain(s.Limits, j.Timeout))
	}
	if end.writing {
		exit.Notes = append(exit.Notes, "A background process was still writing to /workspace when the command ended. End the command with wait.")
	}
	// What is sent from here on must carry all that was seen.
	if err := j.tellSeen(ctx); err != nil {
		keep = false
	}
	if err := s.mount.End(ctx, keep); err != nil {
		exit.Notes = append(exit.Notes, "Its changes to /workspace could not be sent: "+err.Error())
	}
	j.handBack(ctx, exit, keep)
	return exit, err
}

// stream reports output as it comes, a few times a second.
func (j *job) stream(ctx context.Context) {
	const gather = 150 * time.Millisecond
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.output.news:
		}
		if pause(ctx, gather) {
			_ = j.report(ctx, wire.Report{}) // Whatever fails is in the next.
		}
	}
}

// unreported is what the mount has seen that the control plane does not know of.
func (s *sandbox) unreported() []string {
	if s.mount == nil {
		return nil
	}
	return s.mount.Seen()[s.reported:]
}

func (j *job) tellSeen(ctx context.Context) error {
	j.sending.Lock()
	known := len(j.sandbox.unreported()) == 0
	j.sending.Unlock()
	if known {
		return nil
	}
	return j.report(ctx, wire.Report{})
}

// report adds all that is unacknowledged to a report, and sends it until it is answered.
func (j *job) report(ctx context.Context, r wire.Report) error {
	j.sending.Lock()
	defer j.sending.Unlock()
	// Output comes first, so that no source of it can be missing.
	r.Command, r.Output = j.ID, j.output.offer()
	r.Seen = j.sandbox.unreported()
	err := persist(ctx, func() error { return j.sandbox.plane.post(ctx, wire.ReportPath, r, &struct{}{}) })
	if err == nil {
		j.output.acknowledge()
		j.sandbox.reported += len(r.Seen)
	}
	return err
}

// stamp tells one state of a file from another.
type stamp struct{ size, changed int64 }

// handBack sends the files that this command made or changed in /scratch/out. Those
// of one that was cut short may be half written, and are passed over.
func (j *job) handBack(ctx context.Context, exit *wire.Exit, whole bool) {
	s := j.sandbox
	scratch, err := os.OpenRoot(s.path("files", "scratch"))
	if err != nil {
		return
	}
	defer scratch.Close()
	var total, leftOut int64
	_ = fs.WalkDir(scratch.FS(), "out", func(path string, entry fs.DirEntry, err error) error { // The command may have removed the folder.
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // Only plain files go.
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		now := stamp{info.Size(), info.ModTime().UnixNano()}
		if s.handed[path] == now {
			return nil
		}
		if s.handed[path] = now; !whole {
			return nil
		}
		if len(exit.Files) == wire.MaxFiles || total+now.size > wire.MaxFileBytes {
			leftOut++
		} else if answer, err := j.upload(ctx, scratch, path, now.size); err != nil {
			exit.Notes = append(exit.Notes, fmt.Sprintf("/scratch/%.200s was left out: %v", path, err))
		} else {
			exit.Files, total = append(exit.Files, answer), total+now.size
		}
		return nil
	})
	if leftOut > 0 {
		exit.Notes = append(exit.Notes, fmt.Sprintf("One command hands back at most %d files and %d MB, so %d in /scratch/out were left out.", wire.MaxFiles, wire.MaxFileBytes>>20, leftOut))
	}
}

func (j *job) upload(ctx context.Context, scratch *os.Root, path string, size int64) (answer json.RawMessage, err error) {
	file, err := scratch.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	name := strings.ReplaceAll(strings.TrimPrefix(path, "out/"), "/", "-")
	err = persist(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, relayed+wire.OutRoute+"?name="+url.QueryEscape(name), http.NoBody)
		if err != nil {
			return err
		}
		if size > 0 {
			request.Body, request.ContentLength = io.NopCloser(io.NewSectionReader(file, 0, size)), size
		}
		response, err := j.sandbox.RoundTrip(request)
		if err != nil {
			return err
		}
		if response.StatusCode == http.StatusInternalServerError {
			return refusal{response.StatusCode, fmt.Sprint(decode(response, nil))}
		}
		return decode(response, &answer)
	})
	return answer, err
}
