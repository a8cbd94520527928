package seo

import (
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// maxProseBytes is how much of a page's text is kept, since a checkpoint holds it.
const maxProseBytes = 12 << 10

// passage is one heading, paragraph, cell or list item.
type passage struct {
	Text    string `json:"t"`
	Heading bool   `json:"h,omitempty"`
}

var (
	notProse = setOf("head title script style noscript svg nav footer aside select button pre iframe")
	inline   = setOf("a abbr b cite code del em font i ins mark q s small span strong sub sup time u wbr")
	headings = setOf("h1 h2 h3")
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// proseOf is what a page says, without its menus and code.
func proseOf(doc *goquery.Document) (prose []passage) {
	var text strings.Builder
	room := maxProseBytes
	end := func(heading bool) {
		if said := strings.Join(strings.Fields(text.String()), " "); said != "" && room > 0 {
			prose = append(prose, passage{strings.ToValidUTF8(said[:min(len(said), room)], ""), heading})
			room -= len(said)
		}
		text.Reset()
	}
	var walk func(n *html.Node, heading bool)
	walk = func(n *html.Node, heading bool) {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
			return
		}
		block, within := !inline[n.Data], heading || headings[n.Data]
		if block {
			end(heading)
		}
		for child := n.FirstChild; child != nil && room > 0 && !notProse[n.Data]; child = child.NextSibling {
			if child.Type != html.CommentNode {
				walk(child, within)
			}
		}
		if block {
			end(within)
		}
	}
	walk(doc.Get(0), false)
	return prose
}
