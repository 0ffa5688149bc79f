import { Button } from "@radix-ui/themes";
import { Bot, Plus } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import type { Subagent } from "subagentd";
import { call } from "../../host.ts";
import { useProject } from "../../project.tsx";
import { Diagnostics, placeDiagnostics } from "../parts/Diagnostics.tsx";
import { Fault } from "../parts/Fault.tsx";
import { Empty, Page, Panel, Pending } from "../parts/Page.tsx";
import { useCatalog } from "../parts/useCatalog.ts";
import { SubagentRow } from "./SubagentRow.tsx";
import { SubagentSheet } from "./SubagentSheet.tsx";

export function SubagentsPage() {
  const { project } = useProject();
  const projectPath = project.path;
  const [dialog, setDialog] = useState<ReactNode>();
  const catalog = useCatalog(useCallback(() => call("subagent/catalog", { projectPath }), [projectPath]));
  const overrides = useCatalog(useCallback(() => call("override/list", { projectPath }), [projectPath]));

  const { data } = catalog;
  // By name and not by state, so that a row stays where it is when it is switched.
  const rows = [...(data?.subagents ?? []), ...(data?.inactive ?? [])].sort(
    (a, b) => a.name.localeCompare(b.name) || a.path.localeCompare(b.path),
  );
  // The catalog also reports broken skills and servers, which have pages of their own.
  const diagnostics = placeDiagnostics(
    rows,
    data?.diagnostics.filter(({ code }) => code !== "SKILL_INVALID" && code !== "MCP_INVALID") ?? [],
  );
  const own = rows.filter((row) => !row.readOnly);
  const others = rows.filter((row) => row.readOnly);

  const renderRows = (some: Subagent[]) => (
    <ul className="settings-rows">
      {some.map((row) => (
        <SubagentRow
          key={row.path || row.id}
          row={row}
          diagnostics={diagnostics.of(row)}
          overrides={overrides.data?.overrides.filter(({ agent }) => agent === row.name) ?? []}
          projectPath={projectPath}
          setDialog={setDialog}
        />
      ))}
    </ul>
  );

  return (
    <Page
      title="Subagents"
      summary={`The specialists that a model can delegate to, as the project ${project.name} sees them.`}
      actions={
        <Button
          onClick={() => setDialog(<SubagentSheet projectPath={projectPath} onClose={() => setDialog(undefined)} />)}
        >
          <Plus size={15} aria-hidden />
          New subagent
        </Button>
      }
    >
      {data && overrides.error !== undefined && (
        <Fault title="Could not load the model overrides" error={overrides.error} />
      )}
      <Diagnostics diagnostics={diagnostics.rest} />
      <Panel title="Your subagents" total={data && own.length} detail="~/.agents/subagents">
        {!data && <Pending query={catalog} />}
        {data && own.length === 0 && (
          <Empty icon={Bot} title="You have no subagents yet">
            Write a new one, or copy one from below and make it yours.
          </Empty>
        )}
        {own.length > 0 && renderRows(own)}
      </Panel>
      {others.length > 0 && (
        <Panel
          title="Read-only"
          total={others.length}
          detail="Builtins and other tools' definitions. Copy one to change it."
        >
          {renderRows(others)}
        </Panel>
      )}
      {dialog}
    </Page>
  );
}
