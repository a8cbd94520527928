package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"atrium/internal/kernel/task"
)

// progress prints news in plain lines, so that it reads the same in a log.
type progress struct {
	out      io.Writer
	said     map[string]bool
	last     task.Progress
	lastTime time.Time
}

func newProgress(out io.Writer) *progress { return &progress{out: out, said: map[string]bool{}} }

// once prints a line the first time that its key is seen.
func (p *progress) once(key, line string) {
	if !p.said[key] {
		p.said[key] = true
		fmt.Fprintln(p.out, printable(line))
	}
}

// task prints how far a task has come, at most once a second.
func (p *progress) task(now task.Progress) {
	if now == p.last || time.Since(p.lastTime) < time.Second {
		return
	}
	p.last, p.lastTime = now, time.Now()
	count := fmt.Sprint(now.Done)
	if now.Total > 0 {
		count += fmt.Sprintf("/%d", now.Total)
	}
	fmt.Fprintln(p.out, "   ", count, printable(oneLine(now.Message)))
}

// oneLine shortens text to fit a line of progress.
func oneLine(text string) string {
	const width = 120
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > width {
		return string(letters[:width-1]) + "…"
	}
	return string(letters)
}
