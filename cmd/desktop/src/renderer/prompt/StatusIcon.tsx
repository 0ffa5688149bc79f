import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleStop,
  CircleX,
  Hand,
  LoaderCircle,
} from "lucide-react";
import type { Status } from "subagentd";

export const statuses = {
  queued: { label: "Queued", color: "gray", Icon: CircleDashed },
  running: { label: "Running", color: "accent", Icon: LoaderCircle },
  waiting: { label: "Waiting for approval", color: "amber", Icon: Hand },
  completed: { label: "Done", color: "green", Icon: CircleCheck },
  truncated: { label: "Reached its limit", color: "amber", Icon: CircleAlert },
  failed: { label: "Failed", color: "red", Icon: CircleX },
  aborted: { label: "Stopped", color: "gray", Icon: CircleStop },
  skipped: { label: "Skipped", color: "gray", Icon: CircleMinus },
  interrupted: { label: "Interrupted", color: "amber", Icon: CircleAlert },
} satisfies Record<Status | "waiting", unknown>;

export function StatusIcon({ status }: { status: keyof typeof statuses }) {
  const { label, color, Icon } = statuses[status];
  return <Icon size={16} role="img" aria-label={label} color={`var(--${color}-11)`} data-spin={status === "running"} />;
}
