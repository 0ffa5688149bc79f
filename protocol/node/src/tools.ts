import type { Tool, ToolCallParams, ToolCallResult } from "./protocol.js";

/** What the host decides for every call. A model's input can change none of it. */
export type ModelToolContext = Omit<ToolCallParams, "name" | "input" | "runId">;

/** A tool for the host's own model loop. */
export interface ModelTool extends Tool {
  /** Takes the model's input untouched. Bad input gives an `isError` result that tells the model how to retry. */
  execute(
    input: unknown,
    call?: { toolCallId?: string; runId?: string; signal?: AbortSignal },
  ): Promise<ToolCallResult>;
}

export function bindTool(
  tool: Tool,
  context: ModelToolContext,
  call: (params: ToolCallParams, signal: AbortSignal | undefined) => Promise<ToolCallResult>,
): ModelTool {
  return {
    ...tool,
    execute(input, { toolCallId = context.parent?.toolCallId, runId, signal } = {}) {
      return call({ ...context, name: tool.name, input, runId, parent: { ...context.parent, toolCallId } }, signal);
    },
  };
}
