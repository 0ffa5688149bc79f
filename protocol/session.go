package protocol

// SessionRef names a session file.
type SessionRef struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Cwd  string `json:"cwd"`
}

// SessionMarker is the entry that makes a session a child, and says who started it.
type SessionMarker struct {
	// SessionID is the child's own.
	SessionID         string `json:"sessionId"`
	ParentSessionPath string `json:"parentSessionPath,omitempty"`
	ParentSessionID   string `json:"parentSessionId,omitempty"`
	ToolCallID        string `json:"toolCallId,omitempty"`
	RunID             string `json:"runId,omitempty"`
	Index             *int   `json:"index,omitempty"`
	Agent             string `json:"agent,omitempty"`
	// Traceparent is the parent's, as the host gave it.
	Traceparent string `json:"traceparent,omitempty"`
	// TraceID and SpanID name the child's own span, when traces are exported.
	TraceID string `json:"traceId,omitempty"`
	SpanID  string `json:"spanId,omitempty"`
}
