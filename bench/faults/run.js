// Plants seeded CSS faults in real sites, audits each, and scores the result. docs/figures.md has the method.

import { execFile, spawnSync } from "node:child_process";
import { cp, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { parseArgs, promisify } from "node:util";
import { near } from "../support.js";
import { openBrowser, view } from "./browser.js";
import { chooseFaults } from "./choose.js";
import { shortfall } from "./compare.js";
import { change, printResult, printShares, title } from "./report.js";
import { blames, hasRange, hitsOf, RULES } from "./score.js";
import { SITES, serveSite } from "./sites.js";
import { plant, readSheets, writeSources } from "./sources.js";

/** @import { Page } from "playwright-core" */
/** @import { Fault } from "./choose.js" */
/** @import { Marks, Result } from "./report.js" */
/** @import { Finding } from "./score.js" */
/** @import { Server, Site } from "./sites.js" */

const binary = process.env.PAGEGLASS ?? near("../target/release/pageglass");
const { values: options } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    site: { type: "string", multiple: true },
    family: { type: "string", multiple: true },
    kind: { type: "string", multiple: true },
    fault: { type: "string", multiple: true },
    missed: { type: "boolean" },
    list: { type: "boolean" },
    serve: { type: "boolean" },
  },
});
if (!/^\d+$/.test(options.seed)) throw new Error(`--seed takes a whole number, not ${options.seed}`);
const work = near(`../target/bench-faults/${options.seed}`);
const scratch = join(work, "scratch");
const folderOf = (/** @type {Fault} */ { number }) => join(work, `${number}`);

/** @type {(name: string) => Promise<any>} */
const recall = (name) => readFile(join(work, `${name}.json`), "utf8").then(JSON.parse, () => undefined);
/** @type {(name: string, value: unknown) => Promise<void>} */
const keep = (name, value) => writeFile(join(work, `${name}.json`), JSON.stringify(value));

/** @type {<T>(name: string, make: () => Promise<T>) => Promise<T>} */
async function kept(name, make) {
  const earlier = await recall(name);
  if (earlier) return earlier;
  const made = await make();
  await keep(name, made);
  return made;
}

/** @type {(url: string, source: string, fault: Fault) => string[]} */
function auditArguments(url, source, { symptom }) {
  const rules = RULES.spills.includes(RULES[symptom][0]) ? RULES.spills : RULES[symptom];
  return ["audit", url, "--only", rules.join(), "--source", source, "--lockdown", "--no-config"];
}

/** @type {(args: string[]) => Promise<Finding[]>} */
async function audit(args) {
  const store = join(work, "store");
  await rm(store, { recursive: true, force: true });
  const all = [...args, "--json", "--fail-on", "none", "--store", store];
  const { stdout } = await promisify(execFile)(binary, all, { maxBuffer: 1 << 28 });
  return JSON.parse(stdout).findings;
}

/**
 * What this build of pageglass finds on the page with no fault in it.
 * @type {(server: Server, site: Site, fault: Fault) => Promise<Finding[]>}
 */
async function untouchedFindings(server, site, fault) {
  const source = await writeSources(scratch, site, fault.page, await readSheets(site));
  const args = auditArguments(server.show(source, fault.page), source, fault);
  const name = `${(await stat(binary)).mtimeMs} ${site.name} ${fault.page} ${args[3]}`.replace(/\W+/g, "-");
  return kept(`untouched/${name}`, () => audit([...args, "--cause-time", "0"]));
}

/** @type {(site: Site, fault: Fault) => Promise<ReturnType<typeof plant> & { source: string }>} */
async function writeFault(site, fault) {
  const planted = plant(await readSheets(site), fault.edit);
  return { ...planted, source: await writeSources(join(folderOf(fault), "planted"), site, fault.page, planted.sheets) };
}

/**
 * Applies a patch to a copy of the sources, and says what is wrong with the outcome, if anything.
 * @type {(tab: Page, server: Server, fault: Fault, source: string, patch?: string) => Promise<string | undefined>}
 */
async function tryPatch(tab, server, fault, source, patch) {
  if (!patch) return "the fix has no patch";
  const cwd = join(folderOf(fault), "patched");
  await cp(source, cwd, { recursive: true });
  // Inside a repository, git takes some patches' paths from its top.
  const env = { ...process.env, GIT_CEILING_DIRECTORIES: dirname(cwd) };
  const { status, stderr, error } = spawnSync("git", ["apply"], { cwd, env, input: patch, encoding: "utf8" });
  if (error) throw error;
  if (status !== 0) return `the patch does not apply: ${stderr.trim()}`;
  const patched = await view(tab, server.show(cwd, fault.page), fault.edit.selector, fault);
  await tab.goto("about:blank");
  return shortfall(patched, fault.untouched, fault.symptom);
}

/** @type {(tab: Page, server: Server, site: Site, fault: Fault) => Promise<Result>} */
async function judge(tab, server, site, fault) {
  const untouched = await untouchedFindings(server, site, fault);
  await rm(folderOf(fault), { recursive: true, force: true });
  const { source, guilty, namesakes } = await writeFault(site, fault);
  const findings = await audit(auditArguments(server.show(source, fault.page), source, fault));
  await keep(`${fault.number}/findings`, findings);
  const hits = hitsOf(fault, findings, untouched);
  const fix = hits.find((finding) => finding.fix?.verified)?.fix;
  const wrong = fix && (await tryPatch(tab, server, fault, source, fix.patch));
  const marks = {
    found: hits.length > 0,
    range: fault.symptom === "pale" ? null : hasRange(fault, hits, untouched),
    line: blames(hits, [guilty]),
    selector: blames(hits, [guilty, ...namesakes]),
    fix: !!fix && !wrong,
    harmful: !!wrong,
  };
  return { marks, guilty, hits, shortfall: wrong };
}

/** @type {(tab: Page, faults: Fault[], last: Record<number, Marks>) => Promise<boolean>} */
async function judgeAll(tab, faults, last) {
  for (const site of SITES) {
    const server = await serveSite(site);
    for (const fault of faults.filter((one) => one.site === site.name)) {
      const result = await judge(tab, server, site, fault);
      printResult(fault, result, relative(".", join(folderOf(fault), "planted")));
      last[fault.number] = result.marks;
      await keep("marks", last);
    }
    server.close();
  }
  return printShares(faults.map(({ number, family }) => ({ ...last[number], family })));
}

/** @param {Fault} fault */
async function serve(fault) {
  const site = SITES.filter(({ name }) => name === fault.site)[0];
  const { source } = await writeFault(site, fault);
  const url = (await serveSite(site)).show(source, fault.page);
  console.log(`${title(fault)}\n    ${change(fault)}\n    ${binary} ${auditArguments(url, source, fault).join(" ")}`);
}

await mkdir(join(work, "untouched"), { recursive: true });
const { tab, close } = await openBrowser();
try {
  /** @type {Record<number, Marks>} */
  const last = (await recall("marks")) ?? {};
  /** @type {(wanted: string[] | undefined, value: string) => boolean} */
  const allows = (wanted, value) => wanted?.flatMap((one) => one.split(",")).includes(value) ?? true;
  const faults = (await kept("faults", () => chooseFaults(tab, Number(options.seed), scratch))).filter(
    ({ number, site, family, kind }) =>
      allows(options.fault, `${number}`) &&
      allows(options.site, site) &&
      allows(options.family, family) &&
      allows(options.kind, kind) &&
      (!options.missed || (number in last && !(last[number].line && last[number].fix))),
  );
  if (faults.length === 0) {
    console.error("no fault fits those options: --list alone shows them all");
    process.exitCode = 1;
  } else if (options.list) for (const fault of faults) console.log(`${title(fault)}\n    ${change(fault)}`);
  else if (options.serve) for (const fault of faults) await serve(fault);
  else if (!(await judgeAll(tab, faults, last))) process.exitCode = 1;
} finally {
  await close();
}
