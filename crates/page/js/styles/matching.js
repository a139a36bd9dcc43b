// The rules and style attributes that apply to an element.

import { selectorOf } from "../core/describe.js";
import { lookUp, perPass } from "../core/memo.js";
import { isInTrial, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { readableRules, readSheets, sheetsOf } from "./sheets.js";

/** @import { SheetRule } from "./sheets.js" */

/**
 * @typedef {object} Match
 * @property {SheetRule | null} rule None for a style attribute.
 * @property {CSSStyleDeclaration} style
 * @property {Element} element
 * @property {string} selector The part of the rule's selector that matches.
 * @property {string} pseudo The pseudo-element that it styles, if any.
 * @property {number} order The rule's place among all rules. A style attribute comes last.
 * @property {boolean} [isTag] It stands for the element's classes.
 * @property {Element[]} [kin] The elements for which a utility class is to change, if not all that are like this one.
 */
/** @typedef {{ selector: string, order: number }} Part */

export const PSEUDO_ELEMENT = /::(before|after|(-webkit-input-)?placeholder)$/;

/** @type {{ sheets: unknown[], rules: SheetRule[], parts: Map<string, Part[]> }} */
let index = { sheets: [], rules: [], parts: new Map() };

/**
 * Splits at the characters that are not in brackets, quotes or an escape.
 * @type {(selector: string, separators: string) => string[]}
 */
function splitAt(selector, separators) {
  if (!/[\\"([]/.test(selector)) return selector.split(separators.length > 1 ? /[ >+~]/ : separators);
  const parts = [""];
  let depth = 0;
  for (const token of selector.match(/\\[\da-f]{1,6} ?|\\.|"[^"]*"|[^\\"]/gs) ?? []) {
    depth += Number("([".includes(token)) - Number(")]".includes(token));
    if (depth === 0 && separators.includes(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/**
 * A class that an element must have to match, or else `<` and its tag, or nothing. Trying every rule on every element is slow.
 * @type {(selector: string) => string}
 */
function requirementOf(selector) {
  const [start, first] = splitAt(splitAt(selector, " >+~").at(-1) ?? "", ".");
  if (first === undefined) return /^[a-z][\w-]*(?![\w|\\-])/i.exec(start)?.[0].toLowerCase().replace(/^/, "<") ?? "";
  return /^(\\[\da-f]{1,6} ?|\\.|[^\\:#[])*/s.exec(first)?.[0] ?? "";
}

/**
 * Of each selector in a list, as one number.
 * @type {(list: string) => number[]}
 */
export const specificities = (list) =>
  splitAt(list, ",").map((selector) => {
    let flat = selector.replace(/\\.|"[^"]*"/gs, "x");
    // From the innermost brackets outwards, each is replaced by its weight.
    const weigh = (/** @type {string} */ simple) =>
      [...simple.matchAll(/<(\d+)>|\[[^\]]*\]|(::|[#.:]?)[\w-]+/g)].reduce(
        (total, [whole, known, sign]) =>
          total + (known ? Number(known) : sign === "#" ? 1e6 : whole[0] === "[" || sign?.length === 1 ? 1e3 : 1),
        0,
      );
    for (const innermost = /:([\w-]+)\(([^()]*)\)/; innermost.test(flat); ) {
      flat = flat.replace(innermost, (_, name, inner) => {
        const heaviest = Math.max(...inner.split(",").map(weigh));
        return `<${name === "where" ? 0 : /^(is|not|has)$/.test(name) ? heaviest : 1e3}>`;
      });
    }
    return weigh(flat);
  });

/**
 * As `readSheets` gives them, read again only once a sheet has come, gone or grown. What a trial adds is not among them.
 * @returns {SheetRule[]}
 */
export const indexedRules = () => (isInTrial() && index.rules.length > 0 ? index.rules : rulesOfPass());

/** @type {() => SheetRule[]} */
const rulesOfPass = perPass(() => {
  const sheets = scene()
    .roots.flatMap(sheetsOf)
    .flatMap((sheet) => [sheet, sheet.disabled, readableRules(sheet)?.length]);
  if (sheets.length !== index.sheets.length || sheets.some((one, at) => one !== index.sheets[at])) {
    index = { sheets, rules: readSheets().rules, parts: new Map() };
    for (const [order, rule] of index.rules.entries()) {
      for (const selector of splitAt(rule.selector, ",").map((part) => part.trim())) {
        appendTo(index.parts, requirementOf(selector), { selector, order });
      }
    }
  }
  return index.rules;
});

/**
 * For the elements that a rule styles, or whose pseudo-elements it does.
 * @type {(selector: string) => string}
 */
export const ownerSelector = (selector) => lookUp(ownerSelectors, selector, withoutPseudoElements);

/** @type {Map<string, string>} */
const ownerSelectors = new Map();

/** @type {(selector: string) => string} */
const withoutPseudoElements = (selector) =>
  splitAt(selector, ",")
    .map((part) =>
      part
        .trim()
        .replace(PSEUDO_ELEMENT, "")
        .replace(/(^|[\s>+~])$/, "$1*"),
    )
    .join(",");

/** @type {(element: Element, selector: string, root: Document | ShadowRoot) => boolean} */
export function isSelected(element, selector, root) {
  if (root === element.shadowRoot) return selector === ":host";
  try {
    return root === rootOf(element) && matches(element, ownerSelector(selector));
  } catch {
    // Some vendors' selectors parse in a sheet and nowhere else.
    return false;
  }
}

/** @type {(root: Document | ShadowRoot) => (selector: string) => Element[]} */
export const selectedIn = perPass((root) =>
  perPass((/** @type {string} */ selector) => {
    try {
      return [...root.querySelectorAll(selector)];
    } catch {
      return [];
    }
  }),
);

/** @type {(rule: SheetRule) => Element[]} */
export const elementsUnder = ({ root, selector }) => selectedIn(root)(ownerSelector(selector));

/** @type {(condition: string) => boolean} */
export const mayHold = (condition) =>
  !condition.startsWith("@media ") || matchMedia(condition.slice("@media ".length)).matches;

/** @type {(element: Element) => string} */
export const localSelectorOf = (element) => selectorOf(element).split(" >>> ").pop() ?? "";

/**
 * In the order of the sheets, and then its style attribute, even if it has none.
 * @type {(element: Element) => Match[]}
 */
export function matchesOn(element) {
  const rules = indexedRules();
  const parts = [
    "",
    `<${element.localName.toLowerCase()}`,
    ...[...element.classList].map((name) => CSS.escape(name)),
  ].flatMap((name) => index.parts.get(name) ?? []);
  /** @type {Map<string, Match>} */
  const found = new Map();
  for (const { selector, order } of parts.sort((one, other) => one.order - other.order)) {
    const rule = rules[order];
    if (!isSelected(element, selector, rule.root) || !rule.conditions.every(mayHold)) continue;
    const pseudo = PSEUDO_ELEMENT.exec(selector)?.[0].replace("-webkit-input-", "") ?? "";
    if (!found.has(order + pseudo))
      found.set(order + pseudo, { rule, style: rule.style, element, selector, pseudo, order });
  }
  const { style } = /** @type {HTMLElement} */ (element);
  const attribute = { rule: null, style, element, selector: "", pseudo: "", order: rules.length };
  return [...found.values(), ...(style instanceof CSSStyleDeclaration ? [attribute] : [])];
}

/** @type {(element: Element) => SheetRule[]} */
export const rulesOnFocus = (element) =>
  indexedRules().filter(
    ({ selector, root }) =>
      selector.includes(":focus") && isSelected(element, selector.replace(/:focus[\w-]*/g, ":is(*)"), root),
  );
