// Runs every test file in one process, so that they share the sidecar's build and the browser.
import { readdirSync } from "node:fs";

const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.ts"));
await Promise.all(files.map((name) => import(`./${name}`)));
