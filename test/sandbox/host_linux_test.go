package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

// busy keeps two cores busy, from one process, until it has used so many seconds of
// processor time, which it then prints. Hashing lets go of Python's lock.
const busy = `python3 -c 'import hashlib, threading, time
def spin(block=bytes(1 << 20)):
    while True: hashlib.sha256(block)
for _ in range(2): threading.Thread(target=spin, daemon=True).start()
while time.process_time() < %d: time.sleep(0.05)
print(time.process_time())'`

func number(t *testing.T, text string) (n float64) {
	t.Helper()
	_, err := fmt.Sscan(text, &n)
	require.NoError(t, err, text)
	return n
}

// periodsOf is the kernel's count of the tenths of a second in which a runner's
// commands were given their quota. It stays zero for a cgroup that has none.
func periodsOf(t *testing.T, env rig.Env) (periods, throttled int) {
	t.Helper()
	runners, err := filepath.Glob(filepath.Join(env["ATRIUM_SANDBOX_DIR"], "atrium-runner-*"))
	require.NoError(t, err)
	require.Len(t, runners, 1)
	counters := map[string]int{}
	// Other cgroups come and go meanwhile, and only some have the file.
	_ = filepath.WalkDir("/sys/fs/cgroup", func(dir string, _ fs.DirEntry, _ error) error {
		if strings.HasPrefix(filepath.Base(dir), filepath.Base(runners[0])+"-") {
			stat, _ := os.ReadFile(filepath.Join(dir, "cpu.stat"))
			for line := range strings.Lines(string(stat)) {
				name, value, _ := strings.Cut(line, " ")
				counters[name] += int(number(t, value))
			}
		}
		return nil
	})
	return counters["nr_periods"], counters["nr_throttled"]
}

func TestEveryLimitHoldsOnProcessors(t *testing.T) {
	t.Parallel()
	onlyIfSlow(t)
	const tooBusy = "the limit was set, but this host had too little to spare for the command to reach it"
	t.Run("cgroups", func(t *testing.T) {
		env := rig.Sandboxes(t)
		u := rig.Start(t, env, rig.Env{"ATRIUM_SANDBOX_CPUS": "1"}).Admin
		sh(t, u, "true")
		if check := u.Must("sandbox.runner.list", nil).Get(`items.0.checks.#(name=="limits")`); check.Get("status").Str != "ok" {
			t.Skip("the runner can make no cgroup here:", check.Raw)
		}
		// Its cgroup lasts only as long as it does.
		task := begin(t, u, fmt.Sprintf(busy, 4)+"; sleep 600")
		defer u.Call("task.cancel", in{"id": task})
		used := number(t, printed(awaitOutput(u, task, "\n")))
		periods, throttled := periodsOf(t, env)
		t.Logf("%.2f s in %d periods, throttled in %d", used, periods, throttled)
		const slack = 3 // The periods that have begun and not ended, and what the kernel lets a thread overrun.
		assert.LessOrEqual(t, used, float64(periods+slack)/10)
		if throttled == 0 {
			t.Skip(tooBusy)
		}
	})
	t.Run("without", func(t *testing.T) {
		u := start(t, rig.Env{"ATRIUM_SANDBOX_CPUS": "1", "ATRIUM_SANDBOX_CGROUPS": "false"}).Admin
		result := u.Must("sandbox.exec", in{"command": "nice; ulimit -St; ulimit -Ht; " + fmt.Sprintf(busy, 13), "timeoutSeconds": 10})
		lines := strings.Fields(result.Get("stdout").Str)
		require.GreaterOrEqual(t, len(lines), 3, result.Raw)
		assert.GreaterOrEqual(t, number(t, lines[0]), 10.0, "its niceness")
		assert.Equal(t, []string{"11", "12"}, lines[1:3], "the seconds at which it is told to stop, and killed")
		assert.Equal(t, "time", result.Get("limit").Str)
		if strings.Contains(result.Get("notes").Raw, "stopped at its limit of 10s") {
			t.Skip(tooBusy)
		}
		assert.Contains(t, result.Get("notes").Raw, "limit of 11 seconds of processor time")
	})
}

func TestEveryLimitHoldsOnTheRunnersDisk(t *testing.T) {
	rig.WithDisk(t, 640<<20, func(dir string) {
		u := start(t, rig.Env{"ATRIUM_SANDBOX_DIR": dir}).Admin
		leaving := func(mib int) string {
			return fmt.Sprintf("fallocate -l $(($(stat -fc '%%a * %%S' .) - (%d << 20))) ballast", mib)
		}
		// The runner looks five times a second.
		assert.Equal(t, "spared\n", sh(t, u, leaving(513)+" && sleep 1 && rm ballast && echo spared"))

		over := run(u, leaving(511)+" && sleep 30")
		assert.Equal(t, []string{"disk", "137"}, rig.Strings(over.Get("[limit,exitCode]")), over.Raw)
		assert.Contains(t, over.Get("notes").Raw, "512 MiB")
		sh(t, u, "sleep 0.5; rm ballast") // The command that clears up is let run.
	})
}
