package dialect

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// object is a JSON object that keeps its order. Servers that enforce a schema
// make the model write properties in that order.
type object []member

type member struct {
	name  string
	value gjson.Result
}

func parse(value gjson.Result) object {
	var o object
	if value.IsObject() {
		value.ForEach(func(name, value gjson.Result) bool {
			o = append(o, member{name.Str, value})
			return true
		})
	}
	return o
}

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

func (o object) get(name string) gjson.Result {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return gjson.Result{}
}

func (o object) with(name, value string) object {
	if i := o.index(name); i >= 0 {
		o[i].value = gjson.Parse(value)
		return o
	}
	return append(o, member{name, gjson.Parse(value)})
}

func (o object) without(name string) object {
	return slices.DeleteFunc(o, func(m member) bool { return m.name == name })
}

func (o object) describe(more string) object {
	return o.with("description", quote(strings.TrimSpace(o.get("description").Str+" "+more)))
}

// is reports whether the schema's type is, or includes, kind.
func (o object) is(kind string) bool {
	return slices.ContainsFunc(o.get("type").Array(), func(t gjson.Result) bool { return t.Str == kind })
}

func (o object) isFreeForm() bool {
	if len(parse(o.get("properties"))) > 0 {
		return false
	}
	shaped := slices.ContainsFunc([]string{"anyOf", "oneOf", "allOf", "enum", "const"}, func(k string) bool { return o.get(k).Exists() })
	return !shaped && (o.is("object") || !o.get("type").Exists())
}

func (o object) encode() json.RawMessage {
	var text bytes.Buffer
	text.WriteByte('{')
	for i, m := range o {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(quote(m.name) + ":" + m.value.Raw)
	}
	text.WriteByte('}')
	return text.Bytes()
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }
