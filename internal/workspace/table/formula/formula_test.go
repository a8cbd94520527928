package formula

import (
	"errors"
	"slices"
	"testing"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	names = []string{"Unit price", "None", "名称", "Due"}
	kinds = []Kind{Number, Number, Text, Date}
	cells = []any{apd.New(1250, -2), nil, "Box", "2026-03-01"}
)

func columns(name string) (int, Kind, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, kinds[i], nil
	}
	return 0, "", errors.New("no such column")
}

func TestEval(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"0.10 + 0.20":                     "0.30",
		"= 1 + 2 * -{Unit price}":         "-24.00",
		"round({Unit price} / 4, 2)":      "3.13",
		"1 / 3":                           "0.3333333333333333333333333333",
		"100 / 1":                         "100",
		"1 / 0":                           "",
		"{None} + 1":                      "",
		"COALESCE({None}, 0) + 1":         "1",
		"MAX({None}, 2, 10)":              "10",
		"{None} < 1":                      "false",
		"{None} <> 1":                     "true",
		`if({名称} = "Box", "a={b}", "no")`: "a={b}",
		`AND({Due} < "2027-01-01", NOT(ISBLANK({Due})))`: "true",
		`CONCAT(UPPER({名称}), {None}, LEN("合同"))`:         "BOX2",
		"DAYS({Due}, {Due})":                             "0",
	} {
		f, err := Parse(source, columns)
		require.NoError(t, err, source)
		assert.Equal(t, want, text(f.Eval(func(i int) any { return cells[i] })), source)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"{Unit price} *": "is not a formula",
		"price * 2":      "in braces",
		"{Prize}":        "no such column",
		"{名称} + 1":       "takes two numbers",
		"SUM(1)":         "there is no function",
		"IF(1, 2, 3)":    "takes a condition",
		"MIN()":          "takes values",
		"1e999999":       "not a plain number",
		"7 // 2":         "is not a formula",
		"{名称} = 'a'":     "in double quotes",
		`"\x00"`:         "a cell can hold",
		"A.B":            "a formula has only",
	} {
		_, err := Parse(source, columns)
		assert.ErrorContains(t, err, want, source)
	}
}
