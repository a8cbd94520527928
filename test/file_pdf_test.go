// Under the race detector, compiling the PDF engine takes many times as long.

//go:build !race

package test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/workspace/file/filetest"
	"atrium/test/rig"
)

// One story, because each server takes seconds to compile its PDF engine.
func TestPDFsAreSearchedPreviewedAndRead(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, copiesColours)
	ann := org.Admin
	const red, blue = "1 0 0 rg 0 0 600 800 re f", "0 0 1 rg 0 0 600 800 re f"

	quote := ann.File(ann.Space, "quote.pdf", filetest.PDF(filetest.At(50, 700, "Gaskets")+filetest.At(300, 700, "0.10"), red))
	assert.Regexp(t, `^\[Page 1\]\nGaskets  +0.10\n\[Page 2 has no text`, ann.Must("file.read", in{"id": quote}).Get("text").Str)
	assert.NotContains(t, ann.Must("file.read", in{"id": quote, "pages": []int{2}}).Get("text").Str, "Gaskets")
	assert.Equal(t, []string{quote}, rig.Strings(ann.Must("search.query", in{"query": "gasket"}).Get("items.#.id")))
	assert.Equal(t, "red", filetest.Colour([]byte(ann.Do(http.MethodGet, "/api/files/"+quote+"/pages/2", nil).Body)))
	assert.Equal(t, http.StatusNotFound, ann.Do(http.MethodGet, "/api/files/"+quote+"/pages/3", nil).Status)

	assert.Equal(t, []string{"red", "blue"}, coloursOf(ann, ann.File(ann.Space, "scan.pdf", filetest.PDF(red, blue))))

	locked := filetest.Locked(filetest.PDF(red))
	id := ann.File(ann.Space, "locked.pdf", locked)
	assert.Contains(t, ann.Must("file.read", in{"id": id}).Get("note").Str, "password")
	assert.Equal(t, locked, ann.Do(http.MethodGet, "/api/files/"+id, nil).Body)
}
