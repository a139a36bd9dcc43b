#!/usr/bin/env node
// Installs a release archive outside the checkout, audits the demo with it, and fails unless the planted faults are found.
// Usage: node scripts/check-archive.js ARCHIVE

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PLANTED = [
  "uncaught_exception",
  "layout_overflow",
  "layout_clipped",
  "content_broken_image",
  "content_null_rendered",
  "contrast_low",
  "img_missing_alt",
  "a11y_missing_form_label",
];

const [archive] = process.argv.slice(2);
assert.ok(archive, "Give the archive that scripts/release wrote.");
const home = mkdtempSync(join(process.env.RUNNER_TEMP ?? tmpdir(), "pageglass archive "));
const [installed, cwd] = [join(home, "installed"), join(home, "project")];
mkdirSync(installed);
// From stdin, since tar takes the drive of a Windows path for a host.
execFileSync("tar", ["-xzf", "-", "--strip-components=1"], { cwd: installed, input: readFileSync(archive) });
cpSync(new URL("../demo", import.meta.url), join(cwd, "demo"), { recursive: true });

function pageglass(expectedCode, ...args) {
  const options = { cwd, encoding: "utf8", timeout: 600_000, maxBuffer: 1 << 28 };
  const { status, stdout, stderr, error } = spawnSync(join(installed, "pageglass"), args, options);
  assert.equal(status, expectedCode, `pageglass ${args.join(" ")}\n${error ?? ""}${stderr}${stdout}`);
  return stdout;
}

// How soon it paints, and how many causes there is time for, depend on how busy the machine is.
const audit = ["audit", "demo", "--lockdown", "--skip=performance", "--cause-time=300", "--json"];
const { findings } = JSON.parse(pageglass(2, ...audit));
const of = (rule) => findings.find((finding) => finding.rule === rule && finding.severity !== "info");
assert.deepEqual(PLANTED.filter(of), PLANTED);

const sheet = () => readFileSync(join(cwd, "demo/css/site.css"), "utf8").split("\n");
const { id, cause } = of("layout_overflow");
assert.equal(cause.file, "demo/css/site.css");
assert.match(sheet()[cause.line - 1], /min-width: 796px/);
pageglass(0, "fix", id, "--write");
assert.doesNotMatch(sheet().join("\n"), /min-width: 796px/);

if (process.env.GITHUB_PATH) appendFileSync(process.env.GITHUB_PATH, `${installed}\n`);
console.log(
  `${pageglass(0, "--version").trim()} in ${installed} found the demo's ${PLANTED.length} faults, and fixed one`,
);
