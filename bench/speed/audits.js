// Times the audit on each page: beside its peers, in each front and engine, and with `--full`.

import { binary, chromium, inFreshFolder, LOOPBACK_ONLY, median, near } from "../support.js";
import { PAGES } from "./pages.js";
import { geometricMean, heading, openMcp, openPipe, ROUNDS, row, run, timed } from "./timing.js";

/** @typedef {(url: string) => string[]} Tool */
/** @typedef {[what: string, result: string, target: string][]} Summary */

/** After so long on one page, no further round is begun. */
const MOST_MS_OF_ROUNDS = 120_000;

/** @type {(...flags: string[]) => Tool} */
const audit =
  (...flags) =>
  (url) => [binary, "audit", url, "--lockdown", "--json", "--fail-on=none", ...flags];

/** @type {Tool} */
const lighthouse = (url) => [
  ...[process.execPath, near("../node_modules/lighthouse/cli/index.js"), url, "--quiet", "--output=json"],
  ...["--no-enable-error-reporting", `--chrome-flags=--headless --no-sandbox "${LOOPBACK_ONLY}"`],
];
/** @type {Tool} */
const playwright = (url) => [process.execPath, near("speed/playwright-axe.js"), url];
/** @type {Tool} */
const floor = (url) => [process.execPath, near("speed/floor.js"), url, chromium, LOOPBACK_ONLY];

const chosenPages = () => Object.entries(PAGES).filter(([name]) => new RegExp(process.env.PAGES ?? "", "i").test(name));

/**
 * In turn, so that a busy moment of the machine falls on all.
 * @type {(tools: Tool[], url: string, rounds?: number) => Promise<{ seconds: number, megabytes: number }[]>}
 */
async function inTurn(tools, url, rounds = ROUNDS) {
  const runs = tools.map(() => /** @type {Awaited<ReturnType<typeof run>>[]} */ ([]));
  const until = performance.now() + MOST_MS_OF_ROUNDS;
  for (let round = 0; round < rounds && performance.now() < until; round++) {
    for (const [at, tool] of tools.entries()) runs[at].push(await inFreshFolder((cwd) => run(tool(url), cwd)));
  }
  return runs.map((all) => ({
    seconds: median(all.map(({ seconds }) => seconds)),
    megabytes: Math.max(...all.map(({ megabytes }) => megabytes)),
  }));
}

/** @type {(table: number[][], column: number, base: number) => string} Of the pages that have both. */
const meanRatio = (table, column, base) =>
  geometricMean(table.map((cells) => cells[column] / cells[base]).filter(Number.isFinite)).toFixed(1);

/** @type {(name: string, seconds: number[], ...more: string[]) => number[]} */
function show(name, seconds, ...more) {
  row([name, ...seconds.map((one) => (Number.isFinite(one) ? one.toFixed(2) : "none")), ...more]);
  return seconds;
}

/** @returns {Promise<Summary>} */
export async function cold() {
  heading(["Cold, in seconds", "audit", "Lighthouse", "Playwright + axe", "audit --full", "Our peak, MB"]);
  const [table, peaks] = [/** @type {number[][]} */ ([]), /** @type {number[]} */ ([])];
  for (const [name, served] of chosenPages()) {
    const runs = await served(async (url) => [
      ...(await inTurn([audit(), lighthouse, playwright], url)),
      ...(await inTurn([audit("--full", "--timeout=600")], url, 1)),
    ]);
    peaks.push(runs[0].megabytes);
    const seconds = runs.map((one) => one.seconds);
    table.push(show(name, seconds, runs[0].megabytes.toFixed(0)));
  }
  return [
    ["the audit's speed, in times Lighthouse's", meanRatio(table, 1, 0), "3"],
    ["the same, in times that of Playwright with axe", meanRatio(table, 2, 0), "3"],
    ["the time of `--full`, in Lighthouse runs", meanRatio(table, 3, 1), "1.5 at most"],
    ["our own memory for a page, in MB", `${Math.min(...peaks).toFixed(0)} to ${Math.max(...peaks).toFixed(0)}`, "150"],
  ];
}

/** @type {(url: string) => Promise<number[]>} An audit over the pipe and over MCP, and there a recheck of a layout finding. */
const inServers = (url) =>
  inFreshFolder(async (cwd) => {
    const seconds = [];
    for (const open of [openPipe, openMcp]) {
      const server = await open(cwd);
      await server.send("audit", { targets: url, only: "blank_page", quick: true });
      seconds.push((await timed(() => server.send("audit", { targets: url })))[0]);
      if (open === openMcp) {
        const { findings } = JSON.parse((await run([binary, "report", "--json"], cwd)).stdout);
        const found = findings.find((/** @type {{ rule: string }} */ { rule }) => rule.startsWith("layout_"));
        const rechecks = [];
        for (let round = 0; found && round < ROUNDS; round++) {
          rechecks.push((await timed(() => server.send("recheck", { ids: found.id })))[0]);
        }
        seconds.push(median(rechecks) ?? Number.NaN);
      }
      await server.close();
    }
    return seconds;
  });

/** @returns {Promise<Summary>} */
export async function warm() {
  heading(["Warm, in seconds", "audit, pipe", "audit, MCP", "recheck, MCP", "floor, cold"]);
  const table = [];
  for (const [name, served] of chosenPages()) {
    table.push(
      show(name, await served(async (url) => [...(await inServers(url)), (await inTurn([floor], url))[0].seconds])),
    );
  }
  return [["a warm `recheck` of one layout finding, in floors", meanRatio(table, 2, 3), "1"]];
}

/** @returns {Promise<Summary>} */
export async function engines() {
  heading(["Cold, in seconds", "Firefox", "WebKit"]);
  for (const [name, served] of chosenPages()) {
    const tools = ["firefox", "webkit"].map((engine) => audit(`--engine=${engine}`, "--timeout=600"));
    const runs = await served((url) => inTurn(tools, url, 1));
    show(
      name,
      runs.map(({ seconds }) => seconds),
    );
  }
  return [];
}
