// Chooses faults for a site from a seed, and measures at which widths each one shows.

import { listCandidates, replaceAddedRule, symptomLevel } from "./in-page.js";
import { KINDS } from "./kinds.js";

/** @import { Page } from "playwright-core" */
/** @import { Kind } from "./kinds.js" */
/** @import { Site } from "./sites.js" */

/** @typedef {[number, number]} Span */
/** @typedef {{ kind: string, rules: string[], css: string, guilty: string, windowed: boolean, widths: Span[] }} Fault */

const [NARROWEST, WIDEST] = [320, 1920];
const SCAN_STEP = 24;
const TRIES_PER_KIND = 10;

/** @param {number} seed */
export function randomFrom(seed) {
  let state = seed % 2147483647 || 1;
  /** @type {(low: number, high: number) => number} */
  return (low, high) => {
    state = (state * 48271) % 2147483647;
    return low + (state % (high - low + 1));
  };
}

/** @type {(page: Page, width: number) => Promise<void>} */
const resize = (page, width) => page.setViewportSize({ width, height: width < 600 ? 812 : width < 1024 ? 1024 : 900 });

/**
 * @param {(width: number) => Promise<boolean>} shows
 * @param {Span} window
 * @returns {Promise<Span[]>}
 */
async function scan(shows, [low, high]) {
  /** @type {Span[]} */
  const spans = [];
  let [last, was] = [high + 1, false];
  for (let width = high; last > low; width = Math.max(low, width - SCAN_STEP)) {
    const is = await shows(width);
    let [below, above] = [width, last];
    while (is !== was && above - below > 1) {
      const middle = (below + above) >> 1;
      if ((await shows(middle)) === is) below = middle;
      else above = middle;
    }
    if (is && !was) spans.unshift([low, below]);
    if (!is && was) spans[0][0] = above;
    [last, was] = [width, is];
  }
  return spans;
}

/**
 * One try at one kind. Most fail: the site's own rules win, or the mistake does no harm there.
 * @type {(page: Page, site: Site, kind: Kind, between: ReturnType<typeof randomFrom>) => Promise<Fault | null>}
 */
async function tryFault(page, site, kind, between) {
  // Contrast is checked at the viewports only, so its faults hold at every width.
  const windowed = kind.symptom !== "pale" && between(0, 3) > 0;
  const start = windowed ? between(34, 110) * 10 : NARROWEST;
  /** @type {Span} */
  const window = windowed ? [start, start + between(4, 24) * 10 - 1] : [NARROWEST, WIDEST];
  const design = windowed ? start : between(36, 70) * 10;
  const add = (/** @type {string} */ css) => page.evaluate(replaceAddedRule, { sheet: site.sheet, css });
  await add("");
  await resize(page, design);
  const candidates = (await page.evaluate(listCandidates)).filter(({ role }) => kind.roles.includes(role));
  const target = candidates[between(0, Math.max(0, candidates.length - 1))];
  const declarations = target ? kind.declare(target, design, between) : [];
  if (declarations.length === 0) return null;

  const levelAt = async (/** @type {number} */ width) => {
    await resize(page, width);
    return page.evaluate(symptomLevel, { symptom: kind.symptom, selector: target.selector });
  };
  const rule = `${target.selector} {\n${declarations.map((one) => `  ${one};\n`).join("")}}\n`;
  const css = windowed ? `@media (min-width: ${window[0]}px) and (max-width: ${window[1]}px) {\n${rule}}\n` : rule;
  await add(css);
  if ((await levelAt(design)) < 2) return null;
  const shows = async (/** @type {number} */ width) => (await levelAt(width)) > 0;
  const widths = kind.symptom === "pale" ? [window] : await scan(shows, window);
  await add("");
  // The site must be sound there without it.
  for (const width of [design, ...widths.flat()]) if (await shows(width)) return null;
  return { kind: kind.name, rules: kind.rules, css, guilty: declarations[0], windowed, widths };
}

/**
 * One fault of each kind that takes hold on this site.
 * @type {(page: Page, site: Site, seed: number) => Promise<Fault[]>}
 */
export async function chooseFaults(page, site, seed) {
  const faults = [];
  for (const [index, kind] of KINDS.entries()) {
    const between = randomFrom(seed * 7919 + index * 104729);
    for (let tries = 0; tries < TRIES_PER_KIND; tries++) {
      const fault = await tryFault(page, site, kind, between);
      if (!fault) continue;
      faults.push(fault);
      break;
    }
  }
  return faults;
}
