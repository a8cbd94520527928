package faults

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// disk is the folder of a small filesystem.
type disk string

func withDisk(t *testing.T, test func(disk)) {
	rig.WithDisk(t, 128<<20, func(dir string) { test(disk(dir)) })
}

// holding puts on the disk whatever temporary folders start makes.
func (d disk) holding(t *testing.T, start func()) {
	usual := os.TempDir()
	t.Setenv("TMPDIR", string(d))
	start()
	t.Setenv("TMPDIR", usual)
}

// fill takes all the room that is left.
func (d disk) fill(t *testing.T) {
	ballast, err := os.OpenFile(filepath.Join(string(d), "ballast"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer ballast.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	require.ErrorIs(t, err, syscall.ENOSPC)
}

func (d disk) free(t *testing.T) { require.NoError(t, os.Remove(filepath.Join(string(d), "ballast"))) }

func requireDiskFull(t *testing.T, reply rig.Reply) {
	t.Helper()
	require.Equal(t, http.StatusServiceUnavailable, reply.Status, reply.Body)
	require.Equal(t, unavailable, reply.Code())
	require.Contains(t, reply.Message(), "disk is full")
}

// noise is text that does not compress.
func noise(words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(rand.Text() + " ")
	}
	return text.String()
}

// underWay is a server at which the model and the upstream are each about to answer.
type underWay struct {
	*rig.Process
	upstream *upstream
	goal     rig.Goal
	send     string
	answer   func()
}

func startWork(t *testing.T, place func(start func())) *underWay {
	w := &underWay{upstream: newUpstream(t)}
	answered := make(chan struct{})
	model := scripted.Start(t, scripted.Chat, func(r scripted.Request) scripted.Reply {
		select {
		case <-answered:
		case <-r.Context.Done():
		}
		if r.Turn() > 0 {
			return scripted.Reply{Text: "Done."}
		}
		return scripted.Reply{Calls: []scripted.ToolCall{act("page.create", in{"parent": w.Admin.Space, "title": "By the agent", "markdown": noise(2000)})}}
	})
	place(func() { w.Process = rig.StartProcess(t, model.Env("scripted")) })
	require.NoError(t, w.Server.Kernel.DB.Close())
	w.Log = newLog(t)
	w.Restart()

	w.upstream.gate.Lock()
	w.answer = sync.OnceFunc(func() {
		close(answered)
		w.upstream.gate.Unlock()
	})
	t.Cleanup(w.answer)
	connection := w.Admin.Make("connection.create", in{"name": "Upstream", "baseUrl": w.upstream.URL})
	w.send = w.Admin.Do(http.MethodPost, "/api/actions/connection.request?wait=0s", in{"connection": connection, "method": "POST", "path": "/paid"}).Get("taskId").Str
	w.goal = w.Admin.Ask("Write a page")
	require.Eventually(t, func() bool { return w.upstream.held.Load() == 1 && len(model.Requests()) == 1 }, patience, 10*time.Millisecond)
	return w
}

// outlast fills the disk under the server's database, and frees it again.
func (w *underWay) outlast(t *testing.T, d disk, whileFull func()) {
	ann := w.Admin
	page := ann.Page(ann.Space, "Before", "Still here.")
	titles := []string{"Before", "By the agent", "After"}

	d.fill(t)
	// The database's own files may have some room left.
	for _, words := range []int{2000, 1} {
		for {
			title := fmt.Sprint("Meanwhile ", len(titles))
			if reply := ann.Call("page.create", in{"parent": ann.Space, "title": title, "markdown": noise(words)}); reply.Status != http.StatusOK {
				requireDiskFull(t, reply)
				break
			}
			titles = append(titles, title)
			require.Less(t, len(titles), 500, "the disk never filled")
		}
	}
	w.answer()
	require.Eventually(t, func() bool { return strings.Contains(readLog(t, w.Log.Name()), "a turn failed") }, patience, 50*time.Millisecond)
	assert.Contains(t, ann.Must("page.get", in{"id": page}).Get("markdown").Str, "Still here.")
	assert.Contains(t, rig.Strings(ann.Search("still").Get("#.id")), page)
	assert.False(t, final(ann.Must("goal.get", in{"id": w.goal.ID}).Get("status").Str))
	whileFull()

	d.free(t)
	ann.Page(ann.Space, "After", "Room again.")
	w.goal.Reach("completed")
	sent := ann.Await("task.get", in{"id": w.send}, func(task gjson.Result) bool { return final(task.Get("status").Str) })
	assert.Equal(t, "completed", sent.Get("status").Str, "its answer must be kept until it can be stored")
	assert.Equal(t, []string{"paid"}, w.upstream.received())
	assert.ElementsMatch(t, titles, rig.Strings(ann.Must("resource.list", in{"parent": ann.Space, "limit": 500}).Get(`items.#(kind=="page")#.title`)))
	assert.Empty(t, bugReport.FindAllString(readLog(t, w.Log.Name()), 10))
	requireIntact(t, inspect(t, w.Store))
}

func TestAFullDiskUnderSQLiteAndFiles(t *testing.T) {
	withDisk(t, func(d disk) {
		w := startWork(t, func(start func()) { d.holding(t, start) })
		ann, content := w.Admin, noise(100_000)
		kept := ann.File(ann.Space, "kept.txt", "Kept.")

		// There is room for the upload's record, and for half of its bytes.
		d.fill(t)
		ballast, err := os.Stat(filepath.Join(string(d), "ballast"))
		require.NoError(t, err)
		require.NoError(t, os.Truncate(filepath.Join(string(d), "ballast"), ballast.Size()-int64(len(content)/2)))
		refused := ann.Do(http.MethodPost, "/api/uploads?name=large.bin", content)
		requireDiskFull(t, refused)
		assert.Contains(t, refused.Message(), "server's disk")
		ann.Make("folder.create", in{"parent": ann.Space, "name": "The half that came has been cleared away"})

		w.outlast(t, d, func() { assert.Equal(t, "Kept.", ann.Do(http.MethodGet, "/api/files/"+kept, nil).Body) })
		assert.Equal(t, content, ann.Do(http.MethodGet, "/api/files/"+ann.File(ann.Space, "large.bin", content), nil).Body)
	})
}

func TestAFullDiskUnderPostgreSQL(t *testing.T) {
	withDisk(t, func(d disk) {
		d.holding(t, func() { t.Setenv("ATRIUM_TEST_POSTGRES", rig.StartPostgres(t).URL) })
		startWork(t, func(start func()) { start() }).outlast(t, d, func() {})
	})
}
