// The real Lighthouse, in our browser.

import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PATIENCE, page, project, REPOSITORY, serve } from "./support.js";

/** @import { TestContext } from "node:test" */

/** @param {TestContext} t */
function withLighthouse(t) {
  const app = project(t);
  symlinkSync(join(REPOSITORY, "node_modules"), join(app.cwd, "node_modules"));
  return app;
}

/** @type {(run: any, rule: string, key: string) => string[]} */
const named = (run, rule, key) =>
  run.findings.filter((/** @type {any} */ one) => one.rule === rule).map((/** @type {any} */ one) => one.data[key]);

test("a navigation keeps to the origin policy, and its shift is the one that trace measures", PATIENCE, async (t) => {
  let leaks = 0;
  const elsewhere = await serve(t, (_, response) => response.end(`${leaks++}`));
  const url = await serve(t, (request, response) => {
    if (request.url === "/banner") return void setTimeout(() => response.end(), 300);
    response.setHeader("Content-Type", "text/html");
    response.end(
      page(`<div id="banner"></div><p style="height: 500px; background: #eee">Fees</p><img src="${elsewhere}" width="9">
        <script>new PerformanceObserver(() => fetch("/banner").then(() => { banner.style.height = "400px" }))
          .observe({ type: "paint", buffered: true })</script>`),
    );
  });
  const app = withLighthouse(t);
  const run = await app.json("lighthouse", url, "--device", "desktop", "--unthrottled", "--lockdown");
  assert.deepEqual(Object.keys(run.scores ?? run), ["accessibility", "best-practices", "performance", "seo"]);
  assert.ok(named(run, "lighthouse_audit", "audit_id").includes("image-alt"));
  const low = Object.keys(run.scores).filter((name) => run.scores[name] < 90);
  assert.deepEqual(named(run, "lighthouse_score", "category").sort(), low);
  assert.ok(low.length > 0 && low.length < 4);
  assert.deepEqual([leaks, readdirSync(app.cwd).sort()], [0, [".pageglass", "node_modules"]]);
  const { vitals } = await app.json("trace", url, "--device", "1350x940", "--lockdown");
  assert.ok(vitals.cls > 0.1 && Math.abs(vitals.cls / run.metrics.cls - 1) < 0.1, `${vitals.cls} ${run.metrics.cls}`);
});

test("a snapshot judges the open page in its state", PATIENCE, async (t) => {
  const app = withLighthouse(t);
  app.write("index.html", page(`<button onclick="this.after(document.createElement('input'))">Add a note</button>`));
  app.beforeRemoval(() => app.json("close"));
  await app.json("goto", "index.html");
  await app.json("click", "--text", "Add a note");
  const run = await app.json("lighthouse", "--mode", "snapshot", "--only", "accessibility");
  assert.ok(named(run, "lighthouse_audit", "audit_id").includes("label"), JSON.stringify(run));
  assert.equal((await app.json("recheck")).results[0].status, "needs_review");
});
