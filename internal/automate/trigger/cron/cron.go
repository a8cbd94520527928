// Package cron finds the times that a five-field cron line names in a time zone.
//
// A line with set hours follows the wall clock: a time that the clocks skip comes
// as they jump, and one that they repeat comes only the first time. A line for
// every hour follows real time, so that it neither pauses nor bunches up.
package cron

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // So that zones work on a host that has none.

	"atrium/internal/kernel/fault"
)

// set holds the numbers from 0 to 63.
type set uint64

func (s set) has(n int) bool { return s&(1<<n) != 0 }

type field struct {
	name      string
	low, high int
	words     []string
}

var fields = [5]field{
	{name: "minute", high: 59},
	{name: "hour", high: 23},
	{name: "day of the month", low: 1, high: 31},
	{name: "month", low: 1, high: 12, words: strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")},
	{name: "day of the week", high: 7, words: strings.Fields("sun mon tue wed thu fri sat")},
}

const (
	everyHour set = 1<<24 - 1
	// lastDay stands for L among the days of the month, which have no 0.
	lastDay = 0
	// horizon reaches the next 29 February from anywhere.
	horizon = 9
)

// Schedule is a parsed line.
type Schedule struct {
	minutes, hours, days, months, weekdays set
	// eitherDay is cron's rule for a line that sets both kinds of day.
	eitherDay bool
	zone      *time.Location
}

// Parse reads a line, in which the day of the month may be L for the last.
func Parse(line, zone string) (s Schedule, err error) {
	if s.zone, err = time.LoadLocation(zone); err != nil || zone == "" || zone == "Local" {
		return s, invalid("timeZone: %.100q is not a time zone such as Asia/Shanghai", zone)
	}
	parts := strings.Fields(strings.ToLower(line))
	if len(parts) != len(fields) {
		return s, invalid("cron: it takes five fields (minute, hour, day, month, weekday), such as 30 9 * * 1-5")
	}
	for i, into := range []*set{&s.minutes, &s.hours, &s.days, &s.months, &s.weekdays} {
		for item := range strings.SplitSeq(parts[i], ",") {
			some, ok := fields[i].parse(item)
			if into == &s.days && item == "l" {
				some, ok = 1<<lastDay, true
			}
			if f := fields[i]; !ok {
				return s, invalid("cron: %.20q is no %s: use %d to %d, a range, a list, * or a step such as */5", item, f.name, f.low, f.high)
			}
			*into |= some
		}
	}
	s.weekdays |= s.weekdays >> 7 // Sunday is both 0 and 7.
	s.eitherDay = parts[2][0] != '*' && parts[4][0] != '*'
	if s.nextOnWall(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), 40).IsZero() {
		return s, invalid("cron: there is no such day")
	}
	return s, nil
}

func invalid(format string, args ...any) error { return fault.New(fault.InvalidInput, format, args...) }

func (f field) parse(item string) (some set, ok bool) {
	span, stride, stepped := strings.Cut(item, "/")
	step := 1
	if stepped {
		step, _ = strconv.Atoi(stride)
	}
	first, last := f.low, f.high
	if from, to, ranged := strings.Cut(span, "-"); ranged {
		first, last = f.number(from), f.number(to)
	} else if span != "*" {
		if first = f.number(span); !stepped {
			last = first
		}
	}
	if step < 1 || step > f.high || first < f.low || last > f.high || first > last {
		return 0, false
	}
	for n := first; n <= last; n += step {
		some |= 1 << n
	}
	return some, true
}

// number is -1 for what is none.
func (f field) number(text string) int {
	if i := slices.Index(f.words, text); i >= 0 {
		return f.low + i
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return -1
}

// Next is the first time after a given one, or zero if none comes for years.
func (s Schedule) Next(after time.Time) time.Time {
	// Each round looks within one stretch of time in which the zone keeps its offset.
	for within := after; ; {
		offset := s.offset(within)
		start, end := within.In(s.zone).ZoneBounds()
		wall := after.UTC().Add(offset)
		if s.hours != everyHour && !start.IsZero() {
			// The wall clock has already shown everything up to here.
			if shown := start.UTC().Add(s.offset(start.Add(-1)) - 1); s.offset(start.Add(-1)) > offset && shown.After(wall) {
				wall = shown
			}
		}
		if wall = s.nextOnWall(wall, horizon); wall.IsZero() {
			return wall
		}
		if at := wall.Add(-offset); end.IsZero() || at.Before(end) {
			return at
		}
		if skipped := wall.Before(end.UTC().Add(s.offset(end))); skipped && s.hours != everyHour {
			return end.UTC()
		}
		if !end.After(within) {
			end = within.Add(time.Hour) // Past its table of changes, a zone can report the last day of a leap year so.
		}
		within, after = end, end.Add(-1)
	}
}

func (s Schedule) offset(at time.Time) time.Duration {
	_, seconds := at.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// nextOnWall works on readings of a wall clock, written as UTC.
func (s Schedule) nextOnWall(after time.Time, years int) time.Time {
	for t, limit := after.Truncate(time.Minute).Add(time.Minute), after.AddDate(years, 0, 0); t.Before(limit); {
		switch {
		case !s.hasDay(t):
			t = t.Truncate(24*time.Hour).AddDate(0, 0, 1)
		case !s.hours.has(t.Hour()):
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes.has(t.Minute()):
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}

func (s Schedule) hasDay(t time.Time) bool {
	day := s.days.has(t.Day()) || (s.days.has(lastDay) && t.AddDate(0, 0, 1).Day() == 1)
	weekday := s.weekdays.has(int(t.Weekday()))
	return s.months.has(int(t.Month())) && ((day && weekday) || (s.eitherDay && (day || weekday)))
}
