// Under the race detector, compiling the PDF engine takes many times as long.

//go:build !race

package document

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/file/filetest"
)

// The cases share one engine, because compiling it takes seconds.
func TestPDF(t *testing.T) {
	t.Parallel()
	engine := &PDFEngine{CacheDir: t.TempDir()}
	t.Cleanup(engine.Unload)
	read := func(file string) (Text, error) {
		return engine.Text(t.Context(), strings.NewReader(file), int64(len(file)))
	}
	at := filetest.At
	// Drawn column by column, with one cell left empty.
	quote := at(50, 700, "Item") + at(50, 680, "Hex bolt, M8") + at(50, 660, "Washer") +
		at(400, 700, "Price") + at(400, 680, "0.10") + at(400, 660, "0.02") + at(250, 700, "Unit") + at(250, 660, "box")

	t.Run("keeps lines and columns, whichever way up", func(t *testing.T) {
		text, err := read(filetest.PDF(quote, "0 1 -1 0 800 0 cm\n"+quote, "-1 0 0 -1 600 800 cm\n"+quote))
		require.NoError(t, err)
		require.Len(t, text.Pages, 3)
		for _, page := range text.Pages {
			require.Regexp(t, `^Item  +Unit  +Price\nHex bolt, M8  +0.10\nWasher  +box  +0.02\n$`, page)
			lines := strings.Split(page, "\n")
			assert.InDelta(t, strings.Index(lines[0], "Price"), strings.Index(lines[1], "0.10"), 1)
		}
	})

	t.Run("draws the page that is asked for", func(t *testing.T) {
		file := filetest.PDF("1 0 0 rg 0 0 600 800 re f", "")
		for page, want := range map[int]string{1: "red", 2: "white"} {
			picture, err := engine.Render(t.Context(), strings.NewReader(file), int64(len(file)), page)
			require.NoError(t, err)
			assert.Equal(t, want, filetest.Colour(picture))
		}
		_, err := engine.Render(t.Context(), strings.NewReader(file), int64(len(file)), 3)
		assert.True(t, fault.Is(err, fault.NotFound), err)
	})

	t.Run("says what is wrong", func(t *testing.T) {
		_, err := read(filetest.Locked(filetest.PDF(quote)))
		require.ErrorContains(t, err, "protected by a password")
		_, err = read("%PDF-1.4\nand then nothing")
		assert.ErrorContains(t, err, "damaged")
	})

	t.Run("stops at the limit of pages", func(t *testing.T) {
		text, err := read(filetest.PDF(make([]string, MaxPages+1)...))
		require.NoError(t, err)
		assert.Equal(t, []any{MaxPages, MaxPages + 1, true}, []any{len(text.Pages), text.PageCount, text.Cut})
	})

	t.Run("stops work that never ends", func(t *testing.T) {
		file := filetest.PDF(quote)
		err := engine.read(t.Context(), strings.NewReader(file), int64(len(file)), 50*time.Millisecond, func(p pdf) (err error) {
			for err == nil {
				_, err = p.text(0)
			}
			return err
		})
		assert.ErrorContains(t, err, "takes longer to read than the limit")
	})

	t.Run("comes back after it is let go", func(t *testing.T) {
		engine.Unload()
		require.Nil(t, engine.pool)
		text, err := read(filetest.PDF(at(50, 700, "Again")))
		require.NoError(t, err)
		assert.Equal(t, []string{"Again\n"}, text.Pages)
	})
}
