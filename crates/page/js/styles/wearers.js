// The elements that a rule is on. A class that a library made of a tag's styles leads to its source only through them.

import { toRgba } from "../core/color.js";
import { elementOf, handleOf } from "../core/describe.js";
import { flatContains, flatLineage } from "../core/tree.js";
import { closest, contains, matches } from "../core/unshadowed.js";
import { elementsUnder, indexedRules } from "./matching.js";
import { describeSuspect, suspectAt } from "./suspects.js";

/** @import { Rgba } from "../core/color.js" */
/** @import { SheetRule } from "./sheets.js" */

const MOST_NEIGHBOURS = 12;
const ENOUGH_CONTRAST = 4.5;
/** @type {Rgba} */
const WHITE = [255, 255, 255, 1];
/** @type {Rgba} */
const MUI_DARK_INK = [0, 0, 0, 0.87];
const MUI_CONTRAST_THRESHOLD = 3;
const SCOPE_MARK = /^(data-v-|svelte-|data-astro-cid-|astro-(?!code))/;

/** @type {(rule: SheetRule | null) => Element | null} The style element of Emotion or styled-components that has it. */
function makerOf(rule) {
  const owner = rule?.sheet.ownerNode;
  return owner instanceof Element && matches(owner, "[data-emotion],[data-styled]") ? owner : null;
}

/** @type {(element: Element) => boolean} */
const isStyledComponent = (element) => [...element.classList].some((name) => /(^|-)sc-/.test(name));

/**
 * Rust's `Generated`. None for a rule of an ordinary sheet.
 * @param {number} index
 */
function generatedRule(index) {
  const { rule, element, selector, style } = suspectAt(index);
  const maker = makerOf(rule);
  if (!maker) return null;
  const key = maker.getAttribute("data-emotion")?.split(" ")[0];
  for (const [whole, name] of selector.matchAll(/\.([\w-]+)/g)) {
    const wearer = closest(element, `.${CSS.escape(name)}`);
    if (!wearer) continue;
    const isOwn = key ? name.startsWith(`${key}-`) : /^[a-z]{4,8}$|(^|-)sc-/i.test(name) && isStyledComponent(wearer);
    if (!isOwn) continue;
    const own = indexedRules().filter((other) => other.written === whole && other.conditions.length === 0);
    const base = own.map((other) => other.style.cssText).join(" ");
    return { wearer: handleOf(wearer), nesting: selector.replaceAll(whole, "&"), text: style.cssText, base };
  }
  return { wearer: null, nesting: selector, text: style.cssText, base: "" };
}

/** @type {(elements: Element[], from: Element) => Element | undefined} */
function nearest(elements, from) {
  const all = new Set(elements);
  for (const outer of flatLineage(from)) if (all.has(outer)) return outer;
  for (const around of flatLineage(from)) {
    const inside = elements.find((element) => flatContains(around, element));
    if (inside) return inside;
  }
}

/**
 * The suspect as it bears on one finding: on the nearest element that has it, and on those that take room in its row.
 * @param {number} index
 * @param {number} node
 * @param {string[]} changed
 */
function suspectsNear(index, node, changed) {
  const suspect = suspectAt(index);
  const { rule, property, style } = suspect;
  const from = elementOf(node);
  if (!rule) {
    const value = style.getPropertyValue(property);
    let own = /** @type {HTMLElement | null} */ (/color|background|fill|stroke|opacity/.test(property) ? from : null);
    while (own && own.style?.getPropertyValue(property) !== value) own = own.parentElement;
    return [describeSuspect(own ? { ...suspect, element: own, style: own.style } : suspect, property)];
  }
  const all = elementsUnder(rule);
  const isOnPath = flatContains(suspect.element, from) && !all.includes(from);
  const first = isOnPath ? suspect.element : (nearest(all, from) ?? suspect.element);
  const { top, bottom } = first.getBoundingClientRect();
  const sharesRow = (/** @type {Element} */ other) => {
    const area = other.getBoundingClientRect();
    return other !== first && other.parentNode === first.parentNode && area.top < bottom && area.bottom > top;
  };
  const takesRoom = changed.some((name) => /width|^flex|^margin|^padding|^white-space/.test(name));
  const neighbours = takesRoom ? all.filter(sharesRow).slice(0, MOST_NEIGHBOURS) : [];
  return [first, ...neighbours].map((element) => describeSuspect({ ...suspect, element }, property));
}

/**
 * Rust's `Selected`, for a rule that is to follow the suspect's.
 * @param {number} index
 * @param {string} selector
 */
function selectedBy(index, selector) {
  const { rule, element: anchor } = suspectAt(index);
  const element = rule && nearest(elementsUnder({ ...rule, selector }), anchor);
  if (!element) return null;
  const marks = [...element.classList, ...element.getAttributeNames()].filter((name) => SCOPE_MARK.test(name));
  return { node: handleOf(element), marks, is_inside: element !== anchor && contains(anchor, element) };
}

/** @type {(top: Rgba, below: Rgba) => Rgba} */
const over = (top, below) =>
  /** @type {Rgba} */ ([...[0, 1, 2].map((at) => top[at] * top[3] + below[at] * (1 - top[3])), 1]);

/** @type {(color: Rgba) => number} */
const luminance = (color) =>
  [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const level = color[at] / 255;
    return sum + weight * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
  }, 0.05);

/** @type {(ink: Rgba, paper: Rgba) => number} */
function contrastOf(ink, paper) {
  const ratio = luminance(over(ink, paper)) / luminance(paper);
  return Math.max(ratio, 1 / ratio);
}

/** @type {(element: Element, read: (css: string) => Rgba) => Rgba} */
function paperOf(element, read) {
  const fills = flatLineage(element).map((outer) => read(getComputedStyle(outer).backgroundColor));
  return fills.reduceRight((below, top) => over(top, below), WHITE);
}

/** @type {(one: Rgba, other: Rgba) => boolean} */
const isSame = (one, other) => one.every((level, at) => Math.abs(level - other[at]) < (at < 3 ? 1 : 0.01));

/**
 * Rust's `Recoloured`.
 * @param {string} from
 * @param {string} to
 * @param {boolean} picksInk
 */
function recolouring(from, to, picksInk) {
  const [old, next] = [toRgba(from), toRgba(to)];
  const changed = (/** @type {string} */ css) => (isSame(toRgba(css), old) ? next : toRgba(css));
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  let [harmed, helped, isInk] = [0, 0, false];
  while (walker.nextNode()) {
    const { parentElement: owner, nodeValue: text } = walker.currentNode;
    if (!owner || !text?.trim() || owner.getClientRects().length === 0) continue;
    const { color } = getComputedStyle(owner);
    const [ink, paper] = [toRgba(color), paperOf(owner, toRgba)];
    const isPicked = picksInk && isSame(paper, old) && [WHITE, MUI_DARK_INK].some((own) => isSame(own, ink));
    const picked = contrastOf(WHITE, next) >= MUI_CONTRAST_THRESHOLD ? WHITE : MUI_DARK_INK;
    const before = contrastOf(ink, paper);
    const after = contrastOf(isPicked ? picked : changed(color), paperOf(owner, changed));
    harmed += Number(after < Math.min(ENOUGH_CONTRAST, before));
    helped += Number(before < ENOUGH_CONTRAST && after > before);
    isInk ||= isSame(ink, old);
  }
  // A colour that suits the page is right, however little of it this page has there.
  const page = paperOf(document.body ?? document.documentElement, toRgba);
  const isLost = isInk && contrastOf(old, page) >= ENOUGH_CONTRAST && contrastOf(next, page) < ENOUGH_CONTRAST;
  return { harmed: harmed + (isLost ? helped + 1 : 0), helped };
}

/** @type {(name: string, ordinal: number) => number | null} */
function nodeAmongKin(name, ordinal) {
  const element = document.getElementsByTagName(name)[ordinal];
  return element ? handleOf(element) : null;
}

export const wearers = { generatedRule, nodeAmongKin, recolouring, selectedBy, suspectsNear };
