package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// clientField is the input through which a plugin's action hears from the client.
// One that declares it may return {inputRequests, state}, and is then called again
// with the answers. They are only input: no answer is ever an approval.
const clientField = "mcpClient"

const stateLife = time.Hour

func asksClient(a *action.Action) bool {
	return a.Supplier.Kind == "plugin" && gjson.GetBytes(a.Input.JSON, "properties."+clientField).Exists()
}

// round is what the client carries from one call to the next, sealed.
type round struct {
	State   json.RawMessage `json:"state,omitempty"`
	Expires time.Time       `json:"expires"`
}

func (c *client) sealFor(a *action.Action) string {
	return "mcp.state " + c.origin.CredentialID + " " + a.ID
}

// abilities are the kinds of input request that a client can answer.
func abilities(declared *mcp.ClientCapabilities) []string {
	declared = orZero(declared)
	can := []string{}
	//nolint:staticcheck // Deprecated in the newest revision, and required by earlier ones.
	for name, has := range map[string]bool{"elicitation": declared.Elicitation != nil, "roots": declared.RootsV2 != nil, "sampling": declared.Sampling != nil} {
		if has {
			can = append(can, name)
		}
	}
	slices.Sort(can)
	return can
}

func (c *client) withAnswers(r *mcp.CallToolRequest, a *action.Action, input json.RawMessage) (json.RawMessage, error) {
	var earlier round
	if r.Params.RequestState != "" {
		opened, genuine := c.Kernel.Vault.Unseal(c.sealFor(a), r.Params.RequestState)
		if !genuine || json.Unmarshal(opened, &earlier) != nil || time.Now().After(earlier.Expires) {
			return nil, fault.New(fault.InvalidInput, "requestState has been altered, has expired, or belongs to another call")
		}
	}
	if !gjson.ParseBytes(input).IsObject() {
		return input, nil // The pipeline says what is wrong with it.
	}
	responses := map[string]mcp.InputResponse{}
	maps.Copy(responses, r.Params.InputResponses)
	return sjson.SetBytes(input, clientField, fields{"capabilities": abilities(r.ClientCapabilities()), "responses": responses, "state": earlier.State})
}

// question is nil if the output asks nothing.
func (c *client) question(r *mcp.CallToolRequest, a *action.Action, output json.RawMessage) (*mcp.CallToolResult, error) {
	requests := gjson.GetBytes(output, "inputRequests")
	if !requests.IsObject() || len(requests.Map()) == 0 {
		return nil, nil
	}
	question := &mcp.CallToolResult{}
	if err := json.Unmarshal([]byte(requests.Raw), &question.InputRequests); err != nil {
		return failed(action.Failure(fault.New(fault.Unavailable, "%s returned faulty inputRequests: %.300s", a.ID, err))), nil
	}
	can, lacking := abilities(r.ClientCapabilities()), fields{}
	for _, request := range requests.Map() {
		if kind, _, _ := strings.Cut(request.Get("method").Str, "/"); !slices.Contains(can, kind) {
			lacking[kind] = fields{}
		}
	}
	if len(lacking) > 0 {
		return cannotAnswer(r, a, lacking)
	}
	state, err := json.Marshal(round{json.RawMessage(gjson.GetBytes(output, "state").Raw), time.Now().Add(stateLife)})
	question.RequestState = c.Kernel.Vault.Seal(c.sealFor(a), state)
	return question, err
}

func cannotAnswer(r *mcp.CallToolRequest, a *action.Action, lacking fields) (*mcp.CallToolResult, error) {
	why := fault.New(fault.Unavailable, "%s needs a client that can do %s", a.ID, strings.Join(slices.Sorted(maps.Keys(lacking)), " and "))
	if r.ProtocolVersion() < statelessRevision {
		return failed(action.Failure(why)), nil
	}
	data, _ := json.Marshal(fields{"requiredCapabilities": lacking}) // Maps of maps always encode.
	return nil, &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: why.Message, Data: data}
}
