package protocol

// Methods about subagent definitions.
var (
	MethodSubagentCatalog = Method[ProjectParams, SubagentCatalog]{
		"subagent/catalog", "List the subagents that run now, and each definition that lost."}
	MethodSubagentList = Method[ProjectParams, SubagentList]{
		"subagent/list", "List the user's own subagents, whatever their state."}
	MethodSubagentActive = Method[ProjectParams, SubagentList]{
		"subagent/active", "List the user's own subagents that are enabled and in scope."}
	MethodSubagentCreate = Method[SubagentCreateParams, SubagentResult]{
		"subagent/create", "Write a new subagent, or the user's own copy of another."}
	MethodSubagentRead = Method[SubagentParams, SubagentDocument]{
		"subagent/read", "Get a subagent with its instructions."}
	MethodSubagentUpdate = Method[SubagentUpdateParams, SubagentResult]{
		"subagent/update", "Change some fields of a subagent, and keep the rest of its file."}
	MethodSubagentRemove = Method[SubagentParams, Empty]{
		"subagent/remove", "Delete a subagent's file, with its switch and its scope."}
	MethodSubagentReveal = Method[SubagentParams, Revealed]{
		"subagent/reveal", "Get the path of a subagent's file."}
	MethodSubagentSetEnabled = Method[SubagentSwitchParams, SubagentResult]{
		"subagent/setEnabled", "Switch a subagent on or off."}
	MethodSubagentSetScope = Method[SubagentScopeParams, SubagentResult]{
		"subagent/setScope", "Offer a subagent everywhere, or only in some projects."}
)

func subagentMethods() []MethodInfo {
	return []MethodInfo{
		MethodSubagentCatalog.info(),
		MethodSubagentList.info(),
		MethodSubagentActive.info(),
		MethodSubagentCreate.info(),
		MethodSubagentRead.info(),
		MethodSubagentUpdate.info(),
		MethodSubagentRemove.info(),
		MethodSubagentReveal.info(),
		MethodSubagentSetEnabled.info(),
		MethodSubagentSetScope.info(),
	}
}
