import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { type ClientEvents, type RunEvent, Subagentd, SubagentdError, type SubagentdOptions } from "subagentd";

// Tests run from build/test.
export const packageDir = fileURLToPath(new URL("../..", import.meta.url));
export const checkout = join(packageDir, "../..");
export const binary = join(packageDir, "build/bin", process.platform === "win32" ? "subagentd.exe" : "subagentd");

export const needsUnix = { skip: process.platform === "win32" && "it needs a Unix shell" };

export function scratchDir(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "subagentd test ")));
  process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
process.setMaxListeners(0);

export function write(path: string, content: string, mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

/** No key, and none of the user's files. */
export function cleanEnv(home: string): Record<string, string | undefined> {
  return { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
}

const call = (name: string, input: object) => [{ toolCalls: [{ name, input }] }, { text: "{{toolResults}}" }];

/** The scripted model picks its conversation by a word in the task. */
const conversations = [
  { match: "stall", turns: [{ text: "late", delayMs: 3_600_000 }] },
  { match: "write", turns: call("write", { path: "note.txt", content: "hello" }) },
  { match: "recall", turns: call("recall", { topic: "tea" }) },
  { match: "delegate", turns: call("subagent", { agent: "explorer", task: "look" }) },
  { match: "linger", turns: call("bash", { command: "sleep 3600 & echo $$ $! >pids; wait" }) },
  { turns: [{ text: "did {{task}}" }] },
];

/** A home with a subagent `worker` that has every tool, a project, and options for a client on the scripted model. */
export function workspace() {
  const dir = scratchDir();
  const home = join(dir, "home");
  const projectPath = join(dir, "project");
  mkdirSync(projectPath);
  write(join(home, ".agents/subagents/worker.md"), '---\ndescription: Works\ntools: ["*"]\n---\nWork.\n');
  const script = write(join(dir, "turns.json"), JSON.stringify({ version: 1, conversations }));
  const options = {
    binary,
    dataDir: join(dir, "data"),
    env: cleanEnv(home),
    config: { defaultModel: "demo/any", modelProviders: { demo: { api: "script", script } } },
  } satisfies SubagentdOptions;
  return { dir, projectPath, options };
}

export function setUp(t: TestContext, overrides: Partial<SubagentdOptions> = {}) {
  const { dir, projectPath, options } = workspace();
  const agents = new Subagentd({ ...options, ...overrides });
  t.after(() => agents.close());
  return { agents, dir, projectPath, dataDir: options.dataDir };
}

export async function failure(promise: Promise<unknown>): Promise<SubagentdError> {
  const error = await promise.then(
    () => "no failure",
    (error: unknown) => error,
  );
  assert(error instanceof SubagentdError, String(error));
  return error;
}

export async function collect<T>(values: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const value of values) all.push(value);
  return all;
}

export async function until(events: AsyncIterable<RunEvent>, type: RunEvent["type"]): Promise<void> {
  for await (const event of events) if (event.type === type) return;
  assert.fail(`there was no ${type} event`);
}

export function next<E extends keyof ClientEvents>(agents: Subagentd, event: E): Promise<ClientEvents[E]> {
  return new Promise((resolve) => agents.on(event, resolve));
}

/** Kills the sidecar and waits until the client knows. An idle client would not keep Node running. */
export async function crash(agents: Subagentd): Promise<void> {
  assert(agents.pid);
  const exited = next(agents, "exit");
  const keepAlive = setInterval(() => {}, 1000);
  process.kill(agents.pid, "SIGKILL");
  await exited;
  clearInterval(keepAlive);
}
