package dialect

import (
	"regexp"
	"strings"
)

// Vendor is what one vendor accepts for a tool's parameters, and for the shape
// of a reply. The zero value is OpenAI's, which accepts the most.
type Vendor struct{ Tools, Output Rules }

// Anthropic takes any schema for a tool, but few keywords for a reply.
var Anthropic = Vendor{
	Tools: Rules{Parameter: regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)},
	Output: Rules{
		Keywords: strings.Fields("type title description enum anyOf allOf properties required items pattern"),
		Formats:  strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid"),
		FreeForm: Refuse,
		Closed:   true,
	},
}

// Gemini is kept to what all of Google's endpoints take. It also holds a call's
// numbers as doubles, so a long id survives only inside a string.
var Gemini = Vendor{
	Tools: Rules{
		Keywords: strings.Fields("type title description enum anyOf properties required items minItems maxItems minimum maximum"),
		Formats:  strings.Fields("date-time"),
		FreeForm: AsString,
	},
	Output: Rules{
		Keywords: strings.Fields("type title description enum anyOf properties additionalProperties required items prefixItems minItems maxItems minimum maximum"),
		Formats:  strings.Fields("date-time date time"),
	},
}
