package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/agent/memory/when"
	"atrium/internal/kernel/access"
	"atrium/internal/rank"
)

// chat is an index of remarks, of which an asker can see all but the set "hidden".
type chat struct {
	*Index
	t     *testing.T
	texts []string
	now   time.Time
}

func newChat(t *testing.T, lines ...string) *chat {
	t.Helper()
	c := &chat{Index: New(), t: t, now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)}
	c.say("open", lines...)
	return c
}

// say takes lines such as "Ana|Hello".
func (c *chat) say(set string, lines ...string) {
	for _, line := range lines {
		speaker, text, _ := strings.Cut(line, "|")
		c.texts, c.now = append(c.texts, text), c.now.Add(time.Minute)
		entry := Analyse(Text{Kind: "passage", Body: text, Speaker: speaker, Remark: true})
		c.Add(Item{Number: int64(len(c.texts)), Set: set, Place: "room", At: c.now.UnixMilli(), Entry: entry})
	}
}

func (c *chat) hits(q Question) []Hit {
	c.t.Helper()
	q.Limit = 10
	q.Period, q.TimeWords, q.Text = when.Find(q.Text, c.now)
	hits, err := c.Search(q, Gate{Admit: func(sets []access.SetID) ([]access.SetID, error) {
		return slices.DeleteFunc(sets, func(set access.SetID) bool { return set == "hidden" }), nil
	}})
	require.NoError(c.t, err)
	return hits
}

func (c *chat) find(text string) (found []string) {
	c.t.Helper()
	for _, hit := range c.hits(Question{Text: text}) {
		found = append(found, c.texts[hit.Number-1])
	}
	return found
}

func TestAnAnswerIsFoundByItsQuestion(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|Which courier do we use for Ireland?", "Bo|Swiftpost, since the spring, and they are reliable.", "Ana|Good.", "Bo|Lunch is here.", "Ana|Coming.")
	assert.Contains(t, c.find("courier for Ireland")[:2], c.texts[1])
	assert.NotContains(t, c.find("courier for Ireland"), "Coming.")

	c.Remove(1)
	assert.Empty(t, c.find("courier for Ireland"), "a removed remark lends no words")
}

func TestAnEditedRemarkKeepsItsNeighbours(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|Which curier?", "Bo|Swiftpost.", "Ana|One.", "Ana|Two.", "Ana|Three.", "Ana|Four.")
	c.Remove(1)
	c.now = c.now.Add(-6 * time.Minute)
	c.say("open", "Ana|Which courier?")
	assert.Contains(t, c.find("courier"), "Swiftpost.")
	assert.NotContains(t, c.find("courier"), "Four.")
}

func TestTheSpeakerAskedAboutComesFirst(t *testing.T) {
	t.Parallel()
	ana, bo := "I adopted a greyhound from the shelter.", "Wow Ana, you adopted one! I adopted too."
	assert.Equal(t, ana, newChat(t, "Ana|"+ana, "Bo|"+bo).find("What did Ana adopt?")[0])

	relayed := newChat(t, slices.Repeat([]string{"Relay|Ana: Hello.", "Relay|Bo: Hello."}, 5)...)
	relayed.say("open", "Relay|[2025-05-08] Ana: "+ana, "Relay|[2025-05-08] Bo: "+bo, "Relay|[2025-09-01] Ana: "+ana)
	assert.Equal(t, "[2025-05-08] Ana: "+ana, relayed.find("What did Ana adopt in May 2025?")[0], "a transcript names its own speakers and dates")
}

func TestOtherFormsOfAWordMatch(t *testing.T) {
	t.Parallel()
	for asked, said := range map[string]string{"buy": "We bought it.", "injury": "He was injured.", "photography": "A photo.", "SKU-88": "sku88 is out", "货": "退货多"} {
		assert.Equal(t, []string{said}, newChat(t, "Ana|"+said).find(asked))
	}
}

func TestAPeriodAloneFindsWhatWasSaidThen(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|The boiler broke.")
	c.now = c.now.AddDate(0, 2, 0)
	c.say("open", "Ana|The roof leaks.")
	assert.Equal(t, []string{"The boiler broke."}, c.find("What happened in March?"))
}

func TestHiddenItemsChangeNoScore(t *testing.T) {
	t.Parallel()
	lines := []string{"Ana|Is Acme late again?", "Bo|Yes, their delivery slipped a week.", "Ana|Acme wants cash up front."}
	alone, mixed := newChat(t), newChat(t)
	for i, line := range lines {
		for n := range 40 {
			mixed.say("hidden", fmt.Sprint("Cash|Acme deliveries: cash cash ", i, n, "?"))
		}
		alone.now = mixed.now
		alone.say("open", line)
		mixed.say("open", line)
	}
	scores := func(c *chat) (all []string) {
		made := map[int64]rank.Vector{}
		for _, number := range c.Unembedded("model", 1000) {
			made[number] = rank.Unit([]float32{1, float32(len(c.texts[number-1])) / 10})
		}
		c.Embed("model", made)
		for _, hit := range c.hits(Question{Text: "Acme cash delivery in March", Model: "model", Meaning: rank.Unit([]float32{1, 2})}) {
			all = append(all, fmt.Sprint(c.texts[hit.Number-1], hit.Score, hit.Fit))
		}
		return all
	}
	require.Len(t, scores(alone), 3)
	assert.Equal(t, scores(alone), scores(mixed))
}

func TestAFewVisibleItemsAmongManyFillAPage(t *testing.T) {
	t.Parallel()
	c := newChat(t, slices.Repeat([]string{"Ana|stock"}, 10)...)
	entry := Analyse(Text{Body: "stock stock"})
	for n := range int64(2 * mostHolders) {
		c.Add(Item{Number: 11 + n, Set: "hidden", Entry: entry})
	}
	assert.Len(t, c.find("stock"), 10)
}

func TestMeaningFindsWhatWordsDoNot(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|The invoice is paid.")
	c.say("other", "Ana|I came home with a tabby.")
	require.Equal(t, []int64{2, 1}, c.Unembedded("model", 10))
	c.Embed("model", map[int64]rank.Vector{1: rank.Unit([]float32{1, 0}), 2: rank.Unit([]float32{0, 1})})
	assert.Empty(t, c.Unembedded("model", 10))

	pet := Question{Text: "pet", Model: "model", Meaning: rank.Unit([]float32{0.1, 1})}
	assert.EqualValues(t, 2, c.hits(pet)[0].Number)
	assert.Len(t, c.Unembedded("another", 10), 2)
	assert.Empty(t, c.hits(pet), "the vectors of two models do not compare")
}

func TestEveryLimitHoldsInMatchingByMeaning(t *testing.T) {
	t.Parallel()
	const most = 50_000
	c, entry := newChat(t), Analyse(Text{Body: "tabby"})
	add := func(number int64) { c.Add(Item{Number: number, Set: "open", Entry: entry}) }
	near, far := rank.Unit([]float32{0, 1}), rank.Unit([]float32{1, 0})
	// Only the two oldest are about pets.
	embed := func(model string) (asked []int64) {
		asked, made := c.Unembedded(model, 2*most), map[int64]rank.Vector{}
		for _, number := range asked {
			if made[number] = far; number <= 2 {
				made[number] = near
			}
		}
		c.Embed(model, made)
		return asked
	}
	found := func(model string) (numbers []int64) {
		for _, hit := range c.hits(Question{Text: "moggy", Model: model, Meaning: near}) {
			numbers = append(numbers, hit.Number)
		}
		return numbers
	}
	for n := range int64(most) {
		add(n + 1)
	}
	require.EqualValues(t, 1, slices.Min(embed("model")))
	assert.Subset(t, found("model"), []int64{1, 2})

	add(most + 1)
	assert.NotContains(t, found("model"), int64(most+1), "it does not inherit the vector whose place it takes")
	assert.Equal(t, []int64{most + 1}, embed("model"))
	c.Embed("model", map[int64]rank.Vector{1: near}) // An answer that comes too late.
	assert.Contains(t, found("model"), int64(2))
	assert.NotContains(t, found("model"), int64(1))
	assert.NotContains(t, found("model"), int64(most+1))

	assert.EqualValues(t, 2, slices.Min(embed("another")), "a new model is not asked about the oldest")
}

func TestAStampDatesARemark(t *testing.T) {
	t.Parallel()
	day := time.Date(2025, time.May, 8, 0, 0, 0, 0, time.UTC).UnixMilli()
	for _, text := range []string{
		"[2025-05-08] Ana: Hello", "Ana (8 May 2025): Hello", "Ana: [9:15 am, 8 May, 2025] Hello", "Ana: Hello (sent May 8, 2025)",
		"Thursday 8 May 2025\nAna: Hello", "2025-05-08T09:15:00Z - Ana: Hello", "9:15 am on 8 May, 2025: Ana: Hello",
	} {
		speaker, said, rest := unlabel(text)
		assert.Equal(t, []any{"Ana", day, "Hello"}, []any{speaker, said, rest}, text)
	}
	for _, text := range []string{"Pay it (due 8 May 2025)", "We close on 8 May 2025 - sorry", "8 May 2025"} {
		_, _, rest := unlabel(text)
		assert.Equal(t, text, rest, "a date that is spoken of stays among the words")
	}
}

func TestAnImportedDayIsDatedByItsFirstLine(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	for _, text := range []string{"[2025-05-08] Morning.", "The boiler broke.", "[2025-09-01] Morning.", "The roof leaks."} {
		c.now = c.now.Add(-time.Minute + time.Millisecond)
		c.say("open", "Ana|"+text)
	}
	c.say("open", "Ana|Typed a minute later.")
	assert.Equal(t, "The boiler broke.", c.find("What happened in May 2025?")[0])
	assert.Equal(t, "Typed a minute later.", c.find("What happened in March 2026?")[0])
}

func TestAMonthWithNoYearFindsEarlierYearsToo(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|[2023-05-08] The boiler broke.", "Ana|[2023-09-08] The boiler broke.", "Ana|[2024-01-08] The boiler broke.")
	assert.Equal(t, c.texts[0], c.find("boiler in May")[0])
	c.say("open", "Ana|[2025-05-08] The boiler broke.")
	assert.Equal(t, []string{c.texts[3], c.texts[0]}, c.find("boiler in May")[:2])
}

func TestAGeneralWordFindsAParticularOneAfterItself(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|The vehicle is insured.")
	c.say("other", "Ana|The van is insured.")
	assert.Equal(t, c.texts, c.find("vehicle"))
	assert.Zero(t, c.hits(Question{Text: "vehicle"})[1].Met, "it is not the question's own word")
	assert.Equal(t, c.texts[1:], c.find("van"))
}

func TestOthersTalkLeavesRoomForTheSpeakerAskedAbout(t *testing.T) {
	t.Parallel()
	c := newChat(t, "Ana|I came home with a tabby.")
	c.say("small talk", slices.Repeat([]string{"Ana|I am at the office all day, as usual."}, 2*leads)...)
	c.say("others", slices.Repeat([]string{"Bo|I came home with a tabby."}, leads)...)
	made := map[int64]rank.Vector{}
	for _, number := range c.Unembedded("model", 1000) {
		made[number] = rank.Unit([]float32{1, 0})
		if strings.Contains(c.texts[number-1], "tabby") {
			made[number] = rank.Unit([]float32{0, 1})
		}
	}
	c.Embed("model", made)
	hits := c.hits(Question{Text: "Ana's moggy", Model: "model", Meaning: rank.Unit([]float32{0, 1})})
	assert.EqualValues(t, 1, hits[0].Number)
}

func TestAWordInManyPagesCostsOneSurveyAndFewChecks(t *testing.T) {
	t.Parallel()
	x := New()
	add := func(place string, set access.SetID) int64 {
		number := int64(len(x.docs) + 1)
		x.Add(Item{Number: number, Set: string(set), Place: place, Entry: Analyse(Text{Kind: "passage", Body: "The refund policy", Title: "Notes"})})
		return number
	}
	alone := func(place string) access.SetID { return access.Sources{place}.ID() }
	want := []int64{add("open", alone("open")), add("allowed", alone("allowed"))}
	add("refused", alone("refused"))
	add("open", "derived from a secret")
	for n := range 2 * mostAsked {
		place := fmt.Sprint("elsewhere ", n)
		add(place, alone(place))
	}

	var (
		asked   []access.SetID
		surveys int
		found   []int64
	)
	hits, err := x.Search(Question{Text: "refund policy", Limit: 10}, Gate{
		Admit: func(sets []access.SetID) ([]access.SetID, error) {
			asked = append(asked, sets...)
			return slices.DeleteFunc(sets, func(set access.SetID) bool { return set != alone("allowed") }), nil
		},
		Survey: func() (access.Survey, error) {
			surveys++
			return access.Survey{Open: []string{"open"}, Unsure: []string{"allowed", "refused"}}, nil
		},
	})
	require.NoError(t, err)
	for _, hit := range hits {
		found = append(found, hit.Number)
	}
	assert.ElementsMatch(t, want, found)
	assert.ElementsMatch(t, []access.SetID{alone("allowed"), alone("refused"), "derived from a secret"}, asked)
	assert.Equal(t, 1, surveys)
}
