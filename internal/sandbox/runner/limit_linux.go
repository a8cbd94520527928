package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"atrium/internal/sandbox/wire"
)

// limit is one that a command ran into.
type limit string

const (
	timeLimit    limit = "time"
	cpuLimit     limit = "processor time"
	memoryLimit  limit = "memory"
	processLimit limit = "processes"
	diskLimit    limit = "disk"
	outputLimit  limit = "output"
)

// diskReserve is the free space below which a command may not take the runner's disk.
const diskReserve = 512 << 20

func (l limit) Error() string { return "the limit on " + string(l) }

// kind is its name in a command's result.
func (l limit) kind() string {
	if l == cpuLimit {
		return string(timeLimit)
	}
	return string(l)
}

// explain tells the command's author what happened, and what to do about it.
func (l limit) explain(limits Limits, timeout time.Duration) string {
	return map[limit]string{
		timeLimit:    fmt.Sprintf("The command was stopped at its limit of %s. Give it a larger timeoutSeconds.", timeout),
		cpuLimit:     fmt.Sprintf("A process was killed at its limit of %d seconds of processor time. Give the command a larger timeoutSeconds.", limits.cpuSeconds(timeout)),
		memoryLimit:  fmt.Sprintf("A process was killed at the limit of %s of memory.", humanize.IBytes(uint64(limits.Memory))),
		processLimit: fmt.Sprintf("The command reached the limit of %d processes and threads.", limits.Processes),
		diskLimit:    fmt.Sprintf("/scratch and /tmp reached their limit of %s, or the runner's disk has less than %s free. Remove some files.", humanize.IBytes(uint64(limits.Disk)), humanize.IBytes(diskReserve)),
		outputLimit:  fmt.Sprintf("The command printed more than the limit of %s. Send its output to a file.", humanize.IBytes(wire.MaxOutput)),
	}[l]
}

// cpuSeconds is the processor time of one process, where no cgroup throttles it.
func (l Limits) cpuSeconds(timeout time.Duration) int64 {
	return int64(timeout.Seconds()+1) * int64(l.CPUs)
}

// rlimits are the first process's niceness and then its resource limits, in pairs.
func (s *sandbox) rlimits(timeout time.Duration) []int64 {
	always := []int64{unix.RLIMIT_CORE, 0, unix.RLIMIT_FSIZE, s.Limits.Disk}
	if s.cgroups.version != 0 {
		return append([]int64{0}, always...)
	}
	// RLIMIT_AS would be stricter, but Go and Node reserve far more than they use.
	return append([]int64{
		10, unix.RLIMIT_DATA, s.Limits.Memory, unix.RLIMIT_NPROC, int64(s.Limits.Processes),
		unix.RLIMIT_CPU, s.Limits.cpuSeconds(timeout),
	}, always...)
}

// overfull lets a sandbox that is past its limit run the command that clears it up.
func (s *sandbox) overfull(used int64) bool { return used > max(s.Limits.Disk, s.used) }

// guard returns when the command has ended or must be killed, with the limit if that is why.
func (s *sandbox) guard(ctx context.Context, timeout time.Duration, group *cgroup, ended <-chan struct{}) error {
	const interval = 200 * time.Millisecond
	deadline, look := time.After(timeout), time.After(interval)
	free := s.freeSpace()
	for {
		select {
		case <-ended:
			return nil
		case <-ctx.Done():
			return nil
		case <-deadline:
			return timeLimit
		case <-look:
		}
		began := time.Now()
		if group.struck() == processLimit {
			return processLimit
		}
		if s.overfull(s.diskUse()) || s.drainsDisk(free) {
			return diskLimit
		}
		look = time.After(max(interval, 10*time.Since(began)))
	}
}

// drainsDisk catches what counting misses, such as files that are open but have no name.
func (s *sandbox) drainsDisk(freeBefore uint64) bool {
	const slack = 64 << 20
	free := s.freeSpace()
	return free < diskReserve && free+slack < freeBefore
}

func (s *sandbox) freeSpace() uint64 {
	var stat unix.Statfs_t
	_ = unix.Statfs(s.path("files"), &stat) // A failure reads as no space, before and after.
	return stat.Bavail * uint64(stat.Bsize)
}
