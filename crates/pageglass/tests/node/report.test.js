// The HTML report, in a real browser.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { ADVICE, PATIENCE, page, project } from "./support.js";

/** @import { TestContext } from "node:test" */

const FAULTS = page(`
  <div id="plans" style="width: 500px; height: 40px">Plans</div>
  <p id="pale" style="margin-top: 1200px; color: #bbb">Pale words</p>
  <script>console.warn("an old API")</script>`);
const WIDTHS = ["--width", "375,1440"];

/**
 * Audits a page, and opens a copy of the report that has nothing beside it.
 * @param {TestContext} t
 * @param {string} html
 */
async function openReport(t, html, file = "index.html") {
  const { write, json, home, beforeRemoval } = project(t);
  write(file, html);
  const run = await json("audit", file, ...WIDTHS, ADVICE);
  const copy = join(home, "report.html");
  copyFileSync(run.report, copy);
  const [{ path }] = (await json("doctor")).checks;
  const browser = await chromium.launch({ executablePath: path });
  beforeRemoval(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  tab.setDefaultTimeout(PATIENCE.timeout);
  /** @type {string[]} */
  const troubles = [];
  tab.on("pageerror", ({ message }) => troubles.push(message));
  tab.on("console", (message) => troubles.push(message.text()));
  tab.on("request", (request) => /^data:|report.html$/.test(request.url()) || troubles.push(request.url()));
  await tab.goto(pathToFileURL(copy).href);
  /** @type {(selector: string, key: string) => Promise<unknown[]>} */
  const shown = (selector, key) =>
    tab.locator(`${selector}:visible`).evaluateAll((all, key) => all.map(({ dataset }) => dataset[key]), key);
  /** @type {(name: string, value: string) => Promise<unknown>} */
  const choose = (name, value) => tab.getByRole("combobox", { name }).selectOption(value);
  return { run, tab, troubles, shown, choose };
}

test("filters narrow the findings, their boxes and the screenshots", PATIENCE, async (t) => {
  const { tab, shown, choose, troubles } = await openReport(t, FAULTS);
  assert.deepEqual(await shown(".finding", "rule"), ["layout_overflow", "contrast_low", "console"]);
  assert.deepEqual(await shown(".mark", "number"), ["1", "2", "2"]);
  await choose("Severity", "critical");
  assert.deepEqual(await shown(".finding", "rule"), ["layout_overflow"]);
  assert.deepEqual(await shown(".mark", "number"), ["1"]);
  assert.match(await tab.getByRole("status").innerText(), /1 of 3/);
  await choose("Severity", "");
  await choose("Viewport", "1440");
  assert.deepEqual(await shown(".finding", "rule"), ["contrast_low", "console"]);
  assert.deepEqual(await shown("figure", "width"), ["1440"]);
  await choose("Rule", "console");
  assert.deepEqual([await shown(".finding", "rule"), await shown(".mark", "number")], [["console"], []]);
  assert.deepEqual(troubles, []);
});

test("a numbered box lies on its element, and leads to its finding and back", PATIENCE, async (t) => {
  const { run, tab } = await openReport(t, FAULTS);
  const [figure, card] = [tab.locator('figure[data-width="375"]'), tab.locator('.finding[data-number="2"]')];
  const mark = figure.locator('.mark[data-number="2"]');
  await card.getByRole("button").click();
  const [image, box] = [await figure.locator("img").boundingBox(), await mark.boundingBox()];
  assert.ok(image && box);
  const expected = run.findings[1].boxes[375];
  const offsets = [box.x - image.x - expected.x, box.y - image.y - expected.y, box.width - expected.width];
  assert.ok(Math.max(...offsets.map(Math.abs)) < 3, `${offsets}`);
  assert.ok(box.y > 0 && box.y < 800, `the box is at ${box.y}`);
  await figure.locator('.mark[data-number="1"]').click();
  assert.equal(await tab.locator(".finding.chosen").getAttribute("data-rule"), "layout_overflow");
  await tab.getByRole("button", { name: "1440 px" }).click();
  const wide = await tab.locator('figure[data-width="1440"]').boundingBox();
  assert.ok(wide && wide.y > 0 && wide.y < 800, `the screenshot is at ${wide?.y}`);
});

test("the theme follows the system until one is chosen", PATIENCE, async (t) => {
  const { tab, choose } = await openReport(t, FAULTS);
  const isDark = () =>
    tab.evaluate(() => Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), false);
  await tab.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await choose("Theme", "light");
  assert.equal(await isDark(), false);
});

test("markup in a page's text, ids, errors or name stays text", PATIENCE, async (t) => {
  const markup = '"></samp></script><i id=planted>';
  const escaped = markup.replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const thrower = `<script>throw new Error(${JSON.stringify(markup).replaceAll("<", "\\x3c")})</script>`;
  const html = page(`<p id="${escaped}" style="color: #bbb">${escaped}</p>${thrower}`);
  const { tab, troubles } = await openReport(t, html, "<i id=planted>.html");
  assert.equal(await tab.locator("#planted").count(), 0);
  assert.equal(await tab.locator(".finding", { hasText: markup }).count(), 2);
  assert.deepEqual(troubles, []);
});

test("a slider moves between before and after, and the section has no fault of its own", PATIENCE, async (t) => {
  const { write, json, beforeRemoval } = project(t);
  write("index.html", page("<p>One</p>"));
  await json("visual-diff", "index.html", "--width", "768");
  write("index.html", page("<p>Two</p>"));
  const { report } = await json("visual-diff", "index.html", "--width", "768");
  const browser = await chromium.launch({ executablePath: (await json("doctor")).checks[0].path });
  beforeRemoval(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(pathToFileURL(report).href);
  await tab.getByRole("slider").fill("20");
  assert.match(await tab.locator(".before").evaluate((image) => getComputedStyle(image).clipPath), /80%/);
  assert.equal(await tab.locator(".comparison img:visible").count(), 3);
  const { summary, findings } = await json("audit", report, ...WIDTHS, "--skip", "performance");
  assert.equal(summary.critical + summary.warning, 0, JSON.stringify(findings));
});
