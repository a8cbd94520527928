package rig

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const diskVariable = "RIG_DISK"

// WithDisk runs the test again in a mount namespace of its own, and there gives it the
// folder of a filesystem of so many bytes.
func WithDisk(t *testing.T, size int64, test func(dir string)) {
	if dir := os.Getenv(diskVariable); dir != "" {
		require.NoError(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", size)))
		test(dir)
		return
	}
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(os.Environ(), diskVariable+"="+OrdinaryDir(t), "ATRIUM_TEST_POSTGRES=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if user, group := os.Geteuid(), os.Getegid(); user != 0 {
		// It keeps its own id, since PostgreSQL refuses to run as root.
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
			UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}},
		}
	}
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	require.Contains(t, string(printed), "--- PASS: "+t.Name()+" ")
}
