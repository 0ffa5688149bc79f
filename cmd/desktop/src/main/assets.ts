import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
};

/** Reads one of the built renderer's files. Any other name, such as one that climbs out, gives null. */
export async function readAsset(root: string, name: string): Promise<{ type: string; text: string } | null> {
  const type = types[extname(name)];
  if (!type || !/^(index\.html|assets\/[\w-][\w.-]*)$/.test(name)) return null;
  try {
    return { type, text: await readFile(join(root, name), "utf8") };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}
