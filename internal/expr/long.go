package expr

import (
	"encoding/json"
	"fmt"
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// long is a whole number past 64 bits, such as an order's id. It stays a number with
// all its digits, and can be tested for equality or given to string(), but no more.
type long json.Number

var longType = types.NewOpaqueType("long")

func (n long) Type() ref.Type { return longType }

func (n long) Value() any { return json.Number(n) }

func (n long) Equal(other ref.Val) ref.Val {
	same, isLong := other.(long)
	return types.Bool(isLong && same == n)
}

func (n long) ConvertToType(to ref.Type) ref.Val {
	switch to {
	case types.StringType:
		return types.String(n)
	case types.TypeType:
		return longType
	}
	return types.NewErr("%s is too long to become a %s", string(n), to.TypeName())
}

func (n long) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("%s is too long to become a %s", string(n), to)
}
