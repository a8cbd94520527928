package cron

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNext(t *testing.T) {
	t.Parallel()
	const newYork = "America/New_York"
	for name, c := range map[string]struct{ line, zone, from, want string }{
		"a skipped time comes as the clocks jump": {"30 2 * * *", newYork, "2027-03-13T00:00:00-05:00", "03-13 02:30 EST, 03-14 03:00 EDT, 03-15 02:30 EDT"},
		"even from the second before":             {"30 2 * * *", newYork, "2027-03-14T01:59:59-05:00", "03-14 03:00 EDT, 03-15 02:30 EDT"},
		"a repeated time comes once":              {"30 1 * * *", newYork, "2027-11-06T00:00:00-04:00", "11-06 01:30 EDT, 11-07 01:30 EDT, 11-08 01:30 EST"},
		"even from within the repeat":             {"30 1 * * *", newYork, "2027-11-07T01:10:00-05:00", "11-08 01:30 EST"},
		"the time just after a repeat":            {"0 2 * * *", newYork, "2027-11-07T00:00:00-04:00", "11-07 02:00 EST, 11-08 02:00 EST"},
		"hourly goes on through a repeat":         {"30 * * * *", newYork, "2027-11-07T01:00:00-04:00", "11-07 01:30 EDT, 11-07 01:30 EST, 11-07 02:30 EST"},
		"hourly goes on through a jump":           {"30 * * * *", newYork, "2027-03-14T01:00:00-05:00", "03-14 01:30 EST, 03-14 03:30 EDT"},
		"a skipped midnight":                      {"0 0 * * *", "America/Havana", "2027-03-13T12:00:00-05:00", "03-14 01:00 CDT, 03-15 00:00 CDT"},
		"weekdays":                                {"0 9 * * Mon-Fri", "Asia/Kolkata", "2027-01-01T10:00:00+05:30", "01-04 09:00 IST, 01-05 09:00 IST"},
		"Sunday as 7":                             {"0 9 * * 7", "UTC", "2027-01-01T00:00:00Z", "01-03 09:00 UTC, 01-10 09:00 UTC"},
		"the last day":                            {"0 18 L * *", "UTC", "2028-01-31T18:00:00Z", "02-29 18:00 UTC, 03-31 18:00 UTC"},
		"either kind of day":                      {"0 0 5 * 1", "UTC", "2027-01-01T00:00:00Z", "01-04 00:00 UTC, 01-05 00:00 UTC, 01-11 00:00 UTC"},
		"steps":                                   {"10/20 8 * * *", "UTC", "2027-01-01T08:10:00Z", "01-01 08:30 UTC, 01-01 08:50 UTC, 01-02 08:10 UTC"},
		"over the end of a leap year":             {"0 12 1 1 *", newYork, "2028-12-30T00:00:00Z", "01-01 12:00 EST"},
	} {
		s, err := Parse(c.line, c.zone)
		require.NoError(t, err, name)
		at, err := time.Parse(time.RFC3339, c.from)
		require.NoError(t, err, name)
		var got []string
		for range strings.SplitSeq(c.want, ",") {
			at = s.Next(at)
			got = append(got, at.In(s.zone).Format("01-02 15:04 MST"))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), name)
	}
}

func TestABadLineSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"* * * *": "five fields", "60 * * * *": "no minute", "* 5-2 * * *": "no hour", "*/0 * * * *": "no minute",
		"0 0 0 * *": "no day of the month", "0 0 * * 1,": "no day of the week", "0 0 30 2 *": "no such day",
	} {
		_, err := Parse(line, "UTC")
		require.ErrorContains(t, err, want, line)
	}
	_, err := Parse("* * * * *", "Mars/Olympus")
	assert.ErrorContains(t, err, "not a time zone")
}
