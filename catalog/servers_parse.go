package catalog

import (
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/protocol"
)

// ParseServerFile reads the servers of a file outside the catalog, for a host to offer for import.
// It saves nothing, because creating a server approves it and the user has yet to see these.
func ParseServerFile(params protocol.MCPParseParams) (protocol.MCPParseResult, error) {
	result := protocol.MCPParseResult{
		Servers: []protocol.MCPServerConfig{}, IgnoredKeys: map[string][]string{}, Diagnostics: []protocol.Diagnostic{},
	}
	if strings.TrimSpace(params.SourcePath) == "" {
		return result, protocol.Errorf(protocol.CodeInvalidParams, "sourcePath is empty").WithHint("name a JSON file of MCP servers")
	}
	path, err := existingPath(params.SourcePath)
	if err != nil {
		return result, readFault(protocol.CodeNotFound, "sourcePath "+protocol.Quote(params.SourcePath), err)
	}
	text, err := textfile.Read(path, scan.MaxBytes)
	if err != nil {
		return result, readFault(protocol.CodeMCPInvalid, path, err)
	}
	for _, doc := range parseServers(Root{}, path, text) {
		result.Diagnostics = append(result.Diagnostics, doc.diagnostics...)
		if doc.invalid {
			continue
		}
		result.Servers = append(result.Servers, doc.value.config)
		if doc.off {
			result.Disabled = append(result.Disabled, doc.id)
		}
		if keys := doc.value.ignoredKeys; len(keys) > 0 {
			result.IgnoredKeys[doc.id] = keys
		}
	}
	return result, nil
}
