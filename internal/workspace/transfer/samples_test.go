package transfer

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// known are the tables of the samples whose publishers give no expected result
// in our terms: the columns or "" for any, how many rows, and the last rows.
var known = map[string]struct {
	columns string
	count   int
	last    []string
}{
	"test_latin1.csv":       {"a:integer b:integer c:text", 2, []string{"1|2|3", "4|5|©"}},
	"test_utf16_little.csv": {"a:integer b:integer c:text", 2, []string{"1|2|3", "4|5|ʤ"}},
	"test_utf8_bom.csv":     {"foo:integer bar:integer baz:text", 2, []string{"1|2|3", "4|5|ʤ"}},

	"FY09_EDU_Recipients_by_State.csv": {"", 52, []string{"WYOMING|WY|56|686|212|118|100|1|1117", "PUERTO RICO|PR|72|822|1107|1565|927|3|4424"}},

	"test.xlsx": {"text:text date:date integer:integer boolean:boolean float:decimal datetime:datetime empty_column:text Column 8:text", 5, []string{
		"Chicago Reader|1971-01-01|40|true|1|1971-01-01T04:14:00Z||",
		"Chicago Sun-Times|1948-01-01|63|true|1.27|1948-01-01T14:57:13Z||Extra data beyond headers will be trimmed",
		"Chicago Tribune|1920-01-01|164|false|41800000.01|1920-01-01T00:00:00Z||", "This row has blanks|||||||", "Unicode! Σ|||||||",
	}},
	"iris-google-doc.xlsx": {"", 150, []string{"5.9|3|5.1|1.8|virginica"}},
	"type-me.xlsx": {"maybe boolean?:text description:text", 10, []string{
		"|empty", "0|0 (numeric)", "1|1 (numeric)", "2016-01-01|datetime", "true|boolean true", "false|boolean false",
		`cabbage|"cabbage"`, `true|the string "true"`, `F|the letter "F"`, `False|"False" preceded by single quote`,
	}},
	"datetime.xlsx":         {"Column 1:datetime", 1, []string{"2011-09-15T15:22:00Z"}},
	"float.xlsx":            {"Column 1:decimal", 4, []string{"0.103", "0.276", "0.103", "0.276"}},
	"empty_row.xlsx":        {"", 1, []string{"At the moment no data for report||||||||||||"}},
	"twolettercolumns.xlsx": {"", 1, []string{"a|b|c|d|e|f|g|||h|I|j"}},
	"utf8.xlsx":             {"สวัสดี ครับ:text Thai language:text", 4, []string{"नमस्ते|Hindi", "السلام عليكم|Arabic"}},
}

// TestOtherProjectsSamplesImportAsTheyAre reads files that are not ours to
// publish: the test data of csv-spectrum, csvkit, csvw, readxl, xlsx2csv and dbt_shopify.
func TestOtherProjectsSamplesImportAsTheyAre(t *testing.T) {
	t.Parallel()
	folder := cmp.Or(os.Getenv("ATRIUM_TEST_TABLES"), "../../../../shared/data/tables")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("set ATRIUM_TEST_TABLES to a folder of samples")
	}
	names, err := filepath.Glob(folder + "/*/*.*")
	require.NoError(t, err)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, ".expected.") })
	require.NotEmpty(t, names)
	o := open(t)
	for _, name := range names {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		id := o.load(string(content))
		expected, err := os.ReadFile(strings.TrimSuffix(name, ".csv") + ".expected.json")
		switch want, listed := known[filepath.Base(name)]; {
		case listed:
			rows, columns := o.rows(id), strings.Join(o.columns(id), " ")
			require.Len(t, rows, want.count, name)
			assert.Equal(t, want.last, rows[len(rows)-len(want.last):], name)
			assert.Equal(t, cmp.Or(want.columns, columns), columns, name)
		case err == nil:
			assert.Equal(t, published(gjson.ParseBytes(expected)), o.cells(id), name)
		default:
			assert.Equal(t, respelt(t, string(content), o.columns(id)), o.cells(id), name)
		}
	}
}

func published(expected gjson.Result) (rows [][]string) {
	if !expected.IsArray() {
		expected = expected.Get("tables.0.row.#.describes.0")
	}
	for _, object := range expected.Array() {
		var row []string
		for _, value := range object.Get("@values").Array() {
			row = append(row, value.String())
		}
		rows = append(rows, row)
	}
	return rows
}

// respelt is a plain CSV file's cells, as the API spells them.
func respelt(t *testing.T, content string, columns []string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		for i, cell := range row {
			switch cell = strings.TrimSpace(cell); {
			case strings.HasSuffix(columns[i], ":boolean"):
				cell = strings.ToLower(cell)
			case strings.HasSuffix(columns[i], ":datetime") && cell != "":
				whole, fraction, _ := strings.Cut(strings.Replace(cell, " ", "T", 1), ".")
				cell = whole + strings.TrimRight("."+fraction, ".0") + "Z"
			}
			row[i] = cell
		}
	}
	return rows[1:]
}
