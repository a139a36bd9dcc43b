// Which style rules apply to nothing, and which never win.

import { describe, isGeneratedName } from "../core/describe.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { flatClosest } from "../core/tree.js";
import { closest } from "../core/unshadowed.js";
import { readSheets, urlOfSheet } from "../styles/sheets.js";

/** @import { Cascade, Clash } from "../artifacts.js" */
/** @import { SheetRule } from "../styles/sheets.js" */
/** @typedef {SheetRule & { matched: Element[] }} UsedRule */

const MAX_CLASHES = 20;
const MAX_MATCHES = 200;
const STATE_OR_PSEUDO =
  /(?<!\\)::?(hover|focus[\w-]*|active|visited|target|checked|(user-)?(in)?valid|disabled|open|popover-open|before|after|first-l\w+|-[\w-]+)\b|::[\w-]+(\([^)]*\))?/g;
/** Such as `.mt-2` or `.text-white`: it is there to win. */
const UTILITY =
  /^\.(\w+\\:)*(\\!)?([mp][tblrsexy]?|[dwh]|text|bg|fw|fs|font|border|rounded|shadow|flex|align|justify|position|float|gap|lh|is|has|u|overflow)(-[^\s.,>+~]+)?$/;
const SET_AT_RUN_TIME =
  /^(--|(min-|max-)?(width|height)|top|right|bottom|left|inset|position|transform|transition|translate|opacity|display|visibility|z-index|overflow|pointer)/;

/** @type {(rule: SheetRule) => Element[] | null} None if the selector cannot be asked without its states. */
function elementsStyledBy({ selector, root }) {
  try {
    const plain = selector.replace(STATE_OR_PSEUDO, ":where(*)");
    return /:host|::slotted|:scope|:not\(:where/.test(plain) ? null : [...root.querySelectorAll(plain)];
  } catch {
    return null;
  }
}

/** @type {(element: Element, property: string, loser: string, winner: string) => Clash} */
const clash = (element, property, loser, winner) => ({
  element: describe(element),
  property,
  loser: loser.toWellFormed(),
  winner: winner.toWellFormed(),
});

/** @type {(rules: UsedRule[]) => Clash[]} */
function beatenBy(rules) {
  /** @type {Map<string, UsedRule[]>} */
  const insisting = new Map();
  for (const rule of rules) {
    const isUtility = UTILITY.test(rule.selector);
    for (const name of isUtility ? [] : rule.style)
      if (rule.style.getPropertyPriority(name)) appendTo(insisting, name, rule);
  }
  const found = [];
  for (const { style, matched, written } of rules.filter(({ selector }) => /[.#]/.test(selector))) {
    for (const name of style) {
      const winner = insisting
        .get(name)
        ?.find(
          (other) =>
            other.style.getPropertyValue(name) !== style.getPropertyValue(name) &&
            matched.every((element) => other.matched.includes(element)),
        );
      if (!winner || style.getPropertyPriority(name) || found.length >= MAX_CLASHES) continue;
      found.push(clash(matched[0], name, written, winner.written));
      break;
    }
  }
  return found;
}

/** @type {(rules: UsedRule[]) => Clash[]} */
function inlinedBy(rules) {
  const isReacts = (/** @type {Element} */ element) =>
    closest(element, "[data-reactroot]") !== null ||
    !element.dispatchEvent(new Event("pageglass:react", { cancelable: true }));
  const found = [];
  for (const { style, matched, written } of rules.filter(({ selector }) => /\.[^\s>+~]+$/.test(selector))) {
    for (const element of matched) {
      if (!(element instanceof HTMLElement) || found.length >= MAX_CLASHES) continue;
      const differs = (/** @type {string} */ name) =>
        !SET_AT_RUN_TIME.test(name) &&
        !style.getPropertyPriority(name) &&
        !["", element.style.getPropertyValue(name)].includes(style.getPropertyValue(name));
      const name = [...element.style].find(differs);
      if (name && isReacts(element)) found.push(clash(element, name, written, "inline style"));
    }
  }
  return found;
}

/** @type {(rules: UsedRule[]) => Cascade["strays"]} */
function straysOf(rules) {
  const styled = new Set(rules.flatMap(({ selector }) => selector.match(/(?<=\.)[\w-]+/g) ?? []));
  /** @type {Map<string, Element>} */
  const strays = new Map();
  for (const { element } of scene().boxes) {
    for (const name of element.classList) {
      const [, block] = /^([a-z][a-z\d-]*)__[a-z]/.exec(name) ?? [];
      if (!block || !styled.has(name) || strays.has(name) || isGeneratedName(name)) continue;
      const exists = document.querySelector(`.${block}`) !== null;
      if (exists && !flatClosest(element, `.${block},[class*="${block}--"]`)) strays.set(name, element);
    }
  }
  return [...strays].slice(0, MAX_CLASHES).map(([name, element]) => [name, describe(element)]);
}

export function cascade() {
  const rules = readSheets().rules.flatMap((rule) => {
    const matched = rule.selector ? elementsStyledBy(rule) : null;
    return matched ? [{ ...rule, matched }] : [];
  });
  const alwaysApply = rules.filter(
    ({ conditions, selector, matched }) =>
      conditions.length === 0 &&
      selector.search(STATE_OR_PSEUDO) < 0 &&
      matched.length > 0 &&
      matched.length <= MAX_MATCHES,
  );
  const sheets = [...Map.groupBy(rules, ({ sheet }) => urlOfSheet(sheet))].map(([url, own]) => {
    const unused = own.filter(({ matched }) => matched.length === 0);
    const examples = unused.slice(0, 5).map(({ written }) => written.slice(0, 80).toWellFormed());
    return { url, rules: own.length, unused: unused.length, examples };
  });
  return { sheets, beaten: beatenBy(alwaysApply), inlined: inlinedBy(alwaysApply), strays: straysOf(alwaysApply) };
}
