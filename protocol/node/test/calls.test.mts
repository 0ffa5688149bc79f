import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { PluginChange } from "subagentd";
import { collect, failure, setUp, until } from "./fixture.mjs";

test("calls take effect in order, also while the sidecar starts", async (t) => {
  const { agents } = setUp(t);
  const changes: PluginChange[] = [];
  agents.on("pluginChanged", (change) => changes.push(change));
  agents.on("pluginChanged", () => assert.fail("this listener was removed"))();
  const params = { name: "scout", description: "Scouts", body: "Scout." };
  const created = agents.call("subagent/create", params, { signal: new AbortController().signal });
  params.name = "changed-later";
  const { subagents } = await agents.call("subagent/list");
  assert.deepEqual(
    subagents.map(({ id }) => id),
    ["scout", "worker"],
  );
  assert.equal((await created).subagent.id, "scout");
  assert.deepEqual(changes, [{ kind: "subagent", id: "scout", level: "global" }]);
});

test("bad calls fail to compile, reject with a code and a hint, and leave the sidecar serving", async (t) => {
  const { agents, projectPath } = setUp(t);
  await agents.call("sidecar/health");
  const { pid } = agents;
  // @ts-expect-error: the method is misspelt
  const method = await failure(agents.call("model/lst"));
  assert.deepEqual([method.code, method.hint], ["METHOD_NOT_FOUND", 'did you mean "model/list"?']);
  // @ts-expect-error: runId is required
  assert.equal((await failure(agents.call("run/abort"))).code, "INVALID_PARAMS");
  // @ts-expect-error: there is no such permission
  assert.equal((await failure(agents.run({ agent: "worker", task: "x", permission: "all" }))).code, "INVALID_PARAMS");
  assert.match((await failure(agents.call("tool/call", { name: "skill", input: 1n }))).message, /not JSON/);
  const huge = agents.run({ agent: "worker", task: "x".repeat(33 << 20), projectPath });
  assert.equal((await failure(huge)).code, "LIMIT_EXCEEDED");
  assert.equal((await agents.call("sidecar/health")).ok, true);
  assert.equal(agents.pid, pid);
});

test("each run has its own events, from the first, however late they are read", async (t) => {
  const { agents, projectPath } = setUp(t);
  const everything = collect(agents.events());
  const batch = agents.run({ tasks: ["a", "b"].map((task) => ({ agent: "worker", task })), projectPath });
  const single = agents.run({ agent: "worker", task: "c", runId: "mine", projectPath });
  assert.deepEqual(
    (await batch).results.map(({ output }) => output),
    ["did a", "did b"],
  );
  assert.equal((await single).runId, "mine");
  let count = 0;
  for (const run of [batch, single]) {
    const events = await collect(run);
    assert.equal(events.at(-1)?.type, "itemFinished");
    assert.deepEqual(
      events.map(({ runId, seq }) => [runId, seq]),
      events.map((_, i) => [run.runId, i + 1]),
    );
    count += events.length;
  }
  await agents.close();
  assert.equal((await everything).length, count);
});

test("a loop that lags behind blocks nothing, and lets go of what it has read", async (t) => {
  const { agents, projectPath } = setUp(t);
  const events = agents.events();
  await agents.call("subagent/run", { tasks: Array(8).fill({ agent: "worker", task: "a" }), projectPath });
  const first = await events.next().then(({ value }) => new WeakRef(value));
  for (let finished = 0; finished < 7; ) if ((await events.next()).value.type === "itemFinished") finished++;
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  assert.equal(first.deref(), undefined);
  await until(events, "itemFinished");
});

test("a loop over a refused run throws its error", async (t) => {
  const { agents, projectPath } = setUp(t);
  const error = await failure(collect(agents.run({ agent: "explorr", task: "x", projectPath })));
  assert.equal(error.code, "NOT_FOUND");
  assert.match(error.hint ?? "", /explorer/);
});

test("text survives the pipes, wherever they split it", async (t) => {
  const { agents, projectPath } = setUp(t);
  const task = 'é😀\u2028\r\n"\\'.repeat(20_000).concat("end");
  const { results } = await agents.run({ agent: "worker", task, projectPath });
  assert(results[0]?.output === `did ${task}`);
});

test("a prompt's events include its delegation's, and no other run's", async (t) => {
  const { agents, projectPath } = setUp(t);
  const prompt = agents.prompt({ prompt: "delegate", projectPath });
  await agents.run({ agent: "worker", task: "other", projectPath });
  const runIds = new Set((await collect(prompt)).map(({ runId }) => runId));
  assert.deepEqual([...runIds], [prompt.runId, (await prompt).runs[0]?.runId]);
});

test("an aborted run resolves with what it has", async (t) => {
  const { agents, projectPath } = setUp(t);
  const stop = new AbortController();
  const { signal } = stop;
  const run = agents.run({ tasks: ["a", "stall"].map((task) => ({ agent: "worker", task })), projectPath }, { signal });
  await until(run, "itemFinished");
  const later = collect(agents.events({ signal }));
  stop.abort();
  assert.deepEqual(
    (await run).results.map(({ status }) => status),
    ["completed", "aborted"],
  );
  assert.deepEqual(await later, []);
});

test("a call that is aborted before it is sent has no effect", async (t) => {
  const { agents } = setUp(t);
  const create = (signal: AbortSignal) => agents.call("subagent/create", { copyFrom: "explorer" }, { signal });
  const early = await failure(create(AbortSignal.abort("why")));
  assert.deepEqual([early.code, early.cause, agents.pid], ["ABORTED", "why", undefined]);
  const stop = new AbortController();
  const whileStarting = create(stop.signal);
  stop.abort();
  assert.equal((await failure(whileStarting)).code, "ABORTED");
  const { signal } = new AbortController();
  assert.equal((await agents.call("subagent/list", {}, { signal })).subagents.length, 1);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a launch's tools execute a model's calls", async (t) => {
  const { agents, projectPath } = setUp(t);
  const context = { projectPath, parent: { sessionId: "chat" } };
  const { tools } = await agents.launch(context);
  const tool = agents.bindTools(tools, context).find(({ name }) => name === "subagent");
  assert.equal(tool?.inputSchema.type, "object");
  const events = agents.events();
  const result = await tool.execute({ agent: "worker", task: "a" }, { toolCallId: "call_1" });
  assert.deepEqual([result.isError, result.details?.results[0]?.output], [false, "did a"]);
  const { value: first } = await events.next();
  assert.deepEqual([first.sessionId, first.toolCallId], ["chat", "call_1"]);
  assert.equal((await tool.execute({ agent: "worker", task: "write", permission: "auto" })).isError, true);

  const stop = new AbortController();
  const started = until(agents.events(), "itemStarted");
  const stalled = tool.execute({ agent: "worker", task: "stall" }, { signal: stop.signal });
  await started;
  stop.abort();
  assert.equal((await stalled).details?.status, "aborted");
});
