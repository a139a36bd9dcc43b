// The release as its users get it. scripts/test-release builds what this installs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { outcomeOf, page, project, REPOSITORY, serve } from "../support.js";

const DIST = join(REPOSITORY, "target/dist");
const LONG = { timeout: 1_800_000 };
const built = (/** @type {string} */ ending) =>
  join(DIST, readdirSync(DIST).find((name) => name.endsWith(ending)) ?? ending);

/** Each installs below a folder, and gives the program's path. @type {Record<string, (home: string) => string>} */
const WAYS = {
  "the archive": (home) => {
    execFileSync("tar", ["-xzf", built(".tar.gz"), "--strip-components=1", "-C", home]);
    return join(home, "pageglass");
  },
  "the npm tarball": (home) => {
    execFileSync("npm", ["install", "--global", "--offline", "--prefix", home, built(".tgz")]);
    return join(home, "bin/pageglass");
  },
  "a git URL": (home) => {
    const cache = ["--target-dir", join(REPOSITORY, "target")];
    execFileSync("cargo", [
      "install",
      "-q",
      "--locked",
      "--git",
      `file://${REPOSITORY}`,
      "--root",
      home,
      ...cache,
      "pageglass",
    ]);
    return join(home, "bin/pageglass");
  },
};

for (const [way, install] of Object.entries(WAYS)) {
  test(`from ${way}, it audits the demo and a slow site for a client with default timeouts`, LONG, async (t) => {
    const { home, cwd, env, beforeRemoval } = project(t);
    const program = install(home);
    cpSync(join(REPOSITORY, "demo"), join(cwd, "demo"), { recursive: true });
    const run = (/** @type {string[]} */ ...args) => outcomeOf(spawn(program, args, { cwd, env }));
    const { code, stdout } = await run("audit", "demo", "--lockdown");
    assert.deepEqual([code, /demo\/css\/site\.css:114/.test(stdout)], [2, true], stdout);

    const { entry } = JSON.parse((await run("install", "claude-code", "--json")).stdout).clients[0];
    const client = new Client({ name: "test", version: "1" });
    beforeRemoval(() => client.close());
    await client.connect(new StdioClientTransport({ ...JSON.parse(entry).mcpServers.pageglass, cwd }));
    /** @type {(name: string, args: Record<string, unknown>) => Promise<any>} */
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    assert.equal((await call("audit", { targets: "demo", lockdown: true })).summary.critical, 2);

    const over = sleep(65_000);
    const url = await serve(t, async (request, response) => {
      if (request.url === "/slow") await over;
      response.setHeader("Content-Type", "text/html").end(page('<div style="width: 900px">Plans</div>'));
    });
    let reply = await call("audit", { targets: [url, `${url}slow`], only: "layout_overflow" });
    assert.match(reply.found_so_far[0], /layout_overflow/);
    while (reply.running) reply = await call("report", { job: reply.job });
    assert.equal(reply.summary.critical, 2);
  });
}

test("the Linux archive looks names up without the host's NSS modules", LONG, async (t) => {
  const { home, cwd, env } = project(t);
  const url = await serve(t, (_, response) => response.setHeader("Content-Type", "text/html").end(page("")));
  writeFileSync(join(home, "nsswitch.conf"), "hosts: unloadable\npasswd: files\n");
  writeFileSync(join(home, "hosts"), "127.0.0.1 localhost shop.test\n");
  const inside = 'mount --bind ../nsswitch.conf /etc/nsswitch.conf && mount --bind ../hosts /etc/hosts && exec "$@"';
  const audit = [WAYS["the archive"](home), "audit", url.replace("127.0.0.1", "shop.test"), "--quick", "--json"];
  const { stdout, stderr } = await outcomeOf(
    spawn("unshare", ["-rm", "sh", "-c", inside, "sh", ...audit], { cwd, env }),
  );
  assert.match(stdout, /^{"ok":true/, stdout + stderr);
});
