// Which declarations win. The browser's own cascade decides: each rule is repeated with custom properties in place of
// its real ones, and their computed values name the winners.

import { matchesOn } from "./matching.js";

/** @import { Match } from "./matching.js" */
/** @import { SheetRule } from "./sheets.js" */

/** @type {(rule: SheetRule) => string[]} */
export function layersOf({ style }) {
  const layers = [];
  for (let rule = style.parentRule; rule; rule = rule.parentRule ?? rule.parentStyleSheet?.ownerRule ?? null) {
    const name = rule instanceof CSSLayerBlockRule ? rule.name : rule instanceof CSSImportRule ? rule.layerName : null;
    if (name !== null) layers.unshift(`@layer ${name}`);
  }
  return layers;
}

/**
 * As the sheet has them, shorthands whole.
 * @type {(style: CSSStyleDeclaration) => string[]}
 */
export const declaredNames = (style) =>
  [...style.cssText.replace(/"(\\.|[^"])*"|url\([^)]*\)/g, "").matchAll(/(?:^|; )([\w-]+): /g)].map(([, name]) => name);

/**
 * A part of a `background` that has var() cannot be read alone.
 * @type {(style: CSSStyleDeclaration, name: string) => string}
 */
export const writtenName = (style, name) =>
  name.startsWith("background-") && style.getPropertyValue(name) === "" ? "background" : name;

/** @type {(name: string) => string[]} */
export function longhandsOf(name) {
  const { style } = /** @type {HTMLElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
  style.setProperty(name, "initial");
  return [...style];
}

/** @type {(name: string) => string} */
const markerFor = (name) => `--pageglass-${name}`;

/** @type {(style: CSSStyleDeclaration, name: string) => boolean} */
const isImportant = (style, name) => style.getPropertyPriority(name) !== "";

/**
 * For each element, what decides each property on it or on its pseudo-elements. Nothing is inherited.
 * @param {Element[]} elements
 * @param {(style: CSSStyleDeclaration) => string[]} namesIn Those of its properties that are asked about.
 * @returns {{ match: Match, name: string }[][]}
 */
export function winnersOn(elements, namesIn) {
  const contests = elements.map((element) =>
    matchesOn(element).flatMap((match) => namesIn(match.style).map((name) => ({ match, name }))),
  );
  /** @type {Map<Document | ShadowRoot, CSSStyleSheet>} */
  const probes = new Map();
  const ruled = new Map(contests.flat().map(({ match }) => [match.order, match.rule]));
  for (const [order, rule] of [...ruled].sort(([one], [other]) => one - other)) {
    if (!rule) continue;
    const probe = probes.get(rule.root) ?? new CSSStyleSheet();
    probes.set(rule.root, probe);
    const body = namesIn(rule.style).map(
      (name) => `${markerFor(name)}:${order}${isImportant(rule.style, name) ? "!important" : ""}`,
    );
    probe.insertRule(
      [...layersOf(rule), ...rule.conditions].reduceRight(
        (inner, at) => `${at}{${inner}}`,
        `${rule.selector}{${body.join(";")}}`,
      ),
      probe.cssRules.length,
    );
  }
  for (const [root, probe] of probes) root.adoptedStyleSheets = [...root.adoptedStyleSheets, probe];
  const winners = contests.map((contest) => {
    /** @type {Map<string, { match: Match, name: string }>} */
    const won = new Map();
    for (const { match, name } of contest) {
      const rival = won.get(match.pseudo + name)?.match.style;
      const wins = match.rule
        ? getComputedStyle(match.element, match.pseudo).getPropertyValue(markerFor(name)) === String(match.order)
        : !rival || isImportant(match.style, name) || !isImportant(rival, name);
      if (wins) won.set(match.pseudo + name, { match, name });
    }
    return [...won.values()];
  });
  for (const [root, probe] of probes)
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== probe);
  return winners;
}
