import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { HostToolHandler, PermissionHandler } from "subagentd";
import { crash, failure, setUp } from "./fixture.mjs";

function broken(): never {
  throw new Error("the window is gone");
}

const decisions: [string, PermissionHandler | undefined, boolean, RegExp][] = [
  ["allow", ({ tool }) => (tool === "write" ? "allow" : "deny"), true, /note\.txt/],
  ["deny with a message", async () => ({ decision: "deny", message: "not today" }), false, /not today/],
  ["a handler that throws", broken, false, /the window is gone/],
  ["a handler that returns no decision", (() => true) as unknown as PermissionHandler, false, /./],
  ["no handler", undefined, false, /approvals/],
];

for (const [name, onPermission, written, output] of decisions) {
  test(`permission: ${name}`, async (t) => {
    const { agents, projectPath } = setUp(t, { onPermission });
    const { results } = await agents.run({ agent: "worker", task: "write", projectPath });
    assert.equal(existsSync(join(projectPath, "note.txt")), written);
    assert.match(results[0]?.output ?? "", output);
  });
}

for (const ending of ["the run is aborted", "the sidecar dies"]) {
  test(`an open question is withdrawn when ${ending}`, async (t) => {
    const dialogs = new EventEmitter();
    const onPermission: PermissionHandler = (_, { signal }) => new Promise(() => dialogs.emit("open", signal));
    const { agents, projectPath } = setUp(t, { onPermission });
    const run = agents.run({ agent: "worker", task: "write", projectPath });
    const [signal] = await once(dialogs, "open");
    assert.equal(signal.aborted, false);
    if (ending === "the sidecar dies") await Promise.all([crash(agents), failure(run)]);
    else await Promise.all([agents.call("run/abort", { runId: run.runId }), run]);
    assert.equal(signal.aborted, true);
  });
}

const recall = { name: "recall", description: "Find a note", readOnly: true };

const toolResults: [string, HostToolHandler, RegExp][] = [
  ["a string", (input, { agent }) => `${agent} likes ${input.topic}`, /^worker likes tea$/],
  ["a result", async () => ({ text: "green" }), /^green$/],
  ["an exception", broken, /the window is gone/],
  ["a result that is not JSON", (() => ({ text: 1n })) as unknown as HostToolHandler, /BigInt/],
];

for (const [name, execute, output] of toolResults) {
  test(`a host tool's model sees ${name}`, async (t) => {
    const { agents, projectPath } = setUp(t, { hostTools: [{ ...recall, execute }] });
    const { results } = await agents.run({ agent: "worker", task: "recall", projectPath });
    assert.match(results[0]?.output ?? "", output);
  });
}

for (const [onHostTool, output] of [
  [(_, { tool }) => `answered ${tool}`, /^answered recall$/],
  [undefined, /no handler for the tool "recall"/],
] satisfies [HostToolHandler | undefined, RegExp][]) {
  test(`a tool that is declared later, ${onHostTool ? "with" : "without"} onHostTool`, async (t) => {
    const { agents, projectPath } = setUp(t, { onHostTool });
    await agents.call("sidecar/configure", { hostTools: [recall] });
    const { results } = await agents.run({ agent: "worker", task: "recall", projectPath });
    assert.match(results[0]?.output ?? "", output);
  });
}
