import type { Usage } from "subagentd";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** Leaves out what is unknown, so that it never reads as free. Prices are taken to be in dollars. */
export function formatUsage({ totalTokens, cost, incomplete }: Usage): string {
  const parts = [];
  if (totalTokens !== null) parts.push(`${compact.format(totalTokens)} tokens`);
  if (cost !== null) parts.push(cost > 0 && cost < 0.001 ? "<$0.001" : `$${cost.toFixed(cost < 1 ? 3 : 2)}`);
  return (incomplete && parts.length > 0 ? "at least " : "") + parts.join(" · ");
}

/** A model's input may be any JSON value. */
export function fieldsOf(input: unknown): Record<string, unknown> {
  return typeof input === "object" && input !== null ? (input as Record<string, unknown>) : { input };
}

/** The one value that says most about a tool call. */
export function summarizeInput(input: unknown): string {
  const fields = fieldsOf(input);
  const telling = [fields.command, fields.pattern, fields.path, fields.task, ...Object.values(fields)];
  return telling.find((value) => typeof value === "string")?.slice(0, 200) ?? "";
}

/** Spells out control and direction characters, with which a command could look like another. */
export function showHidden(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
}
