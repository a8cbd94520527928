package connection_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"

	"atrium/internal/extend/connection"
)

func inJSON(s string) string {
	quoted, _ := json.Marshal(s)
	return strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "/", `\/`)
}

func eachUnit(format string, units func(string) []uint16) func(string) string {
	return func(s string) string {
		var all strings.Builder
		for _, unit := range units(s) {
			fmt.Fprintf(&all, format, unit)
		}
		return all.String()
	}
}

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	t.Parallel()
	spellings := map[string]func(string) string{
		"plain": strings.Clone, "upper": strings.ToUpper, "query": url.QueryEscape, "path": url.PathEscape, "json": inJSON, "html": html.EscapeString,
		"hex":          func(s string) string { return hex.EncodeToString([]byte(s)) },
		"all unicode":  eachUnit(`\u%04X`, func(s string) []uint16 { return utf16.Encode([]rune(s)) }),
		"query twice":  func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		"json twice":   func(s string) string { return inJSON(inJSON(s)) },
		"query + json": func(s string) string { return inJSON(url.PathEscape(s)) },
		"json + query": func(s string) string { return url.QueryEscape(inJSON(s)) },
		"html + json":  func(s string) string { return inJSON(html.EscapeString(s)) },
	}
	for _, secret := range []string{secret, `/pa ss"w\rd<&>'`, "100%25%41sure", "密码是😀很长的", "+lead&amp;trail%"} {
		scrubber := connection.NewScrubber(secret)
		for name, spell := range spellings {
			assert.Equal(t, "a: [hidden], b", scrubber.String("a: "+spell(secret)+", b"), "%s as %s: %s", secret, name, spell(secret))
		}
	}
}

func TestASecretIsFoundInsideBase64(t *testing.T) {
	t.Parallel()
	const secret = "s3cret???>>>~~~9f8e7d"
	scrubber := connection.NewScrubber(secret)
	for _, lead := range []string{"", "a", "ab", "Bearer "} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString([]byte(lead + secret + "!"))
			for _, text := range []string{encoded, url.QueryEscape(encoded), inJSON(encoded), encoded[:16] + "\r\n" + encoded[16:]} {
				before, after, found := strings.Cut(scrubber.String(text), connection.Hidden)
				assert.True(t, found && len(before) <= 2*len(lead)+1 && len(after) <= 10, "%s[hidden]%s", before, after)
			}
		}
	}
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	t.Parallel()
	const text = `s3cret/Key 100% \u12 \\ &amp x %2 %25 \ud83d\u \`
	assert.Equal(t, text, connection.NewScrubber(secret, "x", "").String(text))
}

func FuzzScrubber(f *testing.F) {
	f.Add(secret, `\u00%25&#x`, "%")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		if len(secret) < 12 || strings.ContainsAny(secret, "\r\n\x00[]") {
			t.Skip()
		}
		assert.NotContains(t, connection.NewScrubber(secret).String(before+secret+after), secret)
	})
}
