import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { protocolVersion, Subagentd, type SubagentdOptions } from "subagentd";
import { binary, failure, needsUnix, scratchDir, setUp, write } from "./fixture.mjs";

test("options are checked at once", () => {
  const cases: [unknown, RegExp][] = [
    [undefined, /"dataDir" is required/],
    [{}, /"dataDir" is required/],
    [{ dataDir: " " }, /"dataDir" must be a path/],
    [{ datadir: "state" }, /"datadir" is unknown; the options are dataDir/],
    [{ dataDir: "state", binary: 1 }, /"binary" must be a path/],
    [{ dataDir: "state", startTimeoutMs: Number.POSITIVE_INFINITY }, /"startTimeoutMs" must be between/],
    [{ dataDir: "state", onPermission: "allow" }, /"onPermission" must be a function/],
    [{ dataDir: "state", hostTools: [{ name: "recall" }] }, /"recall" needs an "execute" function/],
  ];
  for (const [options, message] of cases) {
    assert.throws(() => new Subagentd(options as SubagentdOptions), { name: "TypeError", message });
  }
});

test("a misspelt key of config fails every call", async (t) => {
  // @ts-expect-error: the key is misspelt
  const { agents } = setUp(t, { config: { defaultModle: "demo/any" } });
  assert.match((await failure(agents.call("model/list"))).hint ?? "", /defaultModel/);
  assert.match((await failure(agents.call("model/list"))).hint ?? "", /defaultModel/);
});

const program = (script: string) => (path: string) => write(path, `#!/bin/sh\n${script}\n`, 0o755);
const replying = (members: string) =>
  program(`read -r line; echo '{"jsonrpc":"2.0","id":1,${members}}'; exec cat >"$0.stdin"`);

const wrongBinaries: [string, (path: string) => unknown, string, RegExp][] = [
  ["is missing", () => {}, "BINARY_UNAVAILABLE", /ENOENT/],
  ["is not executable", (path) => write(path, ""), "BINARY_UNAVAILABLE", /EACCES/],
  ["is a folder", (path) => mkdirSync(path), "BINARY_UNAVAILABLE", /EACCES/],
  ["exits", program("echo no such flag >&2; exit 2"), "SIDECAR_EXITED", /status 2:\nno such flag$/],
  ["prints its usage", program("echo Usage; exec cat"), "BINARY_INCOMPATIBLE", /other than JSON-RPC: "Usage"/],
  ["is another server", replying('"error":{"code":-32601,"message":"what?"}'), "BINARY_INCOMPATIBLE", /what\?/],
  [
    "speaks another version",
    replying('"result":{"version":"9.0.0","protocolVersion":99}'),
    "BINARY_INCOMPATIBLE",
    new RegExp(`version 9.0.0 and speaks protocol 99, but this client speaks protocol ${protocolVersion}$`),
  ],
];

for (const [name, create, code, message] of wrongBinaries) {
  test(`a binary that ${name} is an error with its path`, needsUnix, async (t) => {
    const path = join(scratchDir(), "subagentd");
    create(path);
    const error = await failure(setUp(t, { binary: path }).agents.call("sidecar/health"));
    assert.equal(error.code, code);
    assert.match(error.message, message);
    assert(error.message.includes(path));
  });
}

test("a silent binary is given up on, and never sees the configuration", needsUnix, async (t) => {
  const path = program('exec cat >"$0.stdin"')(join(scratchDir(), "subagentd"));
  const received = write(`${path}.stdin`, "");
  const { agents } = setUp(t, { binary: path, startTimeoutMs: 300 });
  assert.equal((await failure(agents.call("model/list"))).message, `${path} did not answer within 300 ms`);
  assert.doesNotMatch(readFileSync(received, "utf8"), /configure/);
});

test("a binary in app.asar is run from app.asar.unpacked", needsUnix, async (t) => {
  const resources = scratchDir();
  const { agents } = setUp(t, { binary: join(resources, "app.asar/subagentd") });
  assert.match((await failure(agents.call("sidecar/health"))).hint ?? "", /asarUnpack/);
  mkdirSync(join(resources, "app.asar.unpacked"));
  symlinkSync(binary, join(resources, "app.asar.unpacked/subagentd"));
  assert.equal((await agents.call("sidecar/health")).ok, true);
});
