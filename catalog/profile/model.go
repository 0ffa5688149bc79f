package profile

import (
	"time"

	"github.com/subagentd/subagentd/protocol"
)

// Endpoint is a model provider with its defaults filled in and its key looked up.
type Endpoint struct {
	Name string
	API  protocol.API
	// BaseURL is never empty, except for the script API.
	BaseURL string
	// APIKey is empty for a keyless server.
	APIKey  string
	Headers map[string]string
	// Script is an absolute path.
	Script      string
	MaxRetries  int
	RetryDelay  time.Duration
	IdleTimeout time.Duration
}

// Model is everything that a client needs to call one model.
type Model struct {
	protocol.ModelConfig
	Endpoint Endpoint
}

// String returns "provider/id", and so never prints the key.
func (m Model) String() string { return m.Endpoint.Name + "/" + m.ID }
