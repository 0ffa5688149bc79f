import { IconButton } from "@radix-ui/themes";
import { ChevronRight, Square } from "lucide-react";
import { call, describeError } from "../host.ts";
import { useToast } from "../toast.tsx";
import { ApprovalCard } from "./ApprovalCard.tsx";
import { useConversation } from "./conversation.tsx";
import { formatUsage } from "./format.ts";
import { isActive, type LiveItem } from "./runs.ts";
import { StatusIcon, statuses } from "./StatusIcon.tsx";

/** One call of the `subagent` tool: a row for each child. */
export function Delegation({ runId, items }: { runId: string; items: LiveItem[] }) {
  return (
    <ul className="delegation" aria-label="Subagents">
      {items.map((item) => (
        <ActivityRow key={item.index} runId={runId} item={item} />
      ))}
    </ul>
  );
}

function ActivityRow({ runId, item }: { runId: string; item: LiveItem }) {
  const toast = useToast();
  const { approvals, inspected, inspect } = useConversation();
  const { index, agent, task, usage, childSession } = item;
  const waiting = approvals.filter((approval) => approval.runId === runId && approval.index === index);
  const status = waiting.length > 0 ? "waiting" : item.status;

  let progress = statuses[status].label;
  if (status === "running") progress = item.activity ?? item.tools?.at(-1)?.tool ?? progress;
  if (item.error && (status === "failed" || status === "truncated")) progress = describeError(item.error);

  return (
    <li aria-label={agent} data-status={status}>
      <div className="activity" data-open={childSession !== undefined && childSession.id === inspected}>
        <button
          type="button"
          id={childSession && rowId(childSession.id)}
          className="activity-open"
          disabled={!childSession}
          aria-expanded={childSession && childSession.id === inspected}
          onClick={() => inspect(childSession?.id)}
        >
          <StatusIcon status={status} />
          <span className="clip" title={task}>
            <b>{agent}</b> {task}
          </span>
          <ChevronRight size={14} />
          <span className="activity-detail">
            <span className="clip" title={progress}>
              {progress}
            </span>
            <span className="usage">{formatUsage(usage)}</span>
          </span>
        </button>
        {isActive(item) && (
          <IconButton
            size="1"
            variant="soft"
            color="gray"
            aria-label={`Stop ${agent}`}
            title="Stop"
            onClick={() => {
              if (childSession) focusRow(childSession.id);
              call("run/abort", { runId, index }).catch(toast.error);
            }}
          >
            <Square size={10} fill="currentColor" />
          </IconButton>
        )}
      </div>
      {waiting.map((approval) => (
        <ApprovalCard key={approval.approvalId} approval={approval} />
      ))}
    </li>
  );
}

const rowId = (sessionId: string) => `row-${sessionId}`;

export function focusRow(childSessionId: string): void {
  document.getElementById(rowId(childSessionId))?.focus();
}
