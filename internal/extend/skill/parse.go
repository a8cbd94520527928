package skill

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"atrium/internal/extend/yamlcost"
	"atrium/internal/kernel/fault"
)

var (
	layout     = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\z`)
	plainField = regexp.MustCompile(`(?m)^([\w-]+):[ \t]+([^"'|>\s].*(?:\n[ \t]+\S.*)*)$`)
)

// textOf reads a file as any editor may have saved it, and reports whether it is text.
func textOf(content []byte) (string, bool) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return "", false
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n"), true
}

func parseManifest(content []byte) (m manifest, err error) {
	if len(content) > maxManifest {
		return m, fault.New(fault.TooLarge, "%s may be at most %d KiB: move the details to other files", manifestFile, maxManifest>>10)
	}
	text, isText := textOf(content)
	if !isText {
		return m, invalid("%s is not UTF-8 text", manifestFile)
	}
	parts := layout.FindStringSubmatch(text)
	if parts == nil {
		return m, invalid("%s must start with YAML between two lines of ---", manifestFile)
	}
	if len(parts[1]) > maxFrontMatter {
		return m, fault.New(fault.TooLarge, "the front matter may be at most %d KiB", maxFrontMatter>>10)
	}
	front := parts[1]
	if m.front, err = parseYAML(front); err != nil {
		// "description: Use when: ..." is not YAML, but people write it and other programs take it.
		var again error
		if m.front, again = parseYAML(plainField.ReplaceAllStringFunc(front, quoteField)); again != nil {
			return m, invalid("the front matter is not valid YAML: %s", yaml.FormatError(err, false, false))
		}
	}
	m.body = strings.TrimSpace(parts[2])
	return m, nil
}

func parseYAML(text string) (fields yaml.MapSlice, err error) {
	tokens := lexer.Tokenize(text)
	if problem, _ := yamlcost.Check(tokens); problem != "" {
		return nil, invalid("%s", problem)
	}
	for i, t := range tokens {
		// The version 1.10 is not the number 1.1.
		if t.Type == token.FloatType && i >= 2 && tokens[i-2].Value == "version" {
			t.Type = token.DoubleQuoteType
		}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil || len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, err
	}
	err = yaml.NodeToValue(file.Docs[0].Body, &fields, yaml.UseOrderedMap())
	return fields, err
}

func quoteField(field string) string {
	parts := plainField.FindStringSubmatch(field)
	if _, err := parseYAML(field); err == nil && !strings.Contains(parts[2], ": ") {
		return field
	}
	return parts[1] + ": " + strconv.Quote(strings.Join(strings.Fields(parts[2]), " "))
}
