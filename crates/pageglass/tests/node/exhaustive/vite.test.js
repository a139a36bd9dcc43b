// The whole loop on a real Vite and React app with CSS modules: audit, apply the patch, recheck.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, createServer, preview } from "vite";
import { ADVICE, PATIENCE, project, REPOSITORY, waitUntil } from "../support.js";

/** @import { TestContext } from "node:test" */

/** @param {TestContext} t */
function shop(t) {
  const app = project(t);
  cpSync(new URL("shop", import.meta.url), app.cwd, { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(app.cwd, "node_modules"));
  const listen = { host: "127.0.0.1", port: 0 };
  /** @type {import("vite").InlineConfig} */
  const config = {
    root: app.cwd,
    cacheDir: join(app.home, "vite"),
    configFile: false,
    logLevel: "silent",
    server: listen,
    preview: listen,
  };

  /** @type {(url: string | undefined) => Promise<Record<string, any>>} */
  const audit = async (url) => {
    const run = await app.json("audit", url ?? "", "--lockdown", "--cause-time", "120", ADVICE);
    return Object.fromEntries(run.findings.map((/** @type {any} */ finding) => [finding.rule, finding]));
  };
  /** @type {() => Promise<Record<string, string>>} */
  const recheck = async () => {
    const reply = await app.json("recheck");
    assert.deepEqual(reply.new, []);
    return Object.fromEntries(reply.results.map((/** @type {any} */ result) => [result.rule, result.status]));
  };
  /** @type {(finding: any) => void} */
  const applyPatch = (finding) => {
    assert.equal(finding.fix.verified, true);
    execFileSync("git", ["apply", "-"], { cwd: app.cwd, input: finding.fix.patch });
  };
  return { app, config, audit, recheck, applyPatch };
}

/** @type {(finding: any) => string} */
const place = ({ cause }) => `${cause.file}:${cause.line} via ${cause.via}`;

const MENDED = { layout_overflow: "fixed", contrast_low: "fixed", uncaught_exception: "unchanged" };

test("on the dev server", PATIENCE, async (t) => {
  const { app, config, audit, recheck, applyPatch } = shop(t);
  const server = await (await createServer(config)).listen();
  app.beforeRemoval(() => server.close());
  const found = await audit(server.resolvedUrls?.local[0]);

  assert.deepEqual(Object.keys(found).sort(), Object.keys(MENDED).sort());
  assert.equal(found.layout_overflow.message, 'table "Plans" runs up to 120 px past the right edge');
  assert.deepEqual(found.layout_overflow.widths, [[700, 819]]);
  assert.equal(place(found.layout_overflow), "src/Plans.module.css:9 via dev_server");
  assert.equal(place(found.contrast_low), "src/Notice.module.css:3 via dev_server");
  assert.equal(place(found.uncaught_exception), "src/Notice.jsx:7 via source_map");

  const changed = new Set();
  server.watcher.on("all", (_, file) => changed.add(file));
  applyPatch(found.layout_overflow);
  applyPatch(found.contrast_low);
  await waitUntil("Vite has seen both edits", () => changed.size >= 2);
  assert.deepEqual(await recheck(), MENDED);
});

test("fix --write waits for the dev server, and for a build that never comes", PATIENCE, async (t) => {
  const { app, config, audit, recheck } = shop(t);
  await build(config);
  const [built, live] = [await preview(config), await (await createServer(config)).listen()];
  app.beforeRemoval(() => Promise.all([built.close(), live.close()]));

  await audit(built.resolvedUrls?.local[0]);
  const stale = await app.json("fix", "--write", "--wait", "1");
  assert.deepEqual([stale.written, stale.summary.taken_back], [false, 2]);
  assert.match(stale.taken_back[0].reason, /did not show it within 1 s\. A production build needs a rebuild/);

  await audit(live.resolvedUrls?.local[0]);
  const { summary } = await app.json("fix", "--write", "--wait", "120");
  assert.deepEqual([summary.fixed, summary.taken_back], [2, 0]);
  assert.deepEqual(await recheck(), MENDED);
  assert.equal((await app.json("fix")).summary.already_applied, 2);
});

test("on a production build, which has no map for its CSS", PATIENCE, async (t) => {
  const { app, config, audit, recheck, applyPatch } = shop(t);
  const rebuild = (/** @type {string} */ salt) =>
    build({
      ...config,
      build: { sourcemap: true },
      css: { modules: { generateScopedName: `_[local]_[hash:base64:5]_${salt}` } },
    });
  await build({ ...config, build: { sourcemap: true } });
  const server = await preview(config);
  app.beforeRemoval(() => server.close());
  const found = await audit(server.resolvedUrls?.local[0]);

  assert.equal(place(found.layout_overflow), "src/Plans.module.css:9 via search");
  assert.equal(place(found.contrast_low), "src/Notice.module.css:3 via search");
  assert.equal(place(found.uncaught_exception), "src/Notice.jsx:7 via source_map");

  await rebuild("1");
  assert.deepEqual(new Set(Object.values(await recheck())), new Set(["unchanged"]));
  applyPatch(found.layout_overflow);
  applyPatch(found.contrast_low);
  await rebuild("2");
  assert.deepEqual(await recheck(), MENDED);
});

test("a well-built app on the dev server has no warning under --full", PATIENCE, async (t) => {
  const app = project(t);
  cpSync(new URL("plans", import.meta.url), app.cwd, { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(app.cwd, "node_modules"));
  const listen = { host: "127.0.0.1", port: 0 };
  const server = await createServer({
    root: app.cwd,
    cacheDir: join(app.home, "vite"),
    configFile: false,
    logLevel: "silent",
    server: listen,
  });
  app.beforeRemoval(() => server.close());
  const url = (await server.listen()).resolvedUrls?.local[0] ?? "";
  // A busy machine can make any call slow.
  const run = await app.json("audit", url, "--full", "--lockdown", "--skip", "slow_api");
  assert.deepEqual(
    run.findings.filter((/** @type {any} */ finding) => finding.severity !== "info"),
    [],
  );
  const reasons = new Set(run.pages[0].not_checked.map((/** @type {any} */ gap) => gap.reason));
  assert.deepEqual(
    [[...reasons], Object.keys(run.pages[0].explored)],
    [["not applicable on a dev server: audit a production build"], ["open-delivery", "open-see-the-offer"]],
  );
});
