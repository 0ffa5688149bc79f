import type { MCPServer } from "subagentd";
import { call } from "../../host.ts";
import { useToast } from "../../toast.tsx";
import { targetOf } from "../parts/CapabilityRow.tsx";
import { FormDialog } from "../parts/FormDialog.tsx";
import type { Place } from "../parts/LevelColumns.tsx";

/** `server` comes from `mcp/read`, since a listed row hides values that can change what runs. */
export function ApproveDialog({ place, server, onClose }: { place: Place; server: MCPServer; onClose: () => void }) {
  const toast = useToast();
  const { transport, command, args, cwd, env, url, headers } = server;

  async function approve() {
    await call("mcp/approve", { ...targetOf(server, place), digest: server.digest ?? "" });
    toast.success(`Approved ${server.label}`);
  }

  return (
    <FormDialog
      title={`Approve ${server.label}?`}
      description={`It came with the project, in ${server.path}. Once approved, it ${
        transport === "stdio" ? "runs on this computer with your rights" : "receives what agents send it"
      }. A change to these settings withdraws the approval.`}
      submitLabel="Approve"
      failure="Could not approve"
      onSubmit={approve}
      onClose={onClose}
    >
      {/* As JSON, so that where each argument ends, and any control character, is plain to see. */}
      <pre className="settings-log">
        {JSON.stringify({ transport, command, args, cwd, env, url, headers }, null, 2)}
      </pre>
    </FormDialog>
  );
}
