import { useState } from "react";
import type { Diagnostic, MCPParseResult } from "subagentd";
import { Diagnostics } from "../parts/Diagnostics.tsx";
import { FormDialog } from "../parts/FormDialog.tsx";
import type { Place } from "../parts/LevelColumns.tsx";
import { ServerSheet } from "./ServerSheet.tsx";

/** Offers a file's servers one by one, because saving a server approves it. */
export function ImportSheets({ place, file, onClose }: { place: Place; file: MCPParseResult; onClose: () => void }) {
  const [index, setIndex] = useState(0);
  const { servers, diagnostics } = file;
  const server = servers[index];
  if (!server) {
    return (
      <FormDialog title="Nothing to import" description="The file has no valid MCP server." onClose={onClose}>
        <Diagnostics diagnostics={diagnostics} />
      </FormDialog>
    );
  }
  const title = `Import ${server.label ?? server.id}${servers.length > 1 ? ` (${index + 1} of ${servers.length})` : ""}`;
  const id = server.id ?? "";
  const disabled = file.disabled?.includes(id) ?? false;
  const ignoredKeys = Object.entries(file.ignoredKeys ?? {}).find(([owner]) => owner === id)?.[1];
  // The sidecar's note on a disabled server is about the source file, which an import leaves behind.
  const notes = index === 0 ? diagnostics.filter(({ code }) => code !== "CONFLICT") : [];
  const note = (severity: Diagnostic["severity"], message: string) =>
    notes.push({ severity, code: "MCP_INVALID", message });
  if (disabled) note("info", "Its file switches this server off, so it is imported switched off.");
  if (ignoredKeys) note("warning", `These keys have no effect here, and are not copied: ${ignoredKeys.join(", ")}.`);
  return (
    <ServerSheet
      key={index}
      place={place}
      imported={{ server, title, disabled, diagnostics: notes }}
      onClose={() => (index + 1 < servers.length ? setIndex(index + 1) : onClose())}
    />
  );
}
