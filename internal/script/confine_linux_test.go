package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This plays a script that has broken out of the engine.
func TestAConfinedProcessCanReachNothing(t *testing.T) {
	if file := os.Getenv("CONFINED_TEST_FILE"); file != "" {
		time.Sleep(time.Nanosecond)
		require.NoError(t, confine())
		_, opening := syscall.Open(file, syscall.O_RDONLY, 0)
		_, socket := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		_, allocating := syscall.Mmap(-1, 0, 8*MaxMemory, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		fmt.Println(opening, socket, syscall.Unlink(file), syscall.Kill(os.Getppid(), 0), syscall.Exec(file, nil, nil), allocating)
		syscall.Exit(0)
	}
	t.Parallel()
	file := filepath.Join(t.TempDir(), "kept")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run="+t.Name())
	cmd.Env = []string{"CONFINED_TEST_FILE=" + file}
	said, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", said)
	const refused = syscall.EPERM
	assert.Equal(t, fmt.Sprintln(refused, refused, refused, refused, refused, syscall.ENOMEM), string(said))
}

func TestAChildIsConfinedAndInheritsNoEnvironment(t *testing.T) {
	p := newPool(t)
	result(t, p, body(""))
	read := func(name string) string {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.idle[0].process.Process.Pid, name))
		require.NoError(t, err)
		return string(content)
	}
	assert.Equal(t, "TZ=UTC\x00GOMAXPROCS=2\x00", read("environ"))
	assert.Contains(t, read("status"), "Seccomp:\t2")

	child := p.idle[0]
	p.Close()
	assert.NotNil(t, child.process.ProcessState, "it has been waited for")
}
