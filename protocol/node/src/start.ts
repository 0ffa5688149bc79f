import { incompatibleError, locateBinary } from "./binary.js";
import { Connection, type Peer } from "./connection.js";
import { SubagentdError } from "./errors.js";
import type { SubagentdOptions } from "./options.js";
import { type Health, protocolVersion } from "./protocol.js";
import type { Settings } from "./settings.js";

/** Spawns a sidecar. `ready` resolves when it has proved to be one and has its settings. */
export function start(
  options: SubagentdOptions,
  settings: Settings,
  peer: Peer,
): { connection: Connection; ready: Promise<void> } {
  const binary = locateBinary(options.binary);
  const args = ["--data-dir", options.dataDir, "--parent-pid", String(process.pid)];
  if (options.profile !== undefined) args.push("--profile", options.profile);
  const connection = new Connection(binary, args, options.env, peer);
  // The version comes first, so that no secret goes to the wrong program.
  const ready = checkVersion(connection, binary, options.startTimeoutMs ?? 30_000)
    .then(() => settings.restore(connection))
    .catch(async (error: SubagentdError) => {
      connection.fail(error);
      await connection.closed;
      throw error;
    });
  return { connection, ready };
}

async function checkVersion(connection: Connection, binary: string, timeoutMs: number): Promise<void> {
  const timer = setTimeout(
    () => connection.fail(incompatibleError(binary, `did not answer within ${timeoutMs} ms`)),
    timeoutMs,
  );
  let health: Partial<Health> | null;
  try {
    health = (await connection.request("sidecar/health", "{}")) as Partial<Health> | null;
  } catch (error) {
    const isOwn = error instanceof SubagentdError && /^(BINARY|SIDECAR|CLIENT)_/.test(error.code);
    throw isOwn ? error : incompatibleError(binary, `refused sidecar/health: ${(error as Error).message}`);
  } finally {
    clearTimeout(timer);
  }
  if (health?.protocolVersion !== protocolVersion) {
    const found = `is version ${health?.version ?? "unknown"} and speaks protocol ${health?.protocolVersion ?? "unknown"}`;
    throw incompatibleError(binary, `${found}, but this client speaks protocol ${protocolVersion}`);
  }
}
