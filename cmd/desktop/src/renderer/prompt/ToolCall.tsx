import { ChevronRight } from "lucide-react";
import type { ToolPart } from "./entries.ts";
import { fieldsOf, showHidden, summarizeInput } from "./format.ts";
import { StatusIcon } from "./StatusIcon.tsx";

export function ToolCall({ part, running }: { part: ToolPart; running: boolean }) {
  const { name, input, result } = part;
  return (
    <details className="fold">
      <summary>
        <ChevronRight size={14} className="fold-mark" />
        <b>{name}</b>
        <code className="clip">{summarizeInput(input)}</code>
        {result?.isError && <StatusIcon status="failed" />}
        {!result && running && <StatusIcon status="running" />}
      </summary>
      <InputFields input={input} />
      {result && <pre className="code">{result.text}</pre>}
    </details>
  );
}

export function InputFields({ input }: { input: unknown }) {
  return (
    <dl className="fields code">
      {Object.entries(fieldsOf(input)).map(([name, value]) => (
        <div key={name}>
          <dt>{showHidden(name)}</dt>
          <dd>{showHidden(typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? ""))}</dd>
        </div>
      ))}
    </dl>
  );
}
