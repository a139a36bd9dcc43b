// Five real apps, in ../../apps: sound, with their bugs planted, built for production, and mended.
// APPS=next,vue runs some of them, and STAGES=sound,production,development some of that.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bugsOf, copy, plant, rightLines } from "../../apps/plant.js";
import { APPS, build, whileServed } from "../../apps/serve.js";
import { project } from "../support.js";

/** @import { TestContext } from "node:test" */
/** @import { Bug } from "../../apps/plant.js" */
/** @typedef {ReturnType<typeof project>} Folder */

const LEAST_RIGHT = { development: 0.9, production: 0.7 };
const LONG = { timeout: 900_000 };

const apps = process.env.APPS?.split(",") ?? APPS;
const stages = process.env.STAGES?.split(",") ?? ["sound", "production", "development"];

/** @type {(finding: any) => string} */
const told = ({ rule, url, state, message }) => `${rule} on ${new URL(url).pathname} (${state}): ${message}`;

/** @type {(run: any) => any[]} */
const warnings = (run) => run.findings.filter((/** @type {any} */ { severity }) => severity !== "info");

/** @type {(run: any, bug: Bug) => any[]} */
const findingsOf = (run, { rules, route }) =>
  warnings(run).filter(({ rule, url }) => rules.includes(rule) && new URL(url).pathname === route);

/** @param {Folder} folder @param {string} url @param {string[]} flags */
async function audit(folder, url, ...flags) {
  const run = await folder.json("audit", `--base-url=${url}`, "--lockdown", "--timeout=240", ...flags);
  assert.ok(run.ok, run.error);
  for (const page of run.pages) {
    const gaps = page.not_checked.filter((/** @type {any} */ { kind }) => kind !== "unsupported");
    assert.deepEqual([page.error, gaps], [undefined, []], page.url);
  }
  return run;
}

/** @param {Folder} folder @param {string} url @param {Bug[]} bugs */
const auditPlanted = (folder, url, bugs) =>
  audit(folder, url, `--only=${[...new Set(bugs.flatMap(({ rules }) => rules))]}`, "--cause-time=120");

/**
 * Adds to the tally. Every bug must be reported, and none at a wrong line.
 * @param {TestContext} t @param {Folder} folder @param {any} run @param {Bug[]} bugs
 * @param {{ right: number, all: number }} tally
 */
function score(t, { cwd }, run, bugs, tally) {
  const [faults, before] = [[], tally.right];
  for (const bug of bugs) {
    const [found, right] = [findingsOf(run, bug), rightLines(bug, cwd)];
    const places = found.map((finding) => finding[bug.field]).filter((place) => place?.line && place.via !== "served");
    const given = places.map(({ file, line }) => `${file}:${line}`);
    const wrong = given.filter((line) => !right.includes(line));
    if (found.length === 0) faults.push(`${bug.name}: not reported`);
    else if (wrong.length > 0) faults.push(`${bug.name}: ${bug.field} ${wrong[0]}, and not ${right.join(" or ")}`);
    else if (given.length === 0) t.diagnostic(`${bug.name}: no ${bug.field}, which is ${right.join(" or ")}`);
    else tally.right += 1;
  }
  tally.all += bugs.length;
  t.diagnostic(`${tally.right - before} of ${bugs.length} have the right line`);
  for (const finding of run.findings.filter((/** @type {any} */ { source }) => source?.line)) {
    const { file, line } = finding.source;
    const text = existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8").split("\n")[line - 1] : "";
    if (!text?.includes("<")) faults.push(`${told(finding)}: no tag is at ${file}:${line}`);
  }
  assert.deepEqual(faults, []);
}

/**
 * A fix in the app's idiom edits the file that has the fault, and overrides nothing.
 * @param {TestContext} t @param {Folder} folder @param {any} run @param {Bug[]} bugs
 */
async function mend(t, folder, run, bugs) {
  const inCss = bugs.filter(({ field }) => field === "cause");
  const filesOf = new Map(inCss.map((bug) => [bug, rightLines(bug, folder.cwd).map((line) => line.split(":")[0])]));
  const reply = await folder.json("fix", "--write", "--wait=60", "--timeout=240");
  assert.ok(reply.ok, reply.error);
  const faults = inCss.flatMap((bug) => {
    const ids = findingsOf(run, bug).map(({ id }) => id);
    const isOwn = (/** @type {any} */ entry) => entry.ids.some((/** @type {string} */ id) => ids.includes(id));
    const files = reply.fixed.filter(isOwn).flatMap((/** @type {any} */ entry) => entry.files);
    if (files.length === 0) return `${bug.name}: ${[...reply.taken_back, ...reply.not_fixed].find(isOwn)?.reason}`;
    const stray = files.find((/** @type {string} */ file) => !filesOf.get(bug)?.includes(file));
    if (stray) return `${bug.name}: mended in ${stray}`;
    const open = reply.recheck.results.find(
      (/** @type {any} */ { id, status }) => ids.includes(id) && status !== "fixed",
    );
    return open ? `${bug.name}: ${open.status}` : [];
  });
  t.diagnostic(`${inCss.length - faults.length} of ${inCss.length} are mended`);
  for (const line of reply.diff
    .split("\n")
    .filter((/** @type {string} */ one) => /^[-+]/.test(one) && !/^---/.test(one)))
    t.diagnostic(line.replace(/\s+/g, " "));
  assert.deepEqual(faults, []);
  assert.doesNotMatch(reply.diff, /^\+.*!important/m);
}

const tallies = { development: { right: 0, all: 0 }, production: { right: 0, all: 0 } };

for (const app of apps) {
  test(app, async (t) => {
    const [folder, bugs] = [project(t), bugsOf(app)];
    copy(app, folder.cwd);
    if (stages.includes("sound"))
      await t.test("the sound app has no warning under --full", LONG, () =>
        whileServed(app, "dev", folder, async (url) => {
          assert.deepEqual(warnings(await audit(folder, url, "--full", "--cause-time=0")).map(told), []);
        }),
      );
    plant(bugs, folder.cwd);
    if (stages.includes("production"))
      await t.test("a production build has no wrong line", LONG, async (t) => {
        await build(app, folder);
        const run = await whileServed(app, "preview", folder, (url) => auditPlanted(folder, url, bugs));
        score(t, folder, run, bugs, tallies.production);
      });
    if (stages.includes("development"))
      await whileServed(app, "dev", folder, async (url) => {
        const run = await auditPlanted(folder, url, bugs);
        await t.test("development has no wrong line", (t) => score(t, folder, run, bugs, tallies.development));
        await t.test("fix --write mends the bugs in CSS", LONG, (t) => mend(t, folder, run, bugs));
      });
  });
}

for (const stage of /** @type {const} */ (["development", "production"]).filter((one) => stages.includes(one))) {
  test(`in ${stage} at least ${LEAST_RIGHT[stage] * 10} in 10 bugs have the right line`, (t) => {
    const { right, all } = tallies[stage];
    t.diagnostic(`${right} of ${all}`);
    assert.ok(all > 0 && right / all >= LEAST_RIGHT[stage], `${right} of ${all}`);
  });
}
