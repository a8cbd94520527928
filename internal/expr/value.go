package expr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"atrium/internal/kernel/schema"
)

// absent is the value of input.?note when there is no note.
type absent struct{}

func (absent) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func encode(value any) (json.RawMessage, error) { return schema.Marshal(value) }

// rewrite reads JSON, with its numbers exact, and passes every leaf through
// change. A leaf that becomes absent is left out.
func rewrite(raw json.RawMessage, change func(leaf any) (any, error)) (any, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	var root any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	return walk(root, change)
}

func walk(value any, change func(any) (any, error)) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if value[key], err = walk(member, change); err != nil {
				return nil, err
			}
			if value[key] == (absent{}) {
				delete(value, key)
			}
		}
		return value, nil
	case []any:
		kept := value[:0]
		for _, item := range value {
			if item, err = walk(item, change); err != nil {
				return nil, err
			}
			if item != (absent{}) {
				kept = append(kept, item)
			}
		}
		return kept, nil
	default:
		return change(value)
	}
}

// asNumber keeps whole numbers whole, or a long id would be rounded.
func asNumber(leaf any) (any, error) {
	number, ok := leaf.(json.Number)
	if !ok {
		return leaf, nil
	}
	if whole, err := number.Int64(); err == nil {
		return whole, nil
	}
	if !strings.ContainsAny(number.String(), ".eE") {
		return long(number), nil
	}
	return number.Float64()
}

// size counts down the bytes that may still be produced.
type size int

const maxSize size = 16 << 20

var (
	errTooLarge = fmt.Errorf("a value larger than %d MiB", maxSize>>20)
	errNotJSON  = errors.New("a value that JSON cannot hold")
)

// native turns a CEL value into one that encodes as JSON.
func (room *size) native(value ref.Val) (any, error) {
	const perValue = 8
	text, _ := value.(types.String)
	if *room -= perValue + size(len(text)); *room < 0 {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case traits.Mapper:
		return room.members(value)
	case traits.Lister:
		return room.items(value)
	case *types.Optional:
		if !value.HasValue() {
			return absent{}, nil
		}
		return room.native(value.GetValue())
	case types.Null:
		return nil, nil
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, errNotJSON
		}
	case long:
		*room -= size(len(value))
	case types.Bytes:
		*room -= size(len(value))
	case types.Duration:
		return value.String(), nil
	case *types.Type:
		return nil, errNotJSON
	}
	return value.Value(), nil
}

func (room *size) members(value traits.Mapper) (any, error) {
	members := map[string]any{}
	for keys := value.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		name := fmt.Sprint(key.Value())
		*room -= size(len(name))
		member, err := room.native(value.Get(key))
		if err != nil {
			return nil, err
		}
		if member != (absent{}) {
			members[name] = member
		}
	}
	return members, nil
}

func (room *size) items(value traits.Lister) (any, error) {
	items := []any{}
	for list := value.Iterator(); list.HasNext() == types.True; {
		item, err := room.native(list.Next())
		if err != nil {
			return nil, err
		}
		if item != (absent{}) {
			items = append(items, item)
		}
	}
	return items, nil
}

// asText is how a value reads inside a longer string.
func asText(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case absent:
		return "", nil
	}
	encoded, err := encode(value)
	return string(encoded), err
}
