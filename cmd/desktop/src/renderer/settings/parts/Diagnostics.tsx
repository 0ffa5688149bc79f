import { Text } from "@radix-ui/themes";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { Diagnostic } from "subagentd";

const icons = { error: CircleAlert, warning: TriangleAlert, info: Info };

export function Diagnostics({ diagnostics }: { diagnostics: Diagnostic[] }) {
  if (diagnostics.length === 0) return null;
  const distinct = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return (
    <ul className="settings-diagnostics" aria-label="Diagnostics">
      {[...distinct].map(([key, { severity, message, hint, path, line }]) => {
        const Icon = icons[severity];
        return (
          <li key={key} data-severity={severity}>
            <Icon size={14} role="img" aria-label={severity} />
            <Text as="div" size="1">
              <Text as="p" weight="medium">
                {message}
              </Text>
              {hint && <Text as="p">Fix: {hint}</Text>}
              {path && (
                <Text as="p" color="gray" className="settings-mono">
                  {line ? `${path}:${line}` : path}
                </Text>
              )}
            </Text>
          </li>
        );
      })}
    </ul>
  );
}
