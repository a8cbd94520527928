package script

import (
	"errors"
	"syscall"
	"time"
)

// ownGroup keeps a terminal's Ctrl-C from a child, whose parent decides when it ends.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// confine takes from this process all that running a script does not need. The
// engine offers a script nothing to do harm with, so this is the second wall.
func confine() error {
	const belowTheServer = 5
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, belowTheServer) // Refused if it is lower already.
	if err := boundMemory(); err != nil {
		return err
	}
	none := &syscall.Rlimit{}
	return errors.Join(syscall.Setrlimit(syscall.RLIMIT_CORE, none), syscall.Setrlimit(syscall.RLIMIT_NOFILE, none), filterSystemCalls())
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
