// Compares trace's LCP and CLS with Lighthouse's on pages with a known delay and shift. docs/figures.md has the method.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary, median, near } from "./support.js";

/** @import { AddressInfo } from "node:net" */

const ROUNDS = 3;
const TEXT = `<p style="height: 400px; background: #eee">Fees</p>`;
const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="450"><circle r="400"/></svg>${" ".repeat(20000)}`;
/** @type {Record<string, string>} */
const PAGES = {
  "an unsized image after 1 s": `<img src="/late/1000" alt="" style="display: block">${TEXT}`,
  "a headline after 2 s": `<h2 id="late" style="font-size: 150px; margin: 0"></h2>${TEXT}
    <script>fetch("/late/2000").then(() => { late.textContent = "Autumn sale starts today" })</script>`,
  "a banner after 0.3 s, an image after 1.5 s": `<div id="banner"></div>${TEXT}<img src="/late/1500" width="900" height="450" alt="">
    <script>setTimeout(() => { banner.style.height = "250px" }, 300)</script>`,
};

const server = createServer(({ url = "" }, response) => {
  const [, kind, name] = url.split("/");
  response.setHeader("Content-Type", kind === "late" ? "image/svg+xml" : "text/html");
  if (kind === "late") setTimeout(() => response.end(PICTURE), Number(name));
  else response.end(`<!doctype html><title>Plans</title><h1>Plans</h1>${PAGES[decodeURIComponent(kind)] ?? ""}`);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const cwd = mkdtempSync(join(tmpdir(), "pageglass-bench-"));
const env = { ...process.env, PAGEGLASS_LIGHTHOUSE: near("../node_modules/lighthouse") };

/** @type {(...args: string[]) => Promise<any>} */
const run = async (...args) =>
  JSON.parse((await promisify(execFile)(binary, [...args, "--lockdown", "--json"], { cwd, env })).stdout);

console.log("| Page | LCP, ms: trace | Lighthouse | CLS: trace | Lighthouse |\n|---|---|---|---|---|");
for (const name of Object.keys(PAGES)) {
  const url = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/${encodeURIComponent(name)}`;
  const [ours, theirs] = [[], []].map((list) => /** @type {Record<string, number>[]} */ (list));
  for (let round = 0; round < ROUNDS; round++) {
    ours.push((await run("trace", url, "--device", "1350x940")).vitals);
    theirs.push(
      (await run("lighthouse", url, "--device", "desktop", "--unthrottled", "--only", "performance")).metrics,
    );
  }
  const figures = ["lcp_ms", "cls"].flatMap((key) => [ours, theirs].map((all) => median(all.map((one) => one[key]))));
  console.log(`| ${name} | ${figures.join(" | ")} |`);
}
server.close();
rmSync(cwd, { recursive: true, force: true });
