// The benchmark's own browser, and what it sees of a page.

import { chromium as playwright } from "playwright-core";
import { chromium, LOOPBACK_ONLY } from "../support.js";
import { measureBoxes } from "./in-page/boxes.js";
import { measureSymptoms } from "./in-page/symptoms.js";
import { BROKEN_LAYOUT } from "./kinds.js";

/** @import { Page } from "playwright-core" */
/** @import { Box } from "./in-page/boxes.js" */
/** @import { Levels, Symptom } from "./in-page/symptoms.js" */

/** @typedef {[number, number]} Span */

/**
 * @typedef {object} Sighting Where a fault shows.
 * @property {Symptom} symptom
 * @property {number} at A width at which it is plain.
 * @property {Span[]} widths
 */

/**
 * @typedef {object} View
 * @property {Record<string, (Box | null)[]>} boxes By width.
 * @property {Record<string, Levels>} levels By width, and "dark".
 */

export const DESKTOP = 1440;

export async function openBrowser() {
  const browser = await playwright.launch({ executablePath: chromium, args: [LOOPBACK_ONLY] });
  return { tab: await browser.newPage({ serviceWorkers: "block" }), close: () => browser.close() };
}

/** @type {(tab: Page, width: number) => Promise<void>} */
export async function resize(tab, width) {
  if (tab.viewportSize()?.width === width) return;
  await tab.setViewportSize({ width, height: width < 600 ? 812 : width < 1024 ? 1024 : 900 });
  await tab.evaluate(() => new Promise(requestAnimationFrame));
}

/** @type {(tab: Page, url: string, colorScheme?: "light" | "dark") => Promise<void>} */
export async function load(tab, url, colorScheme = "light") {
  await resize(tab, DESKTOP);
  await tab.emulateMedia({ colorScheme });
  await tab.goto(url, { waitUntil: "networkidle" });
  await tab.evaluate(() => {
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { transition: none !important; animation-duration: 0s !important }");
    document.adoptedStyleSheets.push(still);
  });
}

/**
 * Loads the page, and measures it on the desktop and at both ends and the middle of each range of the fault.
 * @type {(tab: Page, url: string, selector: string, sighting: Sighting) => Promise<View>}
 */
export async function view(tab, url, selector, { symptom, at, widths }) {
  /** @type {View} */
  const { boxes, levels } = { boxes: {}, levels: {} };
  const samples = new Set([at, ...widths.flatMap(([low, high]) => [low, (low + high) >> 1, high])]);
  await load(tab, url);
  for (const width of new Set([DESKTOP, ...[...samples].sort((one, other) => other - one)])) {
    await resize(tab, width);
    levels[width] = await tab.evaluate(measureSymptoms, [symptom, ...BROKEN_LAYOUT]);
    if (width === DESKTOP || width === at) boxes[width] = await tab.evaluate(measureBoxes, selector);
  }
  if (symptom === "pale") {
    await load(tab, url, "dark");
    levels.dark = await tab.evaluate(measureSymptoms, [symptom]);
  }
  return { boxes, levels };
}
