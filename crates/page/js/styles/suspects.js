// The rules and declarations that Rust has been told of, and where each came from.

import { elementOf, handleOf } from "../core/describe.js";
import { declaredNames } from "./cascade.js";
import { asUtility } from "./kin.js";
import { indexedRules, localSelectorOf } from "./matching.js";
import { urlOfSheet } from "./sheets.js";

/** @import { Match } from "./matching.js" */
/** @import { SheetRule } from "./sheets.js" */

/** @typedef {Match & { property: string }} Suspect */

/** @type {Suspect[]} */
const suspects = [];

/** @type {(index: number) => Suspect} */
export const suspectAt = (index) => suspects[index];

/**
 * What Rust's `Suspect` holds. It stands for the whole rule if `property` is left out.
 * @param {Match} match
 * @param {string} [property]
 */
export function describeSuspect(match, property) {
  const { rule, style, element, order } = match;
  const declares = declaredNames(style);
  // A rule is found in its source by a declaration that it has.
  const named = property ?? declares.find((name) => style.getPropertyValue(name) !== "") ?? "";
  return {
    index: suspects.push({ ...match, property: named }) - 1,
    node: handleOf(element),
    property: named,
    value: style.getPropertyValue(named),
    important: property !== undefined && style.getPropertyPriority(property) !== "",
    selector: rule ? match.selector : localSelectorOf(element),
    conditions: rule?.conditions ?? [],
    declares,
    sheet: rule && urlOfSheet(rule.sheet),
    is_attribute: !rule,
    order,
    ...asUtility(match, named),
  };
}

/**
 * A suspect as another load of the page can find it. `text` tells that the rule at its place there is the same.
 * @typedef {Omit<Suspect, "rule" | "style" | "element" | "kin"> & { node: number, kin?: number[], text?: string }} Portable
 */

/** @type {(indexes: number[]) => Portable[]} */
export const exportSuspects = (indexes) =>
  indexes.map(suspectAt).map(({ rule, style: _, element, kin, ...rest }) => ({
    ...rest,
    node: handleOf(element),
    kin: kin?.map(handleOf),
    text: rule ? textOf(rule) : undefined,
  }));

/** @type {(portables: Portable[]) => number[]} Their indexes here. */
export const importSuspects = (portables) =>
  portables.map(({ node, kin, text, ...rest }) => {
    const [element, rule] = [/** @type {HTMLElement} */ (elementOf(node)), text ? indexedRules()[rest.order] : null];
    if (text && (!rule || textOf(rule) !== text)) throw new Error("the two loads have other rules");
    return suspects.push({ ...rest, rule, style: (rule ?? element).style, element, kin: kin?.map(elementOf) }) - 1;
  });

/** @type {(rule: SheetRule) => string} For a sheet that a script built, which has no text. */
const textOf = ({ conditions, written, style }) =>
  conditions.reduceRight((inner, at) => `${at} { ${inner} }`, `${written} { ${style.cssText} }`);

/**
 * What Rust needs to find the declaration in the text that it came from.
 * @param {number} index
 */
export function originOf(index) {
  const { rule, element, property } = suspects[index];
  const common = {
    document: document.URL,
    node: handleOf(element),
    element: localSelectorOf(element),
    classes: element.getAttribute("class") ?? "",
  };
  if (!rule) {
    const text = element.getAttribute("style") ?? "";
    const same = [...document.querySelectorAll("[style]")].filter((other) => other.getAttribute("style") === text);
    return { ...common, kind: "attribute", text, written: "", ordinal: Math.max(0, same.indexOf(element)) };
  }
  const owner = rule.sheet.ownerNode instanceof Element ? rule.sheet.ownerNode : null;
  const url = urlOfSheet(rule.sheet);
  const twins = indexedRules().filter(
    (other) =>
      other.sheet === rule.sheet &&
      other.written === rule.written &&
      (property === "" || other.style.getPropertyValue(property) !== ""),
  );
  return {
    ...common,
    kind: url ? "linked" : "embedded",
    url,
    text: url ? "" : owner?.textContent || textOf(rule),
    dev_file: owner?.getAttribute("data-vite-dev-id"),
    written: rule.written,
    ordinal: Math.max(
      0,
      twins.findIndex(({ style }) => style === rule.style),
    ),
  };
}

/**
 * Where a rule could be added that outranks the suspect's.
 * @param {number} index
 */
export function lastRules(index) {
  const { rule: own, order: from, element } = suspects[index];
  const rules = own?.root === document ? indexedRules() : [];
  const later = [...rules.entries()].filter(([order, rule]) => order > from && rule.root === document).reverse();
  const lasts = later.filter(([order, rule]) => rules[order + 1]?.sheet !== rule.sheet);
  // In a bundle, the project's own sheet need not be the last. It is likely to be the last that defines tokens.
  return [...lasts, ...later.filter(([, rule]) => rule.selector === ":root")].map(([order, rule]) =>
    describeSuspect({ rule, style: rule.style, element, selector: rule.selector, pseudo: "", order }),
  );
}
