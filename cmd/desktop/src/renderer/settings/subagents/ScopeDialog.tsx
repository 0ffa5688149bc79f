import { Button, CheckboxGroup, Flex, RadioGroup } from "@radix-ui/themes";
import { FolderPlus } from "lucide-react";
import { useState } from "react";
import type { ScopeMode, Subagent } from "subagentd";
import { call, pickFolder } from "../../host.ts";
import { useProject } from "../../project.tsx";
import { FormDialog } from "../parts/FormDialog.tsx";
import { useAttempt } from "../parts/useAttempt.ts";

export function ScopeDialog({ row, onClose }: { row: Subagent; onClose: () => void }) {
  const { recent } = useProject();
  const [mode, setMode] = useState(row.scope.mode);
  const [projects, setProjects] = useState(row.scope.projects ?? []);
  const [offered, setOffered] = useState([...projects, ...recent.map(({ path }) => path)]);
  const attempt = useAttempt();

  async function addFolder() {
    const folder = await pickFolder("Add a project");
    if (!folder) return;
    setOffered([...offered, folder]);
    setProjects([...new Set([...projects, folder])]);
  }

  return (
    <FormDialog
      title={`Scope of ${row.name}`}
      description="Where this subagent is offered. A project covers the folders below it."
      onSubmit={() =>
        call("subagent/setScope", { path: row.path, scope: mode === "global" ? { mode } : { mode, projects } })
      }
      onClose={onClose}
    >
      <RadioGroup.Root aria-label="Scope" value={mode} onValueChange={(next) => setMode(next as ScopeMode)}>
        <RadioGroup.Item value="global">Every project</RadioGroup.Item>
        <RadioGroup.Item value="projects">Only these projects</RadioGroup.Item>
      </RadioGroup.Root>
      {mode === "projects" && (
        <Flex direction="column" align="start" gap="3" pl="5">
          <CheckboxGroup.Root aria-label="Projects" value={projects} onValueChange={setProjects}>
            {[...new Set(offered)].map((path) => (
              <CheckboxGroup.Item key={path} value={path}>
                {path}
              </CheckboxGroup.Item>
            ))}
          </CheckboxGroup.Root>
          <Button
            type="button"
            size="1"
            variant="soft"
            color="gray"
            onClick={() => attempt("Could not add the folder", addFolder)}
          >
            <FolderPlus size={13} aria-hidden />
            Add a folder…
          </Button>
        </Flex>
      )}
    </FormDialog>
  );
}
