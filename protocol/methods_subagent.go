package protocol

// Methods about subagent definitions.
var (
	MethodSubagentCatalog = Method[ProjectParams, SubagentCatalog]{
		"subagent/catalog", "List the subagents that run now, and each definition that lost."}
)

func subagentMethods() []MethodInfo {
	return []MethodInfo{
		MethodSubagentCatalog.info(),
	}
}
