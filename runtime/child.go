package runtime

import (
	"cmp"
	"fmt"
	goruntime "runtime"
	"strings"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
	"github.com/subagentd/subagentd/runtime/internal/tool/shell"
)

// child is an item at work on a model API. One goroutine owns it.
type child struct {
	*item
	run        *run
	permission protocol.Permission
	system     string
	// tools are those that the allowlist admits; nothing else can be called.
	tools    []tool.Tool
	shell    *shell.Shell
	messages []llm.Message
	turn     int
	mcp      childMCP
	// callID names the tool call that is being executed.
	callID string

	compaction compaction
	repeats    repeats
	// corrections counts the answers that were sent back for not matching the schema.
	corrections int
}

func newChild(r *run, it *item) *child {
	c := &child{item: it, run: r}
	c.permission = cmp.Or(r.params.Permission, protocol.PermissionAsk).Narrow(it.agent.Permission)
	if it.isolated {
		c.system = it.agent.Body
		return c
	}
	c.system = c.systemPrompt()
	c.admit(files.Tools(files.Workspace{
		Root: r.rootOf(it), Cwd: it.cwd, Readable: c.readable, Settings: c.settingsPaths,
		Vision: it.model.Vision == nil || *it.model.Vision, ResultBytes: c.resultBytes,
	})...)
	if it.agent.Allows("bash") {
		c.shell = shell.New(it.cwd, r.profile.Environ(), r.createOutputFile)
		c.shell.Redact = r.profile.RedactStream
		c.admit(c.shell.Tool())
	}
	c.admit(c.skillTools()...)
	c.admit(c.hostTools()...)
	c.takeLead()
	return c
}

func (c *child) admit(tools ...tool.Tool) {
	for _, candidate := range tools {
		if c.agent.Allows(candidate.Name) {
			c.tools = append(c.tools, candidate)
		}
	}
}

// close ends whatever the child left running.
func (c *child) close() {
	c.mcp.servers.release()
	if c.shell != nil {
		c.shell.Close()
	}
}

const basePrompt = `You are a subagent: another agent has delegated one task to you. Nobody can answer questions, ` +
	`so decide for yourself and say what you assumed. Only your last message is passed back, so make it a complete answer.`

// systemPrompt holds nothing that varies between runs, which keeps prompt caches warm.
func (c *child) systemPrompt() string {
	instructions := c.run.projectInstructions(c.item)
	setting := fmt.Sprintf("Working directory: %s\nPlatform: %s", c.cwd, goruntime.GOOS)
	if c.permission == protocol.PermissionReadOnly {
		setting += "\nThis task is read-only: writing files and running commands will be refused."
	}
	return paragraphs(c.agent.Body, c.role(), setting, instructions, c.preloadedSkills())
}

// projectInstructions notes on the item what could not be read.
func (r *run) projectInstructions(it *item) string {
	instructions, diagnostics := r.engine.options.Catalog.Instructions(r.rootOf(it), it.cwd)
	it.diagnostics = append(it.diagnostics, diagnostics...)
	if instructions == "" {
		return ""
	}
	return "# Project instructions\n\n" + instructions
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
