package mcpserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const (
	// maxShown bounds the text of a result, and maxMedia its images and sound, in bytes.
	maxShown = 16_000
	maxMedia = 4 << 20

	readResult = "result.read"
)

// pending is what a client is told of a call that has not ended.
type pending struct {
	Status      action.Status `json:"status"`
	Handle      string        `json:"handle"`
	TaskID      string        `json:"taskId"`
	ApprovalID  string        `json:"approvalId,omitempty"`
	ApprovalURL string        `json:"approvalUrl,omitempty"`
	Message     string        `json:"message"`
}

func (c *client) unfinished(result action.Result) pending {
	p := pending{Status: result.Status, Handle: result.TaskID, TaskID: result.TaskID, ApprovalID: result.ApprovalID}
	next := fmt.Sprintf(`use the tool resume with {"handle": %q} to get its result. Do not make the call again.`, p.Handle)
	p.Message = "The call is still running: " + next
	if p.ApprovalID != "" {
		p.ApprovalURL = c.PublicURL + "/approvals/" + p.ApprovalID
		p.Message = "The call waits for approval, which only a person can give, at " + p.ApprovalURL + " . Tell the user, then " + next
	}
	return p
}

// show keeps the output as the JSON text that the action wrote, so no number is rounded.
func (c *client) show(a *action.Action, result action.Result) *mcp.CallToolResult {
	shown := &mcp.CallToolResult{Meta: mcp.Meta{"atrium/executionId": result.ExecutionID}}
	if result.Error != nil {
		return failed(result)
	}
	if !result.Status.Final() {
		p := c.unfinished(result)
		shown.Content, shown.StructuredContent = []mcp.Content{text(p.Message)}, p
		return shown
	}
	if shown.Content = ownContent(a, result.Data); shown.Content != nil {
		return shown
	}
	media, rest := liftMedia(a, result.Data)
	if len(rest) > maxShown && a.ID != readResult {
		start := excerpt(string(result.Data), maxShown)
		shown.Content = []mcp.Content{text(start), text(fmt.Sprintf(
			`That is the first %d of %d bytes. If you need more, use the tool read_result with {"handle": %q, "offset": %[1]d}.`,
			len(start), len(result.Data), result.ExecutionID))}
		shown.StructuredContent = fields{"truncated": true, "handle": result.ExecutionID, "next": len(start), "bytes": len(result.Data), "excerpt": start}
		return shown
	}
	shown.Content = append([]mcp.Content{text(string(rest))}, media...)
	// The earlier revisions take only an object, and some clients show nothing else.
	if gjson.ParseBytes(rest).IsObject() && media == nil {
		shown.StructuredContent = rest
	}
	return shown
}

func failed(result action.Result) *mcp.CallToolResult {
	f := &fault.Error{Code: result.Error.Code, Message: excerpt(result.Error.Message, maxShown)}
	said := string(f.Code) + ": " + f.Message
	if details := result.Error.Details; len(details) > 0 {
		said += "\n" + excerpt(string(details), maxShown)
		if len(details) <= maxShown {
			f.Details = details
		}
	}
	shown := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{text(said)}, StructuredContent: fields{"error": f}}
	if result.ExecutionID != "" {
		shown.Meta = mcp.Meta{"atrium/executionId": result.ExecutionID}
	}
	return shown
}

// ownContent is the result of a plugin's action that returns content blocks and nothing else.
func ownContent(a *action.Action, output json.RawMessage) []mcp.Content {
	if a.Supplier.Kind != "plugin" || len(output) > maxMedia || gjson.GetBytes(output, "@keys").Raw != `["content"]` {
		return nil
	}
	var own mcp.CallToolResult
	if json.Unmarshal(output, &own) != nil || len(own.Content) == 0 {
		return nil
	}
	size := 0
	for _, block := range own.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			size += len(block.Text)
		case *mcp.EmbeddedResource:
			if block.Resource == nil {
				return nil
			}
			size += len(block.Resource.Text)
		case *mcp.ImageContent, *mcp.AudioContent, *mcp.ResourceLink:
		default:
			return nil
		}
	}
	if size > maxShown {
		return nil
	}
	return own.Content
}

// liftMedia takes the images and sound out of what a connected MCP server gave.
func liftMedia(a *action.Action, output json.RawMessage) (media []mcp.Content, rest json.RawMessage) {
	var given struct {
		Content []struct {
			Type, MIMEType string
			Data           []byte
		}
	}
	if a.Supplier.Kind != "mcp" || len(output) > maxMedia || json.Unmarshal(output, &given) != nil {
		return nil, output
	}
	rest = slices.Clone(output)
	for i, part := range given.Content {
		switch part.Type {
		case "image":
			media = append(media, &mcp.ImageContent{MIMEType: part.MIMEType, Data: part.Data})
		case "audio":
			media = append(media, &mcp.AudioContent{MIMEType: part.MIMEType, Data: part.Data})
		default:
			continue
		}
		rest, _ = sjson.DeleteBytes(rest, fmt.Sprintf("content.%d.data", i)) // The path is well formed.
	}
	return media, rest
}

func text(said string) mcp.Content { return &mcp.TextContent{Text: said} }

// excerpt is the start of a text, cut between characters.
func excerpt(whole string, size int) string {
	if len(whole) <= size {
		return whole
	}
	for size > 0 && !utf8.RuneStart(whole[size]) {
		size--
	}
	return whole[:size]
}
