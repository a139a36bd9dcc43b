// The media and container queries of a document, by which styles differ from one width to the next.

import { perTree } from "../core/memo.js";
import { keyScenesBy, SIZING, scene } from "../core/scene.js";
import { px } from "../core/style.js";
import { askForList } from "../probes/habits.js";
import { elementsUnder, indexedRules, PSEUDO_ELEMENT } from "./matching.js";
import { readSheets } from "./sheets.js";

/** @import { SheetRule } from "./sheets.js" */

/** To read more at each width would cost as much as a scene does. */
const MAX_WATCHED_VALUES = 4000;
/** A search for elements does not find what these select. */
const UNSEARCHABLE = /:host|:scope|&|::(?!(before|after|placeholder)\b)/;

/** @type {number[]} */
let containerThresholds = [];

/** @returns {number[]} For each query container, how many of the sheets' thresholds its width has reached. */
export function containerStates() {
  if (containerThresholds.length === 0) return [];
  return scene()
    .blocks.filter(({ computed }) => computed.containerType.includes("size"))
    .map(({ element, computed }) => {
      const width = element.clientWidth - px(computed.paddingLeft) - px(computed.paddingRight);
      return containerThresholds.reduce(
        (reached, threshold) => reached + Number(width >= threshold) + Number(width > threshold),
        0,
      );
    });
}

/** @type {(rule: SheetRule) => string[]} Those of its properties that a scene depends on. */
const restyledBy = ({ style }) => [...style].filter((name) => !SIZING.test(name));

/** @type {(rule: SheetRule) => boolean} */
const asksContainer = ({ conditions }) => conditions.some((text) => text.startsWith("@container"));

/**
 * Nothing tells whether a container query holds, but the values that its rules would set do.
 * @type {(rules: SheetRule[]) => (() => string)[] | null} What reads each. None if they cannot all be found.
 */
const watchedValues = perTree((rules) => {
  if (rules.some(({ selector }) => UNSEARCHABLE.test(selector))) return null;
  const readers = rules.flatMap((rule) => {
    const pseudos = new Set(rule.selector.split(",").map((part) => PSEUDO_ELEMENT.exec(part)?.[0]));
    const styles = elementsUnder(rule).flatMap((one) => [...pseudos].map((pseudo) => getComputedStyle(one, pseudo)));
    return restyledBy(rule).flatMap((name) => styles.map((style) => () => style.getPropertyValue(name)));
  });
  return readers.length <= MAX_WATCHED_VALUES ? readers : null;
});

/** @type {(queries: string[]) => () => string} */
function answersTo(queries) {
  const lists = queries.map((query) => matchMedia(query));
  return () => lists.map(({ matches }) => Number(matches)).join("");
}

/** @type {(rules: SheetRule[]) => string[]} */
const queriesOf = (rules) =>
  [...new Set(rules.flatMap((rule) => rule.conditions))]
    .filter((text) => text.startsWith("@media "))
    .map((text) => text.slice("@media ".length));

/**
 * The media queries of this document, and the sheets whose text is still needed to know them all.
 * Once none is, styles are read again only at widths where a query changes its answer.
 */
export function mediaQueries() {
  const { rules, unread } = readSheets();
  const onElements = [...document.querySelectorAll("source[media]")].map(
    (source) => source.getAttribute("media") ?? "",
  );
  const [queries, contained] = [queriesOf(rules), rules.filter(asksContainer)];
  const lengths = [...new Set(contained.flatMap((rule) => rule.conditions))]
    .filter((text) => text.startsWith("@container"))
    .flatMap((text) => [...text.matchAll(/([\d.]+)(px|r?em)/g)]);
  containerThresholds = lengths.map(([, number, unit]) => Number(number) * (unit === "px" ? 1 : 16));
  if (unread.length === 0) {
    const restyling = contained.filter((rule) => restyledBy(rule).length > 0);
    const containers = () => watchedValues(restyling)?.map((read) => read());
    keyScenesBy({ media: answersTo(queries), containers: contained.length > 0 ? containers : null });
  }
  return { queries: [...queries, ...onElements, ...askForList("queries").map(String)], unread };
}

/** MUI's own, which its apps have whether or not this page uses them. */
const MUI_QUERIES = [600, 900, 1200, 1536].map((width) => `(min-width: ${width}px)`);

export const sheetQueries = () =>
  queriesOf(indexedRules()).concat(document.querySelector("[class^=Mui]") ? MUI_QUERIES : []);
