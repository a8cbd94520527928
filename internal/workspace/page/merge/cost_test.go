package merge

import (
	"strconv"
	"strings"
	"testing"
)

// BenchmarkKeepBoth merges edits at both ends of pages as large as may be stored.
func BenchmarkKeepBoth(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": strings.Repeat("Some words. ", 20) + "#\n\n", "list": "- item #\n", "table": "| # | cell |\n",
		"same paragraph": "x\n\n", "same item": "- x\n", "nesting": "- > ", "deep lines": "- - - - - - - - - - x\n\n",
	} {
		var page strings.Builder
		page.WriteString("| a | b |\n|-|-|\n| First |\n")
		for i := 0; page.Len() < 1_000_000; i++ {
			page.WriteString(strings.ReplaceAll(unit, "#", strconv.Itoa(i)))
		}
		was := page.String() + "| Last |"
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				KeepBoth(was, strings.Replace(was, "First", "Mine", 1), strings.Replace(was, "Last", "Yours", 1))
			}
		})
	}
}
