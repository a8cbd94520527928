package search

import (
	"testing"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
)

func FuzzACursorComesBackOrIsRefused(f *testing.F) {
	f.Add("12.5")
	f.Add("-1.99999999999999999999")
	f.Fuzz(func(t *testing.T, cursor string) {
		after, err := parseCursor(cursor)
		if err != nil || cursor == "" {
			require.True(t, cursor == "" || fault.Is(err, fault.InvalidInput), "%v", err)
			return
		}
		again, err := parseCursor(after.cursor())
		require.NoError(t, err)
		require.Equal(t, after, again)
	})
}
