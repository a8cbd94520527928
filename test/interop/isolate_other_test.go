//go:build !linux

package interop

import "testing"

func isolated(t *testing.T) bool {
	t.Skip("the suite's mock servers listen on every interface, and only Linux can confine them")
	return false
}
