// A folder to run pageglass in and a server for it to audit. Both end with the test that asked for them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** @import { RequestListener } from "node:http" */
/** @import { AddressInfo } from "node:net" */
/** @import { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js" */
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
  // No test may find a real token, or write to a real job's summary.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GITHUB|GH|FIGMA|OPENAI|ANTHROPIC)_|_PROXY$/i.test(name),
  );
  /** @type {Record<string, any>} */
  const env = { ...Object.fromEntries(inherited), TMPDIR: home, XDG_RUNTIME_DIR: home, PAGEGLASS_STORE: ".pageglass" };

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
    write: (file, content) => {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), content);
    },
    /** @type {(...args: string[]) => Promise<{ code: number, stdout: string, stderr: string }>} */
    run: (...args) => outcomeOf(start(...args)),
    /** @type {(...args: string[]) => Promise<any>} */
    json: async (...args) => JSON.parse(await text(start(...args, "--json").stdout)),
  };
}

/** @param {import("node:child_process").ChildProcessWithoutNullStreams} child */
export async function outcomeOf(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

/**
 * The official client, on an MCP server in this folder.
 * @param {ReturnType<typeof project>} folder
 * @param {string[]} flags
 */
export async function connectTo(folder, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  folder.beforeRemoval(() => client.close());
  const { cwd, env } = folder;
  // On a busy machine, any call may take longer than a real client would wait.
  const patience = flags.includes("--answer-within") ? [] : [`--answer-within=${PATIENCE.timeout / 1000}`];
  await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp", ...patience, ...flags], cwd, env }));
  /** @type {(name: string, args: Record<string, unknown>, options?: RequestOptions) => Promise<any>} */
  const call = (name, args, options) =>
    client.callTool({ name, arguments: args }, undefined, { ...PATIENCE, ...options });
  return { ...folder, client, call };
}

/** Where there is structured content, Codex and Claude Code give their model nothing else. @type {(reply: any) => any[]} */
export const shownByCodex = ({ content, structuredContent }) =>
  structuredContent ? [{ type: "text", text: JSON.stringify(structuredContent) }] : content;

/**
 * A JSON API. `answer` gives the body, or a list of the status, the body and the headers.
 * @param {TestContext} t
 * @param {(call: { method: string, url: URL, headers: any, body: any }) => any} answer
 */
export async function serveJson(t, answer) {
  /** @type {any[]} */
  const calls = [];
  const url = await serve(t, async (request, response) => {
    const { method = "", headers } = request;
    const call = {
      method,
      url: new URL(request.url ?? "", url),
      headers,
      body: JSON.parse((await text(request)) || "null"),
    };
    calls.push(call);
    const reply = await answer(call);
    const [status, body, more] = typeof reply?.[0] === "number" ? reply : [200, reply];
    response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(body));
  });
  return { url, calls };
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
