package expr

import (
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// maxCost stops an expression that would run for long, or make much.
const maxCost = 1_000_000

// functions are the usual ones for text. CEL's own extension has them too, but
// counts what they cost only once they have taken the memory.
func functions() []cel.EnvOption {
	method := func(name string, result *cel.Type, run func(args ...ref.Val) ref.Val, args ...*cel.Type) cel.EnvOption {
		return cel.Function(name, cel.MemberOverload("text_"+name, args, result, cel.FunctionBinding(run)))
	}
	changing := func(name string, change func(string) string) cel.EnvOption {
		return method(name, cel.StringType, func(args ...ref.Val) ref.Val { return types.String(change(textOf(args[0]))) }, cel.StringType)
	}
	return []cel.EnvOption{
		cel.Function("string", cel.Overload("long_to_string", []*cel.Type{longType}, cel.StringType,
			cel.UnaryBinding(func(value ref.Val) ref.Val { return value.ConvertToType(types.StringType) }))),
		changing("lower", strings.ToLower), changing("upper", strings.ToUpper), changing("trim", strings.TrimSpace),
		method("split", cel.ListType(cel.StringType), split, cel.StringType, cel.StringType),
		method("replace", cel.StringType, replace, cel.StringType, cel.StringType, cel.StringType),
		method("join", cel.StringType, join, cel.ListType(cel.DynType), cel.StringType),
		method("take", cel.ListType(cel.DynType), take, cel.ListType(cel.DynType), cel.IntType),
	}
}

func textOf(value ref.Val) string {
	text, _ := value.(types.String)
	return string(text)
}

func split(args ...ref.Val) ref.Val {
	text, separator := textOf(args[0]), textOf(args[1])
	if strings.Count(text, separator) > maxCost {
		return types.WrapErr(errTooLarge)
	}
	return types.NewStringList(types.DefaultTypeAdapter, strings.Split(text, separator))
}

func replace(args ...ref.Val) ref.Val {
	text, old, with := textOf(args[0]), textOf(args[1]), textOf(args[2])
	if size(strings.Count(text, old)*len(with)) > maxSize {
		return types.WrapErr(errTooLarge)
	}
	return types.String(strings.ReplaceAll(text, old, with))
}

func join(args ...ref.Val) ref.Val {
	room, separator := maxSize, textOf(args[1])
	list, err := room.native(args[0])
	if err != nil {
		return types.WrapErr(err)
	}
	items, _ := list.([]any)
	if size(len(items)*len(separator)) > room {
		return types.WrapErr(errTooLarge)
	}
	parts := make([]string, len(items))
	for i, item := range items {
		if parts[i], err = asText(item); err != nil {
			return types.WrapErr(err)
		}
	}
	return types.String(strings.Join(parts, separator))
}

func take(args ...ref.Val) ref.Val {
	most, _ := args[1].(types.Int)
	var first []ref.Val
	for list := args[0].(traits.Lister).Iterator(); len(first) < int(most) && list.HasNext() == types.True; {
		first = append(first, list.Next())
	}
	return types.NewRefValList(types.DefaultTypeAdapter, first)
}

// bySize charges a call for what it makes. CEL charges by declared types, and
// the types of JSON are not declared.
type bySize struct{}

func (bySize) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	const bytesPerUnit = 16
	switch result.(type) {
	case types.String, types.Bytes:
	case traits.Lister:
		if function == operators.Add {
			result = args[1] // This is how map and filter grow their lists.
		}
	default:
		return nil
	}
	room := maxSize
	_, _ = room.native(result) // Only its size is wanted.
	cost := 1 + uint64(maxSize-room)/bytesPerUnit
	return &cost
}
