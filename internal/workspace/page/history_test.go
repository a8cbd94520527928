package page

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
)

func (o *office) history(query historyQuery) (told []string, next string) {
	o.t.Helper()
	list := kerneltest.Must[action.List[historyEntry]](o.Kernel, o.bob, "page.history", query)
	for _, e := range list.Items {
		line := fmt.Sprintf("%d-%d %s %s", e.FirstVersion, e.Version, e.Kind, e.Person.Name)
		if e.Agent != nil {
			line += " " + e.Agent.Name + " " + e.RunID
		}
		told = append(told, line)
	}
	return told, list.Next
}

func TestHistoryFoldsARunOfAutosaves(t *testing.T) {
	t.Parallel()
	o := open(t)
	id := o.page("")
	o.save(o.ada, id, 1, "a")
	o.save(o.ada, id, 2, "ab")
	o.save(o.ada, id, 3, "abc")
	o.save(o.bob, id, 4, "abcd")
	require.NoError(t, o.DB.Exec(t.Context(), "UPDATE page_versions SET at = ?", store.In(-pause)))
	o.save(o.bob, id, 5, "abcde")
	o.run("page.append", in{"id": id, "markdown": "f"})
	assert.Equal(t, saved{8, "ab", 0}, kerneltest.Must[saved](o.Kernel, o.ada, "page.restore", restoration{ID: id, Version: 3}))

	newer, next := o.history(historyQuery{ID: id, Paging: action.Paging{Limit: 3}})
	assert.Equal(t, []string{"8-8 restored Ada", "7-7 saved Ada Helper run_1", "6-6 saved Bob"}, newer)
	older, _ := o.history(historyQuery{ID: id, Paging: action.Paging{Cursor: next}})
	assert.Equal(t, []string{"5-5 saved Bob", "2-4 saved Ada", "1-1 created Ada"}, older)
	all, _ := o.history(historyQuery{ID: id, All: true})
	assert.Len(t, all, 8)
}

func TestEveryVersionIsKeptInLittleSpace(t *testing.T) {
	t.Parallel()
	o := open(t)
	var noise strings.Builder
	for range 200 {
		noise.WriteString(rand.Text() + "\n\n")
	}
	text := func(version int64) string {
		return noise.String()[:999] + string(rune('一'+version)) + noise.String()[999:]
	}
	id := o.page(text(1))
	for version := int64(1); version <= wholeEvery+2; version++ {
		o.save(o.ada, id, version, text(version+1))
	}
	for _, version := range []int64{1, 2, 64, wholeEvery, wholeEvery + 1, wholeEvery + 2} {
		assert.Equal(t, text(version), o.read(id, version).Markdown)
	}
	stored, err := store.Get[int](t.Context(), o.DB, "SELECT SUM(length(middle)) FROM page_versions")
	require.NoError(t, err)
	assert.Less(t, stored, 3*noise.Len())
}
