package script

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const (
	maxIdle   = 8
	idleTime  = time.Minute
	queueTime = 30 * time.Second
)

var errOutOfTime = errors.New("the child used up its processor time")

// Pool keeps the child processes. A child only ever runs one body of code, so
// even a script that broke out of the engine would see no other script's data.
type Pool struct {
	// running has the places for each depth of nesting. If scripts shared theirs with
	// the scripts that they call, they could take them all and wait for ever.
	running [action.MaxDepth + 1]chan struct{}

	mu     sync.Mutex
	idle   []*child // Oldest first.
	closed bool
}

// NewPool starts no process until there is a script to run.
func NewPool() *Pool {
	p := &Pool{}
	for depth := range p.running {
		places := 8
		if depth <= 1 { // Called directly, or by a workflow or a batch.
			places = 32
		}
		p.running[depth] = make(chan struct{}, places)
	}
	return p
}

// admit waits for a place, which leave gives back.
func (p *Pool) admit(ctx context.Context, depth int) (leave func(), err error) {
	places := p.running[depth]
	select {
	case places <- struct{}{}:
		return func() { <-places }, nil
	case <-time.After(queueTime):
		return nil, fault.New(fault.Unavailable, "%d scripts are running already: try again shortly", cap(places))
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Close ends the idle children. A busy one ends with its job.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	for _, c := range idle {
		c.end()
	}
}

func (p *Pool) take(code [sha256.Size]byte) (*child, error) {
	if c := p.remove(func(c *child) bool { return c.code == code }); c != nil {
		c.expiry.Stop()
		return c, nil
	}
	c, err := startChild(code)
	if err != nil {
		return nil, fmt.Errorf("start a script's process: %w", err)
	}
	go func() {
		<-c.exited
		p.retire(c)
	}()
	return c, nil
}

// remove takes the newest idle child that matches, if there is one.
func (p *Pool) remove(matches func(*child) bool) *child {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.idle) {
		if matches(c) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c
		}
	}
	return nil
}

// retire ends a child if it is idle.
func (p *Pool) retire(c *child) {
	if p.remove(func(other *child) bool { return other == c }) != nil {
		c.end()
	}
}

func (p *Pool) release(c *child, reusable bool) {
	p.mu.Lock()
	if reusable && !p.closed {
		used := c
		c.expiry = time.AfterFunc(idleTime, func() { p.retire(used) })
		if p.idle, c = append(p.idle, c), nil; len(p.idle) > maxIdle {
			c, p.idle = p.idle[0], p.idle[1:]
		}
	}
	p.mu.Unlock()
	if c != nil {
		c.end()
	}
}

// child is the parent's handle on one process.
type child struct {
	code    [sha256.Size]byte
	process *exec.Cmd
	orders  io.Writer
	output  *io.PipeReader
	reports *bufio.Scanner
	stderr  head
	exited  chan struct{}
	expiry  *time.Timer
}

func startChild(code [sha256.Size]byte) (*child, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	output, writer := io.Pipe()
	c := &child{code: code, output: output, reports: bufio.NewScanner(output), exited: make(chan struct{})}
	c.reports.Buffer(nil, MaxMessage)
	c.process = &exec.Cmd{
		Path: program, Args: []string{childName}, Dir: "/", Env: []string{"TZ=UTC", "GOMAXPROCS=2"},
		Stdout: writer, Stderr: &c.stderr, SysProcAttr: ownGroup(),
	}
	if c.orders, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	if err := c.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = c.process.Wait() // The exit code says how it ended.
		close(c.exited)
		writer.Close()
	}()
	return c, nil
}

func (c *child) kill() { _ = c.process.Process.Kill() } // It may have ended already.

func (c *child) end() {
	c.kill()
	c.output.Close()
	<-c.exited
}

func (c *child) send(o order) error {
	line, err := json.Marshal(o)
	if err != nil {
		return err
	}
	if _, err := c.orders.Write(append(line, '\n')); err != nil {
		return c.postMortem()
	}
	return nil
}

func (c *child) receive() (r report, err error) {
	switch {
	case c.reports.Scan():
		if json.Unmarshal(c.reports.Bytes(), &r) != nil || (r.Note == nil && len(r.Asks) == 0 && r.Result == nil && r.Error == nil) {
			return r, fault.New(fault.InvalidInput, "the script gave something that cannot be read as JSON")
		}
		return r, nil
	case errors.Is(c.reports.Err(), bufio.ErrTooLong):
		return r, fault.New(fault.TooLarge, "the script's result, or the input of its calls, is larger than the limit of %d MB", MaxMessage>>20)
	}
	return r, c.postMortem()
}

// postMortem says why a child stopped answering.
func (c *child) postMortem() error {
	c.end()
	said := string(c.stderr)
	switch {
	case c.process.ProcessState.ExitCode() == exitOutOfTime:
		return errOutOfTime
	case strings.Contains(said, "stack overflow"):
		return thrown{Message: "stack overflow"}.fault()
	case strings.Contains(said, "out of memory") || strings.Contains(said, "cannot allocate memory"):
		return errOutOfMemory("")
	case said != "":
		slog.Warn("a script's process failed", "said", said)
	}
	return fault.New(fault.Unavailable, "the script's process ended unexpectedly (%s)", c.process.ProcessState)
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const kept = 1024
	*h = append(*h, p[:min(len(p), kept-len(*h))]...)
	return len(p), nil
}
