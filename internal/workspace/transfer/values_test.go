package transfer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"atrium/internal/workspace/sheet"
)

func TestNumbersAreReadUnderEachMark(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][2]string{
		"1280.50": {"1280.50", ""}, "47,5": {"", "47.5"}, "1,280": {"1280", "1.280"}, "0,125": {"", "0.125"},
		"¥1,280.50": {"1280.50", ""}, "1.280,50 €": {"", "1280.50"}, "1\u202f280,5": {"", "1280.5"}, "1'280.5": {"1280.5", ""},
		"($1,280.50)": {"-1280.50", ""}, "−3.5": {"-3.5", ""}, "3.5-": {"-3.5", ""}, "-$3.5": {"-3.5", ""}, "+3.5": {"3.5", ""},
		"12,34,567": {"1234567", ""}, ".5": {"0.5", ""}, "1.5E+03": {"1.5E+03", ""}, "USD 12": {"12", "12"}, "￥１２．５": {"12.5", ""}, "12元": {"12", "12"},
		"BOX-12": {}, "USD-12": {}, "12E5": {}, "12%": {}, "1.2.3": {}, "1,28,0": {}, "-": {}, "--1": {}, "5 kg": {}, "2026-05-31": {},
	} {
		n := readNumber(sheet.Cell{Text: text, Kind: sheet.Written})
		assert.Equal(t, want, [2]string{n.withPoint, n.withComma}, text)
	}
}

func TestDatesAreReadInTheirUsualSpellings(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"2026-05-31": "2026-05-31", "2026/5/31": "2026-05-31", "2026年5月31日": "2026-05-31", "31.05.2026": "2026-05-31",
		"5/31/26": "2026-05-31", "31 May 2026": "2026-05-31", "31-May-26": "2026-05-31", "Sun, May 31st, 2026": "2026-05-31",
		"2026-05-31 14:30:00 +0800": "2026-05-31T14:30:00+08:00", "5/31/2026 12:05 AM": "2026-05-31T00:05:00",
		"2026/5/31 下午2:30": "2026-05-31T14:30:00", "2026-05-31 14:30:00.250 UTC": "2026-05-31T14:30:00.25Z",
		"05/06/2026": "", "2026-02-30": "", "1.2.10": "", "2026-05-31 25:00": "", "2026-05-311": "", "31 Mayhem 2026": "",
	} {
		m := readMoment(text)
		assert.Equal(t, want, m.only()+m.clock, text)
	}
}

func TestATypeIsChosenOnlyIfItLosesNothing(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.load(`Code,Box,Order,Phone,Count,Price,Paid,Day,At,Money,Empty
00731,12,4201930000123456789,+8613800138000,"6,718",0.10,TRUE,2026-05-31,2026-05-31,$5,
12,BOX-12,7,5,776,0.20,false,1 Jun 2026,2026-06-01 09:30,€5,
`)
	assert.Equal(t, []string{
		"Code:text", "Box:text", "Order:text", "Phone:text", "Count:integer", "Price:decimal", "Paid:boolean", "Day:date", "At:datetime", "Money:text", "Empty:text",
	}, o.columns(id))
	assert.Equal(t, []string{
		"00731|12|4201930000123456789|+8613800138000|6718|0.10|true|2026-05-31|2026-05-31T00:00:00Z|$5|",
		"12|BOX-12|7|5|776|0.20|false|2026-06-01|2026-06-01T09:30:00Z|€5|",
	}, o.rows(id))
}

func TestAnOddValueInTheLastLineCounts(t *testing.T) {
	t.Parallel()
	o := open(t)
	content := "Code,Price,Day\n" + strings.Repeat("731,5,05/06/2026\n", 20_000) + "00731,5.5,31/05/2026\n"
	preview := o.must("table.import.preview", o.request(content))
	assert.JSONEq(t, `[20001, ["text","decimal","date"], "05/06/2026", "2026-06-05", []]`,
		preview.Get("[rowCount,columns.#.type,columns.2.samples.0,columns.2.values.0,questions]").Raw)
}

func TestARoundedIDIsRefused(t *testing.T) {
	t.Parallel()
	o := open(t)
	const content = "Order,Note\n17,a\n4.20193E+18,b\n"
	for _, options := range []in{{}, {"table": o.create(nil, "Order:text", "Note:text")}} {
		assert.Contains(t, o.refused(content, options).Message, `line 3, column "Order": "4.20193E+18" is a long number that a spreadsheet has already rounded`)
	}
	measured := o.load(content, in{"columns": []in{{"header": "order", "type": "decimal"}}})
	assert.Equal(t, []string{"17|a", "4201930000000000000|b"}, o.rows(measured))
}

func TestAmountsFollowTheEvidenceOrTheLocale(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.load("Yuan;Euro\n¥1,280.50;47,5\n¥1,280;1.280\n")
	assert.Equal(t, []string{"1280.50|47.5", "1280|1280"}, o.rows(id))
	assert.Equal(t, "In ¥", o.must("table.get", in{"id": id}).Get("columns.0.description").Str)

	const either = "Item;Price\nTea;1,280\n"
	assert.Contains(t, o.refused(either).Message, "line 2, column \"Price\": \"1,280\" could have thousands or decimals: set `locale`")
	assert.Equal(t, []string{"Tea|1.280"}, o.rows(o.load(either, in{"locale": "fr-FR"})))
	assert.Equal(t, []string{"Tea|1280"}, o.rows(o.load(either, in{"locale": "zh-CN"})))

	const both = "Item;Price\nTea;¥1,280.50\nCup;47,5\n"
	assert.Contains(t, o.refused(both).Message, `line 3, column "Price": "47,5" has a decimal comma, but "¥1,280.50" in line 2`)
	assert.Contains(t, o.refused(both, in{"locale": "en"}).Message, "line 3, column \"Price\": \"47,5\" is not a number in the `locale` en")
	assert.Contains(t, o.refused("Count\n1.000\n", in{"table": o.create(nil, "Count:integer")}).Message, "could have thousands or decimals")
}

func TestTheOrderOfADateIsAskedOncePerColumn(t *testing.T) {
	t.Parallel()
	o := open(t)
	const content = "Ordered,Due,Paid\n05/06/2026,05/06/2026,05/06/2026\n07/06/2026,07/06/2026,05/31/2026\n"
	asked := gjson.ParseBytes(o.refused(content).Details).Get("questions")
	assert.JSONEq(t, `[["Ordered","dateOrder",["dmy","mdy"],2,"05/06/2026"], ["Due","dateOrder",["dmy","mdy"],2,"05/06/2026"]]`,
		asked.Get("#.[header,option,choices,line,value]").Raw)

	id := o.load(content, in{"columns": []in{{"header": "Ordered", "dateOrder": "dmy"}, {"header": "Due", "dateOrder": "mdy"}}})
	o.load("Ordered,Due\n01/02/2026,01/02/2026\n", in{"table": id})
	assert.Equal(t, []string{"2026-06-05|2026-05-06|2026-05-06", "2026-06-07|2026-07-06|2026-05-31", "2026-02-01|2026-01-02|"}, o.rows(id))
	assert.Contains(t, o.refused("Day,N\n31/05/2026,1\n05/31/2026,2\n").Message, `"31/05/2026" is not in the same order as "05/31/2026" in line 3`)
}

func TestImportedAndTypedTimesShareTheTablesZone(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.load("Day,At\n2026/5/31,2026/5/31 23:30\n", in{"timeZone": "America/Los_Angeles"})
	o.must("table.upsert", in{"table": id, "rows": []in{{"Day": "2026-05-31", "At": "2026-05-31T23:30"}}})
	assert.Equal(t, []string{"2026-05-31|2026-06-01T06:30:00Z", "2026-05-31|2026-06-01T06:30:00Z"}, o.rows(id))
	assert.Contains(t, o.refused("Day\n2026-05-31 09:00\n", in{"table": id}).Message, "a date column would lose")
}

func TestSurprisesAreNoted(t *testing.T) {
	t.Parallel()
	o := open(t)
	const rows = "Order,Price,Weight\n1,0.10,5\n2,0.20,n/a\n3,1,6\n"
	done := o.ok(o.try(rows + "合计,1.30,\n"))
	assert.JSONEq(t, `["Line 5 is the total of the rows above it, and is left out.", "Column \"Weight\" is text, because of \"n/a\" in line 3."]`, done.Get("notes").Raw)
	assert.Equal(t, []string{"Order:integer", "Price:decimal", "Weight:text"}, o.columns(done.Get("table").Str))
	assert.Equal(t, "[4,0,0]", o.counts(rows+"Total,9,\n"), "a firm called Total")
	assert.Equal(t, "[5,0,0]", o.counts(rows+"Total,1.30,\n4,1,1\n"))
}

func TestSeveralCurrenciesInANumberColumnAreNoted(t *testing.T) {
	t.Parallel()
	o := open(t)
	table := in{"table": o.load("Price\n1.50\n")}
	assert.Empty(t, o.ok(o.try("Price\n$5.00\n7.00\n", table)).Get("notes").Array())
	assert.Contains(t, o.ok(o.try("Price\n$5.00\n€6.00\n", table)).Get("notes.0").Str, "in both $ and €")
}
