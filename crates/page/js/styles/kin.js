// The elements that an edit of one element's classes stands for. Those that one tag makes have the same classes, so a
// change is tried on all that do.

import { handleOf, shapeOf, tagAndClasses } from "../core/describe.js";
import { perPass } from "../core/memo.js";
import { appendTo } from "../core/space.js";
import { rootOf } from "../core/tree.js";
import { localSelectorOf, matchesOn, selectedIn } from "./matching.js";
import { classOf, dialect, isReset, withoutScales } from "./utilities.js";

/** @import { Match } from "./matching.js" */

/** With fewer, other tags are likely to have the same ones, and the parent must be alike too. */
const TELLING_CLASSES = 4;
const MAX_DEPTH = 6;
const MIN_TEXT_SHARE = 0.6;

/** @type {(element: Element) => Element | null} A form's fields hide its own members. */
const parentOf = (element) => Reflect.get(Node.prototype, "parentElement", element);

/** @type {(element: Element) => string[]} */
const classesOf = (element) => [...Reflect.get(Element.prototype, "classList", element)];

/** @type {(element: Element, needed?: number, depth?: number) => string} It selects the element's kin, and no other. */
function likenessOf(element, needed = TELLING_CLASSES, depth = 0) {
  const [written, parent] = [Element.prototype.getAttribute.call(element, "class"), parentOf(element)];
  const own = written === null ? ":not([class])" : `[class="${written.replace(/["\\\n\r\f]/g, CSS.escape)}"]`;
  const count = classesOf(element).length;
  const isEnough = count >= needed || (depth > 0 && count > 0) || depth === MAX_DEPTH;
  const above = parent && !isEnough ? `${likenessOf(parent, needed - count, depth + 1)} > ` : "";
  return above + CSS.escape(Reflect.get(Element.prototype, "localName", element)) + own;
}

/** @type {(element: Element) => Element[]} With itself. */
export function kinOf(element) {
  const kin = selectedIn(rootOf(element))(likenessOf(element));
  return kin.includes(element) ? kin : [element];
}

/** @type {(kin: Element[]) => string} The shortest that selects just these, which are kin. */
export const selectorOfKin = perPass((kin) => {
  const [first] = kin;
  if (kin.length === 1) return localSelectorOf(first);
  const whole = [first.localName, ...classesOf(first)].map(CSS.escape).join(".");
  const isExact = (/** @type {string} */ selector) =>
    !selector.startsWith(" ") && selectedIn(rootOf(first))(selector).length === kin.length;
  const exact = [tagAndClasses(first), shapeOf(first), whole, likenessOf(first)].find(
    (selector) => isExact(selector) && kin.every((one) => selectedIn(rootOf(first))(selector).includes(one)),
  );
  return (exact ?? `:is(${kin.map(localSelectorOf).join(", ")})`).toWellFormed();
});

/**
 * The element that has a match's class. A variant such as `[&_svg]:` styles others below it.
 * @type {(match: Match) => { carrier: Element, name: string, token: string } | null}
 */
export function carriedBy({ rule, selector, element, isTag }) {
  if (isTag || (rule && isReset(rule))) return { carrier: element, name: "", token: "" };
  const found = rule && classOf(rule, selector);
  const carrier = found && Element.prototype.closest.call(element, found.token);
  return found && carrier ? { ...found, carrier } : null;
}

/** @type {(selector: string, token: string, kin: string) => string} The selector for some elements in place of its class. */
export function narrowed(selector, token, kin) {
  const plain = selector.replaceAll(`:is(${token})`, () => token);
  return plain.startsWith(token) ? kin + plain.slice(token.length) : plain.replace(token, () => `:is(${kin})`);
}

/**
 * What a suspect has besides if it is a utility class, or stands for its element's classes.
 * @type {(match: Match, property: string) => object}
 */
export function asUtility(match, property) {
  const found = carriedBy(match);
  if (!found) return {};
  const { carrier, name, token } = found;
  const own = selectorOfKin(match.kin ?? kinOf(carrier));
  // An important helper is beaten only by as much weight.
  const kin = match.style.getPropertyPriority(property) && !/[.#[]/.test(own) ? own + token : own;
  const selector = token ? narrowed(match.selector, token, kin) : kin + match.pseudo;
  const utility = { class: name, classes: classesOf(carrier), node: handleOf(carrier), kin, selector };
  if (match.isTag) return { utility, is_attribute: false, selector: carrier.localName, property: "", value: "" };
  return { utility, value: withoutScales(match.style.getPropertyValue(property)) };
}

/** @type {(element: Element) => boolean} */
const hasUtility = perPass((element) => matchesOn(element).some((match) => carriedBy(match)?.name));

/**
 * The element's classes as a place for a declaration, if that is how it or the boxes next to it are styled.
 * @type {(element: Element) => Match[]}
 */
export function tagSite(element) {
  let isStyled = hasUtility(element);
  if (dialect().version > 0) {
    for (let outer = parentOf(element); outer && !isStyled; outer = parentOf(outer)) isStyled = hasUtility(outer);
    isStyled ||= element === document.documentElement || element === document.body;
  }
  const attribute = matchesOn(element).filter(({ rule }) => isStyled && !rule);
  return attribute.map((match) => ({ ...match, isTag: true }));
}

/**
 * For each of some elements, those of the kin that are nearest to it in the tree.
 * @type {(kin: Element[], elements: Element[]) => Element[][]}
 */
export function nearestOf(kin, elements) {
  /** @type {Map<Element, Element[]>} */
  const below = new Map();
  for (const one of kin) {
    for (let /** @type {Element | null} */ outer = one; outer; outer = parentOf(outer)) appendTo(below, outer, one);
  }
  return elements.map((element) => {
    for (let /** @type {Element | null} */ outer = element; outer; outer = parentOf(outer)) {
      const found = below.get(outer);
      if (found) return found.includes(outer) ? [outer] : found;
    }
    return kin;
  });
}

/**
 * Those that share a parent with one of `some`. Where the fault comes from the text, a far shorter one cannot have it.
 * @type {(kin: Element[], some: Element[], isOfText: boolean) => Element[]}
 */
export function siblingsAmong(kin, some, isOfText) {
  const lengthOf = (/** @type {Element} */ element) => (isOfText ? String(element.textContent).length : 0);
  return kin.filter((one) =>
    some.some((other) => parentOf(other) === parentOf(one) && lengthOf(one) >= lengthOf(other) * MIN_TEXT_SHARE),
  );
}
