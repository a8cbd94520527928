package page

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/workspace/page/merge"
)

func TestSavingAPageUnchangedChangesNothing(t *testing.T) {
	t.Parallel()
	o := open(t)
	const first, second = "\uFEFF# T \r\n\r\n\r\n* a  \n\tb", "\n\nT\n=\r"
	id := o.page(first)
	assert.Equal(t, saved{1, first, 0}, o.save(o.ada, id, 1, first))
	assert.Empty(t, o.events(o.bob, pageSaved))

	assert.Equal(t, saved{2, second, 0}, o.save(o.ada, id, 1, second))
	assert.Equal(t, saved{2, second, 0}, o.save(o.bob, id, 1, first), "from a stale tab")
	assert.Equal(t, saved{2, second, 0}, o.save(o.ada, id, 1, second), "sent twice")
	assert.Len(t, o.events(o.bob, pageSaved), 1)
	assert.Equal(t, saved{3, "", 0}, o.save(o.ada, id, 2, ""))
	assert.Equal(t, []string{first, second, ""}, []string{o.read(id, 1).Markdown, o.read(id, 2).Markdown, o.read(id, 0).Markdown})
}

func TestAStaleSaveIsMergedAndAClashLosesNothing(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("Price 10\n\nShips Friday\n")
	o.save(o.ada, id, 1, "Price 12\n\nShips Friday\n")
	const stored = "Price 12\n\nShips Monday\n"
	assert.Equal(t, saved{3, stored, 0}, o.save(o.bob, id, 1, "Price 10\n\nShips Monday\n"))

	clashing := saving{ID: id, BaseVersion: 1, Markdown: "Price 15\n\nShips Friday\n"}
	refused := o.Call(o.bob, "page.save", clashing)
	require.Equal(t, fault.Conflict, refused.Error.Code)
	assert.Contains(t, refused.Error.Message, "Price 12")
	assert.Contains(t, refused.Sources, id)
	var details conflict
	require.NoError(t, json.Unmarshal(refused.Error.Details, &details))
	assert.Equal(t, saved{3, stored, 1}, details.saved)
	assert.Equal(t, "> "+merge.Marker+":** both versions follow.\n\nPrice 12\n\nPrice 15\n\nShips Monday\n", details.Merged)
	assert.Equal(t, stored, o.read(id, 0).Markdown)

	clashing.KeepBoth = true
	assert.Equal(t, saved{4, details.Merged, 1}, kerneltest.Must[saved](o.Kernel, o.bob, "page.save", clashing))
}

func TestEditAndAppend(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("a b a\r\n")
	o.run("page.edit", in{"id": id, "find": "b", "replace": "退货"})
	o.run("page.edit", in{"id": id, "find": "a", "replace": "", "all": true})
	o.run("page.append", in{"id": id, "markdown": "End"})
	o.run("page.append", in{"id": id, "markdown": "More"})
	assert.Equal(t, " 退货 \r\n\r\nEnd\r\n\r\nMore", o.read(id, 0).Markdown)
}

func TestBadWritesAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("a a")
	for cause, c := range map[string]struct {
		action string
		input  in
		code   fault.Code
	}{
		"no version 2":      {"page.save", in{"id": id, "baseVersion": 2, "markdown": ""}, fault.InvalidInput},
		"baseVersion":       {"page.save", in{"id": id, "markdown": ""}, fault.InvalidInput},
		"NUL":               {"page.save", in{"id": id, "baseVersion": 1, "markdown": "\x00"}, fault.InvalidInput},
		"of the kind space": {"page.append", in{"id": o.space, "markdown": "x"}, fault.InvalidInput},
		"not in version 1":  {"page.edit", in{"id": id, "find": "b", "replace": ""}, fault.Conflict},
		"occurs 2 times":    {"page.edit", in{"id": id, "find": "a", "replace": ""}, fault.InvalidInput},
		"limit is 1000000":  {"page.append", in{"id": id, "markdown": strings.Repeat("x", mostCharacters)}, fault.TooLarge},
		"no version 9":      {"page.restore", in{"id": id, "version": 9}, fault.InvalidInput},
		"cursor":            {"page.history", in{"id": id, "cursor": "x"}, fault.InvalidInput},
	} {
		refused := o.Call(o.ada, c.action, c.input).Error
		require.NotNil(t, refused, cause)
		assert.Equal(t, c.code, refused.Code, cause)
		assert.Contains(t, refused.Message, cause)
	}
	o.Grant(o.space, o.bob.Chain[0], access.Commenter)
	assert.Equal(t, fault.Forbidden, o.Refusal(o.bob, "page.save", saving{ID: id, BaseVersion: 1}))
	assert.EqualValues(t, 1, o.read(id, 0).Version)
}

func TestAWriteThatIsAlwaysOvertakenStillLands(t *testing.T) {
	t.Parallel()
	o := open(t)
	id, p, rivals := o.page("Start"), pages{Tree: o.tree}, 0
	o.Actions.Register(action.Define(action.Spec[addition, saved]{
		ID: "page.slow", Name: "Slow", Description: "Slow.", Effect: action.Write, Level: action.System, Who: action.Anyone,
		Prepare: func(ctx context.Context, _ *action.Call, slow *addition) (err error) {
			slow.draft, err = p.draft(ctx, id, slow.draft, slow.apply)
			rivals++
			o.run("page.append", in{"id": id, "markdown": "Rival"})
			return err
		},
		Run: func(ctx context.Context, c *action.Call, slow addition) (saved, error) {
			return p.commit(ctx, c, slow.draft, kindSaved)
		},
	}))
	got := kerneltest.Must[saved](o.Kernel, o.bob, "page.slow", addition{ID: id, Markdown: "Slow"})
	assert.Equal(t, mostTries, rivals)
	assert.Equal(t, "Start"+strings.Repeat("\n\nRival", mostTries)+"\n\nSlow", got.Markdown)
}

func TestConcurrentSaversLoseNothing(t *testing.T) {
	t.Parallel()
	const savers, rounds = 5, 10
	for seed := range uint64(2) {
		o := open(t)
		const start = "# Plan.\n\nOne.\n\nTwo.\n\n- a.\n- b.\n\n```\nx.\n\ny.\n```\n"
		id := o.page(start)
		var wg sync.WaitGroup
		acknowledged := make([][]string, savers)
		for n := range savers {
			wg.Go(func() {
				random, seen := rand.New(rand.NewPCG(seed, uint64(n))), saved{Version: 1, Markdown: start}
				for round := range rounds {
					word := fmt.Sprintf("w%dr%d.", n, round)
					result := o.Call(o.bob, "page.save", saving{
						ID: id, BaseVersion: seen.Version, Markdown: scribble(random, seen.Markdown, word), KeepBoth: n%2 == 0,
					})
					answer := result.Data
					if result.Error == nil {
						acknowledged[n] = append(acknowledged[n], word)
					} else if assert.Equal(t, fault.Conflict, result.Error.Code) {
						answer = result.Error.Details
					}
					assert.NoError(t, json.Unmarshal(answer, &seen))
				}
			})
		}
		wg.Wait()
		final, words := o.read(id, 0), slices.Concat(acknowledged...)
		assert.GreaterOrEqual(t, len(words), 3*rounds, "a save with keepBoth is never refused")
		assert.EqualValues(t, 1+len(words), final.Version)
		for _, word := range words {
			assert.Contains(t, final.Markdown, word, "seed %d", seed)
		}
	}
}

// scribble adds a word to a line, or as a new item or paragraph.
func scribble(random *rand.Rand, markdown, word string) string {
	lines := strings.Split(markdown, "\n")
	at := random.IntN(len(lines))
	switch {
	case strings.HasPrefix(lines[at], "- ") && random.IntN(2) == 0:
		lines[at] += "\n- " + word
	case strings.HasSuffix(lines[at], "."):
		lines[at] += " " + word
	default:
		lines[at] += "\n\n" + word + "\n"
	}
	return strings.Join(lines, "\n")
}

func TestSearchFindsOnlyThePresentText(t *testing.T) {
	t.Parallel()
	o := open(t)
	hits := func(query string) []action.Created {
		return kerneltest.Must[action.List[action.Created]](o.Kernel, o.bob, "search.query", in{"query": query}).Items
	}
	id := o.page("Walnuts")
	assert.Equal(t, []action.Created{{ID: id}}, hits("walnut"))
	o.save(o.ada, id, 1, "华东仓的SKU88退货率偏高")
	assert.Empty(t, hits("walnut"))
	assert.Equal(t, []action.Created{{ID: id}}, hits("退货"))
}
