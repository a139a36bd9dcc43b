// Marks what pageglass said about one fault.

/** @import { Span } from "./browser.js" */
/** @import { Fault } from "./choose.js" */
/** @import { Symptom } from "./in-page/symptoms.js" */
/** @import { Lines } from "./sources.js" */

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} [selector]
 * @property {string} confidence
 * @property {string} message
 * @property {Span[]} widths
 * @property {{ file: string, line: number, selector?: string, property: string, value?: string, why?: string, missing?: unknown }} [cause]
 * @property {{ verified: boolean, change: string, note?: string, patch?: string }} [fix]
 * @property {unknown} [no_fix]
 */

const RANGE_TOLERANCE_PX = 2;

/**
 * Any of these rules counts as finding the symptom. The first is its own.
 * @type {Record<Symptom, string[]>}
 */
export const RULES = {
  scrolls: ["layout_overflow"],
  cut: ["layout_clipped", "layout_overflow"],
  overlap: ["layout_overlap", "layout_obscured"],
  spills: ["layout_protrusion", "layout_clipped", "layout_overflow", "layout_overlap", "layout_obscured"],
  pale: ["contrast_low"],
  tiny: ["text_tiny"],
};

/** @type {(spans: Span[]) => Set<number>} */
const widthsIn = (spans) =>
  new Set(spans.flatMap(([low, high]) => Array.from({ length: high - low + 1 }, (_, step) => low + step)));

/** @type {(finding: Finding, untouched: Finding[]) => number[]} */
function newWidths({ rule, selector, widths }, untouched) {
  const same = untouched.filter((one) => one.rule === rule && one.selector === selector);
  const before = widthsIn(same.flatMap((one) => one.widths));
  return [...widthsIn(widths)].filter((width) => !before.has(width));
}

/**
 * The findings that are about the fault, those of its own rule first.
 * @type {(fault: Fault, findings: Finding[], untouched: Finding[]) => Finding[]}
 */
export function hitsOf(fault, findings, untouched) {
  const truth = widthsIn(fault.widths);
  return RULES[fault.symptom]
    .flatMap((rule) => findings.filter((finding) => finding.rule === rule && finding.confidence !== "low"))
    .filter((finding) => newWidths(finding, untouched).some((width) => truth.has(width)));
}

/** @type {(fault: Fault, hits: Finding[], untouched: Finding[]) => boolean} */
export function hasRange(fault, hits, untouched) {
  const truth = widthsIn(fault.widths);
  const own = hits.filter(({ rule }) => rule === hits[0].rule);
  const reported = new Set(own.flatMap((finding) => newWidths(finding, untouched)));
  // Where the untouched page scrolls sideways, the fault's own scrolling was not measured.
  const unknown = widthsIn(
    untouched.filter(({ rule }) => RULES.scrolls.includes(rule)).flatMap(({ widths }) => widths),
  );
  const disputed = [...truth, ...reported].filter(
    (width) => truth.has(width) !== reported.has(width) && !unknown.has(width),
  );
  const edges = fault.widths.flat();
  return (
    hits.length > 0 && disputed.every((width) => edges.some((edge) => Math.abs(edge - width) <= RANGE_TOLERANCE_PX))
  );
}

/**
 * Whether the first cause that is given lies in one of these places.
 * @type {(hits: Finding[], places: Lines[]) => boolean}
 */
export function blames(hits, places) {
  const cause = hits.find((finding) => finding.cause)?.cause;
  return places.some(({ file, from, to }) => cause?.file === file && cause.line >= from && cause.line <= to);
}
