package habit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
)

// absent stands for a field or an item that one side lacks.
type absent struct{}

// differences lists where a script's input departs from the recorded one. The
// order of fields and the spelling of numbers do not count.
func differences(recorded, made json.RawMessage) []string {
	return differ("input", decode(recorded), decode(made))
}

func decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return map[string]any{} // No input is an empty one.
	}
	return value
}

func differ(path string, recorded, made any) (found []string) {
	switch want := recorded.(type) {
	case map[string]any:
		if got, same := made.(map[string]any); same {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				found = append(found, differ(path+"."+key, field(want, key), field(got, key))...)
			}
			return found
		}
	case []any:
		if got, same := made.([]any); same {
			for i := range max(len(want), len(got)) {
				found = append(found, differ(fmt.Sprintf("%s[%d]", path, i), item(want, i), item(got, i))...)
			}
			return found
		}
	case json.Number:
		if got, same := made.(json.Number); same && equalNumbers(want, got) {
			return nil
		}
	default:
		if recorded == made {
			return nil
		}
	}
	recorded, made = fromFirstDifference(recorded, made)
	return []string{fmt.Sprintf("%s was %s in the run, and is %s in the script", path, show(recorded), show(made))}
}

func field(object map[string]any, key string) any {
	if value, found := object[key]; found {
		return value
	}
	return absent{}
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent{}
}

func equalNumbers(a, b json.Number) bool {
	x, okX := new(big.Rat).SetString(a.String())
	y, okY := new(big.Rat).SetString(b.String())
	return a == b || (okX && okY && x.Cmp(y) == 0)
}

// fromFirstDifference drops most of what two long texts begin with alike.
func fromFirstDifference(a, b any) (any, any) {
	const lead = 40
	textA, _ := a.(string)
	textB, _ := b.(string)
	x, y, shared := []rune(textA), []rune(textB), 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared <= lead {
		return a, b
	}
	return "…" + string(x[shared-lead:]), "…" + string(y[shared-lead:])
}

func show(value any) string {
	if value == (absent{}) {
		return "left out"
	}
	return shorten(string(encode(value)), 200)
}

func shorten(text string, characters int) string {
	if runes := []rune(text); len(runes) > characters {
		return string(runes[:characters]) + "…"
	}
	return text
}

// texts lists the strings in a value, at any depth.
func texts(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, each := range v {
			all = append(all, texts(each)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, texts(v[key])...)
		}
	}
	return all
}
