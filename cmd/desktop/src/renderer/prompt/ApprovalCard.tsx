import { Button, Flex, Text } from "@radix-ui/themes";
import { Hand } from "lucide-react";
import type { Decision } from "subagentd";
import type { Approval } from "../../shared/channels.ts";
import { answerApproval } from "../host.ts";
import { useProject } from "../project.tsx";
import { useToast } from "../toast.tsx";
import { showHidden } from "./format.ts";
import { InputFields } from "./ToolCall.tsx";

const intents = new Map([
  ["read", "read a file"],
  ["write", "write a file"],
  ["edit", "edit a file"],
  ["bash", "run a command"],
]);

/** Shows the whole input, and never takes the focus: a key meant for the prompt must not approve anything. */
export function ApprovalCard({ approval }: { approval: Approval }) {
  const toast = useToast();
  const { project } = useProject();
  const { approvalId, agent, tool, input, reason, cwd, toolCallId } = approval;
  const question = `${toolCallId ? agent : "The assistant"} wants to ${intents.get(tool) ?? `use ${tool}`}`;
  const answer = (decision: Decision) => {
    // These buttons are about to go, and would take the focus with them.
    document.getElementById("prompt")?.focus();
    answerApproval(approvalId, decision).catch(toast.error);
  };
  return (
    <section className="approval" aria-label={question}>
      <Flex align="center" gap="2" role="alert">
        <Hand size={16} color="var(--amber-11)" />
        <Text size="2" weight="medium">
          {question}
        </Text>
      </Flex>
      <InputFields input={input} />
      <Flex align="center" gap="2">
        <Text size="1" color="gray" mr="auto" className="prose">
          {showHidden([reason, cwd !== project.path && `in ${cwd}`].filter(Boolean).join(" · "))}
        </Text>
        <Button variant="soft" color="gray" onClick={() => answer("deny")}>
          Deny
        </Button>
        <Button onClick={() => answer("allow")}>Allow</Button>
      </Flex>
    </section>
  );
}
