// Times the image diff beside odiff's, on full-page screenshots. docs/figures.md has the method.

import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium as driver } from "playwright-core";
import { binary, chromium, median, near } from "./support.js";

const ROUNDS = 9;
const PAGES = {
  "sb-admin-2": near("node_modules/startbootstrap-sb-admin-2/index.html"),
  agency: near("node_modules/startbootstrap-agency/dist/index.html"),
  "python3-doc, tutorial/classes": "/usr/share/doc/python3/html/tutorial/classes.html",
};
const EDITS = {
  "no change": "",
  "headings underlined": "h1, h2, h6 { text-decoration: underline }",
  "all moved down": "body { padding-top: 8px }",
};

const odiff = near(`node_modules/@odiff/${process.platform}-${process.arch}/odiff`);
const folder = mkdtempSync(join(tmpdir(), "pageglass-bench-"));
const [before, after] = ["before.png", "after.png"].map((name) => join(folder, name));

/** @type {(program: string, args: string[], hasChanged: boolean) => number} */
function millisecondsOf(program, args, hasChanged) {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { cwd: folder });
  if (!(hasChanged ? [2, 22] : [0]).includes(status ?? -1)) throw new Error(`${program} gave ${status}: ${stderr}`);
  return performance.now() - start;
}

chmodSync(odiff, 0o755);
const browser = await driver.launch({ executablePath: chromium });
try {
  console.log("| Page | Pixels | Edit | pageglass | odiff |\n|---|---|---|---|---|");
  for (const [name, file] of Object.entries(PAGES)) {
    for (const [edit, css] of Object.entries(EDITS)) {
      const tab = await browser.newPage({ viewport: { width: 1440, height: 900 }, javaScriptEnabled: false });
      await tab.route(/^https?:/, (route) => route.abort());
      await tab.goto(pathToFileURL(file).href);
      // The first capture can still bring in pictures.
      await tab.screenshot({ fullPage: true });
      await tab.screenshot({ path: before, fullPage: true });
      await tab.evaluate((text) => document.head.insertAdjacentHTML("beforeend", `<style>${text}</style>`), css);
      // Two captures of one page can differ where photos are scaled.
      if (css === "") copyFileSync(before, after);
      else await tab.screenshot({ path: after, fullPage: true });
      await tab.close();
      const rounds = Array.from({ length: ROUNDS }, () => [
        millisecondsOf(binary, ["visual-diff", before, after], css !== ""),
        millisecondsOf(odiff, [before, after, "--antialiasing"], css !== ""),
      ]);
      const times = [0, 1].map((tool) => median(rounds.map((round) => round[tool])).toFixed(0));
      const size = [16, 20].map((offset) => readFileSync(before).readUInt32BE(offset)).join("x");
      console.log(`| ${[name, size, edit, ...times].join(" | ")} |`);
    }
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
