// Package ids makes the identifiers of everything that Atrium stores.
package ids

import (
	"strings"

	"github.com/oklog/ulid/v2"
)

// New returns an id such as "pag_01jb3…". Ids with one prefix sort by age, so
// an id also serves as a list cursor. They are not secrets.
func New(prefix string) string {
	return prefix + "_" + strings.ToLower(ulid.Make().String())
}
