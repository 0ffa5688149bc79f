import type { Connection } from "./connection.js";
import { SubagentdError } from "./errors.js";
import type { MountResult, ProfilePatch, UnmountParams } from "./protocol.js";

interface Change {
  method: string;
  params: string;
  /** The instance that a mount made, in lower case. */
  mounted?: string;
}

/** What a sidecar holds only in memory, as the requests that put it there. */
export class Settings {
  #changes: Change[];

  constructor(initial: ProfilePatch[]) {
    this.#changes = initial
      .map((patch) => ({ method: "sidecar/configure", params: JSON.stringify(patch) }))
      .filter(({ params }) => params !== "{}");
  }

  /** Takes note of a request that succeeded. */
  record(spelling: string, params: string, result: unknown): void {
    const method = spelling.replaceAll(".", "/");
    if (method === "sidecar/configure") {
      // As one patch, because a value that has been replaced may no longer be valid at a restart.
      const last = this.#changes.at(-1);
      const both = last?.method === method && compose(JSON.parse(last.params), JSON.parse(params));
      if (both) last.params = JSON.stringify(both);
      else this.#changes.push({ method, params });
    } else if (method === "provider/mount") {
      this.#changes.push({ method, params, mounted: (result as MountResult).provider.providerName.toLowerCase() });
    } else if (method === "provider/unmount") {
      const name = (JSON.parse(params) as Partial<UnmountParams>).providerName?.toLowerCase();
      const mount = this.#changes.find(({ mounted }) => mounted !== undefined && mounted === name);
      if (mount) this.#forget(mount);
      else this.#changes.push({ method, params });
    }
  }

  /** Brings a new process to the same state, or throws: no call may run on half of it. */
  async restore(connection: Connection): Promise<void> {
    for (const change of this.#changes) {
      try {
        await connection.request(change.method, change.params);
      } catch (error) {
        if (!(error instanceof SubagentdError) || change.method === "sidecar/configure") throw error;
        // The profile's file has changed since. Kept, the change would fail every later start.
        if (error.code === "NOT_FOUND") {
          this.#forget(change);
        } else if (error.code === "DUPLICATE_PROVIDER" || error.code === "DUPLICATE_TOOL") {
          this.#forget(change);
          throw new SubagentdError(
            error.code,
            `cannot mount "${change.mounted}" again after a restart: ${error.message}`,
            {
              hint: "the next call goes on without that mount",
              cause: error,
            },
          );
        } else {
          throw error;
        }
      }
    }
  }

  #forget(change: Change): void {
    this.#changes = this.#changes.filter((other) => other !== change);
  }
}

type Patch = Record<string, unknown>;

const isPatch = (value: unknown): value is Patch =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The merge patch that does what both do. There is none when the second refills an object that the first removed. */
function compose(first: Patch, second: Patch): Patch | undefined {
  const both = new Map(Object.entries(first));
  for (const [key, value] of Object.entries(second ?? {})) {
    const earlier = both.get(key);
    if (earlier === undefined || !isPatch(value)) {
      both.set(key, value);
      continue;
    }
    const inner = isPatch(earlier) && compose(earlier, value);
    if (!inner) return undefined;
    both.set(key, inner);
  }
  return Object.fromEntries(both);
}
