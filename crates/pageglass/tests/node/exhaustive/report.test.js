// The HTML report, held to pageglass's own rules.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PATIENCE, page, project, REPOSITORY } from "../support.js";

/** How soon it paints depends on how busy the machine is. */
const TIMED = "--skip=perf_lcp,perf_fcp,perf_ttfb,perf_tti,long_task";

test("pageglass finds no warning in its own report at any width, light or dark, under --full", PATIENCE, async (t) => {
  const { write, json } = project(t);
  write("repeats.html", page(`${'<p style="color: #bbb">Pale</p>'.repeat(30)}<script>alert(console.warn(1))</script>`));
  const { report } = await json("audit", join(REPOSITORY, "demo"), "repeats.html", "absent.html", "--lockdown");
  // The audit opens the faults. With what is folded inside each, there would be more states than it takes.
  const html = readFileSync(report, "utf8").replaceAll(/<details(?! class="finding)/g, "$& open");
  // The script reads these as the page opens. The overflow has a patch, and pictures of before and after.
  const dark = html
    .replace('<option value="dark"', "$& selected")
    .replace("<option>layout_overflow", "<option selected>layout_overflow")
    .replace('name="others"', "$& checked");
  assert.match(dark, /selected>layout_overflow.*"dark" selected.*"others" checked/s);
  write("light.html", html);
  write("dark.html", dark);
  const run = await json("audit", "light.html", "dark.html", TIMED, "--full");
  assert.deepEqual(
    run.pages.map((/** @type {any} */ { status, not_checked }) => [status, not_checked]),
    [
      ["checked", []],
      ["checked", []],
    ],
  );
  assert.deepEqual(
    run.findings.filter((/** @type {any} */ { severity }) => severity !== "info"),
    [],
  );
});
