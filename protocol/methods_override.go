package protocol

// Methods that store and explain a subagent's model.
var (
	MethodOverrideSet = Method[SetOverrideParams, SetOverrideResult]{
		"override/set", "Store a subagent's model for one session, one project or everywhere."}
	MethodOverrideClear = Method[ClearOverrideParams, ClearOverrideResult]{
		"override/clear", "Remove a stored model override."}
	MethodOverrideList = Method[ListOverridesParams, OverrideList]{
		"override/list", "List the stored model overrides."}
	MethodSubagentResolve = Method[ResolveParams, Resolution]{
		"subagent/resolve", "Say which model and thinking level a run would use, and why."}
	MethodSessionFork = Method[ForkParams, ForkResult]{
		"session/fork", "Copy a session's model overrides to its fork."}
)

func overrideMethods() []MethodInfo {
	return []MethodInfo{
		MethodOverrideSet.info(),
		MethodOverrideClear.info(),
		MethodOverrideList.info(),
		MethodSubagentResolve.info(),
		MethodSessionFork.info(),
	}
}
