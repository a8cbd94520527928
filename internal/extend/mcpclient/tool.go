package mcpclient

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

// definition is all that a model is told of a tool.
type definition struct {
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"inputSchema,omitempty"`
	Output      json.RawMessage `json:"outputSchema,omitempty"`
}

// tool is a row of mcp_tools. Its definitions are JSON with sorted keys, so they compare as text.
type tool struct {
	ServerID, Name, ActionID string
	Approved, Offered        string
	SaysReadOnly             bool
	Effect                   action.Effect
	Enabled, Withdrawn       bool
}

func toolFrom(t *mcp.Tool, scrubber *connection.Scrubber) tool {
	text, _ := schema.Marshal(definition{ // Its parts are valid JSON.
		clean(scrubber, t.Title), clean(scrubber, t.Description), cleanJSON(scrubber, t.InputSchema), cleanJSON(scrubber, t.OutputSchema),
	})
	return tool{Name: t.Name, Offered: store.Text(string(text)), SaysReadOnly: t.Annotations != nil && t.Annotations.ReadOnlyHint}
}

func parse(text string) (d definition) {
	_ = json.Unmarshal([]byte(text), &d) // We wrote it.
	return d
}

func (t tool) suspended() bool { return t.Offered != "" }

// unusable says why a tool cannot be called, if it cannot.
func (t tool) unusable() error {
	switch {
	case t.Withdrawn || !t.Enabled:
		return fault.New(fault.NotFound, "%s is no longer offered", t.ActionID)
	case t.suspended():
		return fault.New(fault.Unavailable, "%s is suspended, because its server has changed its definition: an admin can review that on the MCP servers screen", t.ActionID)
	}
	return nil
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// readable sets a definition out for a person to review.
func readable(text string) string {
	d := parse(text)
	var shown strings.Builder
	shown.WriteString(strings.TrimPrefix(d.Title+"\n"+d.Description+"\n", "\n"))
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(definition{Input: d.Input, Output: d.Output})
	var spelled strings.Builder
	for _, r := range shown.String() {
		if lexical.Invisible(r) {
			fmt.Fprintf(&spelled, "<%U>", r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

func (t tool) change() *Change {
	approved, offered := readable(t.Approved), readable(t.Offered)
	return &Change{approved, offered, udiff.Unified("approved", "offered", approved, offered), digest(t.Offered)}
}

// reconcile returns the rows that must be written for stored to match listed.
func reconcile(srv server, stored, listed []tool) (differing []tool) {
	known, taken := map[string]tool{}, map[string]bool{readerID(srv): true}
	for _, t := range stored {
		known[t.Name], taken[t.ActionID] = t, true
	}
	// A name that can stand as it is comes before any that is respelled to look like it.
	slices.SortStableFunc(listed, func(a, b tool) int { return len(stray.FindString(a.Name)) - len(stray.FindString(b.Name)) })
	seen := map[string]bool{}
	for _, now := range listed {
		if seen[now.Name] {
			continue
		}
		seen[now.Name] = true
		old, isKnown := known[now.Name]
		t := old
		if !isKnown {
			t = tool{ServerID: srv.ID, Name: now.Name, Approved: now.Offered, Effect: action.External, Enabled: true}
			t.ActionID = freeID("mcp."+srv.Name+".", now.Name, taken)
		}
		if t.Offered, t.SaysReadOnly, t.Withdrawn = now.Offered, now.SaysReadOnly, false; t.Offered == t.Approved {
			t.Offered = ""
		}
		if t != old {
			differing = append(differing, t)
		}
	}
	for _, t := range stored {
		if !seen[t.Name] && !t.Withdrawn {
			t.Withdrawn = true
			differing = append(differing, t)
		}
	}
	return differing
}

// stray matches what cannot be in a capability's id.
var stray = regexp.MustCompile(`[^A-Za-z0-9_.-]+|\.{2,}|^\.|\.$`)

// freeID spells a name as an id that is not taken, and takes it.
func freeID(prefix, name string, taken map[string]bool) string {
	const longest = 128
	spelled := stray.ReplaceAllString(name, "_")
	if len(spelled) > longest || taken[prefix+spelled] || strings.Trim(spelled, "_") == "" {
		spelled = spelled[:min(len(spelled), longest)] + "_" + digest(name)[:8]
	}
	for taken[prefix+spelled] {
		spelled += "_"
	}
	taken[prefix+spelled] = true
	return prefix + spelled
}

func (c *Client) tools(ctx context.Context, serverID string) ([]tool, error) {
	return store.All[tool](ctx, c.db, "SELECT * FROM mcp_tools WHERE server_id = ? ORDER BY name", serverID)
}

func (c *Client) tool(ctx context.Context, serverID, name string) (tool, error) {
	t, found, err := store.Find[tool](ctx, c.db, "SELECT * FROM mcp_tools WHERE server_id = ? AND name = ?", serverID, name)
	if err == nil && !found {
		err = fault.New(fault.NotFound, "this server has no tool %.200q", name)
	}
	return t, err
}

func (c *Client) saveTools(ctx context.Context, tools ...tool) error {
	for chunk := range slices.Chunk(tools, 50) {
		rows := make([]store.SQL, len(chunk))
		for i, t := range chunk {
			rows[i] = store.Expr("(?, ?, ?, ?, ?, ?, ?, ?, ?)",
				t.ServerID, t.Name, t.ActionID, t.Approved, t.Offered, t.SaysReadOnly, t.Effect, t.Enabled, t.Withdrawn)
		}
		err := c.db.Exec(ctx, `INSERT INTO mcp_tools (server_id, name, action_id, approved, offered, says_read_only, effect, enabled, withdrawn)
			VALUES ? ON CONFLICT (server_id, name) DO UPDATE SET approved = excluded.approved, offered = excluded.offered,
				says_read_only = excluded.says_read_only, effect = excluded.effect, enabled = excluded.enabled, withdrawn = excluded.withdrawn`,
			store.List(rows))
		if err != nil {
			return err
		}
	}
	return nil
}
