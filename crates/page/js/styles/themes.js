// The themes that a class or an attribute on the root switches on, and switching to them.

import { lookUp } from "../core/memo.js";
import { forgetScenes } from "../core/scene.js";
import { finishAnimations } from "../load/still.js";
import { askPage } from "../load/turns.js";
import { indexedRules } from "./matching.js";

/**
 * Rust's `Mark` says what each part means.
 * @typedef {{ on_body: boolean, attribute: string, value: string | null, selector: string, opposite: string }} Mark
 */

/** At the start of a selector or of an `:is()`, alone or on the root. `.btn.dark` is no theme. */
const NAMED = /(?:^|, |\(|(html|body|:root)(?::not\()?)(?:\.([\w-]+)|\[([\w-]+)(?:[~*^]?="([\w-]+)")?\])(?=$|[ ,):])/g;
const THEME_CLASS =
  /^(theme[-_]{1,2}\w+|([a-z]{1,4}-)?((theme|mode)[-_]{0,2})?(dark|light|night)([-_]?(mode|theme))?)$/i;
const HELPER_CLASS = /^(bg|text|btn|link|nav|card|is|has|font|fw)-/;
/** Fewer rules under a bare class are a dark section's, and no theme's. */
const MIN_THEME_RULES = 3;

/** @type {(() => void) | null} */
let switchBack = null;

/** @type {(onBody: boolean) => HTMLElement} */
const rootElement = (onBody) => (onBody && document.body) || document.documentElement;

/** @type {(attribute: string, value: string, isOnRoot: boolean) => boolean} */
function namesTheme(attribute, value, isOnRoot) {
  if (value === "") return /dark/.test(attribute);
  if (/theme|scheme/.test(attribute)) return true;
  return /dark|light/.test(value) && (isOnRoot || /mode|appearance/.test(attribute));
}

export function namedMarks() {
  /** @type {Map<string, { attribute: string, value: string, onBody: boolean, weight: number }>} */
  const found = new Map();
  for (const { selector, style, root } of indexedRules()) {
    if (root !== document || !/dark|light|night|theme|mode|scheme/i.test(selector)) continue;
    for (const [, tag, name, attribute = "class", value = name ?? ""] of selector.matchAll(NAMED)) {
      if (name && (!THEME_CLASS.test(name) || (!tag && HELPER_CLASS.test(name)))) continue;
      if (/^(auto|system)$/.test(value) || (!name && !namesTheme(attribute, value, Boolean(tag)))) continue;
      const mark = lookUp(found, `${attribute}=${value}`, () => ({ attribute, value, onBody: false, weight: 0 }));
      const hasTokens = style.colorScheme !== "" || [...style].some((property) => property.startsWith("--"));
      mark.weight += tag || hasTokens || / (\*|body\b)/.test(selector) ? MIN_THEME_RULES : 1;
      mark.onBody ||= tag === "body" || (!name && document.body?.hasAttribute(attribute));
    }
  }
  const isOfSection = (/** @type {string} */ name) => document.querySelector(`body .${CSS.escape(name)}`) !== null;
  return [...found.values()].filter(
    ({ attribute, value, weight }) => weight >= MIN_THEME_RULES && !(attribute === "class" && isOfSection(value)),
  );
}

/** @returns {Mark[]} Those that the page is not in, dark and light ones first. */
function otherMarks() {
  const named = namedMarks().sort(
    (one, other) => Number(/dark|light/.test(other.value)) - Number(/dark|light/.test(one.value)),
  );
  const marks = named.map(({ attribute, value, onBody }) => {
    const isOnBody = onBody || (attribute === "class" && Boolean(document.body?.classList.contains(value)));
    const [root, tag] = [rootElement(isOnBody), isOnBody ? "body" : ":root"];
    const mark = { on_body: isOnBody, attribute };
    if (attribute === "class") {
      const kept = [...root.classList].filter((name) => !named.some((other) => other.value === name));
      const [on, off] = [`${tag}.${value}`, `${tag}:not(.${value})`];
      return root.classList.contains(value)
        ? { ...mark, value: kept.join(" "), selector: off, opposite: on }
        : { ...mark, value: [...kept, value].join(" "), selector: on, opposite: off };
    }
    const [on, off] = [`${tag}[${attribute}="${value}"]`, `${tag}:not([${attribute}="${value}"])`];
    if (root.getAttribute(attribute) !== value) return { ...mark, value, selector: on, opposite: off };
    const other = { dark: "light", light: "dark" }[value] ?? null;
    return { ...mark, value: other, selector: other ? `${tag}[${attribute}="${other}"]` : off, opposite: on };
  });
  return marks.filter(
    (mark, at) => marks.findIndex((one) => one.attribute === mark.attribute && one.value === mark.value) === at,
  );
}

export function pageThemes() {
  const schemes = `${getComputedStyle(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme]")?.getAttribute("content")}`;
  return {
    marks: otherMarks(),
    sheets_ask:
      (schemes.includes("dark") && schemes.includes("light")) ||
      indexedRules().some(({ conditions }) => conditions.some((text) => text.includes("prefers-color-scheme"))),
    script_asks: askPage("scheme"),
  };
}

/** @param {Mark | null} mark With none, the page's own theme is back. */
export function switchTheme(mark) {
  if (!mark && !switchBack) return;
  switchBack?.();
  switchBack = null;
  if (mark) {
    const root = rootElement(mark.on_body);
    const set = (/** @type {string | null} */ value) =>
      value === null ? root.removeAttribute(mark.attribute) : root.setAttribute(mark.attribute, value);
    switchBack = set.bind(null, root.getAttribute(mark.attribute));
    set(mark.value);
  }
  finishAnimations();
  forgetScenes();
}
