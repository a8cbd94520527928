package transfer

import (
	"math/big"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

var ledgerColumns = []string{"Text:text", "Count:integer", "Price:decimal", "Paid:boolean", "Day:date", "At:datetime", "Tags:multiselect", "Owner:person"}

func (o *office) ledger() string {
	id := o.create(in{"timeZone": "America/New_York"}, ledgerColumns...)
	o.must("table.upsert", in{"table": id, "rows": []in{
		{"Text": "=1+1", "Count": -5, "Price": "-1280.5", "Paid": true, "Day": "2026-05-31", "At": "2026-05-31T14:30", "Tags": []string{"a", "b"}, "Owner": "Ann"},
		{"Text": "'@home", "Count": "4201930000123456789", "Price": "12345678901234567.891", "Day": "1899-01-01", "At": "2027-11-07T06:30:00Z", "Tags": []string{"c, d"}},
		{"Text": " 00731;\"x\"\r\n华东\uFFFD_x0041_ ", "Price": "1.234", "Paid": false, "At": "2026-05-31T14:30:00.123456Z"},
	}})
	return id
}

func TestAnExportImportsBackToTheSameValues(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.ledger()
	for _, format := range []string{"csv", "tsv", "xlsx", "jsonl"} {
		copied := o.create(in{"timeZone": "America/New_York"}, ledgerColumns...)
		o.load(o.exported(id, format), in{"table": copied})
		assert.Equal(t, o.rows(id), o.rows(copied), format)
	}
}

func TestLinksAndFormulasSurviveARoundTrip(t *testing.T) {
	t.Parallel()
	o := open(t)
	shops := o.load("Shop\nNorth\n", in{"key": []string{"Shop"}})
	id := o.create(in{"key": []string{"N"}, "columns": []in{
		{"name": "N", "type": "integer"}, {"name": "Shop", "type": "link", "table": shops}, {"name": "Twice", "type": "formula", "formula": "{N} * 2"},
	}})
	o.load("N,Shop\n4,North\n", in{"table": id})
	content := o.exported(id, "csv")
	assert.Equal(t, "\uFEFFN,Shop,Twice\n4,North,8\n", content)
	assert.Equal(t, "[0,0,1]", o.counts(content, in{"table": id}))
}

func TestExportedTextIsNeverAFormula(t *testing.T) {
	t.Parallel()
	o := open(t)
	filter := []in{{"column": "Count", "op": "lt", "value": 0}}
	assert.Equal(t, "\uFEFFText,Count,Price,Paid,Day,At,Tags,Owner\n'=1+1,-5,-1280.5,true,2026-05-31,2026-05-31T14:30:00-04:00,\"a, b\",Ann\n",
		o.download(o.must("table.export", in{"table": o.ledger(), "filter": filter})))
}

func TestAWorkbookHasNumbersAndDatesWhereTheyAreExact(t *testing.T) {
	t.Parallel()
	o := open(t)
	book, err := excelize.OpenReader(strings.NewReader(o.exported(o.ledger(), "xlsx")))
	require.NoError(t, err)
	defer book.Close()
	const number, text = excelize.CellTypeUnset, excelize.CellTypeInlineString
	for cell, want := range map[string][2]any{
		"A2": {text, "=1+1"}, "C2": {number, "-1280.5"}, "E2": {number, "2026-05-31"}, "F2": {number, "2026-05-31 14:30:00"},
		"B3": {text, "4201930000123456789"}, "C3": {text, "12345678901234567.891"},
	} {
		kind, err := book.GetCellType("Sheet1", cell)
		require.NoError(t, err)
		shown, err := book.GetCellValue("Sheet1", cell)
		require.NoError(t, err)
		assert.Equal(t, want, [2]any{kind, shown}, cell)
	}
}

func TestParquetHasRealTypesAndExactDecimals(t *testing.T) {
	t.Parallel()
	o := open(t)
	reader := parquet.NewReader(strings.NewReader(o.exported(o.ledger(), "parquet")))
	var types []string
	for _, field := range reader.Schema().Fields() {
		types = append(types, field.Name()+" "+field.Type().String())
	}
	assert.Equal(t, []string{
		"Text STRING", "Count INT(64,true)", "Price DECIMAL(38,3)", "Paid BOOLEAN", "Day DATE",
		"At TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)", "Tags LIST", "Owner STRING",
	}, types)
	rows := make([]parquet.Row, 2)
	_, err := reader.ReadRows(rows)
	require.NoError(t, err)
	negative := new(big.Int).SetBytes(rows[0][2].Bytes())
	assert.Equal(t, "-1280500", negative.Sub(negative, new(big.Int).Lsh(big.NewInt(1), 128)).String())
	assert.Equal(t, "12345678901234567891", new(big.Int).SetBytes(rows[1][2].Bytes()).String())
	assert.Equal(t, []any{int32(20604), "a", "b"}, []any{rows[0][4].Int32(), rows[0][6].String(), rows[0][7].String()})
}

func TestALinkWhoseKeyLooksLikeARowsIDImportsBackToItsRow(t *testing.T) {
	t.Parallel()
	o := open(t)
	shelves := o.load("Shelf\nrow_2\nrow_1\n", in{"key": []string{"Shelf"}})
	id := o.create(in{"key": []string{"N"}, "columns": []in{{"name": "N", "type": "integer"}, {"name": "Shelf", "type": "link", "table": shelves}}})
	o.load("N,Shelf\n4,row_1\n", in{"table": id})
	assert.Equal(t, "[0,0,1]", o.counts(o.exported(id, "csv"), in{"table": id}))
}
