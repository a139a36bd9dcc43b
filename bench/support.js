// What the timing benchmarks share.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {(path: string) => string} */
export const near = (path) => fileURLToPath(new URL(path, import.meta.url));
/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

export const binary = process.env.PAGEGLASS_BINARY ?? near("../target/release/pageglass");
export const chromium = execFileSync("sh", ["-c", "command -v chromium-headless-shell"], { encoding: "utf8" }).trim();

export const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/** @type {Record<string, string>} */
export const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/**
 * @param {string} root
 * @param {string} [home] The page at `/`.
 */
export async function serveFolder(root, home) {
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "", "http://127.0.0.1").pathname));
    const body = path === "/" ? home : await readFile(join(root, path)).catch(() => undefined);
    const type = TYPES[path === "/" ? ".html" : extname(path)] ?? "application/octet-stream";
    response.writeHead(body === undefined ? 404 : 200, { "content-type": type }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, close: () => server.close().closeAllConnections() };
}

/** @type {<T>(work: (cwd: string) => Promise<T>) => Promise<T>} */
export async function inFreshFolder(work) {
  const cwd = mkdtempSync(join(tmpdir(), "pageglass-bench-"));
  return work(cwd).finally(() => rmSync(cwd, { recursive: true, force: true, maxRetries: 10 }));
}
