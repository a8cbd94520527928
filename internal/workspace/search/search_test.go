package search

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

// library is Ada's space, and an index of it.
type library struct {
	*kerneltest.Kernel
	t     *testing.T
	index *Index
	ada   access.Authority
	space string
}

func newLibrary(t *testing.T) library {
	t.Helper()
	k := kerneltest.Open(t, storetest.Options(t))
	l := library{Kernel: k, t: t, index: New(k.Kernel), ada: k.Person("Ada", access.Member)}
	l.space = k.Space("Company", l.ada)
	k.Actions.Register(l.index.Actions()...)
	return l
}

func (l library) add(kind, title, body string) string {
	id := ids.New("res")
	require.NoError(l.t, l.Access.AddResource(l.t.Context(), access.Resource{ID: id, Kind: kind, ParentID: l.space, Title: title}))
	l.put(id, Title, title)
	l.put(id, "body", body)
	return id
}

func (l library) put(id, part, text string) {
	require.NoError(l.t, l.index.Put(l.t.Context(), id, part, text))
}

func (l library) ask(who access.Authority, q question) action.List[hit] {
	return kerneltest.Must[action.List[hit]](l.Kernel, who, "search.query", q)
}

func (l library) titles(query string) string {
	var titles []string
	for _, h := range l.ask(l.ada, question{Query: query}).Items {
		titles = append(titles, h.Title)
	}
	return strings.Join(titles, ", ")
}

func TestWhatFindsWhat(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.add("page", "East", "华东仓的SKU88退货率偏高")
	l.add("page", "South", "华南仓库存充足，退款与到货正常 SKU89")
	l.add("page", "Shipping", "We are running late on the invoices for GitHub.")
	l.add("table", "Orders", "BOX-12\t00731\t3.5")
	l.add("table", "Others", "BOX-13\t12\t731\t35")
	l.add("page", "IT", "NUL\x00 and broken \xff bytes")
	for query, want := range map[string]string{
		"退货": "East", "SKU88": "East", "华东退货率": "East", "偏": "East", "ｓｋｕ８８": "East", "sku-88": "East", "sku 88": "East",
		"仓": "South, East", "华东库存": "", "SKU88退货": "East",
		"runs": "Shipping", "runni": "Shipping", "the invoice for": "Shipping", "shipping late": "Shipping", "github": "Shipping",
		"invo late": "", "late zebra": "", "sh": "Shipping", "e": "East", "it": "IT", "broken": "IT",
		"BOX-12": "Orders", "box-1": "Others, Orders", "00731": "Orders", "731": "Others", "3.5": "Orders",
		`"late`: "Shipping", "late OR zebra": "", "-late*": "Shipping", "') & !late:* --": "Shipping", "NEAR(late)": "", "%": "", " ": "",
	} {
		assert.Equal(t, want, l.titles(query), query)
	}
}

func TestTitlesComeFirstAndEachResourceOnce(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.add("page", "Budget", "")
	l.add("page", "Budget notes", "The budget.")
	table := l.add("table", "Costs", "budget")
	l.put(table, "rows 2", "rent\t10\ntravel budget\t20\nbudget\t30")
	l.add("page", "Minutes", "Budgetary matters, and travel.")
	assert.Equal(t, "Budget, Budget notes, Costs, Minutes", l.titles("budget"))
	assert.Equal(t, []hit{{ID: table, Title: "Costs", Kind: "table", Part: "rows 2", Excerpt: "travel budget 20"}},
		l.ask(l.ada, question{Query: "budget travel", Kinds: []string{"table"}}).Items)
	assert.Equal(t, "The budget.", l.ask(l.ada, question{Query: "notes"}).Items[0].Excerpt)
}

func TestOneWhoMayReadLittleStillGetsFullPages(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	bob := l.Person("Bob", access.Admin)
	var shared []string
	for range 3 {
		shared = append(shared, l.add("page", "Notes", "A report."))
		l.Grant(shared[len(shared)-1], bob.Chain[0], access.Viewer)
	}
	for range 25 {
		l.add("page", "Report", "")
	}
	first := l.ask(bob, question{Query: "report", Limit: 2})
	require.Len(t, first.Items, 2)
	second := l.ask(bob, question{Query: "report", Limit: 2, Cursor: first.Next})
	require.Len(t, second.Items, 1)
	assert.Equal(t, shared[0], second.Items[0].ID)
	assert.Empty(t, second.Next)
	assert.EqualValues(t, shared[1:], l.Call(bob, "search.query", question{Query: "report", Limit: 2}).Sources)
}

func TestALongTextIsFoundThroughoutAndAnEditIndexesLittle(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "line %d of many\n", i)
	}
	text.WriteString(strings.Repeat("filler ", 6000) + "the needle is here " + strings.Repeat("filler ", 100))
	id := l.add("file", "Log", "aardvark\n"+text.String())
	assert.Equal(t, "Log", l.titles("aardvark needle"))
	assert.Regexp(t, `^….{20,120} the needle is here .{20,200}…$`, l.ask(l.ada, question{Query: "needles"}).Items[0].Excerpt)

	newest := func() int {
		n, err := store.Get[int](t.Context(), l.DB, "SELECT max(id) FROM search_pieces")
		require.NoError(t, err)
		return n
	}
	before := newest()
	l.put(id, "body", "a zebra instead\n"+text.String())
	assert.Equal(t, before+1, newest())
	assert.Empty(t, l.titles("aardvark"))
	assert.Equal(t, "Log", l.titles("zebra 4999"))
	l.put(id, "body", "")
	assert.Empty(t, l.titles("needle"))
}

func TestLateTextIsCaughtUpOnFirst(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	id := l.add("table", "Orders", "")
	l.index.BeforeSearch(func(ctx context.Context) error { return l.index.Put(ctx, id, "rows 1", "fresh") })
	assert.Equal(t, "Orders", l.titles("fresh"))
}

func TestTheLongestQueryWorksAndBadOnesAreRefused(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	var words strings.Builder
	for i := range maxClauses - 1 {
		fmt.Fprint(&words, " w", i)
	}
	long := words.String()
	l.add("page", "Long", long)
	assert.Equal(t, "Long", l.titles(long))
	for _, bad := range []question{{Query: long + " more"}, {Query: "x", Cursor: "nonsense"}, {Query: "x", Kinds: []string{"pages"}}} {
		assert.Equal(t, fault.InvalidInput, l.Refusal(l.ada, "search.query", bad))
	}
}

func TestOnlyReadableMessagesCountTowardsThoseThatAreRanked(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	bob := l.Person("Bob", access.Member)
	room := func(owner access.Authority) string {
		id := ids.New("rom")
		require.NoError(t, l.Access.AddRoot(t.Context(), access.Resource{ID: id, Kind: "room"}, owner.Chain[0]))
		return id
	}
	adas, bobs := room(l.ada), room(bob)
	secret, err := l.Access.Intern(t.Context(), access.Sources{bobs})
	require.NoError(t, err)
	require.NoError(t, l.DB.Write(t.Context(), func(ctx context.Context) error {
		say := func(room, name string, sources access.SetID, text string) {
			require.NoError(t, l.index.PutPart(ctx, Part{Resource: room, Name: name, Sources: sources, Alone: true}, text))
		}
		say(adas, "long", "", "The refund\n"+strings.Repeat("of so many lines\n", 4000)+"is late")
		say(adas, "half", "", "A refund")
		for n := range mostMessages + 1 {
			say(bobs, fmt.Sprint("his ", n), "", "late refund")
			say(adas, fmt.Sprint("hidden ", n), secret, "late refund")
		}
		return nil
	}))

	hers := l.ask(l.ada, question{Query: "refund late"}).Items
	require.Len(t, hers, 1)
	assert.Equal(t, "long", hers[0].Message)
	assert.Equal(t, fmt.Sprint("his ", mostMessages), l.ask(bob, question{Query: "refund late"}).Items[0].Message)
}

func TestACommonWordFindsOnlyWhatIsOpenAndOfTheKind(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	bob := l.Person("Bob", access.Member)
	page, table, trashed, closed := l.add("page", "A", "refund"), l.add("table", "B", "refund"), l.add("page", "C", "refund"), l.add("table", "D", "")
	for _, id := range []string{page, table, trashed} {
		l.Grant(id, bob.Chain[0], access.Viewer)
	}
	require.NoError(t, l.DB.Write(t.Context(), func(ctx context.Context) error {
		for n := range mostChecked {
			require.NoError(t, l.index.Put(ctx, closed, fmt.Sprint("rows ", n), "refund"))
		}
		return l.Access.Trash(ctx, trashed, ids.New("rem"))
	}))

	found := func(kinds ...string) (all []string) {
		for _, h := range l.ask(bob, question{Query: "refund", Kinds: kinds}).Items {
			all = append(all, h.ID)
		}
		return all
	}
	assert.Equal(t, []string{table, page}, found())
	assert.Equal(t, []string{page}, found("page"))
}

func TestPagesOfAnySizeGiveTheSameOrderOfResourcesAndMessages(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	room := ids.New("rom")
	require.NoError(t, l.Access.AddRoot(t.Context(), access.Resource{ID: room, Kind: "room"}, l.ada.Chain[0]))
	say := func(name, text string) {
		require.NoError(t, l.index.PutPart(t.Context(), Part{Resource: room, Name: name, Alone: true}, text))
	}
	l.add("page", "Late refund", "")
	l.add("page", "Older", "late refund")
	say("exact", "late refund")
	l.add("page", "Newer", "late refund")
	l.add("page", "Unfinished", "late refundomat")
	say("unfinished", "late refundomat")
	l.put(l.add("page", "Apart", "late"), "comment", "refundomat")

	l.add("page", "Late", "refund")
	l.add("page", "Refundomat", "late")
	l.add("page", "Refund", "nothing else")

	check := func() {
		for _, limit := range []int{1, 2, 3, 20} {
			var found []string
			for q := (question{Query: "late refund", Limit: limit}); len(found) == 0 || q.Cursor != ""; {
				page := l.ask(l.ada, q)
				require.NotEmpty(t, page.Items)
				for _, h := range page.Items {
					found = append(found, h.Title+h.Message)
				}
				q.Cursor = page.Next
			}
			want := []string{"Late refund", "Late", "Refundomat", "Newer", "Older", "exact", "Unfinished", "unfinished", "Apart"}
			assert.Equal(t, want, found, "by %d", limit)
		}
	}
	check()

	// Once both words are common, titles are tried first.
	bobs := l.Space("Bob's", l.Person("Bob", access.Member))
	require.NoError(t, l.DB.Write(t.Context(), func(ctx context.Context) error {
		for n := range mostCounted {
			require.NoError(t, l.index.add(ctx, Part{Resource: bobs, Name: fmt.Sprint(n)}, "late refund"))
		}
		return nil
	}))
	check()
}
