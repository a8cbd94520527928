package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// conduct is what an action does, without the words that describe it.
func (p *plugin) conduct(d Action) []any {
	var headers map[string]string
	if d.HTTP != nil && p.connection(d.HTTP.Connection) != nil {
		headers = p.connection(d.HTTP.Connection).Headers
	}
	return []any{d.ID, d.Effect, d.withDefaults(json.RawMessage("{}")), d.HTTP, headers, d.Script, d.MCP}
}

// editionOf stays the same through an upgrade that leaves an action's conduct
// alone, so that the approvals which wait for it still work.
func (p *plugin) editionOf(d Action) string {
	if d.Script != nil {
		return p.workings
	}
	return digestOf(p.conduct(d))
}

// digestWorkings takes in every module and action, since a script may import or call any.
func (p *plugin) digestWorkings() string {
	parts := []any{p.modules}
	for _, d := range p.Actions {
		parts = append(parts, p.conduct(d))
	}
	return digestOf(parts)
}

func digestOf(parts []any) string {
	encoded, _ := json.Marshal(parts) // They were read as JSON, or are text.
	return fmt.Sprintf("%.16x", sha256.Sum256(encoded))
}

// through lists the capabilities that an action declares it will call.
func (d Action) through() (ids []string) {
	switch {
	case d.MCP != nil:
		ids = append(ids, d.MCP.capability())
	case d.Script != nil:
		for _, use := range d.Script.Uses {
			ids = append(ids, use.Capability)
		}
	}
	return ids
}
