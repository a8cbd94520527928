package pid1

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

const (
	control      = 3
	firstCgroup  = 4
	sysPidfdOpen = 434
)

// The arguments are how many cgroups' files follow the control socket, a niceness,
// and then pairs of a resource and its limit.
func init() {
	if len(os.Args) < 3 || os.Args[0] != Path {
		return
	}
	code, err := run(os.Args[1:])
	if err != nil {
		_, _ = os.Stderr.WriteString("start the sandbox: " + err.Error() + "\n")
	}
	syscall.Exit(code)
}

func run(args []string) (code int, err error) {
	numbers := make([]int64, len(args))
	for i, arg := range args {
		if numbers[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
			return 1, err
		}
	}
	script := os.Getenv(ScriptVariable)
	if err := errors.Join(os.Unsetenv(ScriptVariable), withholdDescriptors(), confine(int(numbers[0]), int(numbers[1]), numbers[2:])); err != nil {
		return 1, err
	}
	if err := handOver(); err != nil {
		return 1, err
	}
	shell, err := syscall.ForkExec("/bin/bash", []string{"bash", "-c", script}, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 127, os.NewSyscallError("run /bin/bash", err)
	}
	code, err = reapUntil(shell)
	if anyoneIsWriting() {
		_, err = syscall.Write(control, []byte{Writing})
	}
	return code, err
}

// withholdDescriptors keeps all but the three streams from the script. Bubblewrap passes
// on whatever it inherits, and a descriptor of the host's is a way out.
func withholdDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

// confine acts on this thread, which init never leaves and which the shell is forked from.
func confine(cgroups, niceness int, limits []int64) error {
	for fd := firstCgroup; fd < firstCgroup+cgroups; fd++ {
		if _, err := syscall.Write(fd, []byte("0")); err != nil {
			return os.NewSyscallError("join a cgroup", err)
		}
		_ = syscall.Close(fd)
	}
	for ; len(limits) >= 2; limits = limits[2:] {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(int(limits[0]), &limit); err != nil {
			return os.NewSyscallError("getrlimit", err)
		}
		most := min(limit.Max, uint64(limits[1]))
		hard := most
		if limits[0] == syscall.RLIMIT_CPU {
			hard = min(limit.Max, most+1) // SIGXCPU comes first, and says why, as SIGKILL does not.
		}
		if err := syscall.Setrlimit(int(limits[0]), &syscall.Rlimit{Cur: most, Max: hard}); err != nil {
			return os.NewSyscallError("setrlimit", err)
		}
	}
	// Both fail only if the runner is treated worse already. When the host runs short, sandboxes go first.
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// The script runs as the same user, and must not reach the control socket through /proc.
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return os.NewSyscallError("prctl", errno)
	}
	return nil
}

// handOver gives the runner a port that exists only in this sandbox's network.
func handOver() error {
	port, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer syscall.Close(port)
	if err := errors.Join(syscall.Bind(port, &syscall.SockaddrInet4{Port: Port, Addr: [4]byte{127, 0, 0, 1}}), syscall.Listen(port, 128)); err != nil {
		return os.NewSyscallError("listen", err)
	}
	self, _, errno := syscall.RawSyscall(sysPidfdOpen, uintptr(os.Getpid()), 0, 0)
	if errno != 0 {
		return os.NewSyscallError("pidfd_open, which needs Linux 5.3", errno)
	}
	defer syscall.Close(int(self))
	return os.NewSyscallError("sendmsg", syscall.Sendmsg(control, []byte{Ready}, syscall.UnixRights(port, int(self)), nil, 0))
}

// reapUntil gives the shell's exit code, as a shell would.
func reapUntil(shell int) (int, error) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 1, os.NewSyscallError("wait", err)
		case pid == shell && status.Signaled():
			return 128 + int(status.Signal()), nil
		case pid == shell:
			return status.ExitStatus(), nil
		}
	}
}

// anyoneIsWriting looks at the processes that are about to be killed. To the mount,
// a writer that is killed looks the same as one that has finished.
func anyoneIsWriting() bool {
	const workspace = "/workspace/"
	if syscall.Kill(-1, syscall.SIGSTOP) != nil {
		return false
	}
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		dir := "/proc/" + process.Name() + "/fd/"
		files, _ := os.ReadDir(dir) // Not every entry is a process.
		for _, file := range files {
			target, _ := os.Readlink(dir + file.Name())
			link, err := file.Info()
			if err == nil && link.Mode()&0o200 != 0 && len(target) > len(workspace) && target[:len(workspace)] == workspace {
				return true
			}
		}
	}
	return false
}
