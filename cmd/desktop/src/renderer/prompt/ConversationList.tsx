import { Badge, Flex, IconButton, Text } from "@radix-ui/themes";
import { SquarePen } from "lucide-react";
import { useEffect, useState } from "react";
import type { SessionList } from "subagentd";
import { call, subscribe } from "../host.ts";
import { useProject } from "../project.tsx";
import { useToast } from "../toast.tsx";
import { useConversation } from "./conversation.tsx";
import { isActive } from "./runs.ts";
import { StatusIcon } from "./StatusIcon.tsx";

const pageSize = 50;
const largestPage = 1000;

export function ConversationList({ onOpen }: { onOpen(): void }) {
  const toast = useToast();
  const projectPath = useProject().project.path;
  const { sessionId, select, runs, approvals } = useConversation();
  const [list, setList] = useState<SessionList>();
  const [limit, setLimit] = useState(pageSize);
  useEffect(() => {
    let current = true;
    const load = () =>
      call("session/list", { projectPath, kind: "root", limit }).then((page) => current && setList(page), toast.error);
    void load();
    const unsubscribe = subscribe("run/event", ({ type, toolCallId }) => {
      if (!toolCallId && (type === "itemStarted" || type === "turnFinished" || type === "itemFinished")) void load();
    });
    return () => {
      current = false;
      unsubscribe();
    };
  }, [projectPath, limit, toast]);

  const open = (id: string | undefined) => {
    select(id);
    onOpen();
  };
  return (
    <section className="sidebar-fill nav-list" aria-label="Conversations">
      <Flex align="center" justify="between" px="3" py="2">
        <Text size="1" color="gray" weight="medium">
          Conversations
        </Text>
        <IconButton
          size="1"
          variant="ghost"
          color="gray"
          aria-label="New conversation"
          title="New conversation"
          onClick={() => open(undefined)}
        >
          <SquarePen size={14} />
        </IconButton>
      </Flex>
      {list?.sessions.length === 0 && (
        <Text size="1" color="gray" mx="3">
          None in this project yet.
        </Text>
      )}
      {list?.sessions.map(({ id, title }) => {
        const waiting = approvals.some((approval) => approval.sessionId === id);
        const working = runs.some((run) => run.sessionId === id && run.items.some(isActive));
        return (
          <button
            key={id}
            type="button"
            className="nav-item"
            aria-current={id === sessionId || undefined}
            title={title}
            onClick={() => open(id)}
          >
            <span className="clip">
              {title || runs.find((run) => run.sessionId === id)?.items[0]?.task || "Untitled"}
            </span>
            {working && <StatusIcon status={waiting ? "waiting" : "running"} />}
          </button>
        );
      })}
      {list?.nextCursor && limit < largestPage && (
        <button type="button" className="nav-item" onClick={() => setLimit(limit + pageSize)}>
          Show older…
        </button>
      )}
    </section>
  );
}

export function WaitingBadge() {
  const count = useConversation().approvals.length;
  // Hidden from screen readers, to which each approval announces itself.
  return count === 0 ? null : (
    <Badge color="amber" variant="solid" radius="full" ml="auto" aria-hidden title="Waiting for your approval">
      {count}
    </Badge>
  );
}
