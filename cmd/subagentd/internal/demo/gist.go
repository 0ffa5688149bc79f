package demo

import (
	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
)

// A gist is the part of an event that fits on a line.
type gist struct {
	Type    protocol.EventType `json:"type"`
	Index   *int               `json:"index,omitempty"`
	Mode    protocol.Mode      `json:"mode,omitempty"`
	Agent   string             `json:"agent,omitempty"`
	Model   string             `json:"model,omitempty"`
	Tool    string             `json:"tool,omitempty"`
	Input   json.RawMessage    `json:"input,omitempty"`
	Preview string             `json:"preview,omitempty"`
	Status  protocol.Status    `json:"status,omitempty"`
	Error   *protocol.Error    `json:"error,omitempty"`
}

func gistOf(e protocol.Event) gist {
	return gist{
		Type: e.Type, Index: e.Index, Mode: e.Mode, Agent: e.Agent, Model: e.Model,
		Tool: e.Tool, Input: e.Input, Preview: e.Preview, Status: e.Status, Error: e.Error,
	}
}
