package toolrule

import "strings"

// OfServer returns the rules that name an MCP server, as rules over that server's own tool names.
// Comparing the whole of the server's name keeps mcp__docs__* off the server docs__old.
func OfServer(rules []string, server string) []string {
	prefix := mcpPrefix + server + "__"
	var found []string
	for _, rule := range rules {
		if len(rule) > len(prefix) && strings.EqualFold(rule[:len(prefix)], prefix) {
			found = append(found, rule[len(prefix):])
		} else if strings.EqualFold(rule, mcpPrefix+server) {
			found = append(found, All)
		}
	}
	return found
}

// CoversServers reports whether the rules match every tool of every MCP server.
func CoversServers(rules []string) bool { return Covers(rules, mcpPrefix+All) }
