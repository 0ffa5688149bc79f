import { Badge } from "@radix-ui/themes";
import { Eye, FolderSearch, Pencil, ToggleLeft, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagnostic, MCPServer, Skill } from "subagentd";
import { call, reveal } from "../../host.ts";
import type { Place } from "./LevelColumns.tsx";
import { Row } from "./Row.tsx";
import { StateTag } from "./StateTag.tsx";
import { baseName } from "./text.ts";
import { useAttempt } from "./useAttempt.ts";

/** The params that name exactly this row, since one id may be in several files. */
export function targetOf(row: Skill | MCPServer, place: Place) {
  return { ...place, id: row.id, path: row.path };
}

interface Props {
  kind: "skills" | "mcp";
  row: Skill | MCPServer;
  place: Place;
  name: string;
  diagnostics: Diagnostic[];
  tags?: ReactNode;
  button?: ReactNode;
  onOpen: () => void;
  onDelete: () => void;
  children: ReactNode;
}

/** What the rows of skills and of MCP servers share: the switch, a project's override of it, and the menu. */
export function CapabilityRow({
  kind,
  row,
  place,
  name,
  diagnostics,
  tags,
  button,
  onOpen,
  onDelete,
  children,
}: Props) {
  const attempt = useAttempt();
  const target = targetOf(row, place);
  const project = baseName(place.projectPath);
  const overridable = place.level === "global";
  const overridden = typeof row.projectOverride === "boolean";

  function setEnabled(enabled: boolean | null, projectPath: string | undefined) {
    attempt(`Could not switch ${name}`, () => call(`${kind}/setEnabled`, { ...target, projectPath, enabled }));
  }

  return (
    <Row
      name={name}
      active={row.state === "active"}
      diagnostics={diagnostics}
      button={button}
      tags={
        <>
          {!(overridden && row.state === "disabled") && <StateTag state={row.state} shadowedBy={row.shadowedBy} />}
          {overridden && <Badge>{`${row.projectOverride ? "On" : "Off"} in ${project}`}</Badge>}
          {row.readOnly && <Badge color="gray">Read-only</Badge>}
          {tags}
        </>
      }
      toggle={{
        on: row.enabled,
        // The switch moves whichever setting it shows: the project's override if there is one.
        set: (on) => setEnabled(on, overridable && !overridden ? undefined : place.projectPath),
      }}
      actions={[
        row.readOnly ? { label: "View", icon: Eye, run: onOpen } : { label: "Edit", icon: Pencil, run: onOpen },
        overridable &&
          (overridden
            ? { label: "Follow the global switch", icon: Undo2, run: () => setEnabled(null, place.projectPath) }
            : {
                label: `Switch ${row.enabled ? "off" : "on"} in ${project} only`,
                icon: ToggleLeft,
                run: () => setEnabled(!row.enabled, place.projectPath),
              }),
        {
          label: "Reveal in folder",
          icon: FolderSearch,
          run: () => attempt(`Could not reveal ${name}`, () => reveal(`${kind}/reveal`, target)),
        },
        !row.readOnly && { label: "Delete", icon: Trash2, danger: true, run: onDelete },
      ]}
    >
      {children}
    </Row>
  );
}
