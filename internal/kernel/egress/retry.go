package egress

import (
	"net/http"
	"strconv"
	"time"
)

// HostTime is when an answer was sent by its host's own clock, against which its times are read.
func HostTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// RetryAfter is how long a host has asked to be left alone, if it has.
func RetryAfter(header http.Header) (wait time.Duration, asked bool) {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(after); err == nil {
		return max(date.Sub(HostTime(header)), 0), true
	}
	return 0, false
}
