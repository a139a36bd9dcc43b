// Which declarations win on an element. The browser's own cascade decides: each rule is repeated with custom
// properties in place of its real ones, and their computed values name the winners.

import { toRect } from "../core/area.js";
import { handleOf } from "../core/describe.js";
import { beginPass } from "../core/scene.js";
import { flatParent } from "../core/tree.js";
import { findSuspects } from "../styles/experiment.js";
import { readSheets } from "../styles/sheets.js";

/** @import { SheetRule } from "../styles/sheets.js" */

/**
 * @typedef {object} Contender
 * @property {string[]} properties
 * @property {string[]} values
 * @property {boolean} important
 * @property {string} selector
 * @property {number} distance
 * @property {number} order
 */

const INHERITED =
  /^(color|font-(family|size|style|weight)|line-height|letter-spacing|text-(align|transform|indent|wrap-mode)|white-space-collapse|word-break|overflow-wrap|visibility|direction|cursor)$/;

/**
 * As the sheet has them, shorthands whole.
 * @type {(style: CSSStyleDeclaration | undefined) => string[]}
 */
const declaredNames = (style) =>
  [...(style?.cssText?.replace(/"(\\.|[^"])*"|url\([^)]*\)/g, "").matchAll(/(?:^|; )([\w-]+): /g) ?? [])].map(
    ([, name]) => name,
  );

/** @type {(name: string) => string[]} */
function longhandsOf(name) {
  const { style } = /** @type {HTMLElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
  style.setProperty(name, "initial");
  return [...style];
}

/** @type {(rule: SheetRule) => string[]} */
function layersOf({ style }) {
  const layers = [];
  for (let rule = style.parentRule; rule; rule = rule.parentRule ?? rule.parentStyleSheet?.ownerRule ?? null) {
    const name = rule instanceof CSSLayerBlockRule ? rule.name : rule instanceof CSSImportRule ? rule.layerName : null;
    if (name !== null) layers.unshift(`@layer ${name}`);
  }
  return layers;
}

/** @type {(longhand: string) => string} */
const markerFor = (longhand) => `--pageglass-${longhand}`;

/**
 * @type {(element: Element, entries: [Contender, string[]][], rules: SheetRule[]) => Map<string, Contender>}
 */
function winnersAmongRules(element, entries, rules) {
  /** @type {Map<Document | ShadowRoot, CSSStyleSheet>} */
  const probes = new Map();
  for (const [index, [{ order, important }, longhands]] of entries.entries()) {
    const rule = rules[order];
    const probe = probes.get(rule.root) ?? new CSSStyleSheet();
    probes.set(rule.root, probe);
    const body = longhands.map((name) => `${markerFor(name)}:${index}${important ? "!important" : ""}`).join(";");
    const around = [...layersOf(rule), ...rule.conditions];
    probe.insertRule(
      `${around.map((at) => `${at}{`).join("")}${rule.selector}{${body}}${"}".repeat(around.length)}`,
      probe.cssRules.length,
    );
  }
  for (const [root, probe] of probes) root.adoptedStyleSheets = [...root.adoptedStyleSheets, probe];
  const [computed, winners] = [getComputedStyle(element), new Map()];
  for (const name of entries.flatMap(([, longhands]) => longhands)) {
    const index = computed.getPropertyValue(markerFor(name));
    if (index) winners.set(name, entries[Number(index)][0]);
  }
  for (const [root, probe] of probes)
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== probe);
  return winners;
}

/** @type {(element: Element, wanted: string[]) => object} */
export function winningStyles(element, wanted) {
  beginPass();
  const { rules } = readSheets();
  const lineage = [element];
  for (let outer = flatParent(element); outer; outer = flatParent(outer)) lineage.push(outer);
  const inlineStyles = lineage.map((own) => /** @type {HTMLElement} */ (own).style);
  const names = new Set([...rules.map(({ style }) => style), ...inlineStyles].flatMap(declaredNames));
  const groups = [...names].map((name) => [name]);
  const listed = /** @type {Contender[]} */ (
    findSuspects({ nodes: [handleOf(element)], groups, ancestors_only: true })
  );

  const [computed, asked] = [getComputedStyle(element), wanted.flatMap(longhandsOf)];
  /** @type {(contender: Contender) => string[]} */
  const stakesOf = ({ properties: [name], selector, distance, order }) => {
    if (selector.includes("::") || !declaredNames(rules[order]?.style ?? inlineStyles[distance]).includes(name))
      return [];
    // The browser's own sheet can break the chain, as it does for a button's colour.
    const isInherited = (/** @type {string} */ longhand) =>
      INHERITED.test(longhand) &&
      getComputedStyle(lineage[distance]).getPropertyValue(longhand) === computed.getPropertyValue(longhand);
    const isAsked = (/** @type {string} */ longhand) =>
      wanted.length > 0 ? asked.includes(longhand) : !longhand.startsWith("--");
    return longhandsOf(name).filter((longhand) => isAsked(longhand) && (distance === 0 || isInherited(longhand)));
  };
  const entries = listed
    .map((one) => /** @type {[Contender, string[]]} */ ([one, stakesOf(one)]))
    .filter(([, stakes]) => stakes.length > 0);
  const winners = winnersAmongRules(
    element,
    entries.filter(([{ order }]) => order < rules.length),
    rules,
  );
  for (const [inline, stakes] of entries.filter(([{ order }]) => order === rules.length)) {
    for (const name of stakes) {
      const { distance, important } = winners.get(name) ?? { distance: Infinity, important: false };
      if (inline.distance < distance || (inline.distance === distance && (inline.important || !important)))
        winners.set(name, inline);
    }
  }

  const { left, top, right, bottom } = element.getBoundingClientRect();
  const shown = wanted.length > 0 ? wanted : ["display", "position", "margin", "border-width", "padding"];
  return {
    bounds: toRect({ left: left + scrollX, top: top + scrollY, right: right + scrollX, bottom: bottom + scrollY }),
    computed: shown.map((name) => [name, computed.getPropertyValue(name)]),
    winners: entries.flatMap(([suspect, stakes]) => {
      const won = stakes.filter((name) => winners.get(name) === suspect);
      return won.length > 0 ? [{ suspect, won, is_partial: suspect.distance === 0 && won.length < stakes.length }] : [];
    }),
  };
}
