// A folder to run pageglass in and a server for it to audit. Both end with the test that asked for them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** @import { RequestListener } from "node:http" */
/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */

export const REPOSITORY = fileURLToPath(new URL("../../../..", import.meta.url));
export const BINARY = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/pageglass");

/** Long enough for a machine under heavy load. Only a test that fails ever waits it out. */
export const PATIENCE = { timeout: 240_000 };

/** What any plain page on loopback is told as info, and what a busy machine can set off. */
export const ADVICE = "--skip=performance,seo,style,security,cache_headers_missing";

/** @type {(body: string) => string} */
export const page = (body) => `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>A page under test</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1"></head>
<body style="margin: 16px; font: 16px/1.5 Arial"><main><h1>A page under test</h1>${body}</main></body></html>`;

/** @param {TestContext} t */
export function project(t) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "pg")));
  const cwd = join(home, "project");
  mkdirSync(cwd);
  /** @type {(() => unknown)[]} */
  const closers = [];
  t.after(async () => {
    for (const close of closers) await close();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  const env = { ...process.env, TMPDIR: home, XDG_RUNTIME_DIR: home, PAGEGLASS_STORE: ".pageglass" };

  /** @param {string[]} args */
  const start = (...args) => {
    const child = spawn(BINARY, args, { cwd, env });
    closers.push(() => child.kill("SIGKILL"));
    return child;
  };
  return {
    home,
    cwd,
    env,
    start,
    /** @type {(close: () => unknown) => unknown} */
    beforeRemoval: (close) => closers.push(close),
    /** @type {(file: string, content: string) => void} */
    write: (file, content) => writeFileSync(join(cwd, file), content),
    /** @type {(...args: string[]) => Promise<any>} */
    json: async (...args) => JSON.parse(await text(start(...args, "--json").stdout)),
  };
}

/** @type {(t: TestContext, listener: RequestListener) => Promise<string>} */
export async function serve(t, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`;
}

/** @type {(what: string, condition: () => unknown) => Promise<void>} */
export async function waitUntil(what, condition) {
  const deadline = Date.now() + PATIENCE.timeout;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(10);
  }
}
