package page

import (
	"regexp"
	"strings"

	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/page/merge"
)

// mostMentioned bounds the people that one page or comment mentions.
const mostMentioned = 500

var (
	// mentionLink also matches a code span, so that a mention shown in one is passed over.
	mentionLink = regexp.MustCompile("``.+?``|`[^`]+`|" + `\[@(?:[^\[\]\\]|\\.)*\]\(/people/((?:usr|agt)_\w{1,100})\)`)
	innerLink   = regexp.MustCompile(`\[((?:[^\[\]\\]|\\.)*)\]\(/(?:people|pages|tables|files)/[^()\s]*\)`)
)

// Mentioned is the people and agents that a text mentions, by id.
type Mentioned map[string]occurrence

type occurrence struct {
	Times int
	// Excerpt is the text around the last of them.
	Excerpt string
}

// FindMentions finds the links such as [@Ada](/people/usr_1) outside code.
func FindMentions(markdown string) (Mentioned, error) {
	const sign = "](/people/"
	if !strings.Contains(markdown, sign) {
		return nil, nil
	}
	type link struct {
		block     string
		at, times int
	}
	last := map[string]link{}
	for _, b := range merge.Blocks(markdown) {
		if b.Code || !strings.Contains(b.Text, sign) {
			continue
		}
		for _, match := range mentionLink.FindAllStringSubmatchIndex(b.Text, -1) {
			if match[2] >= 0 {
				person := b.Text[match[2]:match[3]]
				last[person] = link{b.Text, match[0], last[person].times + 1}
			}
		}
	}
	if len(last) > mostMentioned {
		return nil, fault.New(fault.TooLarge, "the text mentions %d people, and the limit is %d", len(last), mostMentioned)
	}
	found := make(Mentioned, len(last))
	for person, l := range last {
		found[person] = occurrence{l.times, excerpt(l.block, l.at)}
	}
	return found, nil
}

// Prose is Markdown without its code, and without the links that mention someone.
func Prose(markdown string) string {
	var prose strings.Builder
	for _, b := range merge.Blocks(markdown) {
		if !b.Code {
			prose.WriteString(mentionLink.ReplaceAllString(b.Text, " ") + "\n")
		}
	}
	return prose.String()
}

// Searchable is Markdown with each link into the workspace reduced to its label.
func Searchable(markdown string) string {
	if !strings.Contains(markdown, "](/") {
		return markdown
	}
	return innerLink.ReplaceAllString(markdown, "$1")
}

// excerpt is one short line of the text around a byte offset.
func excerpt(markdown string, at int) string {
	const window, before, after = 2000, 60, 140
	shown := func(text string) []rune { return []rune(Searchable(strings.ToValidUTF8(text, ""))) }
	left, right := shown(markdown[max(at-window, 0):at]), shown(markdown[at:min(at+window, len(markdown))])
	if len(left) > before {
		left = append([]rune{'…'}, left[len(left)-before:]...)
	}
	if len(right) > after {
		right = append(right[:after], '…')
	}
	return strings.Join(strings.Fields(string(left)+string(right)), " ")
}
