package transfer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/simplifiedchinese"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestAPreviewShowsWhatWasDetectedAndTakesOverrides(t *testing.T) {
	t.Parallel()
	o := open(t)
	content, err := simplifiedchinese.GBK.NewEncoder().String("五月订单\n\n店铺;金额\n华东仓;12\n")
	require.NoError(t, err)
	preview := o.must("table.import.preview", o.request(content))
	assert.JSONEq(t, `[{"format":"csv","encoding":"gb18030","separator":";","headerRow":3}, ["店铺","金额"], ["华东仓"]]`,
		preview.Get("[settings,columns.#.header,columns.0.samples]").Raw)
	preview = o.must("table.import.preview", o.request(content, in{"headerRow": 0, "separator": ",", "encoding": "gbk"}))
	assert.JSONEq(t, `["五月订单","店铺;金额","华东仓;12"]`, preview.Get("columns.0.samples").Raw)
}

func TestBadRowsAreNamedAndChangeNothingUnlessSetAside(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.create(in{"key": []string{"Shop", "Order"}}, "Shop:text", "Order:text", "Price:decimal")
	const content = "shop,ORDER,Price\nA,1,5\nA,2,待定\n,3,5\nA,1,6\nA,4,5,0\nA,1,5\nB,1,7\n"
	failure := o.refused(content, in{"table": id})
	assert.Contains(t, failure.Message, `line 3, column "Price": "待定" is not a number`)
	assert.Contains(t, failure.Message, `line 4: column "Shop" is part of the key`)
	assert.Contains(t, failure.Message, "line 5: it has the same key as line 2")
	assert.Contains(t, failure.Message, "`setAside`")
	assert.JSONEq(t, `[4, [3,4,5,6], "待定"]`, gjson.GetBytes(failure.Details, "[badRowCount,badRows.#.line,badRows.0.value]").Raw)
	assert.Empty(t, o.rows(id))

	done := o.ok(o.try(content, in{"table": id, "setAside": true}))
	assert.JSONEq(t, "[2,1,4]", done.Get("[inserted,unchanged,setAside.count]").Raw)
	mended := strings.NewReplacer(",待定", ",8", ",,3,", ",C,3,", ",5,0", ",5").Replace(o.download(done.Get("setAside.file")))
	assert.Equal(t, "[3,1,0]", o.counts(mended, in{"table": id}))
	assert.Equal(t, []string{"A|1|6", "B|1|7", "A|2|8", "C|3|5", "A|4|5"}, o.rows(id))
}

func TestABadLastRowLeavesNoTraceOfABigImport(t *testing.T) {
	t.Parallel()
	o := open(t)
	var content strings.Builder
	content.WriteString("Order,Price\n")
	for n := range 2500 {
		fmt.Fprintf(&content, "A%d,5\n", n)
	}
	assert.Contains(t, o.refused(content.String()+"A7,6\n", in{"key": []string{"order"}}).Message, "line 2502")
	assert.Empty(t, o.must("resource.list", in{"parent": o.space}).Get("items").Array())
	assert.Equal(t, "[2500,0,0]", o.counts(content.String(), in{"key": []string{"order"}}))
}

func TestAHeaderThatMatchesNothingIsAnErrorUntilItIsMapped(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.create(in{"key": []string{"Order"}}, "Order:text", "Price:decimal")
	failure := o.refused("Order,Prise,Note\n1,5,x\n", in{"table": id})
	assert.Contains(t, failure.Message, `the table has no column "Prise"`)
	assert.Contains(t, o.refused("Order\n1\n", in{"table": id, "columns": []in{{"header": "Nope", "skip": true}}}).Message, `the file has no column "Nope"`)
	assert.Contains(t, o.refused("Price\n1\n", in{"table": id}).Message, `no column for "Order"`)

	o.load("Order,Prise,Note\n1,5,x\n", in{"table": id, "columns": []in{{"header": "Prise", "column": "price"}, {"header": "Note", "skip": true}}})
	o.must("table.column.update", in{"table": id, "column": "Price", "name": "Amount"})
	assert.Equal(t, "[1,1,0]", o.counts("Note,Order,Prise\ny,1,6\nz,2,7\n", in{"table": id}))
	assert.Equal(t, []string{"1|6", "2|7"}, o.rows(id))
}

func TestRememberedSettingsApplyOnlyWhileTheyFit(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.load("From;Shop\nItem;Price\nCaf\xe9;1.280\n", in{"headerRow": 2, "encoding": "latin1", "locale": "de"})
	o.load("From;Shop\nItem;Price\nTh\xe9;2.500\n", in{"table": id})
	o.load("Item,Price\nCrème,3\nPâté,4\n", in{"table": id})
	assert.Equal(t, []string{"Café|1280", "Thé|2500", "Crème|3", "Pâté|4"}, o.rows(id))
}

func TestRepeatingAnImportAddsNothing(t *testing.T) {
	t.Parallel()
	o := open(t)
	const content = "Item,Price\nTea,5\nTea,5\n"
	id := o.load(content)
	assert.Equal(t, id, o.load(content))
	assert.Equal(t, "[0,0,2]", o.counts(content))
	assert.Equal(t, "[0,0,2]", o.counts(content, in{"table": id}))
	assert.Equal(t, fault.Conflict, o.refused(content, in{"table": id, "columns": []in{{"header": "Price", "skip": true}}}).Code)
	assert.Len(t, o.rows(id), 2)

	assert.Equal(t, "[2,0,0]", o.counts(content, in{"table": id, "again": true}))
	assert.NotEqual(t, id, o.load(content, in{"name": "Copy"}))
	assert.NotEqual(t, id, o.load(content, in{"parent": o.Space("Other", o.ann)}))
	o.must("resource.trash", in{"id": id})
	assert.NotEqual(t, id, o.load(content))
}

func TestImportsOfOneFileAtOnceMakeOneTable(t *testing.T) {
	t.Parallel()
	o := open(t)
	var waits []func() string
	for range 4 {
		started := o.Actions.Invoke(t.Context(), o.Request(o.ann, "table.import", o.request("Item,Price\nTea,5\n")))
		waits = append(waits, func() string {
			return o.ok(o.Actions.Wait(t.Context(), o.ann, started, kerneltest.Patience)).Get("table").Str
		})
	}
	id := waits[0]()
	for _, wait := range waits {
		assert.Equal(t, id, wait())
	}
	assert.Equal(t, []string{"Tea|5"}, o.rows(id))
}

func TestAnUndoneImportCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	o := open(t)
	const content = "Item\nTea\n"
	id := o.create(nil, "Item:text")
	for _, options := range []in{{"table": id}, {}} {
		done := o.try(content, options)
		assert.Empty(t, o.must("execution.undo", in{"id": done.ExecutionID}).Get("kept").Array())
		assert.Equal(t, "[1,0,0]", o.counts(content, options))
	}
	assert.Equal(t, []string{"Tea"}, o.rows(id))
}

func TestARepeatRevealsNoTableThatTheCallerCannotRead(t *testing.T) {
	t.Parallel()
	o := open(t)
	private := o.load("Item\nTea\n")
	o.must("access.inherit", in{"resource": private, "inherit": false})
	o.ann = o.Person("Bob", access.Member)
	o.Grant(o.space, o.ann.Chain[0], access.Editor)
	assert.NotEqual(t, private, o.load("Item\nTea\n"))
}

func TestJSONLinesKeepExactNumbersAndLeaveOutWhatTheyOmit(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.load(`{"id": 9007199254740993, "price": 1.280}`+"\n\n"+`{"id": 2, "tags": ["a"], "price": null}`, in{"key": []string{"id"}, "locale": "de"})
	assert.Equal(t, []string{"9007199254740993|1.280|", `2||["a"]`}, o.rows(id))
	assert.Equal(t, "[0,0,1]", o.counts(`{"ID": 9007199254740993}`, in{"table": id}))
	assert.Contains(t, o.refused(`{"id": "a\u0000"}`).Message, "NUL")
	assert.Contains(t, o.refused("{\"id\": 1}\n{\"id\": \n").Message, "line 2: it is not one whole JSON object")
}

func TestAnImportThatQuotesItsTableCountsAsReadingIt(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.create(in{"columns": []in{{"name": "Target", "type": "select", "options": []string{"Acme"}}}})
	assert.NotContains(t, o.try("Target\nAcme\n", in{"table": id}).Sources, id)
	assert.Contains(t, o.try("Other\nx\n", in{"table": id}).Sources, id, "the columns")
	assert.Contains(t, o.try("Target\nAcme\nx\n", in{"table": id, "setAside": true}).Sources, id, "the options")
}
