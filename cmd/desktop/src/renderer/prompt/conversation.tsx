import { createContext, type Dispatch, type ReactNode, type SetStateAction, useContext, useState } from "react";
import type { Approval } from "../../shared/channels.ts";
import { useProject } from "../project.tsx";
import type { LiveRun } from "./runs.ts";
import { useApprovals, useRuns } from "./useActivity.ts";
import { useStored } from "./useStored.ts";

/** The prompt view's state, kept above the pages so that it follows runs while settings are shown. */
interface Conversation {
  /** Undefined until a new conversation's first prompt. */
  sessionId: string | undefined;
  select(sessionId: string | undefined): void;
  /** The child session that the inspector shows. */
  inspected: string | undefined;
  inspect(sessionId: string | undefined): void;
  /** What the user has typed and not yet sent. */
  typed: string;
  setTyped: Dispatch<SetStateAction<string>>;
  runs: LiveRun[];
  approvals: Approval[];
}

const ConversationContext = createContext<Conversation | null>(null);

export function useConversation(): Conversation {
  const conversation = useContext(ConversationContext);
  if (!conversation) throw new Error("useConversation needs a ConversationProvider");
  return conversation;
}

export function ConversationProvider({ children }: { children: ReactNode }) {
  const { project } = useProject();
  const [sessionId, setSessionId] = useStored(sessionStorage, `conversation:${project.path}`);
  const [inspected, inspect] = useStored(sessionStorage, `inspected:${project.path}`);
  const [typed, setTyped] = useState("");
  const runs = useRuns();
  const approvals = useApprovals();
  const select = (id: string | undefined) => {
    setSessionId(id);
    inspect(undefined);
  };
  return (
    <ConversationContext value={{ sessionId, select, inspected, inspect, typed, setTyped, runs, approvals }}>
      {children}
    </ConversationContext>
  );
}
