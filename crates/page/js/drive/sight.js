// What is rendered and still not seen: folded to nothing, or faded out.

import { flatLineage } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";

/**
 * @typedef {"" | "in_flow" | "positioned" | "all"} Veil
 * What an ancestor keeps from sight. A folded box hides no fixed descendant, and an absolute one only if it is positioned.
 */

/**
 * Out of view it may be waiting for the scroll that reveals it. A clear field is one that has been restyled.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
function isFadedOut(element, { opacity }) {
  if (opacity !== "0" || matches(element, "input,select")) return false;
  const { top, bottom } = element.getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
function isFolded(element, { overflowX, overflowY, display }) {
  if ((overflowX === "visible" && overflowY === "visible") || /^(inline|contents)$/.test(display)) return false;
  if (matches(element, "html,body")) return false;
  return (
    (overflowY !== "visible" && element.clientHeight === 0) || (overflowX !== "visible" && element.clientWidth === 0)
  );
}

/** @type {(element: Element, style: CSSStyleDeclaration, around: Veil) => Veil} */
export function veilOver(element, style, around) {
  if (matches(element, ":modal,:popover-open") && style.opacity !== "0") return "";
  if (around === "all" || isFadedOut(element, style)) return "all";
  const escapes = style.position === "fixed" || (style.position === "absolute" && around === "in_flow");
  if (!isFolded(element, style) && (escapes || !around)) return "";
  return style.position !== "static" || around === "positioned" ? "positioned" : "in_flow";
}

/** @type {(element: Element | null) => Veil} */
export function veilOf(element) {
  return flatLineage(element).reduceRight(
    (around, node) => veilOver(node, getComputedStyle(node), around),
    /** @type {Veil} */ (""),
  );
}
