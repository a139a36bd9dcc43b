// Chooses a seed's faults by trying changes in the open page, and measures at which widths each one shows.

import { createHash } from "node:crypto";
import { DESKTOP, load, resize, view } from "./browser.js";
import { isSameLayout, newSymptoms } from "./compare.js";
import { measureBoxes } from "./in-page/boxes.js";
import { openRules } from "./in-page/rules.js";
import { measureSymptoms } from "./in-page/symptoms.js";
import { BROKEN_LAYOUT, FAMILIES, KINDS } from "./kinds.js";
import { SITES, serveSite } from "./sites.js";
import { asRule, block, edited, numbered, plant, readSheets, rulesOf, writeSources } from "./sources.js";

/** @import { Page } from "playwright-core" */
/** @import { Sighting, Span, View } from "./browser.js" */
/** @import { Levels, Symptom } from "./in-page/symptoms.js" */
/** @import { Between, Family, Kind } from "./kinds.js" */
/** @import { Edit, Rule, Sheets } from "./sources.js" */

/**
 * @typedef {object} Planting
 * @property {string} site
 * @property {string} page
 * @property {Family} family
 * @property {string} kind
 * @property {Edit} edit
 */

/** @typedef {Planting & Sighting & { number: number, untouched: View }} Fault */

const [NARROWEST, WIDEST] = [320, 1920];
const SCAN_STEP = 48;
/** A phone, a small tablet and a large one. */
const TRIED_WIDTHS = [
  [320, 360],
  [520, 760],
  [780, 1060],
];
/** For each kind, page and width. Few deletions do harm, so all of them are tried. */
const TRIES = { deleted: Infinity, written: 8, appended: 4 };
const MOST_OF_A_FAMILY_ON_A_PAGE = 3;
/** Some kinds take hold anywhere, and would crowd out the rest. */
const MOST_OF_A_KIND = { deleted: 5, written: 2, appended: 2 };

/** @type {(text: string) => number} */
const hash = (text) => createHash("sha256").update(text).digest().readUInt32BE();

/** @type {(seed: string) => Between} */
function randomFrom(seed) {
  let drawn = 0;
  return (low, high) => low + (hash(`${seed} ${drawn++}`) % (high - low + 1));
}

/** @type {<T>(items: T[], between: Between) => T[]} */
const shuffled = (items, between) =>
  items
    .map((item) => ({ item, place: between(0, 1e9) }))
    .sort((one, other) => one.place - other.place)
    .map(({ item }) => item);

/** What an edit is about, whichever site it is in: the Bootstrap themes have many rules in common. */
const topicOf = (/** @type {Edit} */ { selector, set, remove }) => `${selector} ${(remove ?? set?.[0])?.[0]}`;

/** @type {(shows: (width: number) => Promise<boolean>, known: number) => Promise<Span[]>} */
async function scan(shows, known) {
  const grid = Array.from({ length: Math.ceil((WIDEST - NARROWEST) / SCAN_STEP) }, (_, n) => WIDEST - n * SCAN_STEP);
  /** @type {Span[]} */
  const spans = [];
  let [last, was] = [WIDEST + 1, false];
  for (const width of [...grid, known, NARROWEST].sort((one, other) => other - one)) {
    const is = await shows(width);
    let [below, above] = [width, last];
    while (is !== was && above - below > 1) {
      const middle = (below + above) >> 1;
      if ((await shows(middle)) === is) below = middle;
      else above = middle;
    }
    if (is && !was) spans.unshift([NARROWEST, below]);
    if (!is && was) spans[0][0] = above;
    [last, was] = [width, is];
  }
  return spans;
}

/**
 * Opens a page whose rules are numbered, to try edits in it.
 * @param {Page} tab
 * @param {string} url
 * @param {Rule[]} rules
 */
async function openTrials(tab, url, rules) {
  await load(tab, url);
  const handle = await tab.evaluateHandle(openRules);
  /** @type {(edit: Edit | null, width: number) => Promise<void>} */
  const show = async (edit, width) => {
    const declarations = rules[edit?.rule ?? -1]?.declarations ?? [];
    const change = edit && {
      rule: edit.rule,
      css: edit.rule === null ? asRule(edit) : block(edited(declarations, edit)),
      original: block(declarations),
    };
    // In the other order, Chromium can keep applying the media queries of the old width.
    await resize(tab, width);
    await handle.evaluate((open, change) => open.set(change), change);
  };
  /** @type {Map<string, Levels>} */
  const untouched = new Map();
  /** @type {(edit: Edit, width: number, wanted: Symptom[], least: number) => Promise<Symptom | undefined>} */
  const caused = async (edit, width, wanted, least) => {
    await show(edit, width);
    const levels = await tab.evaluate(measureSymptoms, wanted);
    if (Object.keys(levels).length === 0) return undefined;
    const key = `${width} ${wanted}`;
    if (!untouched.has(key)) {
      await show(null, width);
      untouched.set(key, await tab.evaluate(measureSymptoms, wanted));
    }
    const before = untouched.get(key) ?? {};
    // A page that scrolls sideways already would hide what the edit does.
    if (before.scrolls) return undefined;
    return wanted.find((symptom) => newSymptoms(levels, before, least).has(symptom));
  };
  const desktop = await tab.evaluate(measureBoxes, "body");

  return {
    /** @param {number} width */
    async looks(width) {
      await show(null, width);
      return handle.evaluate((open) => open.looks());
    },

    /**
     * Where the edit shows, if it is plain at the width `at` and leaves the desktop's layout as it was.
     * @type {(edit: Edit, symptoms: Symptom[], at: number) => Promise<Sighting | undefined>}
     */
    async sight(edit, symptoms, at) {
      const symptom = await caused(edit, at, symptoms, 2);
      if (!symptom) return undefined;
      await show(edit, DESKTOP);
      if (!isSameLayout(await tab.evaluate(measureBoxes, "body"), desktop)) return undefined;
      if (await caused(edit, DESKTOP, BROKEN_LAYOUT, 1)) return undefined;
      if (symptom === "pale") return { symptom, at, widths: [[NARROWEST, WIDEST]] };
      return { symptom, at, widths: await scan(async (width) => !!(await caused(edit, width, [symptom], 1)), at) };
    },
  };
}

/**
 * Up to `room[family]` faults of each family for the open page, of the kinds that are rarest so far.
 * @param {Awaited<ReturnType<typeof openTrials>>} trials
 * @param {Rule[]} rules
 * @param {{ seed: number, between: Between, room: (family: Family) => number, earlier: Planting[] }} draw
 */
async function chooseOnPage(trials, rules, { seed, between, room, earlier }) {
  /** @type {(Omit<Planting, "site" | "page"> & Sighting)[]} */
  const chosen = [];
  const desktop = await trials.looks(DESKTOP);
  const widths = [];
  for (const [low, high] of TRIED_WIDTHS) {
    const viewport = between(low, high);
    widths.push({ viewport, looks: await trials.looks(viewport) });
  }
  // Odd and even seeds never edit the same declaration, so that one can be held out.
  const isFree = (/** @type {Edit} */ edit) =>
    hash(topicOf(edit)) % 2 === seed % 2 && ![...earlier, ...chosen].some((one) => topicOf(one.edit) === topicOf(edit));
  const uses = (/** @type {Kind} */ { family, name }) =>
    earlier.filter((one) => one.family === family && one.kind === name).length;

  kinds: for (const kind of shuffled(KINDS, between).sort((one, other) => uses(one) - uses(other))) {
    const { family, name } = kind;
    const taken = chosen.filter((one) => one.family === family).length;
    if (taken >= Math.min(room(family), MOST_OF_A_FAMILY_ON_A_PAGE) || uses(kind) >= MOST_OF_A_KIND[family]) continue;
    for (const { viewport, looks } of shuffled(widths, between)) {
      const edits = rules
        .filter(({ number }) => looks[number])
        .flatMap((rule) =>
          kind.propose({ rule, look: looks[rule.number], desktop: desktop[rule.number], viewport, between }),
        );
      for (const edit of shuffled(edits.filter(isFree), between).slice(0, TRIES[family])) {
        const sighting = await trials.sight(edit, kind.symptoms, viewport);
        if (!sighting) continue;
        chosen.push({ family, kind: name, edit, ...sighting });
        continue kinds;
      }
    }
  }
  return chosen;
}

/**
 * @param {Page} tab
 * @param {number} seed
 * @param {string} scratch A folder to serve sources from.
 */
export async function chooseFaults(tab, seed, scratch) {
  /** @type {Fault[]} */
  const faults = [];
  let quota = 0;
  const room = (/** @type {Family} */ family) => quota - faults.filter((one) => one.family === family).length;
  for (const site of SITES) {
    quota += site.share;
    const between = randomFrom(`${seed} ${site.name}`);
    const [server, sheets] = [await serveSite(site), await readSheets(site)];
    const rules = rulesOf(sheets);
    for (const page of shuffled(site.pages, between)) {
      if (FAMILIES.every((family) => room(family) === 0)) break;
      const serve = async (/** @type {Sheets} */ these) =>
        server.show(await writeSources(scratch, site, page, these), page);
      const trials = await openTrials(tab, await serve(numbered(sheets)), rules);
      for (const one of await chooseOnPage(trials, rules, { seed, between, room, earlier: faults })) {
        // What showed in the open page must also show once the edited file is loaded.
        const untouched = await view(tab, await serve(sheets), one.edit.selector, one);
        const planted = await view(tab, await serve(plant(sheets, one.edit).sheets), one.edit.selector, one);
        const shows = newSymptoms(planted.levels[one.at], untouched.levels[one.at], 2).has(one.symptom);
        if (shows && isSameLayout(planted.boxes[DESKTOP], untouched.boxes[DESKTOP]))
          faults.push({ number: faults.length + 1, site: site.name, page, ...one, untouched });
      }
    }
    server.close();
    console.log(`chose ${faults.filter((one) => one.site === site.name).length} faults in ${site.name}`);
  }
  return faults;
}
