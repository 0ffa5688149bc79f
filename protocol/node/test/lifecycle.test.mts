import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { collect, crash, failure, needsUnix, packageDir, setUp, until, workspace, write } from "./fixture.mjs";

test("when the sidecar dies, calls reject with its stderr and the next call restarts it", needsUnix, async (t) => {
  const { agents, projectPath } = setUp(t);
  const log: string[] = [];
  agents.on("log", (line) => log.push(line));
  const started = until(agents.events(), "itemStarted");
  const events = collect(agents.events());
  const run = agents.run({ agent: "worker", task: "stall", projectPath });
  await started;
  const { pid } = agents;
  assert(pid);
  process.kill(pid, "SIGQUIT"); // Go answers with its stacks on stderr.
  const error = await failure(run);
  assert.deepEqual([error.code, error.exit?.status, agents.pid], ["SIDECAR_EXITED", 2, undefined]);
  assert.match(error.message, /goroutine \d+/);
  assert(log.includes("SIGQUIT: quit"));
  assert.equal(await failure(collect(run)), error);

  assert.equal((await agents.run({ agent: "worker", task: "a", runId: "after", projectPath })).status, "completed");
  await agents.close();
  assert.equal((await events).at(-1)?.runId, "after");
});

test("a restart has the configuration and the mounts, without what was refused or undone", async (t) => {
  const { agents, dataDir } = setUp(t);
  write(join(dataDir, "profile.yaml"), "providers: [{product: codex, providerName: filed}]");
  await agents.call("sidecar/configure", { aliases: { fast: "demo/a", slow: "demo/b" } });
  await agents.call("sidecar/configure", { aliases: { slow: null } });
  await failure(agents.call("sidecar/configure", { limits: { batchSize: -1 } }));
  await agents.call("provider/mount", { product: "codex", providerName: "kept", toolName: "ask_kept" });
  await failure(agents.call("provider/mount", { product: "codex", providerName: "kept" }));
  await agents.call("provider/mount", { product: "claude-code" });
  await agents.call("provider/unmount", { providerName: "claude-code" });
  await agents.call("provider/unmount", { providerName: "filed" });
  const state = () => Promise.all([agents.call("model/list"), agents.call("provider/list")]);
  const before = await state();
  assert.deepEqual(before[0].aliases, { fast: "demo/a" });
  assert.deepEqual(
    before[1].providers.map(({ tools }) => tools),
    [["ask_kept"]],
  );
  await crash(agents);
  assert.deepEqual(await state(), before);
  await crash(agents);
  assert.deepEqual(await state(), before);
});

test("a restart does not trip over a value that was replaced", async (t) => {
  const { agents, dataDir } = setUp(t);
  const profile = write(join(dataDir, "profile.yaml"), "providers: [{product: codex, providerName: old}]");
  await agents.call("sidecar/configure", {
    tools: [{ toolName: "ask_old", provider: "old" }],
    aliases: { a: "demo/a" },
  });
  await agents.call("sidecar/configure", { tools: [] });
  await agents.call("sidecar/configure", { aliases: null });
  await agents.call("sidecar/configure", { aliases: { b: "demo/b" } });
  await crash(agents);
  write(profile, "aliases: {filed: demo/c}");
  assert.deepEqual((await agents.call("model/list")).aliases, { b: "demo/b" });
});

test("a mount whose name the profile has taken since fails one call, not all", async (t) => {
  const { agents, dataDir } = setUp(t);
  await agents.call("provider/mount", { product: "codex" });
  await crash(agents);
  write(join(dataDir, "profile.yaml"), "providers: [{product: codex}]");
  assert.match((await failure(agents.call("provider/list"))).message, /cannot mount "codex" again/);
  assert.deepEqual(
    (await agents.call("provider/list")).providers.map(({ mounted }) => mounted),
    [false],
  );
});

test("a broken profile is reported, and the client works once it is mended", async (t) => {
  const { agents, dataDir, projectPath } = setUp(t);
  const profile = write(join(dataDir, "profile.yaml"), "limts: {}");
  const error = await failure(agents.run({ agent: "worker", task: "a", projectPath }));
  assert.equal(error.code, "PROFILE_INVALID");
  assert(error.message.includes(profile));
  write(profile, "limits: {}");
  assert.equal((await agents.run({ agent: "worker", task: "a", projectPath })).status, "completed");
});

test("close() sends earlier calls, aborts their runs and ends the process", async (t) => {
  const { agents, projectPath } = setUp(t);
  const exits: unknown[] = [];
  agents.on("exit", (error) => exits.push(error));
  const run = agents.run({ agent: "worker", task: "stall", projectPath });
  const { pid } = agents;
  assert(pid);
  await agents[Symbol.asyncDispose]();
  assert.equal((await run).status, "aborted");
  assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
  assert.equal((await failure(agents.call("sidecar/health"))).code, "CLIENT_CLOSED");
  assert.deepEqual(exits, []);
});

/** Arguments for Node: a host that has a client named `agents`, and then runs `code`. */
function host(options: object, code: string): string[] {
  const client = `new (require(${JSON.stringify(packageDir)}).Subagentd)(${JSON.stringify(options)})`;
  return ["-e", `const agents = ${client}; ${code}`];
}

test("a failed run that nobody awaits is an unhandled rejection", () => {
  const { status, stderr } = spawnSync(process.execPath, host(workspace().options, "agents.run({})"));
  assert.equal(status, 1);
  assert.match(String(stderr), /INVALID_PARAMS/);
});

test("SIGKILL of the host in mid-run leaves no sidecar and no child process", needsUnix, async (t) => {
  const { options, projectPath } = workspace();
  const params = { agent: "worker", task: "linger", permission: "auto", projectPath };
  const node = spawn(process.execPath, host(options, `agents.run(${JSON.stringify(params)})`), { stdio: "ignore" });
  t.after(() => node.kill("SIGKILL"));
  const readPids = () => readFile(join(projectPath, "pids"), "utf8").catch(() => "");
  await eventually("the child's command to start", async () => (await readPids()).endsWith("\n"));
  const family = descendants(node.pid);
  const pids = family.map(({ pid }) => pid);
  assert(family.some(({ command }) => command.includes(`--parent-pid ${node.pid}`)));
  for (const pid of (await readPids()).trim().split(" ")) assert(pids.includes(Number(pid)));

  node.kill("SIGKILL");
  await once(node, "exit");
  await eventually(`${JSON.stringify(family)} to end`, () => !processes().some(({ pid }) => pids.includes(pid)));
});

/** Those that run. A zombie has ended, whether or not anyone collects it. */
function processes() {
  return execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,command="], { encoding: "utf8", maxBuffer: 1 << 28 })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith("Z"))
    .map(([pid, parent, , ...words]) => ({ pid: Number(pid), parent: Number(parent), command: words.join(" ") }));
}

function descendants(root: number | undefined, table = processes()): typeof table {
  return table.filter(({ parent }) => parent === root).flatMap((child) => [child, ...descendants(child.pid, table)]);
}

async function eventually(awaited: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 600_000;
  while (!(await holds())) {
    assert(Date.now() < deadline, `gave up waiting for ${awaited}`);
    await delay(20);
  }
}
