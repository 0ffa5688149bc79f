package runtime

import (
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/research"
)

// addResearch parses the reserved researcher's answer. Whatever is wrong with it, the output stays.
func addResearch(result *protocol.ItemResult) {
	if result.AgentSource != protocol.SourceReserved || !result.Status.Answered() {
		return
	}
	var faults []string
	result.Research, faults = research.Parse(result.Output)
	for _, fault := range faults {
		result.Diagnostics = append(result.Diagnostics, protocol.Diagnostic{
			Severity: protocol.SeverityWarning, Code: protocol.CodeResearchInvalid, Message: fault, Hint: "output has the whole answer",
		})
	}
}
