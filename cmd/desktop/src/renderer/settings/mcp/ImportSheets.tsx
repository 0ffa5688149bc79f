import { useState } from "react";
import type { MCPParseResult } from "subagentd";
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
  return (
    <ServerSheet
      key={index}
      place={place}
      imported={{ server, title, diagnostics: index === 0 ? diagnostics : [] }}
      onClose={() => (index + 1 < servers.length ? setIndex(index + 1) : onClose())}
    />
  );
}
