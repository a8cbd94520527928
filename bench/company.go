package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	companySize = flag.Int("people", 300, "the size of the larger company; all that it holds is in proportion")
	companyTime = flag.Duration("for", 10*time.Minute, "how long each company works")
)

func init() { register("company", companies) }

// companies compares a company with one of a tenth its size, each at work for a while.
func companies(dir string) {
	small, large := simulate(dir, max(1, *companySize/10)), simulate(dir, *companySize)
	against := fmt.Sprint(small.people, " people")
	for i, e := range errands {
		ours, theirs := large.times[e.name], small.times[e.name]
		if len(ours) == 0 || len(theirs) == 0 {
			row("| %s | done %d times | %s: %d times | | |", e.name, len(ours), against, len(theirs))
			continue
		}
		var measured, baseline, ratios []string
		for _, pair := range [][2]time.Duration{{large.alone[i], small.alone[i]}, {median(ours), median(theirs)}, {slowest(ours), slowest(theirs)}} {
			measured, baseline = append(measured, brief(pair[0])), append(baseline, brief(pair[1]))
			ratios = append(ratios, fmt.Sprintf("%.1f×", pair[0].Seconds()/pair[1].Seconds()))
		}
		row("| %s | %s | %s: %s | %s | |", e.name, strings.Join(measured, "; "), against, strings.Join(baseline, "; "), strings.Join(ratios, "; "))
	}
	row("| Failures | %s | %s: %s | | none |", large.failures(), against, small.failures())
	const mb = 1e6
	for _, figure := range []struct {
		what, format string
		of           func(s simulation) float64
	}{
		{"Errands a second", "%.1f", simulation.rate},
		{"Events delivered a second", "%.0f", func(s simulation) float64 { return float64(s.heard) / s.took.Seconds() }},
		{"The server's processor time for each errand", "%.2f ms", func(s simulation) float64 { return 1e3 * s.busy.Seconds() / float64(s.count()) }},
		{"The same, as a share of one core", "%.1f%%", func(s simulation) float64 { return 100 * s.busy.Seconds() / s.took.Seconds() }},
		{"The writer's time for each errand", "%.2f ms", func(s simulation) float64 { return 1e3 * s.writing.Seconds() / float64(s.count()) }},
		{"The same, as a share of all its time", "%.1f%%", func(s simulation) float64 { return 100 * s.writing.Seconds() / s.took.Seconds() }},
		{"From starting the server to its first recall", "%.1f s", func(s simulation) float64 { return s.starting.Seconds() }},
		{"Resident memory before work", "%.0f MB", func(s simulation) float64 { return float64(s.rested) / mb }},
		{"At the end", "%.0f MB", func(s simulation) float64 { return float64(s.resident) / mb }},
		{"At its peak", "%.0f MB", func(s simulation) float64 { return float64(s.peak) / mb }},
		{"The data folder", "%.0f MB", func(s simulation) float64 { return float64(s.disk) / mb }},
	} {
		ours, theirs := figure.of(large), figure.of(small)
		row("| %s | "+figure.format+" | %s: "+figure.format+" | %.1f× | |", figure.what, ours, against, theirs, ours/theirs)
	}
	row("| Resident memory before work, for each further message or page | %.0f bytes | | | |", float64(large.rested-small.rested)/float64(large.items-small.items))
}

type simulation struct {
	shift
	// alone has each errand's time with nobody else at work.
	alone []time.Duration
	// items are the messages and pages.
	people, items                int
	starting, busy, writing      time.Duration
	rested, resident, peak, disk int
}

func simulate(dir string, people int) (s simulation) {
	began, metrics := time.Now(), freeAddress()
	c := found(dir, people, "ATRIUM_METRICS_LISTEN="+metrics)
	defer os.RemoveAll(c.data)
	defer func() { succeeds(c.stop) }()
	// Memory is that of a server which opens this data, and not that of the one which took it all in.
	c.server.stop()
	s.people, s.items = people, holdingsOf(people).pages+copyMessages(c.data)
	log.Printf("%d people have %d messages and pages after %s", people, s.items, brief(time.Since(began)))
	s.starting = timed(func() {
		c.serve()
		c.call("memory.search", object{"query": "nothing"})
	})
	c.settle()
	s.rested = c.memory(resident)

	for _, person := range c.people {
		person.url = c.url
	}
	c.findPage()
	copiesFound := succeeds(c.findCopies)

	busy, writing := c.busy(), writerBusy(metrics)
	s.shift = c.work(*companyTime, 2*time.Second, c.url)
	s.busy, s.writing, s.resident, s.peak = c.busy()-busy, writerBusy(metrics)-writing, c.memory(resident), c.memory(peak)
	if s.disk = sizeOf(c.data); !copiesFound {
		s.failed["Find a copied message"]++
	}
	s.alone = c.alone()
	return s
}

// writerBusy is how long a server's writer has been taken, by its metrics.
func writerBusy(address string) time.Duration {
	text := fetch(http.MethodGet, "http://"+address+"/metrics", "", nil)
	seconds := regexp.MustCompile(`(?m)^atrium_database_writing_seconds_total (\S+)`).FindSubmatch(text)[1]
	return time.Duration(must(strconv.ParseFloat(string(seconds), 64)) * float64(time.Second))
}

func sizeOf(folder string) (bytes int) {
	check(filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && !info.IsDir() { // A running server's files come and go.
			bytes += int(info.Size())
		}
		return nil
	}))
	return bytes
}
