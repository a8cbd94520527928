package mcpclient_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAStdioServerCannotReadAtriumsProcess(t *testing.T) {
	f := start(t)
	f.must("mcp.connect", in{"name": "local", "command": []string{self(t), asPeer}})
	dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)
	require.NoError(t, err)
	assert.Zero(t, dumpable)
	if os.Geteuid() != 0 {
		assert.Contains(t, f.must("mcp.local.parent", in{}).Get("text").Str, "permission denied")
	}
}
