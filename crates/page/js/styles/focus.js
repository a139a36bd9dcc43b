// A change of styles can spoil the contrast of only some text, so the rest need not be measured again.

import { elementOf } from "../core/describe.js";
import { flatClosest } from "../core/tree.js";

/** @import { Box } from "../core/box.js" */

/** @type {{ selector: string, elements: Set<Element> } | null} */
let textFocus = null;

/** @type {(selector: string | null, nodes: number[]) => void} */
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
