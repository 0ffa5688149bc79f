package protocol

// MethodMCPTools gives the host's own model the project's MCP tools.
var MethodMCPTools = Method[ProjectParams, MCPToolList]{
	"mcp/tools", "Start a project's MCP servers and list their tools, which tool/call executes."}

// MCPToolList has the tools of every server that works, and a diagnostic for each that doesn't.
type MCPToolList struct {
	Tools       []Tool       `json:"tools"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// ToolImage is a picture in a tool's result. Data is base64.
type ToolImage struct {
	MIMEType string `json:"mimeType"`
	Data     string `json:"data"`
}
