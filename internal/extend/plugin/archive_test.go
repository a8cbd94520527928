package plugin

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// zipOf holds the named files, each with the same text. A name that ends in @ is a link.
func zipOf(t *testing.T, text string, names ...string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range names {
		header := &zip.FileHeader{Name: strings.TrimSuffix(name, "@"), Method: zip.Deflate}
		if header.Name != name {
			header.SetMode(fs.ModeSymlink)
		}
		file, err := w.CreateHeader(header)
		require.NoError(t, err)
		if !strings.HasSuffix(name, "/") {
			_, err = file.Write([]byte(text))
			require.NoError(t, err)
		}
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func tarOf(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, header := range headers {
		require.NoError(t, w.WriteHeader(&header))
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func gzipped(t *testing.T, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	folder, err := Pack(fstest.MapFS{"plugin.yaml": {}, "scripts/说明.js": {}, ".env": {Data: []byte("KEY=1")}, ".git/HEAD": {}})
	require.NoError(t, err)
	dotted := tarOf(t, tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "./plugin.yaml"}, tar.Header{Name: "./._plugin.yaml"}, tar.Header{Name: "./scripts/说明.js"})
	digests := map[string]bool{}
	for maker, archive := range map[string][]byte{
		"atrium":           folder,
		"Finder":           zipOf(t, "", "shop/", "shop/plugin.yaml", "shop/.DS_Store", "shop/scripts/说明.js", "__MACOSX/shop/._plugin.yaml"),
		"Chinese Windows":  zipOf(t, "", `shop\plugin.yaml`, `shop\scripts\`, "shop\\scripts\\\xcb\xb5\xc3\xf7.js"),
		"a whole checkout": zipOf(t, "", "r-main/README.md", "r-main/p/plugin.yaml", "r-main/p/scripts/说明.js", "r-main/p/node_modules/.bin/x@"),
		"tar":              dotted,
		"tar czf":          gzipped(t, dotted),
		"git archive": gzipped(t, tarOf(t, tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "abc"}},
			tar.Header{Name: "shop-1/plugin.yaml"}, tar.Header{Name: "shop-1/scripts/说明.js"})),
	} {
		c, err := unpack(archive)
		require.NoError(t, err, maker)
		assert.Equal(t, []string{"plugin.yaml", "scripts/说明.js"}, c.names(), maker)
		digests[c.digest()] = true
	}
	assert.Len(t, digests, 1)
}

func TestBadArchivesAreRefused(t *testing.T) {
	var many []string
	for i := range maxFiles + 1 {
		many = append(many, strconv.Itoa(i))
	}
	whole := gzipped(t, tarOf(t, tar.Header{Name: "plugin.yaml"}))
	for _, c := range []struct {
		archive []byte
		want    string
	}{
		{zipOf(t, "", "plugin.yaml", "../x"), "leads outside"},
		{zipOf(t, "", "plugin.yaml", `a\..\..\x`), "leads outside"},
		{zipOf(t, "", "plugin.yaml", `C:\x`), "leads outside"},
		{tarOf(t, tar.Header{Name: "/x"}), "leads outside"},
		{zipOf(t, "", "plugin.yaml", "link@"), "only plain files"},
		{tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}), "only plain files"},
		{zipOf(t, "", "plugin.yaml", "./plugin.yaml"), "twice"},
		{zipOf(t, "", "a/plugin.yaml", "b/plugin.yaml"), "more than one plugin"},
		{zipOf(t, "", "README.md"), "has no plugin.yaml"},
		{zipOf(t, "", many...), "at most 2000 files"},
		{zipOf(t, strings.Repeat("0", maxSize/2+1), "plugin.yaml", "b"), "at most 32 MB"},
		{zipOf(t, "", "plugin.yaml")[:40], "damaged"},
		{whole[:len(whole)-4], "damaged"},
		{[]byte("name: shop"), "zip or tar.gz"},
		{nil, "zip or tar.gz"},
	} {
		_, err := unpack(c.archive)
		require.ErrorContains(t, err, c.want)
	}
}

func TestAManifestFromWindowsIsRead(t *testing.T) {
	m, err := ReadManifest(fstest.MapFS{"plugin.yaml": {Data: []byte("\uFEFFname: shop\r\nversion: '1'\r\ndescription: |\r\n  one\r\n  two\r\n")}})
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo\n", m.Description)
}

func TestAManifestNestedWithoutEndIsRefused(t *testing.T) {
	for _, opening := range []string{"[", "- "} {
		_, err := ReadManifest(fstest.MapFS{"plugin.yaml": {Data: []byte(strings.Repeat(opening, 10_000))}})
		require.ErrorContains(t, err, "nested too deeply")
	}
}
