// Finds the elements that a target names, in one document.

import { isOfTool } from "../core/tools.js";
import { deepActiveElement, flatClosest, flatParent, leadingText, topmostElementAt } from "../core/tree.js";
import { readField } from "./fields.js";
import {
  DEEPEST_NESTING,
  isInSight,
  isLaidOut,
  isOnDisplay,
  renderedText,
  shownChildren,
  squeezed,
} from "./rendered.js";
import { accessibleName, roleOf } from "./semantics.js";
import { veilOf } from "./sight.js";
import { briefOf, isMuted, treeRoot } from "./snapshot.js";
import { liveElement, uidOf } from "./uids.js";

/**
 * @typedef {{ uid: number } | { selector: string } | { point: [number, number] } | { focus: true }
 *   | { role: { role: string | null, name: string | null } } | { text: string }} Query
 */

/** More would not help to tell them apart. */
const MOST_CANDIDATES = 6;

/** @returns {(Document | ShadowRoot)[]} */
export function openRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot && !isOfTool(element)) roots.push(element.shadowRoot);
    }
  }
  return roots;
}

/**
 * ` >>> ` crosses into a shadow root. Without it, they are searched if the document has no match.
 * @type {(selector: string) => Element[]}
 */
function bySelector(selector) {
  const [first, ...rest] = selector.split(">>>");
  let found = [...document.querySelectorAll(first)];
  if (found.length === 0) found = openRoots().flatMap((root) => [...root.querySelectorAll(first)]);
  for (const step of rest) found = found.flatMap((host) => [...(host.shadowRoot?.querySelectorAll(step) ?? [])]);
  return found;
}

/** @type {(text: string) => string} */
const folded = (text) => squeezed(text).toLowerCase();

/** @typedef {{ whole: Element[], partial: Element[] }} Matches */

/** @type {(wanted: { role: string | null, name: string | null }, exact: boolean) => Matches} */
function byRole({ role, name }, exact) {
  /** @type {Matches} */
  const matches = { whole: [], partial: [] };
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    const style = getComputedStyle(element);
    if (!isLaidOut(element, style) || isMuted(element) || depth > DEEPEST_NESTING) return;
    const own = roleOf(element);
    if (own && own === (role ?? own) && style.visibility === "visible") {
      const spoken = name === null ? "" : accessibleName(element, own) || (role ? leadingText(element, 300) : "");
      if (name === null || (exact ? spoken === squeezed(name) : folded(spoken) === folded(name)))
        matches.whole.push(element);
      else if (!exact && folded(spoken).includes(folded(name))) matches.partial.push(element);
    }
    for (const child of shownChildren(element, style)) if (child instanceof Element) visit(child, depth + 1);
  };
  visit(treeRoot(), 0);
  return matches;
}

/**
 * The innermost elements that show the text, or the links and buttons that they are in.
 * @type {(text: string, exact: boolean) => Matches}
 */
function byText(text, exact) {
  /** @type {Matches} */
  const matches = { whole: [], partial: [] };
  /** @type {Set<Element | null>} */
  const holdsMatch = new Set();
  const wanted = folded(text);
  renderedText(treeRoot(), (element, shown) => {
    if (!holdsMatch.has(element)) {
      if (!folded(shown).includes(wanted)) return;
      if (exact ? squeezed(shown) === squeezed(text) : folded(shown) === wanted) matches.whole.push(element);
      else if (!exact) matches.partial.push(element);
    }
    holdsMatch.add(flatParent(element));
  });
  /** @type {(elements: Element[]) => Element[]} */
  const controls = (elements) => [
    ...new Set(elements.map((element) => flatClosest(element, "a[href],button") ?? element)),
  ];
  return { whole: controls(matches.whole), partial: controls(matches.partial) };
}

/** @type {(query: Query, exact: boolean) => Matches} */
function matchesOf(query, exact) {
  if ("role" in query) return byRole(query.role, exact);
  if ("text" in query) return byText(query.text, exact);
  if ("selector" in query) return { whole: bySelector(query.selector), partial: [] };
  const one =
    "uid" in query ? liveElement(query.uid) : "point" in query ? topmostElementAt(...query.point) : deepActiveElement();
  return { whole: one ? [one] : [], partial: [] };
}

/**
 * Whole matches beat partial ones, and those on display beat hidden ones.
 * @type {(query: Query, exact: boolean, skip: number) => object}
 */
export function findElements(query, exact, skip) {
  let matches;
  try {
    matches = matchesOf(query, exact);
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return { is_malformed: true };
    throw error;
  }
  const all = matches.whole.length > 0 ? matches.whole : matches.partial;
  const [onDisplay, inSight] = [all.filter(isOnDisplay), all.filter(isInSight)];
  const shown = inSight.length > 0 ? inSight : onDisplay;
  const best = shown.length > 0 ? shown : all;
  return {
    rank: (matches.whole.length > 0 ? 2 : 0) + (shown.length > 0 ? 1 : 0),
    count: best.length,
    with_hidden: all.length,
    field: best[skip] && readField(uidOf(best[skip])),
    first: best.slice(skip, skip + MOST_CANDIDATES).map(briefOf),
  };
}

export const frameOwners = () =>
  openRoots()
    .flatMap((root) => [...root.querySelectorAll("iframe,frame")])
    .filter(isOnDisplay)
    .map(briefOf);

/** @type {(uid: number | null) => string} */
export function textOf(uid) {
  const element = uid === null ? (document.body ?? document.documentElement) : liveElement(uid);
  return element
    ? renderedText(element, undefined, veilOf(flatParent(element)))
        .trim()
        .toWellFormed()
    : "";
}
