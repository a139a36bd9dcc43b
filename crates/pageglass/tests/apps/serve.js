// Builds and serves a copy of an app with its framework's own commands.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** @typedef {{ cwd: string, env: Record<string, string> }} Folder */

const VITE = { program: "vite", dev: "dev", preview: "preview", host: "--host" };
/** @type {Record<string, typeof VITE>} */
const TOOLS = {
  next: { program: "next", dev: "dev", preview: "start", host: "--hostname" },
  mui: VITE,
  vue: VITE,
  svelte: VITE,
  astro: { ...VITE, program: "astro" },
};
const OFFLINE = { NEXT_TELEMETRY_DISABLED: "1", ASTRO_TELEMETRY_DISABLED: "1", ASTRO_DISABLE_UPDATE_CHECK: "true" };
const START_MS = 240_000;

export const APPS = Object.keys(TOOLS);

/** @type {(app: string, folder: Folder) => string} */
const programOf = (app, { cwd }) => join(cwd, "node_modules/.bin", TOOLS[app].program);

/** @param {string} app @param {Folder} folder */
export const build = (app, folder) =>
  promisify(execFile)(programOf(app, folder), ["build"], { cwd: folder.cwd, env: { ...folder.env, ...OFFLINE } });

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * @template T
 * @param {string} app @param {"dev" | "preview"} mode @param {Folder} folder @param {(url: string) => Promise<T>} use
 */
export async function whileServed(app, mode, folder, use) {
  const [tool, port] = [TOOLS[app], await freePort()];
  const [url, env] = [`http://127.0.0.1:${port}`, { ...folder.env, ...OFFLINE }];
  const words = [tool[mode], tool.host, "127.0.0.1", "--port", `${port}`];
  // In a group of its own, so that its workers end with it.
  const server = spawn(programOf(app, folder), words, { cwd: folder.cwd, env, detached: true });
  await once(server, "spawn");
  const ended = once(server, "exit");
  const end = () => server.exitCode === null && process.kill(-Number(server.pid), "SIGKILL");
  process.once("exit", end);
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (part) => (log += part));
  try {
    const signal = AbortSignal.timeout(START_MS);
    while (!(await fetch(`${url}/logo.svg`, { signal }).catch(() => null))?.ok) {
      if (signal.aborted || server.exitCode !== null) throw new Error(`${app} did not start:\n${log}`);
      await sleep(100);
    }
    return await use(url);
  } finally {
    process.off("exit", end);
    end();
    await ended;
  }
}
