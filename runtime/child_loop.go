package runtime

import (
	"context"
	"strings"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
)

const (
	reportPrompt = "You have used all your turns and can call no more tools. Report now: what you found or changed, and what is left undone."
	answerPrompt = "Your last message was empty. Give your answer to the task now."
)

// converse alternates between the model and its tools until the model answers or a limit is met.
func (c *child) converse(ctx context.Context) outcome {
	c.begin()
	for turns := c.turn; turns < c.agent.MaxTurns; turns++ {
		response, err := c.askModel(ctx, false)
		if err != nil {
			return c.failed(err)
		}
		calls := response.Message.ToolCalls()
		switch {
		case response.Stop == llm.StopLength:
			return truncated(protocol.Errorf(protocol.CodeOutputLimit, "%s reached its limit of output tokens", c.model).
				WithHint("ask for less, lower thinking, or raise the model's maxOutputTokens"))
		case len(calls) > 0:
			c.append(response.Message)
			c.callTools(ctx, calls)
			if c.repeats.stuck != nil {
				return c.failed(c.repeats.stuck)
			}
		case strings.TrimSpace(response.Message.Text()) != "":
			c.append(response.Message)
			if ending, over := c.judgeAnswer(response.Message); over {
				return ending
			}
			turns-- // It had finished in time, so a message or a correction must not truncate it.
		case c.messages[len(c.messages)-1].Role == llm.RoleToolResult:
			// Models sometimes fall silent after a tool result; asking once saves the work.
			c.append(llm.UserText(answerPrompt))
		default:
			return c.failed(protocol.Errorf(protocol.CodeEmptyAnswer, "%s ended its turn without an answer", c.model).
				WithHint("try again, or use another model"))
		}
	}
	return c.reportAtTurnLimit(ctx)
}

// judgeAnswer ends the item, unless the answer needs correcting or a message has arrived for the child.
func (c *child) judgeAnswer(answer llm.Message) (ending outcome, over bool) {
	if mismatch := c.takeData(answer); mismatch != nil {
		if err := c.askCorrection(mismatch); err != nil {
			return c.failed(err), true
		}
		return outcome{}, false
	}
	if c.steered() {
		c.data = nil // It belongs to an answer that is no longer the last.
		return outcome{}, false
	}
	return completed(), true
}

func (c *child) reportAtTurnLimit(ctx context.Context) outcome {
	c.append(llm.UserText(paragraphs(reportPrompt, c.schema.Instruction())))
	response, err := c.askModel(ctx, true)
	if err != nil {
		return c.failed(err)
	}
	cause := protocol.Errorf(protocol.CodeTurnLimit, "%s used all of its %d turns", c.agent.Name, c.agent.MaxTurns)
	if strings.TrimSpace(response.Message.Text()) == "" {
		// Otherwise a remark from an earlier turn would pass for the report.
		cause.Message += " and gave no report"
	}
	if mismatch := c.takeData(response.Message); mismatch != nil {
		cause.Message += "; there is no data, since the report does not match outputSchema: " + mismatch.Error()
	}
	return truncated(cause.WithHint("narrow the task, or raise maxTurns in the definition"))
}

func (c *child) append(message llm.Message) {
	message.EntryID = c.record(message)
	if c.session.Broken() {
		c.run.journal.NoteGap()
	}
	c.messages = append(c.messages, message)
}

// askModel takes one turn, and keeps its usage and text even when it fails.
func (c *child) askModel(ctx context.Context, forbidTools bool) (llm.Response, error) {
	if response, paidFor := c.takeUnread(); paidFor {
		return response, nil
	}
	c.refreshMCP(ctx)
	if err := ctx.Err(); err != nil {
		return llm.Response{}, err
	}
	if cause := c.run.spending.reached(); cause != nil {
		return llm.Response{}, cause
	}
	c.takeSteering()
	c.turn++
	c.span.StartTurn(c.turn)
	return c.withinWindow(ctx, func() (llm.Response, error) { return c.sendConversation(ctx, forbidTools) })
}

func (c *child) sendConversation(ctx context.Context, forbidTools bool) (llm.Response, error) {
	request := llm.Request{
		System: c.system, Messages: c.messages, Tools: c.offeredTools(),
		ForbidToolCalls: forbidTools, Thinking: c.thinking, CacheKey: c.cacheKey(),
	}
	response, err := c.callModel(ctx, request, c.observer())
	c.run.engine.turnstile.Pass()
	response.Message.EntryID = c.recordTurn(response, err)
	c.usage = c.usage.Add(response.Usage)
	if text := response.Message.Text(); strings.TrimSpace(text) != "" {
		c.output = text
	}
	if err == nil || response.Usage.TotalTokens != nil {
		c.emit(protocol.Event{Type: protocol.EventTurnFinished, Turn: c.turn, Usage: &response.Usage})
	}
	return response, err
}

func (c *child) observer() llm.Observer {
	return llm.Observer{
		Text:     c.run.events.deltas(protocol.EventTextDelta, c.index),
		Thinking: c.run.events.deltas(protocol.EventThinkingDelta, c.index),
		Retrying: func(attempt int, delayMs int64, cause *protocol.Error) {
			c.emit(protocol.Event{Type: protocol.EventRetrying, Turn: c.turn, Attempt: attempt, DelayMs: &delayMs, Error: cause})
		},
	}
}

func (c *child) emit(event protocol.Event) {
	event.Index = &c.index
	c.run.events.send(event)
	c.run.engine.turnstile.Pass() // Siblings may have piled up at the emitter's lock.
}
