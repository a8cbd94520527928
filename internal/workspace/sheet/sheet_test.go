package sheet

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/htmlindex"

	"atrium/internal/kernel/fault"
)

// read gives a file's header and rows, with bars between cells and a mark after a flawed row.
func read(content string, options Options) ([]string, error) {
	r, err := Open(strings.NewReader(content), int64(len(content)), "", options)
	var rows []string
	for err == nil {
		var row Row
		if row, err = r.Next(); errors.Is(err, io.EOF) {
			return append([]string{strings.Join(r.Header, "|")}, rows...), nil
		}
		if rows = append(rows, strings.Join(row.Texts(), "|")); row.Flaw != "" {
			rows[len(rows)-1] += " (flawed)"
		}
	}
	return nil, err
}

func mustRead(t *testing.T, content string, options Options) []string {
	t.Helper()
	rows, err := read(content, options)
	require.NoError(t, err, "%.100q", content)
	return rows
}

func TestOneTableHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"commas":          "Item,Price,Note\nTea,\"4,5\",a\nCup,7,b",
		"semicolons":      "Item;Price;Note\r\nTea;4,5;a\r\nCup;7;b\r\n",
		"tabs, old Mac":   "Item\tPrice\tNote\rTea\t4,5\ta\rCup\t7\tb\r",
		"declared":        "\uFEFFsep=:\nItem:Price:Note\nTea:4,5:a\nCup:7:b\n",
		"spaces":          "Item, Price , Note\nTea, \"4,5\" , a\nCup, 7, b\n",
		"empty rows":      "\n;;\nItem;Price;Note\n\nTea;4,5;a\n;;\nCup;7;b\n\n",
		"title":           "Prices, May\nItem;Price;Note\nTea;4,5;a\nCup;7;b\n",
		"padded title":    "Prices;;\nExported;2026-05-31;\n;;\nItem;Price;Note\nTea;4,5;a\nCup;7;b\n",
		"from a chat":     "```csv\nItem;Price;Note\nTea;4,5;a\nCup;7;b\n```\n",
		"joined exports":  "Item|Price|Note\nTea|4,5|a\nItem|Price|Note\nCup|7|b\n",
		"trailing commas": "Item,Price,Note\nTea,\"4,5\",a,\nCup,=\"7\",b,,\n",
	} {
		assert.Equal(t, []string{"Item|Price|Note", "Tea|4,5|a", "Cup|7|b"}, mustRead(t, content, Options{}), name)
	}
}

func TestAwkwardShapes(t *testing.T) {
	t.Parallel()
	for content, want := range map[string][]string{
		"a,,A\n1,2,3\n":               {"a|Column 2|A 2", "1|2|3"},
		`{"a": 1` + "\n" + `{"b": 2}`: {"b", `{"a": 1 (flawed)`, "2"},
		",a\n0,x\n":                   {"Column 1|a", "0|x"},
		"1,2\n3,4\n":                  {"Column 1|Column 2", "1|2", "3|4"},
		"a,b\n1\n1,2,3\n1,2\n":        {"a|b", "1", "1|2|3 (flawed)", "1|2"},
		"Price\n47,5\n12,25\n":        {"Price", "47,5", "12,25"},
		"a,b\n\"x\r\n\"\"y\"\"\",1":   {"a|b", "x\r\n\"y\"|1"},
		"a,b\n\"Big\" box,5\" nail":   {"a|b", `"Big" box|5" nail`},
	} {
		assert.Equal(t, want, mustRead(t, content, Options{}), content)
	}
}

func TestEncodingsAreDetected(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"gbk": "华东旗舰店的客户要求周末送货，已经退款的订单不在其中", "windows-1252": "Crème brûlée", "utf-16le": "华东仓", "utf-16be": "ʤ", "utf-8": "é",
		"shift_jis": strings.Repeat("こんにちは、東京の倉庫です。", 9),
	} {
		// The telling bytes come long after the start.
		content := "a,b\n" + strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", 100) + "2," + text + "\n"
		if strings.HasPrefix(name, "utf-16") {
			content = byteOrderMark + content
		}
		encoding, err := htmlindex.Get(name)
		require.NoError(t, err)
		content, err = encoding.NewEncoder().String(content)
		require.NoError(t, err)
		assert.Equal(t, "2|"+text, mustRead(t, content, Options{})[101], name)
	}
	assert.Equal(t, "1|\xe9 (flawed)", mustRead(t, "a,b\n1,\xe9\n", Options{Encoding: "utf-8"})[1])
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"":                          "no rows",
		"a,b\n1,\"x\n2,y\n":         "line 2 opens a quote",
		"a,b\n1,\"x\n2,\"y\"\n":     "line 2 opens a quote",
		"a\x00,\x00b\x00":           "`encoding`",
		"a\n\xcf\xf0\xe8\xe2\xe5\n": "`encoding`",
		"\xd0\xcf\x11\xe0":          "old .xls",
		"PK\x03\x04 cut short":      "not a whole XLSX",
		`[{"a": 1}]`:                "JSON Lines",
	} {
		_, err := read(content, Options{})
		assert.ErrorContains(t, err, want, "%q", content)
	}
}

func TestAWorkbookGivesStoredValues(t *testing.T) {
	t.Parallel()
	for since04, dates := range map[bool]string{false: "2026-05-31|2026-05-31 18:00:00", true: "2030-06-01|2030-06-01 18:00:00"} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &since04}))
		require.NoError(t, book.SetCellStr("Sheet1", "A1", "Exported from the shop"))
		_, err := book.NewSheet("May")
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow("May", "A2", &[]any{"a", "b", "c", "d", "e", "f", "g", "h"}))
		require.NoError(t, book.SetSheetRow("May", "A3", &[]any{3.456, 46173, 46173.75, 0.75, 731, 4.20193e18, 0.30000000000000004, true}))
		for cell, format := range map[string]string{"A3": `0.00" days"`, "B3": `[$-804]yyyy"年"m"月"`, "C3": "d/m/yy h:mm", "D3": "h:mm", "E3": "00000"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("May", cell, cell, style))
		}
		content, err := book.WriteToBuffer()
		require.NoError(t, err)
		assert.Equal(t, "3.456|"+dates+"|18:00:00|00731|4.20193E+18|0.3|true", mustRead(t, content.String(), Options{})[1])
		_, err = read(content.String(), Options{Sheet: "June"})
		assert.ErrorContains(t, err, `the sheets are ["Sheet1" "May"]`)
	}
}

func TestAZipBombIsRefusedUnopened(t *testing.T) {
	t.Parallel()
	var content strings.Builder
	archive := zip.NewWriter(&content)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = read(content.String(), Options{})
	assert.True(t, fault.Is(err, fault.TooLarge), "%v", err)
}
