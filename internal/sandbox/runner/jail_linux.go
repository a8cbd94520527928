package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"atrium/internal/sandbox/runner/pid1"
	"atrium/internal/sandbox/vfs"
	"atrium/internal/sandbox/vfs/proto"
	"atrium/internal/sandbox/wire"
)

var baseEnvironment = []string{
	"PATH=/opt/tools/bin:/opt/atrium/bin:/usr/local/bin:/usr/bin:/bin", "HOME=/scratch", "USER=sandbox", "SHELL=/bin/bash", "LANG=C.UTF-8", "TZ=UTC",
	// The token is no secret: whatever reaches that port has the command's authority.
	"ATRIUM_URL=http://" + wire.InsideAddress, "ATRIUM_TOKEN=sandbox",
}

// ending is how a command's processes ended.
type ending struct {
	code  int
	took  time.Duration
	limit limit
	// writing says that one was cut off with a workspace file open.
	writing bool
}

// clean reports whether every file that the command wrote can be taken as whole.
func (e ending) clean() bool { return e.limit == "" && !vfs.WasKilled(e.code) && !e.writing }

// run runs a command, and returns once none of its processes is left. serve is given the
// sandbox's port, and a context that ends as soon as the command is being killed.
func (s *sandbox) run(ctx context.Context, command wire.Command, output *spool, serve func(context.Context, net.Listener)) (end ending, err error) {
	// Bubblewrap dies with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A process that waits for the mount cannot die until the mount gives up.
	s.ticket.Store(&ticket{command.ID, ctx})

	group, err := s.cgroups.make(s.name()+"-"+command.ID, s.Limits)
	defer group.remove()
	if err != nil {
		return end, err
	}
	began := time.Now()
	j, err := s.start(command, group, output, func() { stop(outputLimit) })
	if err != nil {
		return end, err
	}
	defer j.control.Close()
	port, first, err := j.greet()
	if err != nil {
		_ = j.cmd.Process.Kill() // It has most likely ended.
		j.wait()
		return end, fmt.Errorf("the sandbox did not start: %s", cmp.Or(output.text(), err.Error()))
	}
	var helpers sync.WaitGroup
	helpers.Go(func() {
		defer first.Close()
		stop(s.guard(ctx, command.Timeout, group, j.ended))
		_ = unix.PidfdSendSignal(int(first.Fd()), unix.SIGKILL, nil, 0) // It may have ended by itself.
		_ = port.Close()
	})
	if serve != nil {
		helpers.Go(func() { serve(ctx, port) })
	}
	last, _ := io.ReadAll(io.LimitReader(j.control, 16)) // This ends with the first process.
	close(j.ended)
	j.wait()
	helpers.Wait()

	end = ending{code: j.cmd.ProcessState.ExitCode(), took: time.Since(began), writing: slices.Contains(last, pid1.Writing)}
	if end.code < 0 {
		end.code = 128 + int(syscall.SIGKILL)
	}
	if !errors.As(context.Cause(ctx), &end.limit) {
		end.limit = group.struck()
	}
	used := s.diskUse()
	switch {
	case end.limit != "":
	case output.overflowed():
		end.limit = outputLimit
	case s.overfull(used) || end.code == 128+int(syscall.SIGXFSZ):
		end.limit = diskLimit
	case s.cgroups.version == 0 && end.code == 128+int(syscall.SIGXCPU):
		end.limit = cpuLimit
	}
	s.used = used
	return end, nil
}

// jail is one run of bubblewrap.
type jail struct {
	cmd     *exec.Cmd
	control *net.UnixConn
	copying sync.WaitGroup
	ended   chan struct{}
}

func (s *sandbox) start(command wire.Command, group *cgroup, output *spool, overflow func()) (*jail, error) {
	args := slices.Concat(s.base, []string{"--bind", s.path("files", "scratch"), "/scratch", "--bind", s.path("files", "tmp"), "/tmp"})
	for _, name := range proto.Tops {
		args = append(args, "--bind", s.path(mountName, name), "/"+name)
	}
	args = append(args, "--chdir", "/scratch", "--", pid1.Path, strconv.Itoa(len(group.doors)))
	for _, n := range s.rlimits(command.Timeout) {
		args = append(args, strconv.FormatInt(n, 10))
	}
	j := &jail{cmd: exec.Command(s.bwrap, args...), ended: make(chan struct{})}
	j.cmd.Dir, j.cmd.Env = "/", slices.Concat(baseEnvironment, command.Env, []string{pid1.ScriptVariable + "=" + command.Script})
	if os.Geteuid() == 0 {
		// Bubblewrap maps the user inside to whoever starts it.
		j.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(s.uid), Gid: uint32(s.gid)}}
	}
	for stream, into := range map[string]*io.Writer{wire.Stdout: &j.cmd.Stdout, wire.Stderr: &j.cmd.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer w.Close()
		*into = w
		j.copying.Go(func() {
			defer r.Close()
			output.drain(stream, r, overflow)
		})
		// Otherwise /dev/stdout could not be opened.
		if err := w.Chown(s.uid, s.gid); err != nil {
			return nil, err
		}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	j.control, _ = conn.(*net.UnixConn)
	j.cmd.ExtraFiles = append([]*os.File{theirs}, group.doors...)
	if err := j.cmd.Start(); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return j, nil
}

// greet receives what the first process hands over before it runs the script.
func (j *jail) greet() (port net.Listener, first *os.File, err error) {
	const patience = 30 * time.Second
	rights := make([]byte, unix.CmsgSpace(2*4))
	_ = j.control.SetReadDeadline(time.Now().Add(patience))
	_, n, _, _, err := j.control.ReadMsgUnix(make([]byte, 1), rights)
	_ = j.control.SetReadDeadline(time.Time{})
	if err != nil {
		return nil, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return nil, nil, errors.New("its first process ended")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 2 {
		return nil, nil, errors.New("its first process sent no port")
	}
	socket, first := os.NewFile(uintptr(fds[0]), "port"), os.NewFile(uintptr(fds[1]), "pidfd")
	defer socket.Close()
	if port, err = net.FileListener(socket); err != nil {
		return nil, nil, errors.Join(err, first.Close())
	}
	return port, first, nil
}

// wait returns after the first process has been reaped, which the kernel allows
// only when all the others have gone.
func (j *jail) wait() {
	_ = j.cmd.Wait() // The exit code says it.
	j.copying.Wait()
}
