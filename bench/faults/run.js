// Plants seeded CSS faults in real sites, audits each, and scores the result. docs/figures.md has the method.

import { execFile } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { chromium } from "playwright-core";
import { chooseFaults } from "./plant.js";
import { SITES, serveSite } from "./sites.js";

/** @import { Fault, Span } from "./plant.js" */
/** @import { Site } from "./sites.js" */

/**
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} rule
 * @property {string} severity
 * @property {string} confidence
 * @property {string} message
 * @property {Span[]} widths
 * @property {{ file: string, line: number, property: string }} [cause]
 * @property {{ verified: boolean, change: string, note?: string }} [fix]
 */

const RANGE_TOLERANCE_PX = 2;
const TARGETS = { found: 90, range: 90, cause: 85, fix: 80 };

const target = fileURLToPath(new URL("../../target", import.meta.url));
const binary = process.env.PAGEGLASS ?? join(target, "release/pageglass");
const { values: options } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    site: { type: "string", multiple: true },
    kind: { type: "string", multiple: true },
  },
});
const work = join(target, `bench-faults-${options.seed}`);

/** @type {(args: string[]) => Promise<any>} */
async function pageglass(args) {
  const { stdout } = await promisify(execFile)(
    binary,
    [...args, "--json", "--lockdown", "--store", join(work, "store")],
    { maxBuffer: 1 << 28 },
  );
  return JSON.parse(stdout);
}

/** @type {(url: string, source: string, only: string) => Promise<Finding[]>} */
const audit = async (url, source, only) =>
  (await pageglass(["audit", url, "--only", only, "--source", source, "--fail-on", "none"])).findings;

/**
 * Choosing takes longer than auditing, so the faults of a seed are kept.
 * @type {(site: Site, url: string, seed: number) => Promise<Fault[]>}
 */
async function faultsOf(site, url, seed) {
  const kept = join(work, `${site.name}.json`);
  const earlier = await readFile(kept, "utf8").catch(() => null);
  if (earlier) return JSON.parse(earlier);
  const { checks } = await pageglass(["doctor"]);
  const browser = await chromium.launch({
    executablePath: checks[0].detail.split(" at ")[1],
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  const page = await browser.newPage();
  await page.goto(url);
  const faults = await chooseFaults(page, site, seed).finally(() => browser.close());
  await writeFile(kept, JSON.stringify(faults));
  return faults;
}

/** @type {(spans: Span[]) => Set<number>} */
const widthsIn = (spans) =>
  new Set(spans.flatMap(([low, high]) => Array.from({ length: high - low + 1 }, (_, step) => low + step)));

/**
 * @param {Fault} fault
 * @param {number} line Where its guilty declaration is.
 * @param {Site} site
 * @param {Finding[]} findings
 * @param {Finding[]} untouched
 */
function score(fault, line, site, findings, untouched) {
  const truth = widthsIn(fault.widths);
  const newWidths = (/** @type {Finding} */ finding) => {
    const before = widthsIn(untouched.find(({ id }) => id === finding.id)?.widths ?? []);
    return [...widthsIn(finding.widths)].filter((width) => !before.has(width));
  };
  const hits = findings.filter(
    (finding) =>
      fault.rules.includes(finding.rule) &&
      finding.confidence !== "low" &&
      newWidths(finding).some((width) => truth.has(width)),
  );
  const reported = new Set(hits.flatMap(newWidths));
  const isAtAnEdge = (/** @type {number} */ width) =>
    fault.widths.flat().some((edge) => Math.abs(edge - width) <= RANGE_TOLERANCE_PX);
  const disputed = [...truth, ...reported].filter((width) => truth.has(width) !== reported.has(width));
  const [first] = hits;
  return {
    hits,
    found: hits.length > 0,
    range: fault.rules.includes("contrast_low") ? null : hits.length > 0 && disputed.every(isAtAnEdge),
    cause:
      first?.cause?.file === site.sheet &&
      first.cause.line === line &&
      fault.guilty.startsWith(`${first.cause.property}:`),
    fix: first?.fix?.verified === true,
  };
}

await mkdir(work, { recursive: true });
await rm(join(work, "store"), { recursive: true, force: true });
/** @type {(ReturnType<typeof score> & { windowed: boolean })[]} */
const scores = [];
for (const [index, site] of SITES.entries()) {
  if (options.site && !options.site.includes(site.name)) continue;
  const server = await serveSite(site);
  const source = join(work, site.name);
  await mkdir(dirname(join(source, site.sheet)), { recursive: true });
  const faults = await faultsOf(site, server.url, Number(options.seed) * 100 + index);
  const untouched = await audit(server.url, source, "layout,contrast_low");
  for (const { id, rule, severity, message, widths } of untouched) {
    if (rule.startsWith("layout_") && severity !== "info")
      console.log(`to look at  ${site.name}, untouched: ${id} ${message} at ${JSON.stringify(widths)}`);
  }
  for (const fault of faults.filter(({ kind }) => options.kind?.includes(kind) ?? true)) {
    const sheet = server.plant(fault.css);
    await writeFile(join(source, site.sheet), sheet);
    const line = sheet.slice(0, sheet.lastIndexOf(fault.guilty)).split("\n").length;
    const findings = await audit(server.url, source, fault.rules.includes("contrast_low") ? "contrast_low" : "layout");
    const result = score(fault, line, site, findings, untouched);
    scores.push({ ...result, windowed: fault.windowed });
    const missed = Object.keys(TARGETS).filter((name) => result[/** @type {keyof typeof TARGETS} */ (name)] === false);
    console.log(
      `${missed.length > 0 ? `MISSED ${missed}` : "ok"}  ${site.name}, ${fault.kind}, at ${fault.widths.map((span) => span.join("-"))}`,
    );
    if (missed.length === 0) continue;
    console.log(`    ${fault.css.replace(/\s+/g, " ")}`);
    for (const { rule, message, widths, cause, fix } of result.hits.slice(0, 4)) {
      console.log(
        `    ${rule} ${message} ${JSON.stringify(widths)} | ${cause?.line}:${cause?.property} | ${fix?.change} ${fix?.note ?? ""}`,
      );
    }
  }
  server.close();
}

console.log(
  `\n${scores.length} faults, ${scores.filter(({ windowed }) => windowed).length} of them under a media query`,
);
for (const [name, wanted] of /** @type {[keyof typeof TARGETS, number][]} */ (Object.entries(TARGETS))) {
  const judged = scores.filter((one) => one[name] !== null);
  const right = judged.filter((one) => one[name]).length;
  console.log(
    `${name}: ${right} of ${judged.length} (${Math.round((100 * right) / judged.length)}%, target ${wanted}%)`,
  );
  if (100 * right < wanted * judged.length) process.exitCode = 1;
}
