package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/mcppool"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

const (
	toolSearchName   = "tool_search"
	toolSearchSchema = `{"type":"object","properties":{"query":{"type":"string"}},"required":["query"],"additionalProperties":false}`
	toolSearchGuide  = "Find more tools. Give keywords for what you need, or exact names; what is found can be called from your next turn."

	// maxShownSchemaBytes is how much of a prompt MCP tools may take without tool_search.
	maxShownSchemaBytes = 32 << 10
	maxIndexBytes       = 4 << 10
	maxQueryBytes       = 4 << 10
	matchesPerSearch    = 5
	// maxFoundTools keeps a request well under the 128 tools that OpenAI takes.
	maxFoundTools = 64
)

// toolSearch remembers which deferred tools a child has found.
type toolSearch struct {
	mu sync.Mutex
	// found has the newest last.
	found []string
}

func crowded(tools []mcppool.Tool, limit int) bool {
	size := 0
	for _, t := range tools {
		size += len(t.Description) + len(t.InputSchema)
	}
	return len(tools) > limit || size > maxShownSchemaBytes
}

// hide defers the tools that have not been found, and adds the tool that finds them.
func (s *toolSearch) hide(index []mcppool.Tool, callable []tool.Tool) []tool.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range callable {
		callable[i].Deferred = !slices.Contains(s.found, callable[i].Name)
	}
	search := tool.Tool{
		Tool:    llm.Tool{Name: toolSearchName, Description: toolSearchGuide + "\n" + overview(index), Schema: json.RawMessage(toolSearchSchema)},
		Prepare: func(input []byte) (tool.Call, error) { return s.prepare(index, input) },
	}
	return append([]tool.Tool{search}, callable...)
}

// overview names every server, and as many of its tools as its share of the space holds.
func overview(index []mcppool.Tool) string {
	var servers []string
	names := map[string][]string{}
	for _, t := range index {
		server, _, _ := strings.Cut(strings.TrimPrefix(t.Name, mcppool.Prefix), "__")
		if names[server] == nil {
			servers = append(servers, server)
		}
		names[server] = append(names[server], t.Original)
	}
	var text strings.Builder
	for _, server := range servers {
		list := strings.Join(names[server], ", ")
		if share := maxIndexBytes / len(servers); len(list) > share {
			list = clip.Head(list, share) + "…"
		}
		fmt.Fprintf(&text, "\n- %s (%d): %s", server, len(names[server]), list)
	}
	return text.String()
}

func (s *toolSearch) prepare(index []mcppool.Tool, input []byte) (tool.Call, error) {
	var params struct {
		Query string `json:"query"`
	}
	if err := protocol.Decode(input, &params); err != nil {
		return tool.Call{}, err
	}
	if strings.TrimSpace(params.Query) == "" || len(params.Query) > maxQueryBytes {
		return tool.Call{}, invalid("query is empty or too long").WithHint("give a few keywords, or tools' names")
	}
	return tool.Call{Access: tool.ReadInside, Run: func(context.Context) tool.Result {
		matches := mcppool.Search(index, params.Query, matchesPerSearch)
		if len(matches) == 0 {
			return tool.Result{Text: "No tool matches. Try other words, or one of these:" + overview(index)}
		}
		return tool.Result{Text: s.reveal(matches[:min(len(matches), maxFoundTools)])}
	}}, nil
}

func (s *toolSearch) reveal(matches []mcppool.Tool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := []string{"You can now call:"}
	for _, t := range matches {
		s.found = append(slices.DeleteFunc(s.found, func(name string) bool { return name == t.Name }), t.Name)
		lines = append(lines, "- "+t.Name+": "+clip.Head(advertised(t.Description), 200))
	}
	s.found = s.found[max(0, len(s.found)-maxFoundTools):]
	return strings.Join(lines, "\n")
}
