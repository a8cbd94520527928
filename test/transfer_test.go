package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func TestATableGoesInAndOutByTheCommandLine(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Invite("ann", "member")
	name := filepath.Join(t.TempDir(), "orders.csv")
	require.NoError(t, os.WriteFile(name, []byte("Order;Day;Price\n00731;05/06/2026;47,5\n"), 0o600))

	asked := rig.Run(t, ann.Env(), "", "table", "import", name, "--parent", ann.Space)
	assert.Equal(t, 1, asked.Exit)
	assert.Contains(t, asked.Stderr, `line 2, column "Day": "05/06/2026" could be more than one date: set --date-order to dmy or mdy`)

	done := rig.Run(t, ann.Env(), "", "table", "import", name, "--parent", ann.Space, "--key", "order", "--date-order", "Day=dmy", "--json")
	require.Zero(t, done.Exit, done.Stderr)
	table := gjson.Get(done.Stdout, "table").Str
	assert.JSONEq(t, fmt.Sprintf(`{"table": %q, "inserted": 1, "updated": 0, "unchanged": 0}`, table), done.Stdout)

	exported := rig.Run(t, ann.Env(), "", "table", "export", table).Stdout
	assert.Equal(t, "Order,Day,Price\n00731,2026-06-05,47.5\n", exported)
	assert.Equal(t, table+": 0 inserted, 0 updated, 1 unchanged\n", rig.Run(t, ann.Env(), exported, "table", "import", "-", "--table", table).Stdout)
}

func TestAnImportThatIsKilledLandsOnce(t *testing.T) {
	t.Parallel()
	const rows = 20_000
	server := rig.StartProcess(t)
	ann := server.Invite("ann", "member")
	table := ann.Make("table.create", in{"parent": ann.Space, "name": "Orders", "columns": []in{{"name": "Item", "type": "text"}}})
	upload := ann.Do(http.MethodPost, "/api/uploads?name=a.csv", "Item\n"+strings.Repeat("Tea\n", rows)).Get("id").Str
	task := in{"id": ann.Do(http.MethodPost, "/api/actions/table.import", in{"upload": upload, "table": table}).Get("taskId").Str}
	ann.Await("task.get", task, func(now gjson.Result) bool { return now.Get("progress.done").Int() > 0 })

	server.Restart()
	done := ann.Await("task.get", task, func(now gjson.Result) bool { return now.Get("status").Str == "completed" })
	assert.EqualValues(t, rows, done.Get("result.inserted").Int())
	last := ann.Must("table.query", in{"table": table, "offset": rows - 1})
	assert.Len(t, last.Get("items").Array(), 1)
}
