package protocol

// Methods about MCP server files.
var (
	MethodMCPList = Method[LevelParams, MCPServerList]{
		"mcp/list", "List one level's MCP servers, without their secrets."}
	MethodMCPActive = Method[ProjectParams, MCPServerList]{
		"mcp/active", "List the MCP servers in effect for a project, without their secrets."}
	MethodMCPRead = Method[CapabilityParams, MCPServerResult]{
		"mcp/read", "Read an MCP server as it is written, secrets included."}
	MethodMCPCreate = Method[MCPCreateParams, MCPServerResult]{
		"mcp/create", "Write a new MCP server's file."}
	MethodMCPParse = Method[MCPParseParams, MCPParseResult]{
		"mcp/parse", "Read the MCP servers of any file, for an import. Nothing is saved."}
	MethodMCPUpdate = Method[MCPUpdateParams, MCPServerResult]{
		"mcp/update", "Change the given fields of an MCP server."}
	MethodMCPRemove = Method[CapabilityParams, Empty]{
		"mcp/remove", "Delete an MCP server and its state."}
	MethodMCPSetEnabled = Method[SwitchParams, MCPServerResult]{
		"mcp/setEnabled", "Switch an MCP server, everywhere or for one project."}
	MethodMCPSetScope = Method[CapabilityParams, MCPServerResult]{
		"mcp/setScope", "Accepted from older hosts; changes nothing."}
	MethodMCPReveal = Method[CapabilityParams, Revealed]{
		"mcp/reveal", "Give the path of an MCP server's file."}
	MethodMCPApprove = Method[MCPApproveParams, MCPServerResult]{
		"mcp/approve", "Allow a project's MCP server to run, as it is now."}
)

func mcpMethods() []MethodInfo {
	return []MethodInfo{
		MethodMCPList.info(),
		MethodMCPActive.info(),
		MethodMCPRead.info(),
		MethodMCPCreate.info(),
		MethodMCPParse.info(),
		MethodMCPUpdate.info(),
		MethodMCPRemove.info(),
		MethodMCPSetEnabled.info(),
		MethodMCPSetScope.info(),
		MethodMCPReveal.info(),
		MethodMCPApprove.info(),
		MethodMCPTools.info(),
	}
}
