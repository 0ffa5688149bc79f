// Package runtime runs subagents: it checks a request, schedules its children,
// drives each one's model and tools, and reports through a Host.
//
// A slow call has two halves. The method checks the request and takes its
// snapshot at once, so calls take effect in the order they were made. The
// function that it returns does the work, and must be called exactly once.
//
// A request becomes a plan, and the plan a run of items. Each item is carried
// out by a child, which talks to a model, or by a product such as Codex. A file's
// prefix names its subject. Start at [Engine.Run], in run.go.
//
//	engine   what outlives a run: options, each call's snapshot, the launch, overrides
//	plan     checks a request and resolves its agents, models, folders and history
//	run      schedules items; events, budgets, steering, and finding a run by its id
//	item     one task's timeout, session file, worktree and result
//	child    the loop between model and tools: permissions, compaction, fallbacks
//	product  hands an item to Claude Code or Codex in place of that loop
//	parent   the tools that a host's own model calls: delegation, control and skills
//	mcp      leases servers, and offers their tools to children and the parent
//	session  reads and forks stored conversations, and runs session/prompt
//	journal  records runs, so that one cut short by a crash can be resumed
//
// What needs no Engine is under internal: model clients, tools, processes and
// stored formats.
package runtime
