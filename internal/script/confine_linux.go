package script

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
)

// ownProgram stays this very build, even after an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// boundMemory leaves room for the engine's heap, its stack, and copies of a message.
func boundMemory() error {
	const room = 4 * MaxMemory
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var other, dataPages uint64
	if _, err := fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &dataPages); err != nil {
		return err
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	most := min(limit.Max, dataPages*uint64(os.Getpagesize())+room)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
}

// runtimeCalls are what Go needs for memory, threads, signals, timers and the pipes that it has.
var runtimeCalls = []string{
	"read", "write", "exit", "exit_group", "restart_syscall",
	"brk", "mmap", "mmap2", "munmap", "mremap", "mprotect", "madvise",
	"futex", "futex_time64", "sched_yield", "sched_getaffinity", "set_robust_list", "rseq", "getpid", "gettid", "getrandom", "getrusage",
	"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigreturn", "sigaltstack",
	"nanosleep", "clock_nanosleep", "clock_gettime", "clock_gettime64", "gettimeofday", "epoll_wait", "epoll_pwait", "epoll_pwait2",
}

func filterSystemCalls() error {
	machine, unknown := arch.GetInfo("")
	if unknown != nil || !seccomp.Supported() {
		return nil //nolint:nilerr // Without the filter, it is confined as on other systems.
	}
	known := slices.DeleteFunc(slices.Clone(runtimeCalls), func(name string) bool {
		_, exists := machine.SyscallNames[name]
		return !exists
	})
	first := func(name string, is seccomp.Operation, value int) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{{Operation: is, Value: uint64(value)}}}
	}
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			// A filter cannot see clone3's flags. Told that there is no such call, libc uses clone.
			{Action: seccomp.ActionErrno | seccomp.Action(syscall.ENOSYS), Names: []string{"clone3"}},
			{Action: seccomp.ActionAllow, Names: known, NamesWithCondtions: []seccomp.NameWithConditions{
				first("clone", seccomp.BitsSet, syscall.CLONE_THREAD), first("tgkill", seccomp.Equal, os.Getpid()),
			}},
		},
	}})
}
