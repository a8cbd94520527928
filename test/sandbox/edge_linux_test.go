package sandbox

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

var slowLimits = flag.Bool("slow-limits", false, "also try the limits that take minutes to reach")

func onlyIfSlow(t *testing.T) {
	if !*slowLimits {
		t.Skip("it takes -slow-limits")
	}
}

func TestEveryLimitHoldsInASandbox(t *testing.T) {
	t.Parallel()
	env := rig.Sandboxes(t)
	model := scripted.Start(t, scripted.Chat, func(r scripted.Request) scripted.Reply {
		if r.Last().Text == "Costly" {
			return scripted.Reply{Text: "Heard.", Usage: scripted.Usage{Input: 499_999, Output: 1}}
		}
		return scripted.Reply{Text: "Heard."}
	})
	p := rig.StartProcess(t, env, model.Env("scripted"))
	sh(t, p.Admin, "true") // The runner starts first, or it would inherit the cap.
	p.CapMemory(1 << 30)
	for name, try := range map[string]func(desk){
		"proxy": aConnectionsBodyIsBounded, "gateway": aRequestToAModelIsBounded, "recovery": recoveryIsBounded,
		"unsaved": unsavedFilesAreBounded, "out": whatIsHandedBackIsBounded, "patch": aPatchIsBounded,
		"allowance": aDaysTokensAreBounded, "commands": commandsAtOnceAreBounded, "sandboxes": sandboxesAreBounded, "entities": entityFilesAreBounded,
		"memory": aMemoryFileIsBounded,
	} {
		t.Run(name, func(t *testing.T) {
			u := p.Invite(name, "member").For(t)
			try(desk{u, t, u.Make("space.create", in{"name": "Desk"})})
		})
	}
}

// repeating is a command that prints a character so many times.
func repeating(character string, n int) string {
	return fmt.Sprintf(`head -c %d /dev/zero | tr '\0' '%s'`, n, character)
}

func aConnectionsBodyIsBounded(d desk) {
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, size)
	}))
	defer counter.Close()
	d.Must("connection.create", in{"name": "counter", "baseUrl": counter.URL})
	const post = ` | curl -sS --data-binary @- "$ATRIUM_URL/connections/counter/"`
	assert.Contains(d.t, d.sh(repeating("x", 2<<20+1)+post), "larger than the limit of 2097152 bytes")

	// JSON can take six bytes to write this character.
	task := begin(d.t, d.User, repeating("<", 2<<20)+post)
	d.Await("task.get", in{"id": task}, func(t gjson.Result) bool {
		require.False(d.t, t.Get("result").Exists(), t.Raw)
		return d.Must("approval.list", nil).Get("items.0").Exists()
	})
	d.Decide(d.Cards(1)[0], true)
	assert.Equal(d.t, strconv.Itoa(2<<20), finish(d.User, task).Get("result.stdout").Str)
}

func aRequestToAModelIsBounded(d desk) {
	const request = `{"input": "Hello"}`
	send := func(size int) string {
		return d.sh("(" + repeating(" ", size-len(request)) + "; printf '" + request + `') | curl -sS --json @- "$OPENAI_BASE_URL/responses"`)
	}
	assert.Contains(d.t, send(32<<20+1), "larger than the limit of 33554432 bytes")
	assert.Contains(d.t, send(32<<20), "Heard.")
}

func recoveryIsBounded(d desk) {
	d.sh("printf x > first.txt")
	// As if that had been all but a byte of the allowance.
	require.NoError(d.t, d.Org().Server.Kernel.DB.Exec(d.t.Context(), "UPDATE view_copies SET size = ? WHERE size = 1", int64(4<<30-1)))
	over := d.run("printf xx > over.txt")
	assert.Contains(d.t, over.Raw, "limit of 4 GB")
	d.sh("printf y > last.txt")
	assert.ElementsMatch(d.t, []string{"first.txt", "last.txt"}, d.Titles(d.space))
}

func unsavedFilesAreBounded(d desk) {
	start := time.Now()
	// Hidden folders are never saved, so they are no changes.
	result := d.run(`python3 -c 'import os
for n in range(6000):
    try: os.mkdir(f".{n}")
    except OSError: print(n); break'`)
	assert.Equal(d.t, "5000\n", result.Get("stdout").Str)
	assert.Contains(d.t, result.Get("stderr").Str, "more than 5000 unsaved files")
	assert.Greater(d.t, time.Since(start), (5000-200)*time.Second/500, "500 a second, after the first 200")
}

func whatIsHandedBackIsBounded(d desk) {
	result := run(d.User, "printf x > out/a; truncate -s 100M out/b")
	assert.Equal(d.t, []string{"a"}, rig.Strings(result.Get("files.#.name")))
	assert.Contains(d.t, result.Get("notes").Raw, "100 MB, so 1 in /scratch/out")
}

func aPatchIsBounded(d desk) {
	table := d.Make("table.create", in{"parent": d.space, "name": "Items", "key": []string{"sku"}, "columns": []in{{"name": "sku", "type": "text"}}})
	patch := " | atrium table patch - --base 1 --table " + table
	assert.Contains(d.t, d.run(repeating("x", 16<<20+1)+patch).Get("stderr").Str, "at most 16 MB")
	assert.Contains(d.t, d.run("(echo sku; seq 20001)"+patch).Get("stderr").Str, "20,000")
}

func aDaysTokensAreBounded(d desk) {
	const ask = `curl -sS --json '{"input": "Costly"}' "$OPENAI_BASE_URL/responses"`
	assert.Contains(d.t, d.sh(ask), "Heard.")
	assert.Contains(d.t, d.sh(ask), "Heard.")
	assert.Contains(d.t, d.sh(ask), "budget of 1000000 tokens")
}

// crowd is so many people, who have a sandbox each.
func (d desk) crowd(name string, count int) (all []*rig.User) {
	for i := range count {
		all = append(all, d.Org().Invite(fmt.Sprint(name, i), "member"))
	}
	return all
}

func commandsAtOnceAreBounded(d desk) {
	const lasting = "echo up; sleep 600"
	people := d.crowd("busy", 16)
	var tasks []string
	for _, u := range people {
		task := begin(d.t, u, lasting)
		defer u.Call("task.cancel", in{"id": task})
		awaitOutput(u, task, "up")
		tasks = append(tasks, task)
	}
	last := begin(d.t, d.User, "echo up")
	time.Sleep(5 * time.Second) // Nothing says that a command has been passed over.
	assert.Empty(d.t, printed(d.Must("sandbox.output", in{"id": last})))
	people[0].Must("task.cancel", in{"id": tasks[0]})
	assert.Equal(d.t, "up\n", finish(d.User, last).Get("result.stdout").Str)
}

func sandboxesAreBounded(d desk) {
	people := d.crowd("idle", 101)
	for _, u := range people {
		sh(d.t, u, "touch /scratch/mark")
	}
	assert.Contains(d.t, sh(d.t, people[100], "ls /scratch"), "mark")
	assert.Contains(d.t, sh(d.t, people[1], "ls /scratch"), "mark")
	assert.NotContains(d.t, sh(d.t, people[0], "ls /scratch"), "mark", "the one that was idle longest gave way")
}

func entityFilesAreBounded(d desk) {
	for i := range 1001 {
		d.Must("entity.create", in{"type": "supplier", "name": fmt.Sprint("Supplier ", i), "text": "Sells.", "place": d.space})
	}
	assert.Equal(d.t, "1000\n", d.sh("ls /memory/Entities | wc -l"))
}

func aMemoryFileIsBounded(d desk) {
	onlyIfSlow(d.t)
	const (
		file  = " /memory/Dock.md"
		count = "grep -c Pallet" + file
		notes = "grep -v Pallet" + file
	)
	room := d.Room("Dock")
	post := func(n int) { d.Post(room, fmt.Sprintf("Pallet %d has left.", n)) }
	for n := range 10_000 {
		post(n)
	}
	assert.Equal(d.t, "10000\n", d.sh(count))
	assert.Equal(d.t, "# Dock\n\n", d.sh(notes))

	post(10_000)
	assert.Equal(d.t, "10000\n", d.sh(count))
	assert.Equal(d.t, "Pallet 10000\nPallet 1\n", d.sh("grep -owE 'Pallet (0|1|10000)'"+file))
	assert.Contains(d.t, d.sh(notes), "These are the newest 10000. memory.search finds older ones.")
	assert.Contains(d.t, d.Must("memory.search", in{"query": "Pallet 0"}).Raw, "Pallet 0 has left.")
}
