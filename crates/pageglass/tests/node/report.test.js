// The HTML report, in a real browser.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { ADVICE, PATIENCE, page, project } from "./support.js";

/** @import { TestContext } from "node:test" */
/** @import { Browser, Locator } from "playwright-core" */

const FAULTS = page(`
  <link rel="stylesheet" href="site.css">
  <div id="plans">Plans</div>
  <p id="pale">Pale words</p>
  <script>console.warn("an old API")</script>`);
const STYLES = `#plans { height: 40px; }
@media (min-width: 700px) {
  #plans {
    min-width: 884px;
  }
}
#pale { margin-top: 1200px; color: #bbb; }
`;
const WIDTHS = ["--width", "375,1440"];

/** @type {Promise<Browser> | undefined} */
let launched;
after(async () => (await launched)?.close());

/**
 * Opens a copy of a report that has nothing beside it.
 * @param {TestContext} t
 * @param {string} report
 */
async function open(t, report, { width = 1400, hash = "" } = {}) {
  const { json, home } = project(t);
  const copy = join(home, "report.html");
  copyFileSync(report, copy);
  launched ??= json("doctor").then(({ checks }) => chromium.launch({ executablePath: checks[0].path }));
  const tab = await (await launched).newPage({ viewport: { width, height: 800 } });
  t.after(() => tab.close());
  tab.setDefaultTimeout(PATIENCE.timeout);
  /** @type {string[]} */
  const troubles = [];
  tab.on("pageerror", ({ message }) => troubles.push(message));
  tab.on("console", (message) => troubles.push(message.text()));
  tab.on("request", (request) => /^data:|report.html$/.test(request.url()) || troubles.push(request.url()));
  await tab.goto(pathToFileURL(copy).href + hash);
  /** @type {(selector: string, key: string) => Promise<unknown[]>} */
  const shown = (selector, key) =>
    tab.locator(`${selector}:visible`).evaluateAll((all, key) => all.map(({ dataset }) => dataset[key]), key);
  /** @type {(name: string, value: string) => Promise<unknown>} */
  const choose = (name, value) => tab.getByRole("combobox", { name }).selectOption(value);
  /** The open fault's rule, and the captions of its pictures. */
  const state = async () => [
    ...(await shown(".finding[open]", "rule")),
    ...(await tab.locator(".views figcaption:visible").allInnerTexts()),
  ];
  return { tab, troubles, shown, choose, state };
}

/** @type {(locator: Locator) => Promise<{ x: number, y: number, width: number, height: number }>} */
const boxOf = async (locator) => (await locator.boundingBox()) ?? assert.fail(`${locator} has no box`);

const OVERFLOW = ["layout_overflow", "Before, at 700 px", "After the fix"];

test("the report of a site whose second page is the worse", PATIENCE, async (t) => {
  const { write, json } = project(t);
  write("first.html", page('<script>console.warn("an old API")</script>'));
  write("index.html", FAULTS);
  write("site.css", STYLES);
  const run = await json("audit", "first.html", "index.html", "--only=layout_overflow,contrast_low,console");
  const [overflow, pale] = run.findings;
  assert.deepEqual([overflow.widths, pale.rule], [[[700, 899]], "contrast_low"]);

  await t.test("opens on the worst fault, with its source lines, its patch, and before and after", async (t) => {
    const { tab, shown, state, troubles } = await open(t, run.report);
    assert.deepEqual(await shown(".finding", "rule"), ["layout_overflow", "contrast_low", "console"]);
    assert.deepEqual(await shown(".page", "name"), ["/index.html", "/first.html"]);
    assert.deepEqual(await state(), OVERFLOW);
    assert.deepEqual(await shown(".cause [data-line]", "line"), ["2", "3", "4", "5", "6"]);
    const named = await tab.locator(".named:visible").allTextContents();
    assert.deepEqual(
      named.map((line) => line.trim()),
      ["min-width: 884px;", '<div id="plans">Plans</div>'],
    );
    assert.equal(await tab.locator(".fix pre:visible").textContent(), overflow.fix.patch);
    const widths = await tab
      .locator(".views img")
      .evaluateAll((all) =>
        Promise.all(
          /** @type {HTMLImageElement[]} */ (all).map((image) => image.decode().then(() => image.naturalWidth)),
        ),
      );
    assert.deepEqual(widths, [900, 700]);
    assert.deepEqual(troubles, []);
  });

  await t.test("draws a fault's range to scale, and leads from there to a picture within it", async (t) => {
    const { tab, state } = await open(t, run.report);
    const [strip, bar] = [await boxOf(tab.locator(".strip").first()), await boxOf(tab.locator(".bar").first())];
    /** @type {(width: number) => number} */
    const at = (width) => strip.x + ((width - 320) / 1600) * strip.width;
    assert.ok(Math.abs(bar.x - at(700)) < 3 && Math.abs(bar.x + bar.width - at(899)) < 3, JSON.stringify([strip, bar]));
    // The page has pictures at 375 and 1440 px too, in which the fault does not hold.
    for (const [width, expected] of /** @type {const} */ ([
      [1440, ["layout_overflow", "At 768 px"]],
      [375, OVERFLOW],
    ])) {
      await tab.mouse.click(at(width), strip.y + 5);
      assert.deepEqual(await state(), expected);
    }
    await tab.locator('[data-rule=contrast_low] .dot[data-width="1440"]').click();
    assert.deepEqual(await state(), ["contrast_low", "At 1440 px"]);
  });

  await t.test("boxes the chosen fault on its element, and the rest on request", async (t) => {
    const { tab, shown, state } = await open(t, run.report, { hash: `#${pale.id}` });
    await tab.getByRole("button", { name: "768 px" }).click();
    await tab.getByLabel("Whole picture").check();
    assert.deepEqual(await shown(".mark:not(.fixed)", "number"), ["2"]);
    const [image, box] = [await boxOf(tab.locator(".views img").first()), await boxOf(tab.locator(".mark.chosen"))];
    const [scale, expected] = [image.width / 900, pale.boxes[768]];
    const offsets = [
      box.x - image.x - expected.x * scale,
      box.y - image.y - expected.y * scale,
      box.width - expected.width * scale,
    ];
    assert.ok(Math.max(...offsets.map(Math.abs)) < 3, `${offsets}`);
    assert.ok(box.y > 0 && box.y < 800, `the box is at ${box.y}`);
    await tab.getByLabel("All boxes").check();
    assert.deepEqual(await shown(".mark:not(.fixed)", "number"), ["1", "2"]);
    await tab.getByRole("button", { name: "1 layout_overflow" }).click();
    assert.deepEqual(await state(), ["layout_overflow", "At 768 px"]);
  });

  for (const width of [1400, 320]) {
    await t.test(`is worked by the keyboard alone, ${width} px wide`, async (t) => {
      const { tab, state } = await open(t, run.report, { width });
      /** @type {(...keys: string[]) => Promise<unknown[]>} */
      const press = async (...keys) => {
        for (const key of keys) await tab.keyboard.press(key);
        const focused = await boxOf(tab.locator(":focus"));
        assert.ok(focused.y >= 0 && focused.y < 800, `the focus is at ${focused.y}`);
        return state();
      };
      // Past the link to the pages and the five lists.
      assert.deepEqual(await press(...Array(7).fill("Tab"), "ArrowRight"), ["layout_overflow", "At 768 px"]);
      assert.deepEqual(await press("ArrowRight", "ArrowLeft"), OVERFLOW);
      assert.equal((await press("ArrowDown"))[0], "contrast_low");
      assert.equal(new URL(tab.url()).hash, `#${pale.id}`);
      assert.equal((await press("End"))[0], "console");
      assert.deepEqual(await press("Home", "Tab", "Tab", "Tab", "Enter"), ["layout_overflow", "At 768 px"]);
      assert.equal((await press("Tab", "Tab", "Tab", "Enter"))[0], "contrast_low");
      assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), width);
    });
  }

  await t.test("filters narrow the faults, and choose the picture", async (t) => {
    const { tab, shown, choose, state } = await open(t, run.report);
    await choose("Severity", "critical");
    assert.deepEqual(await shown(".finding", "rule"), ["layout_overflow"]);
    assert.match(await tab.getByRole("status").innerText(), /1 of 3/);
    await choose("Severity", "");
    await choose("Viewport", "1440");
    assert.deepEqual(await shown(".finding", "rule"), ["contrast_low", "console"]);
    assert.deepEqual(await state(), ["contrast_low", "At 1440 px"]);
    await choose("Rule", "console");
    assert.deepEqual([await shown(".finding", "rule"), await shown(".mark", "number")], [["console"], []]);
    await choose("Rule", "");
    await choose("Page", "/first.html");
    assert.deepEqual(await shown(".finding", "rule"), ["console"]);
  });

  await t.test("the theme follows the system until one is chosen", async (t) => {
    const { tab, choose } = await open(t, run.report);
    const isDark = () =>
      tab.evaluate(() => Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)) < 128);
    assert.equal(await isDark(), false);
    await tab.emulateMedia({ colorScheme: "dark" });
    assert.equal(await isDark(), true);
    await choose("Theme", "light");
    assert.equal(await isDark(), false);
  });
});

test("labels at a picture's top cover neither its caption nor each other", PATIENCE, async (t) => {
  const { write, json } = project(t);
  write(
    "index.html",
    page('<p style="position: absolute; top: 0; margin: 0; width: 500px; color: #bbb">It is undefined</p>'),
  );
  const only = "--only=layout_overflow,contrast_low,content_null_rendered";
  const { tab } = await open(t, (await json("audit", "index.html", "--width=375", "--cause-time=0", only)).report);
  assert.equal(await tab.locator(".label").count(), 0);
  await tab.getByLabel("All boxes").check();
  const [caption, one, two] = await Promise.all((await tab.locator(".views figcaption, .label").all()).map(boxOf));
  assert.ok(Math.min(one.y, two.y) >= caption.y + caption.height, JSON.stringify([caption, one, two]));
  assert.ok(one.x + one.width <= two.x, JSON.stringify([one, two]));
});

test("a fault that no screenshot holds gets none, and a run without source lines is shown", PATIENCE, async (t) => {
  const { write, json } = project(t);
  write("index.html", FAULTS);
  write("site.css", STYLES);
  const shard = await json("audit", "index.html", "--only=layout_overflow", "--shard=1/1", "--store=shards");
  const [stored] = shard.pages;
  stored.screenshots = stored.screenshots.filter((/** @type {any} */ { width }) => width < 700 || width > 899);
  delete stored.excerpts;
  write(`shards/runs/${shard.run}/run.json`, JSON.stringify(shard));
  const { tab, troubles } = await open(t, (await json("merge", "shards")).report);
  await tab.locator(".strip").click();
  assert.match(await tab.locator(".pane").innerText(), /No screenshot of the run shows this.*site\.css:4/s);
  assert.deepEqual([await tab.locator("img:visible, .dot, .lines").count(), troubles], [0, []]);
});

test("source lines hold no secret", PATIENCE, async (t) => {
  const { write, json } = project(t);
  const audit = async () => {
    const { report } = await json("audit", "index.html", "--width=375", "--cause-time=0", "--only=img_missing_alt");
    return (await open(t, report)).tab.locator(".pane").innerText();
  };
  const image = `<img id="logo" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>" width="90" height="90">`;
  write("index.html", page(`\n<input type="password" value="Zq8x horse">\n${image}\n<p id="who">Ann <b>Other</b></p>`));
  assert.match(await audit(), /value="\[redacted\]".*Ann <b>/s);
  write("pageglass.json", JSON.stringify({ redact: { selectors: ["#who"] } }));
  const text = await audit();
  assert.match(text, /index\.html:6/);
  assert.doesNotMatch(text, /Ann|Other|Zq8x/);
});

test("markup in a page's text, ids, errors or name stays text", PATIENCE, async (t) => {
  const markup = '"></samp></script><i id=planted>';
  const escaped = markup.replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const thrower = `<script>throw new Error(${JSON.stringify(markup).replaceAll("<", "\\x3c")})</script>`;
  const html = page(`<p id="${escaped}" style="color: #bbb">${escaped}</p>${thrower}`);
  const { write, json } = project(t);
  write("<i id=planted>.html", html);
  const { tab, troubles } = await open(t, (await json("audit", "<i id=planted>.html", ...WIDTHS, ADVICE)).report);
  assert.equal(await tab.locator("#planted").count(), 0);
  assert.equal(await tab.locator(".finding > summary", { hasText: markup }).count(), 2);
  assert.deepEqual(troubles, []);
});

test("a slider moves between before and after, and the section has no fault of its own", PATIENCE, async (t) => {
  const { write, json } = project(t);
  write("index.html", page("<p>One</p>"));
  await json("visual-diff", "index.html", "--width", "768");
  write("index.html", page("<p>Two</p>"));
  const { report } = await json("visual-diff", "index.html", "--width", "768");
  const { tab } = await open(t, report);
  await tab.getByRole("slider").fill("20");
  assert.match(await tab.locator(".before:visible").evaluate((image) => getComputedStyle(image).clipPath), /80%/);
  assert.equal(await tab.locator(".comparison img:visible").count(), 3);
  const { summary, findings } = await json("audit", report, ...WIDTHS, "--skip", "performance");
  assert.equal(summary.critical + summary.warning, 0, JSON.stringify(findings));
});
