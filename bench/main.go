// Command bench measures a built atrium over HTTP, and prints a Markdown table.
// Each figure is a ratio of two measurements from the same run, because
// absolute times say more about the machine than about the code.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"time"
)

var (
	binary = flag.String("atrium", "bin/atrium", "the binary to measure")
	only   = flag.String("run", "", "run only the benchmarks whose names match this")
)

func main() {
	flag.Parse()
	fmt.Println("| work | measured | against | ratio | target |\n|---|---|---|---|---|")
	for _, b := range []struct {
		name string
		run  func(dir string)
	}{{"upsert", upserts}, {"import", imports}, {"layout", layouts}} {
		if regexp.MustCompile(*only).MatchString(b.name) {
			dir := must(os.MkdirTemp("", "atrium-bench"))
			b.run(dir)
			check(os.RemoveAll(dir))
		}
	}
}

// check ends the run: a benchmark that meets an error has measured nothing.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// medians runs each contender in turn, round after round, so that noise falls on all alike.
func medians(rounds int, contenders ...func() time.Duration) []time.Duration {
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			times[i] = append(times[i], contender())
		}
	}
	middle := make([]time.Duration, len(contenders))
	for i, all := range times {
		slices.Sort(all)
		middle[i] = all[rounds/2]
	}
	return middle
}

func report(work string, measured time.Duration, against string, baseline time.Duration, target string) {
	fmt.Printf("| %s | %s | %s: %s | %.2f× | %s |\n", work, brief(measured), against, brief(baseline), measured.Seconds()/baseline.Seconds(), target)
}

func brief(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	default:
		return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
	}
}
