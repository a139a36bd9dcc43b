// Times clicks and fills in pageglass and in agent-browser, in turn, on one small page.

import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { promisify } from "node:util";
import { chromium, inFreshFolder, median, near, serveFolder } from "../support.js";
import { heading, openPipe, row, timed } from "./timing.js";

/** @typedef {(steps: string[][]) => Promise<unknown>} Runner */

const [ROUNDS, PER_ROUND] = [7, 20];
const PAGE = `<!doctype html><html lang="en"><title>Order</title><nav><a href="/">Home</a> <a href="/help">Help</a></nav>
<main><h1>Order</h1><ul>${"<li>A bag of coffee <button>Remove</button></li>".repeat(10)}</ul>
<label>Name <input id="who"></label> <button id="add" onclick="count.textContent++">Add</button>
<button id="more" onclick="count.textContent++">One more</button>
<p>In the cart: <output id="count">0</output></p></main></html>`;
const PEER = near(`node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);

/** @type {(runners: Record<string, Runner>) => Promise<number[][]>} For each, the median ms of a click and of a fill. */
async function timeInTurn(runners) {
  const times = Object.keys(runners).map(() => /** @type {number[][]} */ ([[], []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, take] of Object.values(runners).entries()) {
      const clicks = Array.from({ length: PER_ROUND }, (_, step) => ["click", step % 2 ? "#add" : "#more"]);
      const fills = Array.from({ length: PER_ROUND }, (_, step) => ["fill", "#who", `Ann${round}x${step}`]);
      for (const [verb, steps] of [clicks, fills].entries()) {
        times[at][verb].push(((await timed(() => take(steps)))[0] * 1000) / PER_ROUND);
      }
    }
  }
  return times.map((verbs) => verbs.map(median));
}

/** @type {(url: string, home: string) => Promise<import("./audits.js").Summary>} */
async function compare(url, home) {
  const own = { AGENT_BROWSER_EXECUTABLE_PATH: chromium, AGENT_BROWSER_ARGS: "--no-sandbox" };
  const env = { ...process.env, HOME: home, XDG_RUNTIME_DIR: home, ...own };
  /** @type {(...args: string[]) => Promise<string>} */
  const askPeer = async (...args) => (await promisify(execFile)(PEER, args, { env, cwd: home })).stdout.trim();
  const pipes = [[], ["--verdict", "off"]].map((flags) => openPipe(home, "--chromium", chromium, ...flags));
  /** @type {number[]} */
  const sizes = [];
  /** @type {(at: number) => Runner} */
  const overPipe = (at) => async (steps) => {
    for (const [verb, selector, value] of steps) {
      const reply = await pipes[at].send(verb, { selector, value });
      if (!/^(changed|not_checked)$/.test(reply.verdict)) throw new Error(JSON.stringify(reply));
      if (at === 0) sizes.push(Buffer.byteLength(JSON.stringify(reply)));
    }
  };
  /** @type {Record<string, Runner>} */
  const runners = {
    "agent-browser, in one batch": (steps) => askPeer("batch", "--bail", ...steps.map((step) => step.join(" "))),
    "agent-browser, a call each": async (steps) => {
      for (const step of steps) await askPeer(...step);
    },
    "pageglass, full report": overPipe(0),
    "pageglass, --verdict off": overPipe(1),
  };
  try {
    await Promise.all([askPeer("open", url), ...pipes.map((pipe) => pipe.send("goto", { url }))]);
    const times = await timeInTurn(runners);
    const counts = pipes.map(async (pipe) => (await pipe.send("eval", { expression: "count.textContent" })).result);
    const clicks = await Promise.all([...counts, askPeer("get", "text", "#count")]);
    if (clicks.join() !== [1, 1, 2].map((runs) => runs * ROUNDS * PER_ROUND).join()) {
      throw new Error(`lost clicks: ${clicks}`);
    }
    heading(["Median ms", "click", "fill"]);
    for (const [at, name] of Object.keys(runners).entries()) row([name, ...times[at].map((ms) => ms.toFixed(1))]);
    console.log(`\nA full reply: ${median(sizes)} bytes at the median, ${Math.max(...sizes)} at most.`);
    return [
      ["a click with its report, in agent-browser's bare clicks", (times[2][0] / times[0][0]).toFixed(1), "2 at most"],
    ];
  } finally {
    await Promise.all([askPeer("close"), ...pipes.map((pipe) => pipe.close())]);
  }
}

export function actions() {
  chmodSync(PEER, 0o755);
  return inFreshFolder(async (home) => {
    const server = await serveFolder(home, PAGE);
    return compare(server.url, home).finally(server.close);
  });
}
