import { resolve } from "node:path";
import { messageOf, SubagentdError } from "./errors.js";
import { protocolVersion } from "./protocol.js";

const platformPackage = `@subagentd/${process.platform}-${process.arch}`;
const executable = process.platform === "win32" ? "subagentd.exe" : "subagentd";

/** The given path, or else the binary of this platform's package. */
export function locateBinary(given: string | undefined): string {
  return outsideArchive(given === undefined ? packagedBinary() : resolve(given));
}

function packagedBinary(): string {
  const request = `${platformPackage}/bin/${executable}`;
  try {
    return require.resolve(request);
  } catch (cause) {
    // A bundler may have replaced `require`.
    const folders = typeof require === "function" ? require.resolve?.paths?.(request) : undefined;
    throw new SubagentdError(
      "BINARY_UNAVAILABLE",
      `cannot find ${request}${folders ? ` in ${folders.join(", ")}` : ""}`,
      {
        hint: `install ${platformPackage} (--omit=optional leaves it out) and keep subagentd out of your bundle, or pass the "binary" option`,
        cause,
      },
    );
  }
}

/** Electron can read a file in an asar archive, but the system cannot execute it. */
function outsideArchive(path: string): string {
  return path.replace(/([\\/]app(?:-\w+)?\.asar)(?=[\\/])/, "$1.unpacked");
}

export function spawnError(binary: string, cause: unknown): SubagentdError {
  const hint = binary.includes(".asar.unpacked")
    ? 'unpack it from the archive: add "**/node_modules/@subagentd/**" to asarUnpack'
    : "check that the file exists, is executable and was built for this platform";
  return new SubagentdError("BINARY_UNAVAILABLE", `cannot start ${binary}: ${messageOf(cause)}`, { hint, cause });
}

export function incompatibleError(binary: string, finding: string): SubagentdError {
  return new SubagentdError("BINARY_INCOMPATIBLE", `${binary} ${finding}`, {
    hint: `use a subagentd binary of protocol ${protocolVersion}, such as the one in ${platformPackage} of this package's version`,
  });
}
