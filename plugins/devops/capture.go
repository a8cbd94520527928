package devops

import (
	"fmt"
	"regexp"
	"strings"

	"atrium/internal/extend/connection"
)

const (
	// Of a long output, this much of the start and of the end is shown.
	shownEnd = 32 << 10
	// margin is longer than any secret. It is kept beside each cut and dropped
	// after scrubbing, since half a secret would not be recognised.
	margin  = 16 << 10
	keptEnd = shownEnd + margin
)

// capture keeps the start and the end of a stream of any length.
type capture struct {
	head, tail []byte
	size       int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.size += int64(len(p))
	room := min(len(p), keptEnd-len(c.head))
	c.head, c.tail = append(c.head, p[:room]...), append(c.tail, p[room:]...)
	if extra := len(c.tail) - keptEnd; extra > 0 {
		c.tail = c.tail[extra:]
	}
	return len(p), nil
}

func (c *capture) truncated() bool { return c.size > 2*keptEnd }

func (c *capture) text(scrubber *connection.Scrubber) string {
	if !c.truncated() {
		return readable(clean(string(c.head)+string(c.tail), scrubber))
	}
	head, tail := clean(string(c.head), scrubber), clean(string(c.tail), scrubber)
	head, tail = head[:max(0, len(head)-margin)], tail[min(margin, len(tail)):]
	return readable(fmt.Sprintf("%s\n[the middle of %d bytes is left out]\n%s", head, c.size, tail))
}

var (
	// terminalCode is a colour, a cursor movement or a control character.
	terminalCode = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`)
	// urlPassword is how a repository's address often holds a token.
	urlPassword = regexp.MustCompile(`(https?://)[^/\s@]+@`)
)

func clean(text string, scrubber *connection.Scrubber) string {
	text = scrubber.String(terminalCode.ReplaceAllString(text, ""))
	return urlPassword.ReplaceAllString(text, "${1}"+connection.Hidden+"@")
}

func readable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// lastLines is the end of a log, where the reason for a failure is.
func lastLines(log string) string {
	const most = 4000
	if len(log) > most {
		log = log[len(log)-most:]
		if _, whole, found := strings.Cut(log, "\n"); found && whole != "" {
			log = whole
		}
	}
	return readable(strings.TrimSpace(log))
}
