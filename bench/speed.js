// Times the default audit beside Lighthouse and Playwright with axe-core. docs/figures.md has the method.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { binary, chromium, LOOPBACK_ONLY, median, near, serveFolder } from "./support.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const RUST_DOCS = `${execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim()}/share/doc/rust/html`;
const PAGES = [
  ["sb-admin-2, index", near("node_modules/startbootstrap-sb-admin-2"), "index.html"],
  ["Rust book, What is Ownership?", RUST_DOCS, "book/ch04-01-what-is-ownership.html"],
  ["python3-doc, library/functions", "/usr/share/doc/python3/html", "library/functions.html"],
];

/** @type {Record<string, (url: string) => string[]>} */
const TOOLS = {
  pageglass: (url) => [binary, "audit", url, "--lockdown", "--json", "--fail-on=none"],
  Lighthouse: (url) => [
    ...[process.execPath, near("../node_modules/lighthouse/cli/index.js"), url, "--quiet", "--output=json"],
    ...["--no-enable-error-reporting", `--chrome-flags=--headless --no-sandbox "${LOOPBACK_ONLY}"`],
  ],
  "Playwright + axe": (url) => [process.execPath, near("playwright-axe.js"), url],
};

/** @type {(pid: number | undefined) => number} */
function peakMegabytes(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** @type {<T>(work: (cwd: string) => Promise<T>) => Promise<T>} */
async function inFreshFolder(work) {
  const cwd = mkdtempSync(join(tmpdir(), "pageglass-bench-"));
  return work(cwd).finally(() => rmSync(cwd, { recursive: true, force: true }));
}

/** @param {string[]} words */
const cold = ([program, ...args]) =>
  inFreshFolder(async (cwd) => {
    const [start, env] = [performance.now(), { ...process.env, CHROME_PATH: chromium }];
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
    let megabytes = 0;
    const watch = setInterval(() => {
      megabytes = Math.max(megabytes, peakMegabytes(child.pid));
    }, 20);
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    clearInterval(watch);
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}: ${stdout.slice(0, 500)}`);
    return { seconds: (performance.now() - start) / 1000, megabytes };
  });

/** @param {string} url In a warm server: an audit, and the recheck of its gravest finding. */
const warm = (url) =>
  inFreshFolder(async (cwd) => {
    const client = new Client({ name: "bench", version: "1" });
    await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", "--lockdown"], cwd }));
    /** @type {(name: string, args: Record<string, unknown>) => Promise<[number, any]>} */
    const timed = async (name, args) => {
      const start = performance.now();
      const reply = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
      return [(performance.now() - start) / 1000, reply.structuredContent];
    };
    await timed("audit", { targets: url, quick: true });
    const [audit, { findings }] = await timed("audit", { targets: url });
    const rechecks = [];
    for (let round = 0; round < ROUNDS; round++) rechecks.push((await timed("recheck", { ids: findings[0].id }))[0]);
    await client.close();
    return `${findings[0].rule}: ${median(rechecks).toFixed(2)} of ${audit.toFixed(2)}`;
  });

/** @type {(cells: (string | number)[]) => void} */
const row = (cells) => console.log(`| ${cells.join(" | ")} |`);

row(["Page", ...Object.keys(TOOLS), "Our peak memory, MB", "Warm recheck of an audit"]);
/** @type {number[][]} */
const table = [];
for (const [name, folder, path] of PAGES) {
  const server = await serveFolder(folder);
  const runs = Object.values(TOOLS).map(() => /** @type {Awaited<ReturnType<typeof cold>>[]} */ ([]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, words] of Object.values(TOOLS).entries()) runs[index].push(await cold(words(server.url + path)));
  }
  const seconds = runs.map((all) => median(all.map((run) => run.seconds)));
  const megabytes = Math.max(...runs[0].map((run) => run.megabytes));
  row([name, ...seconds.map((own) => own.toFixed(1)), megabytes.toFixed(0), await warm(server.url + path)]);
  table.push(seconds);
  server.close();
}
const meanRatio = (/** @type {number} */ peer) =>
  table.reduce((product, seconds) => product * (seconds[peer] / seconds[0]), 1) ** (1 / table.length);
row(["times as long as ours, geometric mean", ...[0, 1, 2].map((peer) => meanRatio(peer).toFixed(1)), "", ""]);

const scaled = [];
for (const cards of [250, 2500]) {
  const card = '<li><h2>Beans</h2><p>Roasted <b>today</b> in small lots.</p><a href="#top">More</a> <i>New</i></li>';
  const style = "ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); gap: 16px }";
  const html = `<!doctype html><html lang="en"><title>Beans</title><style>${style}</style><main><h1>Beans</h1><ul>${card.repeat(cards)}</ul></main>`;
  const server = await serveFolder(tmpdir(), html);
  scaled.push(`${cards * 6} elements: ${(await cold(TOOLS.pageglass(server.url))).seconds.toFixed(1)} s`);
  server.close();
}
const docs = await serveFolder(RUST_DOCS);
const vec = await cold(TOOLS.pageglass(`${docs.url}std/vec/struct.Vec.html`));
console.log(`\n${scaled.join(", ")}. rustdoc's Vec: ${vec.seconds.toFixed(1)} s, ${vec.megabytes.toFixed(0)} MB.`);
docs.close();
