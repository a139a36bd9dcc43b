// Times clicks and fills in pageglass and in agent-browser, in turn, on one small page. docs/figures.md has the method.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { binary, chromium, median, near } from "./support.js";

/** @import { AddressInfo } from "node:net" */

const [ROUNDS, PER_ROUND] = [7, 20];
const PAGE = `<!doctype html><html lang="en"><title>Order</title><nav><a href="/">Home</a> <a href="/help">Help</a></nav>
<main><h1>Order</h1><ul>${"<li>A bag of coffee <button>Remove</button></li>".repeat(10)}</ul>
<label>Name <input id="who"></label> <button id="add" onclick="count.textContent++">Add</button>
<button id="more" onclick="count.textContent++">One more</button>
<p>In the cart: <output id="count">0</output></p></main></html>`;

const peer = near(`node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
const home = mkdtempSync(join(tmpdir(), "pageglass-bench-"));
const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(PAGE));
await once(server.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`;

const env = {
  ...process.env,
  HOME: home,
  XDG_RUNTIME_DIR: home,
  AGENT_BROWSER_EXECUTABLE_PATH: chromium,
  AGENT_BROWSER_ARGS: "--no-sandbox",
};
/** @type {(...args: string[]) => Promise<string>} */
const askPeer = async (...args) => (await promisify(execFile)(peer, args, { env, cwd: home })).stdout.trim();

/** @param {string[]} flags */
async function openPipe(...flags) {
  const child = spawn(binary, ["pipe", "--lockdown", "--chromium", chromium, ...flags], { cwd: home });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** @type {number[]} */
  const sizes = [];
  /** @type {(command: object) => Promise<any>} */
  const send = async (command) => {
    child.stdin.write(`${JSON.stringify(command)}\n`);
    const { value } = await lines.next();
    const reply = JSON.parse(value);
    if (!reply.ok || !/^(changed|not_checked|undefined)$/.test(reply.verdict)) throw new Error(value);
    if (reply.verdict) sizes.push(Buffer.byteLength(value));
    return reply;
  };
  await send({ cmd: "goto", url });
  return { send, sizes, close: () => once(child.stdin.end() && child, "exit") };
}

/** @typedef {(steps: string[][]) => Promise<unknown>} Runner */

/** @type {(send: (command: object) => Promise<unknown>) => Runner} */
const overPipe = (send) => async (steps) => {
  for (const [cmd, selector, value] of steps) await send({ cmd, selector, value });
};

chmodSync(peer, 0o755);
const [full, bare] = [await openPipe(), await openPipe("--verdict", "off")];
try {
  await askPeer("open", url);
  /** @type {Record<string, Runner>} */
  const runners = {
    "agent-browser, in one batch": (steps) => askPeer("batch", "--bail", ...steps.map((step) => step.join(" "))),
    "agent-browser, a call each": async (steps) => {
      for (const step of steps) await askPeer(...step);
    },
    "pageglass, full report": overPipe(full.send),
    "pageglass, --verdict off": overPipe(bare.send),
  };
  /** @type {Record<string, number[]>} */
  const times = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(runners)) {
      for (const verb of ["click", "fill"]) {
        const steps = Array.from({ length: PER_ROUND }, (_, index) =>
          verb === "click" ? [verb, index % 2 ? "#add" : "#more"] : [verb, "#who", `Ann${round}x${index}`],
        );
        const start = performance.now();
        await run(steps);
        times[`${name} ${verb}`] = [...(times[`${name} ${verb}`] ?? []), (performance.now() - start) / PER_ROUND];
      }
    }
  }

  const count = { cmd: "eval", expression: "count.textContent" };
  const clicks = [
    (await full.send(count)).result,
    (await bare.send(count)).result,
    await askPeer("get", "text", "#count"),
  ];
  if (clicks.join() !== [1, 1, 2].map((times) => times * ROUNDS * PER_ROUND).join())
    throw new Error(`lost clicks: ${clicks}`);
  console.log("| Median ms | click | fill |\n|---|---|---|");
  for (const name of Object.keys(runners)) {
    console.log(
      `| ${name} | ${["click", "fill"].map((verb) => median(times[`${name} ${verb}`]).toFixed(1)).join(" | ")} |`,
    );
  }
  console.log(`\nA full reply: ${median(full.sizes)} bytes at the median, ${Math.max(...full.sizes)} at most.`);
} finally {
  await Promise.all([full.close(), bare.close(), askPeer("close")]);
  server.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
