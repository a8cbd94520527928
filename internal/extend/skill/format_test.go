package skill

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const audit = `---
name: seo.audit
description: >
  Audit a website.
license: Apache-2.0
allowed-tools: Bash(git:*) Read
inputs: {site: string}
metadata:
  title: SEO audit
  version: 1.10
  capabilities: [seo.website.scan, page.create]
  examples: |
    Check example.com
    Find broken links
---

Scan it.

---

Then report.
`

func detailOf(t *testing.T, text string) map[string]any {
	t.Helper()
	m, err := bundle{manifestFile: []byte(text)}.check()
	require.NoError(t, err, text)
	d := (&skill{manifest: m}).detail()
	return map[string]any{
		"id": m.name(), "name": d.Name, "description": d.Description, "version": d.Version, "uses": d.RequiredCapabilities,
		"inputs": string(d.Inputs), "examples": len(d.Examples), "instructions": d.Instructions, "tools": m.text("allowed-tools"),
	}
}

func TestASkillReadsTheSameFromAnyEditorAndAfterExport(t *testing.T) {
	t.Parallel()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(audit)
	require.NoError(t, err)
	exported, err := standardised([]byte(audit))
	require.NoError(t, err)
	for _, text := range []string{audit, "\uFEFF" + strings.ReplaceAll(audit, "\n", "\r\n"), "\n" + strings.TrimSpace(audit), wide, string(exported)} {
		assert.Equal(t, map[string]any{
			"id": "seo.audit", "name": "SEO audit", "description": "Audit a website.", "version": "1.10", "uses": []string{"seo.website.scan", "page.create"},
			"inputs": `{"site":"string"}`, "examples": 2, "instructions": "Scan it.\n\n---\n\nThen report.", "tools": "Bash(git:*) Read",
		}, detailOf(t, text))
	}

	m, err := parseManifest(exported)
	require.NoError(t, err)
	assert.Equal(t, "seo-audit", m.text("name"))
	for _, field := range m.front {
		assert.Contains(t, []string{"name", "description", "license", "compatibility", "allowed-tools", "metadata"}, field.Key)
	}
	for _, field := range m.metadata() {
		assert.IsType(t, "", field.Value, field.Key)
	}
}

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	for written, meant := range map[string]string{
		"Use when: the user asks":                "Use when: the user asks",
		"Triggers: pdf,\n  forms: any":           "Triggers: pdf, forms: any",
		"Fill forms\nargument-hint: [file] [to]": "Fill forms",
		"`pdf` tools":                            "`pdf` tools",
		"*Fast* tools":                           "*Fast* tools",
	} {
		assert.Equal(t, meant, detailOf(t, "---\nname: pdf\ndescription: "+written+"\n---\nDo it.")["description"])
	}
}

func TestAnEditKeepsItsTextAndTheOtherFields(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"a: b # c", "true", "1.10", "null", "- x", "one\n---\ntwo", "one\n  two\n\nthree", `"quoted" \n`, "*star", "退款：流程", "{a", "x\nversion: 2", "2024-01-01", "a\tb",
	} {
		b, err := draft{Name: "seo.audit", Description: &text, Title: &text}.apply(bundle{manifestFile: []byte(audit)})
		require.NoError(t, err, text)
		want := detailOf(t, audit)
		want["description"], want["name"] = text, text
		assert.Equal(t, want, detailOf(t, string(b[manifestFile])))
	}
	b, err := draft{Name: "seo.audit", Description: new("Audit a website.")}.apply(bundle{manifestFile: []byte(audit)})
	require.NoError(t, err)
	assert.Equal(t, audit, string(b[manifestFile]))
}

func TestABadSkillIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	only := func(text string) bundle { return bundle{manifestFile: []byte(text)} }
	beside := func(name string, size int) bundle {
		return bundle{manifestFile: []byte(audit), name: make([]byte, size)}
	}
	for cause, b := range map[string]bundle{
		"two lines of ---":    only("# Just Markdown"),
		"not valid YAML":      only("---\nname: \"open\n---\nDo it."),
		"aliases":             only("---\nname: x\nmetadata:\n  a: &a [1]\n  b: *a\n---\nDo it."),
		"too deeply":          only("---\nname: x\nmetadata:\n  a: " + strings.Repeat("[", 5000) + "\n---\nDo it."),
		"lower-case":          only("---\nname: My Skill\ndescription: x\n---\nDo it."),
		"needs a description": only("---\nname: mine\ndescription: ' '\n---\nDo it."),
		"needs instructions":  only("---\nname: mine\ndescription: x\n---"),
		"at most 100 KiB":     only(audit + strings.Repeat("x", maxManifest)),
		"not UTF-8":           only(audit + "\xff"),
		"plain path":          beside("../x", 1),
		"letter case":         beside("skill.md", 1),
		"file and a folder":   beside("SKILL.md/x", 1),
		"16 MiB":              beside("large", maxBundle),
	} {
		_, err := b.check()
		assert.ErrorContains(t, err, cause)
	}
}

// zipped takes names and contents in turn. A name that ends in @ is a link.
func zipped(t *testing.T, files ...string) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: files[i], Method: zip.Deflate}
		if strings.HasSuffix(header.Name, "@") {
			header.SetMode(fs.ModeSymlink)
		}
		entry, err := archive.CreateHeader(header)
		require.NoError(t, err)
		_, err = entry.Write([]byte(files[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return b.Bytes()
}

func tarred(t *testing.T, name, text string) []byte {
	var b bytes.Buffer
	packer := gzip.NewWriter(&b)
	archive := tar.NewWriter(packer)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))}))
	_, err := archive.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	require.NoError(t, packer.Close())
	return b.Bytes()
}

func TestArchivesAreReadAsPeopleMakeThem(t *testing.T) {
	t.Parallel()
	local, err := simplifiedchinese.GBK.NewEncoder().String("a/参考.md")
	require.NoError(t, err)
	type paths = map[string][]string
	for how, c := range map[string]struct {
		archive []byte
		want    paths
	}{
		"alone":   {[]byte(audit), paths{".": {"SKILL.md"}}},
		"flat":    {zipped(t, "SKILL.md", audit, "scripts/a.py", "", ".env", "KEY=1", "link@", "a.py"), paths{".": {"SKILL.md", "scripts/a.py"}}},
		"Finder":  {zipped(t, "a/", "", "a/SKILL.md", audit, "a/.DS_Store", "", "__MACOSX/a/._SKILL.md", ""), paths{"a": {"SKILL.md"}}},
		"Windows": {zipped(t, `a\`, "", `a\skill.md`, audit, `a\b\c.md`, "", local, ""), paths{"a": {"SKILL.md", "b/c.md", "参考.md"}}},
		"tar":     {tarred(t, "./a/SKILL.md", audit), paths{"a": {"SKILL.md"}}},
		"a repository": {
			zipped(t, "r/README.md", "", "r/.claude/skills/a/SKILL.md", audit, "r/b/SKILL.md", audit, "r/b/c/SKILL.md", audit, "r/b/c/d.md", "", "r/b/.git/HEAD", ""),
			paths{"r/.claude/skills/a": {"SKILL.md"}, "r/b": {"SKILL.md"}, "r/b/c": {"SKILL.md", "d.md"}},
		},
	} {
		f, found := folder{files: bundle{}}, paths{}
		require.NoError(t, f.unpack(c.archive), how)
		for dir, b := range f.skills() {
			found[dir] = sortedKeys(b)
		}
		assert.Equal(t, c.want, found, how)
	}

	for cause, archive := range map[string][]byte{
		"leads out": zipped(t, "a/../../SKILL.md", audit), "damaged": zipped(t, "SKILL.md", audit)[:40], "give a zip": {0, 1, 2},
		"64 MiB": zipped(t, "a", audit, "b", audit),
	} {
		f := folder{files: bundle{}, size: maxImport - len(audit)}
		assert.ErrorContains(t, f.unpack(archive), cause)
	}
}

func TestAnImportedSkillGetsAUsableName(t *testing.T) {
	t.Parallel()
	for front, want := range map[string]string{"name: PDF Tools\n": "pdf-tools", "": "my-folder", "name: 退款\n": "退款"} {
		name, err := adopt(bundle{manifestFile: []byte("---\n" + front + "description: x\n---\nDo it.")}, "My Folder")
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
}
