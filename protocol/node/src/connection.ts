import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { incompatibleError, spawnError } from "./binary.js";
import { exitError, messageOf, replyError, type SidecarExit, type SubagentdError } from "./errors.js";
import { splitLines } from "./lines.js";
import type { CancelParams, ErrorObject } from "./protocol.js";

const keptStderrChars = 16 * 1024;
/** How long the pipes may outlive the process. One of its descendants could hold them open. */
const drainMs = 1000;

/** What a connection tells its owner. */
export interface Peer {
  notified(method: string, params: unknown): void;
  asked(method: string, params: unknown, signal: AbortSignal): Promise<unknown>;
  logged(line: string): void;
  /** Called once, before the pending requests reject. */
  ended(error: SubagentdError): void;
}

type Id = CancelParams["id"];

interface Message {
  id?: Id;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: ErrorObject;
}

/** JSON-RPC with one sidecar process. It keeps Node running only while a reply is awaited. */
export class Connection {
  /** Resolves when the process has ended and its output has been read. */
  readonly closed: Promise<void>;
  readonly #binary: string;
  readonly #peer: Peer;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #pending = new Map<Id, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #answering = new Map<Id, AbortController>();
  #nextId = 1;
  #stderr = "";
  /** Why the client gave up on the process, which says more than the exit that follows. */
  #fault: SubagentdError | undefined;
  #ended: SubagentdError | undefined;

  constructor(binary: string, args: string[], env: NodeJS.ProcessEnv | undefined, peer: Peer) {
    this.#binary = binary;
    this.#peer = peer;
    try {
      this.#child = spawn(binary, args, { env, windowsHide: true });
    } catch (cause) {
      throw spawnError(binary, cause);
    }
    this.closed = this.#awaitExit().then((exit) => this.#end(exit));
    this.#read();
  }

  get pid(): number | undefined {
    return this.#ended ? undefined : this.#child.pid;
  }

  /** `params` is JSON. Aborting asks the sidecar to stop; its reply still settles the request. */
  async request(method: string, params: string, signal?: AbortSignal): Promise<unknown> {
    if (this.#ended) throw this.#ended;
    const id = this.#nextId++;
    const reply = new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
    const cancel = () => this.#send({ method: "$/cancelRequest", params: { id } });
    this.#updateKeepAlive();
    this.#write(`{"jsonrpc":"2.0","id":${id},"method":${JSON.stringify(method)},"params":${params}}`);
    signal?.addEventListener("abort", cancel, { once: true });
    try {
      return await reply;
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#pending.delete(id);
      this.#updateKeepAlive();
    }
  }

  /** Kills the process. Pending requests reject with `fault`. */
  fail(fault: SubagentdError): void {
    this.#fault ??= fault;
    this.#updateKeepAlive();
    this.#child.kill("SIGKILL");
  }

  #read(): void {
    // The pipes are missing when the system had no descriptors left to start the process.
    const { stdin, stdout, stderr }: Partial<ChildProcessWithoutNullStreams> = this.#child;
    // A broken pipe means that the process has ended, and its exit says why.
    stdin?.on("error", () => {});
    const receive = splitLines((line) => this.#receive(line));
    stdout?.setEncoding("utf8").on("data", receive);
    const log = splitLines((line) => this.#peer.logged(line));
    stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-keptStderrChars);
      log(text);
    });
  }

  #receive(line: string): void {
    if (this.#fault) return;
    const message = parse(line);
    if (!message) {
      this.fail(
        incompatibleError(this.#binary, `wrote something other than JSON-RPC: ${JSON.stringify(line.slice(0, 200))}`),
      );
      return;
    }
    const { id, method, params, result, error } = message;
    if (method === "$/cancelRequest") this.#answering.get((params as CancelParams).id)?.abort();
    else if (method !== undefined && id !== undefined) void this.#answer(id, method, params);
    else if (method !== undefined) this.#peer.notified(method, params);
    else if (error) this.#pending.get(id ?? null)?.reject(replyError(error));
    else this.#pending.get(id ?? null)?.resolve(result);
  }

  async #answer(id: Id, method: string, params: unknown): Promise<void> {
    const withdrawal = new AbortController();
    this.#answering.set(id, withdrawal);
    try {
      const result = await this.#peer.asked(method, params, withdrawal.signal);
      if (!withdrawal.signal.aborted) this.#send({ id, result: result ?? null });
    } catch (error) {
      const fault: ErrorObject = { code: -32000, message: messageOf(error), data: { errorCode: "INTERNAL" } };
      if (!withdrawal.signal.aborted) this.#send({ id, error: fault });
    } finally {
      this.#answering.delete(id);
    }
  }

  #send(message: Message): void {
    this.#write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  #write(line: string): void {
    this.#child.stdin?.write(`${line}\n`);
  }

  #updateKeepAlive(): void {
    const action = this.#pending.size > 0 || this.#fault ? "ref" : "unref";
    this.#child[action]();
    for (const pipe of this.#child.stdio ?? []) (pipe as Socket | null)?.[action]?.();
  }

  #awaitExit(): Promise<SidecarExit> {
    const child = this.#child;
    return new Promise((resolve) => {
      const finish = () => resolve({ status: child.exitCode, signal: child.signalCode, stderr: this.#stderr });
      child.on("error", (cause) => {
        this.#fault ??= spawnError(this.#binary, cause);
        finish();
      });
      child.once("close", finish).once("exit", () => {
        const timer = setTimeout(finish, drainMs);
        child.once("close", () => clearTimeout(timer));
      });
    });
  }

  #end(exit: SidecarExit): void {
    const error = this.#fault ?? exitError(this.#binary, exit);
    this.#ended = error;
    for (const pipe of this.#child.stdio ?? []) pipe?.destroy();
    this.#peer.ended(error);
    for (const { reject } of this.#pending.values()) reject(error);
    for (const withdrawal of this.#answering.values()) withdrawal.abort(error);
  }
}

function parse(line: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(line);
    return typeof message === "object" && message !== null && "jsonrpc" in message ? (message as Message) : undefined;
  } catch {
    return undefined;
  }
}
