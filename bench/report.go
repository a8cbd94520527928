package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

var document = flag.String("write", "", "a Markdown file whose marked tables are to be replaced")

const header = "| work | measured | against | ratio | target |\n|---|---|---|---|---|"

// row is all that a benchmark may write to standard output.
func row(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// report compares a time with one that it should not exceed by much.
func report(work string, measured time.Duration, against string, baseline time.Duration, target string) {
	row("| %s | %s | %s: %s | %.2f× | %s |", work, brief(measured), against, brief(baseline), measured.Seconds()/baseline.Seconds(), target)
}

// race compares a time with a peer's, as a speed.
func race(work string, ours time.Duration, peer string, theirs time.Duration, target string) {
	row("| %s | %s | %s: %s | %.2f× as fast | %s |", work, brief(ours), peer, brief(theirs), theirs.Seconds()/ours.Seconds(), target)
}

// raceRates is [race] for the times that so many pieces of work took.
func raceRates(work string, count int, ours time.Duration, peer string, theirs time.Duration, target string) {
	rate := func(took time.Duration) float64 { return float64(count) / took.Seconds() }
	row("| %s | %.0f a second | %s: %.0f | %.2f× as fast | %s |", work, rate(ours), peer, rate(theirs), rate(ours)/rate(theirs), target)
}

func grouped(count int) string { return humanize.Comma(int64(count)) }

func brief(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	default:
		return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
	}
}

// marked is a table, after a comment that names the benchmarks behind it.
var marked = regexp.MustCompile(`<!-- bench: (.+) -->\n\n(?:\|.*\n)*`)

// rewrite replaces each marked table whose benchmarks have all printed rows. One that was skipped has none.
func rewrite(path string, results map[string]string) {
	text := marked.ReplaceAllStringFunc(string(must(os.ReadFile(path))), func(old string) string {
		names := marked.FindStringSubmatch(old)[1]
		table := []string{"<!-- bench: " + names + " -->\n\n", header + "\n"}
		for name := range strings.FieldsSeq(names) {
			if results[name] == "" {
				return old
			}
			table = append(table, results[name])
		}
		return strings.Join(table, "")
	})
	check(os.WriteFile(path, []byte(text), 0o644))
}
