package memory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/model"
	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestEveryLimitHoldsInConsolidation(t *testing.T) {
	t.Parallel()
	for name, try := range map[string]func(*testing.T, *team){
		"passages": aCallSeesTwentyPassages, "preference": aPreferenceIsShort, "tries": aBatchIsTriedThirtyTimes,
		"facts": aSummarySeesSixtyFactsOfItsMonth, "claims": aPageHoldsTwentyClaims, "opening": anOpeningIsShort,
		"earlier": aSummarySeesFifteenEarlierFacts,
	} {
		t.Run(name, func(t *testing.T) { try(t, newTeam(t)) })
	}
}

// linesSent is how many lines each consolidating call has had.
func (m *team) linesSent() (counts []int64) {
	for _, call := range m.calls() {
		counts = append(counts, gjson.Get(call, "lines.#").Int())
	}
	return counts
}

func aCallSeesTwentyPassages(t *testing.T, m *team) {
	for i := range 21 {
		m.alice.Post(m.channel, fmt.Sprintf("Pallet %d has left the warehouse.", i))
	}
	m.consolidate()
	assert.Equal(t, []int64{20, 1}, m.linesSent())
}

func aPreferenceIsShort(t *testing.T, m *team) {
	const start = "Always answer in "
	sized := func(n int) string { return start + strings.Repeat("é", n-len(start)-1) + "." }
	own := m.alice.Room("Mine")
	for _, said := range []string{sized(200), sized(201)} {
		m.alice.Post(own, m.reads(said, in{"kind": "preference", "text": said}))
	}
	m.consolidate()
	assert.Equal(t, []string{sized(200)}, textsOf(m.alice.Must("memory.list", in{"preferences": true}).Get("items")))
}

func aBatchIsTriedThirtyTimes(t *testing.T, m *team) {
	m.alice.Page(m.wiki, "Depots", "Larch has a depot in Riga.")
	m.answerWith(func(gjson.Result) *scripted.Reply { return &scripted.Reply{Status: 404} })
	for range 30 {
		require.Contains(t, m.bob.Must("memory.consolidate", nil).Get("problem").Str, "did not answer")
	}
	m.consolidate()
	assert.Len(t, m.calls(), 30)
	assert.NotEmpty(t, recalled(m.bob, "Riga").Array(), "the text itself is still recalled")
}

// aboutLarch has the model learn so many things of one kind about one supplier.
func (m *team) aboutLarch(count int, kind, wording string) {
	for i := range count {
		said := fmt.Sprintf(wording, 100+i)
		m.alice.Post(m.channel, m.reads(said, about("Larch", kind, said)))
	}
	m.consolidate()
}

func aSummarySeesSixtyFactsOfItsMonth(t *testing.T, m *team) {
	m.aboutLarch(61, "fact", "Larch sells the plank P%d.")
	require.Len(t, m.pageOf(m.bob, "Larch").Get("facts").Array(), 61)
	last := gjson.Parse(m.calls()[len(m.calls())-1])
	require.True(t, last.Get("month").Exists())
	assert.Len(t, last.Get("lines").Array(), 60)
}

func aSummarySeesFifteenEarlierFacts(t *testing.T, m *team) {
	var facts []string
	tell := func(date string) {
		said := fmt.Sprintf("Larch delivered the plank P%d on %s.", 100+len(facts), date)
		proposal := about("Larch", "fact", said)
		proposal["date"], facts = date, append(facts, said)
		m.alice.Post(m.channel, m.reads(said, proposal))
	}
	for day := range 16 {
		tell(fmt.Sprint("2025-03-", 10+day))
	}
	tell("2025-04-01")
	m.consolidate()
	require.Len(t, m.pageOf(m.bob, "Larch").Get("facts").Array(), 17)
	last := gjson.Parse(m.calls()[len(m.calls())-1])
	require.Equal(t, "2025-04", last.Get("month").Str)
	assert.Equal(t, facts[1:], rig.Strings(last.Get("lines.#.text")), "the oldest is left out")
}

func aPageHoldsTwentyClaims(t *testing.T, m *team) {
	m.aboutLarch(21, "guess", "Larch might sell the plank P%d.")
	assert.JSONEq(t, "[20, true]", m.pageOf(m.bob, "Larch").Get("[claims.#,more]").Raw)
}

func anOpeningIsShort(t *testing.T, m *team) {
	const word = "ply "
	each := 1200 / model.TokensIn(strings.Repeat(word, 100)) * 100 / 4
	for i := range 5 { // Four would fit.
		m.alice.Must("memory.remember", in{"text": fmt.Sprint(i, " ", strings.Repeat(word, each)), "preference": true})
	}
	sent := m.ask(m.alice, m.alice.Direct(m.alice.Assistant), m.alice.Assistant, "How did the week go?")
	tokens := model.TokensIn(strings.Repeat(word, strings.Count(sent, word)))
	assert.LessOrEqual(t, tokens, 1200)
	assert.Greater(t, tokens, 1000)
}
