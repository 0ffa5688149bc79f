import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import type { Project } from "../shared/channels.ts";
import { Refusal } from "./refusal.ts";

const maxRecent = 12;

/** The folders that the user has opened, the most recent first. */
export class RecentProjects {
  constructor(
    private readonly file: string,
    private readonly sample: string,
  ) {}

  list(): Project[] {
    return [...new Set([...this.stored(), this.sample])]
      .filter(isFolder)
      .map((path) => ({ path, name: basename(path) || path, sample: path === this.sample }));
  }

  open(path: string): Project[] {
    if (!isAbsolute(path) || !isFolder(path)) throw new Refusal("NOT_FOUND", `${path} is not a folder`);
    const paths = [...new Set([resolve(path), ...this.stored()])].slice(0, maxRecent);
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(`${this.file}.tmp`, JSON.stringify({ version: 1, paths }));
    renameSync(`${this.file}.tmp`, this.file);
    return this.list();
  }

  private stored(): string[] {
    try {
      const { paths } = JSON.parse(readFileSync(this.file, "utf8")) as { paths: unknown[] };
      return paths.filter((path) => typeof path === "string");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") console.warn(`ignoring ${this.file}: ${error}`);
      return [];
    }
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
