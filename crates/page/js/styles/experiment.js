// Finds the declarations that bear on some elements, and changes one at a time, reversibly.

import { widthOf } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { elementOf, inTopPage, selectorOf } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { beginSweepPass, boxOf, endTrial, tryStyles } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { flatClosest, rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { finishAnimations } from "../load/still.js";
import { isCopy, readSheets, urlOfSheet } from "./sheets.js";

/** @import { Box } from "../core/box.js" */
/** @import { SheetRule } from "./sheets.js" */

/** @typedef {{ relation: "own" | "ancestor" | "descendant" | "sibling", distance: number }} Kinship */
/**
 * @typedef {object} Suspect
 * @property {SheetRule | null} rule None for a style attribute.
 * @property {CSSStyleDeclaration} style
 * @property {string[]} properties
 * @property {Element} element
 * @property {string} pseudo
 */

const MAX_DESCENDANTS = 40;
const MAX_SIBLINGS = 8;

/** @type {Suspect[]} */
let suspects = [];
/** @type {SheetRule[]} */
let sheetRules = [];
/** @type {(() => void)[]} */
const undoSteps = [];

/** @type {(involved: Box[], ancestorsOnly: boolean) => Map<Element, Kinship>} */
function kinOf(involved, ancestorsOnly) {
  /** @type {Map<Element, Kinship>} */
  const kin = new Map();
  /** @type {(box: Box, relation: Kinship["relation"], distance: number) => void} */
  const add = ({ element }, relation, distance) => {
    if ((kin.get(element)?.distance ?? Infinity) > distance) kin.set(element, { relation, distance });
  };
  for (const box of involved) {
    for (const [distance, above] of box.lineage().entries()) add(above, distance === 0 ? "own" : "ancestor", distance);
    if (ancestorsOnly) continue;
    const depth = box.lineage().length;
    const widest = boxesIn(box)
      .slice(1, 2000)
      .sort((one, other) => widthOf(other.rect) - widthOf(one.rect));
    for (const inner of [...box.children.slice(0, MAX_SIBLINGS), ...widest.slice(0, MAX_DESCENDANTS)]) {
      add(inner, "descendant", inner.lineage().length - depth);
    }
    // Whatever shares a row with it or with an ancestor can take its room.
    for (const [distance, above] of box.lineage().slice(0, 6).entries()) {
      const siblings = above.parent?.children ?? [];
      const at = siblings.indexOf(above);
      for (const sibling of siblings.slice(Math.max(0, at - MAX_SIBLINGS / 2), at + MAX_SIBLINGS / 2 + 1)) {
        if (sibling !== above) add(sibling, "sibling", distance + 2);
      }
    }
  }
  return kin;
}

/** @type {(selector: string) => string[]} */
function splitSelectors(selector) {
  const parts = [""];
  let depth = 0;
  for (const token of selector.match(/\\.|"[^"]*"|[^\\"]/gs) ?? []) {
    depth += Number("([".includes(token)) - Number(")]".includes(token));
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

const PSEUDO_ELEMENT = /::(before|after|placeholder)$/;

/** @type {(element: Element, selector: string, root: Document | ShadowRoot) => boolean} */
function isSelected(element, selector, root) {
  if (root === element.shadowRoot) return selector === ":host";
  try {
    return (
      root === rootOf(element) && matches(element, selector.replace(PSEUDO_ELEMENT, "").replace(/(^|[\s>+~])$/, "$1*"))
    );
  } catch {
    // Some vendors' selectors parse in a sheet and nowhere else.
    return false;
  }
}

/** @type {(condition: string) => boolean} */
const mayHold = (condition) =>
  !condition.startsWith("@media ") || matchMedia(condition.slice("@media ".length)).matches;

/**
 * Lists the declarations of these property groups that match the elements or their kin.
 * @param {{ nodes: number[], groups: string[][], ancestors_only: boolean }} wanted
 */
export function findSuspects({ nodes, groups, ancestors_only: ancestorsOnly }) {
  const kin = kinOf(
    nodes.flatMap((node) => boxOf(elementOf(node)) ?? []),
    ancestorsOnly,
  );
  // One that is not rendered has no box, and that may be the fault.
  for (const node of nodes) kin.set(elementOf(node), { relation: "own", distance: 0 });
  const byNearness = [...kin].sort(([, one], [, other]) => one.distance - other.distance);
  /** @type {object[]} */
  const listed = [];
  suspects = [];
  /** @type {(style: CSSStyleDeclaration) => string[][]} */
  const groupsSetIn = (style) =>
    groups.flatMap((group) => {
      const set = group.filter((property) => style.getPropertyValue(property) !== "");
      return set.length === group.length ? [set] : [];
    });
  /** @type {(suspect: Omit<Suspect, "properties">, selector: string, kinship: Kinship) => void} */
  const list = (suspect, selector, kinship) => {
    for (const properties of groupsSetIn(suspect.style)) {
      listed.push({
        ...kinship,
        index: suspects.push({ ...suspect, properties }) - 1,
        properties,
        values: properties.map((property) => suspect.style.getPropertyValue(property)),
        important: suspect.style.getPropertyPriority(properties[0]) !== "",
        selector,
        conditions: suspect.rule?.conditions ?? [],
        order: suspect.rule ? sheetRules.indexOf(suspect.rule) : sheetRules.length,
      });
    }
  };
  sheetRules = readSheets().rules;
  for (const rule of sheetRules) {
    if (rule.style.length === 0 || !rule.conditions.every(mayHold)) continue;
    const matching = splitSelectors(rule.selector).flatMap((part) => {
      const nearest = byNearness.find(([element]) => isSelected(element, part, rule.root));
      return nearest ? [{ part, element: nearest[0], kinship: nearest[1] }] : [];
    });
    const [best] = matching.sort((one, other) => one.kinship.distance - other.kinship.distance);
    if (!best) continue;
    const pseudo = PSEUDO_ELEMENT.exec(best.part)?.[0] ?? "";
    list({ rule, style: rule.style, element: best.element, pseudo }, best.part, best.kinship);
  }
  for (const [element, kinship] of byNearness) {
    if (!element.hasAttribute("style") || !(element instanceof HTMLElement || element instanceof SVGElement)) continue;
    list({ rule: null, style: element.style, element, pseudo: "" }, localSelectorOf(element), kinship);
  }
  return listed;
}

/** @type {(element: Element) => string} */
const localSelectorOf = (element) => selectorOf(element).split(" >>> ").pop() ?? "";

/**
 * What Rust needs to find the declaration in the text that it came from.
 * @param {number} index
 */
export function originOf(index) {
  const { rule, element, properties } = suspects[index];
  const common = {
    document: document.URL,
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
  const twins = sheetRules.filter(
    (other) =>
      other.sheet === rule.sheet &&
      other.written === rule.written &&
      other.style.getPropertyValue(properties[0]) !== "",
  );
  return {
    ...common,
    kind: url ? "linked" : "embedded",
    url,
    text: url ? "" : (owner?.textContent ?? ""),
    dev_file: owner?.getAttribute("data-vite-dev-id"),
    written: rule.written,
    ordinal: twins.indexOf(rule),
  };
}

/** @type {(suspect: Suspect) => string[]} */
function valuesInEffect({ element, pseudo, properties }) {
  const declared = pseudo ? [] : declaredValues(element, properties);
  return properties.map(
    (property, index) => declared[index] || getComputedStyle(element, pseudo).getPropertyValue(property),
  );
}

function restyled() {
  finishAnimations();
  beginSweepPass();
}

/**
 * Sets declarations in the suspect's own rule, as an edit of its source would. An empty value removes one.
 * @type {(index: number, changes: [string, string][]) => void}
 */
export function editSuspect(index, changes) {
  tryStyles(() => edit(suspects[index], changes), namesIn(changes));
  restyled();
}

/** @type {(changes: [string, string][]) => string[]} */
const namesIn = (changes) => changes.map(([property]) => property);

/** @type {(suspect: Suspect, changes: [string, string][]) => void} */
function edit({ rule, style, element, properties }, changes) {
  const priority = style.getPropertyPriority(properties[0]);
  if (rule && isCopy(rule.sheet)) {
    const body = changes
      .map(([property, value]) => `${property}:${value || "revert"}${priority && "!important"}`)
      .join(";");
    undoSteps.push(
      adoptSheet(
        rule.conditions.reduceRight((inner, at) => `${at}{${inner}}`, `${rule.selector}{${body}}`),
        [rule.root],
      ),
    );
  } else {
    const before = changes.map(([name]) => [name, style.getPropertyValue(name), style.getPropertyPriority(name)]);
    const [text, attribute] = [style.cssText, element.getAttribute("style")];
    undoSteps.push(() => {
      for (const [name, value, was] of before) style.setProperty(name, value, was);
      // Part of a shorthand with var() cannot be read alone, so it cannot be put back alone.
      if (
        before.some(([name, value]) => value === "" && changes.some(([other]) => other === name)) &&
        !text.includes(": ;")
      )
        style.cssText = text;
      if (!rule && attribute !== null && element.getAttribute("style") !== attribute)
        restoreAttribute(element, style, attribute);
    });
    for (const [property, value] of changes) style.setProperty(property, value, priority);
  }
}

/**
 * Writing through the CSSOM reformats the attribute, and its spelling is how it is found in the source.
 * @type {(element: Element, style: CSSStyleDeclaration, attribute: string) => void}
 */
function restoreAttribute(element, style, attribute) {
  const text = style.cssText;
  element.setAttribute("style", attribute);
  // A CSP that forbids style attributes ignores that.
  if (style.cssText === "") style.cssText = text;
}

/**
 * Switches the suspect off. Returns the values that apply in its place, or null if it had no effect.
 * @param {number} index
 */
export function switchOff(index) {
  const suspect = suspects[index];
  const before = valuesInEffect(suspect);
  editSuspect(
    index,
    suspect.properties.map((property) => [property, ""]),
  );
  const after = valuesInEffect(suspect);
  return after.some((value, at) => value !== before[at]) ? after : null;
}

/**
 * Adds a rule after all others, in the tree that holds the element.
 * @type {(css: string, changes: [string, string][], node: number) => void}
 */
export function appendRule(css, changes, node) {
  const queries = [...css.matchAll(/@media ([^{]+)/g)].map(([, query]) => query);
  tryStyles(() => undoSteps.push(adoptSheet(css, [rootOf(elementOf(node))])), namesIn(changes), queries);
  restyled();
}

export function undoEdits() {
  if (undoSteps.length === 0) return;
  endTrial(() => {
    for (const undo of undoSteps.splice(0).reverse()) undo();
  });
  restyled();
}

/** @type {(node: number) => boolean} */
export function isStillShown(node) {
  const box = boxOf(elementOf(node));
  return box !== undefined && boxesIn(box).slice(0, 200).some(isSeen);
}

/** @param {number} node */
export function mayBeSizedByScript(node) {
  const box = boxOf(elementOf(node));
  if (!box || document.scripts.length === 0) return false;
  return [...box.lineage(), ...boxesIn(box).slice(1, 200)].some(
    ({ element }) =>
      matches(element, "canvas,svg[width],iframe[width]") ||
      /(width|left|--[\w-]+):\s*[\d.]+px/.test(element.getAttribute("style") ?? ""),
  );
}

/** @param {number} node */
export const boundsOf = (node) => inTopPage(elementOf(node).getBoundingClientRect());

/** @type {{ selector: string, elements: Set<Element> } | null} */
let textFocus = null;

/**
 * A new colour can change only the text under its selector, so the rest need not be measured again.
 * @type {(selector: string | null, nodes: number[]) => void}
 */
export function focusOnText(selector, nodes) {
  const plain = selector?.replace(/::[\w-]+/g, "").replace(/(^|[\s>+~])$/, "$1*");
  textFocus = plain ? { selector: plain, elements: new Set(nodes.map(elementOf)) } : null;
}

/** @type {(box: Box) => boolean} */
export function isInTextFocus(box) {
  if (!textFocus) return true;
  const { selector, elements } = textFocus;
  return box.lineage().some(({ element }) => elements.has(element)) || flatClosest(box.element, selector) !== null;
}
